// Which graph is open, which of its nodes are highlighted, and which one is selected.

class Page {
  constructor({ title, explanation }) {
    this.backends = explanation.backends;
    this.graphs = [explanation, ...explanation.subgraphs];
    this.camera = new Camera(byId("drawing"), byId("overview"));
    document.title = byId("title").textContent = title || "Baton";

    const option = ({ index }, position) =>
      html("option", { value: index }, position === 0 ? "Entry graph" : `Subgraph ${index}`);
    refill(byId("graphs"), this.graphs.map(option)).hidden = this.graphs.length === 1;
    byId("graphs").onchange = (event) => this.open(Number(event.target.value));
    byId("search").oninput = (event) => this.search(event.target.value.trim().toLowerCase());
    byId("search").onkeydown = (event) => {
      if (event.key === "Enter") this.advance(event.shiftKey ? -1 : 1);
    };
    byId("previous").onclick = () => this.advance(-1);
    byId("next").onclick = () => this.advance(1);
    byId("clear").onclick = () => this.highlight(null);
    byId("zoom-in").onclick = () => this.camera.zoom(KEY_ZOOM);
    byId("zoom-out").onclick = () => this.camera.zoom(1 / KEY_ZOOM);
    byId("fit").onclick = () => this.camera.fit();
    document.onkeydown = (event) => {
      if (event.key === "Escape") this.highlight(null);
    };
    window.onhashchange = () => this.followLink();
    this.followLink();
  }

  // "#node=93" opens the page at that node of the entry graph.
  followLink() {
    this.open(this.graphs[0].index);
    const node = this.graph.nodes[/^#node=(\d+)$/.exec(location.hash)?.[1]];
    if (node) this.visit(node);
  }

  open(index) {
    const graph = new Graph(this.graphs.find((data) => data.index === index), this.backends);
    this.graph = graph;
    byId("graphs").value = index;
    byId("summary").textContent = graph.prepared
      ? `${counted(graph.nodes.length, "node")}, ${counted(graph.partitions.length, "partition")}`
      : "Its nodes have no backend yet, because the shapes of its inputs are not known.";
    refill(byId("backends"), backendsPanel(this, graph));
    refill(byId("refusals"), refusalsPanel(this, graph));
    refill(byId("partitions"), partitionsPanel(this, graph));
    refill(byId("details"), helpPanel());
    this.arena = new ArenaChart(graph, byId("arena"), (node) => this.visit(node));
    this.drawing = new Drawing(graph, this.camera, (node) => this.select(node));
    this.highlight(null);
  }

  select(node) {
    this.drawing.select(node);
    this.arena.select(node);
    refill(byId("details"), detailsPanel(this, this.graph, node));
  }

  visit(node) {
    this.select(node);
    this.drawing.visit(node);
  }

  // `source` is the control that asked for it. Null `nodes` end the highlight.
  highlight(nodes, source = null) {
    this.source?.removeAttribute("aria-pressed");
    Object.assign(this, { lit: nodes ?? [], source, position: null });
    if (source !== byId("search")) {
      byId("search").value = "";
      source?.setAttribute("aria-pressed", true);
    }
    byId("highlight").hidden = nodes === null;
    this.drawing.highlight(nodes);
    byId("highlight-count").textContent = counted(this.lit.length, "node");
    // Whoever looks from afar wants to see where they all are.
    if (this.camera.scale >= FAR_SCALE) this.advance(1);
  }

  toggle(source, nodes) {
    if (source === this.source) this.highlight(null);
    else this.highlight(nodes, source);
  }

  // Goes to the next of the highlighted nodes, or with -1, to the previous one.
  advance(direction) {
    const count = this.lit.length;
    if (count === 0) return;
    this.position = ((this.position ?? (direction > 0 ? -1 : 0)) + direction + count) % count;
    byId("highlight-count").textContent = `${this.position + 1} of ${counted(count, "node")}`;
    this.visit(this.lit[this.position]);
  }

  search(query) {
    const { nodes } = this.graph;
    const exact = /^\d+$/.test(query) && nodes[Number(query)];
    const matches = (node) => `${node.op} ${node.name}`.toLowerCase().includes(query);
    this.highlight(query ? (exact ? [exact] : nodes.filter(matches)) : null, byId("search"));
  }
}

new Page(JSON.parse(byId("data").textContent));
