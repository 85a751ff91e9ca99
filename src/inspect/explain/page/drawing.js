// The graph, and its overview.

const BOX = { width: 188, height: 38 };
const SMALL_BOX = { width: 124, height: 22 };

class Drawing {
  constructor(graph, camera, onSelect) {
    Object.assign(this, { graph, camera });
    this.findVerticesAndEdges();
    this.size = layOut(this.vertices, this.edges);
    for (const vertex of this.vertices) {
      vertex.element = vertex.node ? this.drawNode(vertex) : this.drawTerminal(vertex);
      if (vertex.node) vertex.element.onclick = () => onSelect(vertex.node);
    }
    for (const edge of this.edges) edge.element = this.drawEdge(edge);
    const elements = [...this.edges, ...this.vertices].map((item) => item.element);
    const scene = svg("g", {}, this.labelStubs(), elements);
    refill(camera.drawing, scene);
    const top = this.vertices.findLast((vertex) => vertex.layer === 0);
    camera.start(this.size, scene, this.drawOverview(), top?.x ?? 0);
  }

  // A node's vertex has its index. Those of the graph's inputs and outputs follow.
  findVerticesAndEdges() {
    const { graph } = this;
    this.vertices = graph.nodes.map((node) => {
      const sinks = node.backend === "constant";
      return { node, sinks, ...(sinks ? SMALL_BOX : BOX) };
    });
    const addTerminal = (role, tensor, sinks) => {
      this.vertices.push({ role, tensor: graph.tensors[tensor], sinks, ...BOX });
      return this.vertices.at(-1);
    };
    const sources = new Map(graph.inputs.map((id) => [id, addTerminal("Input", id, true)]));
    for (const [id, node] of graph.producers) sources.set(id, this.vertices[node.index]);
    this.edges = [];
    const connect = (tensors, to) => {
      for (const from of new Set(tensors.map((id) => sources.get(id)))) {
        if (from) this.edges.push({ from, to });
      }
    };
    for (const node of graph.nodes) connect(node.inputs, this.vertices[node.index]);
    for (const id of graph.outputs) connect([id], addTerminal("Output", id, false));
  }

  // `rows` has the text at the left and at the right of each line.
  drawBox({ x, y, width, height }, classes, title, rows) {
    const box = svg(
      "g",
      { class: `vertex ${classes}`, transform: `translate(${x - width / 2} ${y - height / 2})` },
      svg("title", {}, title),
      svg("rect", { width, height, rx: 6 }),
    );
    rows.forEach(([left, right], row) => {
      const heading = row === 0 && rows.length > 1;
      const room = Math.floor((width - 20 - 6.5 * right.length) / (heading ? 7.8 : 6.1));
      const baseline = 15.5 + 15 * row;
      box.append(
        svg("text", { x: 8, y: baseline, class: heading ? "heading" : "" }, cut(left, room)),
        svg("text", { x: width - 8, y: baseline, class: "end" }, right),
      );
    });
    return box;
  }

  drawNode(vertex) {
    const { node } = vertex;
    const output = this.graph.tensors[node.outputs[0]];
    const rows = [[node.op, `${node.index}`]];
    if (!vertex.sinks) rows.push([output ? shapeOf(output) : "", cut(node.backend, 10)]);
    const reasons = node.refusals.map(({ backend, reason }) => `\n${backend}: ${reason}`).join("");
    const classes = `node ${this.graph.colourOf(node.backend)}`;
    const box = this.drawBox(vertex, classes, `${node.op} ${node.name}${reasons}`, rows);
    if (reasons) {
      box.append(
        svg("circle", { cx: vertex.width + 1, cy: 0, r: 8 }),
        svg("text", { x: vertex.width + 1, y: 4, class: "mark" }, "!"),
      );
    }
    return box;
  }

  drawTerminal(vertex) {
    const { role, tensor } = vertex;
    return this.drawBox(vertex, "terminal", tensor.name, [
      [`${role} ${tensor.name}`, ""],
      [shapeOf(tensor), tensor.type],
    ]);
  }

  drawEdge({ from, to, route }) {
    // The graph's inputs and outputs are in the CPU's memory.
    const side = ({ node }) => node?.partition ?? null;
    const crosses = side(from) !== side(to) && from.node?.backend !== "constant";
    const reach = (point) => (point.height ?? BOX.height) / 2;
    let path = `M${from.x} ${from.y + reach(from)}`;
    if (route) {
      route.slice(1).forEach((point, i) => {
        const bend = (route[i].y + point.y) / 2;
        path += `C${route[i].x} ${bend} ${point.x} ${bend} ${point.x} ${point.y - reach(point)}`;
        if (point !== to) path += `v${BOX.height}`;
      });
    } else {
      path += `q0 8 24 8M${to.x} ${to.y - reach(to)}q0 -8 -24 -8`;
    }
    return svg("path", { class: crosses ? "edge crossing" : "edge", d: path });
  }

  // An edge without a route is a stub at each end, which names the other.
  labelStubs() {
    const stubs = this.edges.filter((edge) => !edge.route);
    const label = (near, far, word, sign) =>
      groupBy(stubs, (edge) => edge[near]).map(([{ x, y, height }, edges]) => {
        const names = edges.map((edge) => edge[far].node?.index ?? edge[far].role.toLowerCase());
        const place = { x: x + sign * 27, y: y + sign * (height / 2 + 8) + 3 };
        const attributes = { class: "stub", "text-anchor": sign > 0 ? "start" : "end", ...place };
        return svg("text", attributes, cut(`${word} ${names.join(", ")}`, 16));
      });
    return [...label("from", "to", "to", 1), ...label("to", "from", "from", -1)];
  }

  // One path for each backend.
  drawDots(nodes, classes) {
    const dot = (node) => {
      const { x, y, width, height } = this.vertices[node.index];
      return `M${x - width / 2} ${y - height / 2}h${width}v${height}h${-width}z`;
    };
    return groupBy(nodes, (node) => node.backend).map(([backend, members]) =>
      svg("path", {
        class: `${classes} ${this.graph.colourOf(backend)}`,
        d: members.map(dot).join(""),
      }),
    );
  }

  // It is stretched to fill its strip, with a tick in the margin for each refused node. Returns the
  // frame for the camera.
  drawOverview() {
    const width = Math.max(this.size.width, 4 * BOX.width);
    const left = (this.size.width - width) / 2;
    const margin = width / 8;
    const tick = (node) => `M${left + width} ${this.vertices[node.index].y}h${margin}`;
    const frame = svg("rect");
    this.litDots = svg("g");
    fill(this.camera.overview, { viewBox: `${left} 0 ${width + margin} ${this.size.height}` });
    refill(
      this.camera.overview,
      this.drawDots(this.graph.nodes, ""),
      svg("path", { class: "refusals", d: this.graph.refused.map(tick).join("") }),
      this.litDots,
      frame,
    );
    return frame;
  }

  // Dims all but `nodes`, or with null, nothing.
  highlight(nodes) {
    const { drawing, overview } = this.camera;
    for (const view of [drawing, overview]) view.classList.toggle("dimmed", nodes !== null);
    markOnly(drawing, "lit", (nodes ?? []).map((node) => this.vertices[node.index].element));
    refill(this.litDots, this.drawDots(nodes ?? [], "lit"));
  }

  select(node) {
    const vertex = this.vertices[node.index];
    const attached = this.edges.filter(({ from, to }) => from === vertex || to === vertex);
    markOnly(this.camera.drawing, "selected", [vertex.element]);
    markOnly(this.camera.drawing, "attached", attached.map((edge) => edge.element));
  }

  visit(node) {
    this.camera.visit(this.vertices[node.index]);
  }
}
