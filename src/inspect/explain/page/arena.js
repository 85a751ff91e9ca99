// The arena over a run: a rectangle for each block, and a line for the bytes in use.

// Browsers draw badly with coordinates as large as offsets, so the chart has its own.
const CHART_SIZE = 1000;

class ArenaChart {
  constructor(graph, root, onVisit) {
    this.graph = graph;
    this.root = root;
    const lastSteps = [...graph.blocks.map((b) => b.last_step), ...graph.nodes.map((n) => n.step)];
    this.steps = lastSteps.reduce((max, step) => Math.max(max, step), 0) + 1;
    const inputs = new Set(graph.inputs);
    const nodeAtStep = new Map(graph.nodes.map((node) => [node.step, node]));
    this.rectangles = graph.blocks.map((block) => {
      const isScratch = block.tensors.length === 0;
      const isInput = block.tensors.some((id) => inputs.has(id));
      const node = isInput ? undefined : nodeAtStep.get(block.first_step);
      const colour = isScratch ? "idle" : node ? graph.colourOf(node.backend) : "terminal";
      const rectangle = this.drawBlock(block, colour);
      if (node) rectangle.onclick = () => onVisit(graph.producers.get(block.tensors[0]) ?? node);
      return rectangle;
    });

    const live = this.liveBytes();
    const peak = live.reduce((max, count) => Math.max(max, count), 0);
    const stairs = live.map((count, step) => `V${this.y(count)}H${this.x(step + 1)}`);
    this.cursor = svg("rect", { class: "now", height: CHART_SIZE });
    const axis = (name, labels) =>
      html("div", { class: `axis ${name}` }, labels.map((label) => html("span", {}, label)));
    const key = "The line is the bytes in use. Inputs are white, and scratch is grey.";
    refill(
      root,
      html(
        "div",
        { class: "line" },
        html("h3", {}, "Arena"),
        `${bytes(graph.arena_bytes)}, with at most ${bytes(peak)} in use`,
        html("small", { class: "end" }, key),
      ),
      axis("offsets", [0, 0.5, 1].map((part) => bytes(part * graph.arena_bytes))),
      svg(
        "svg",
        { viewBox: `0 0 ${CHART_SIZE} ${CHART_SIZE}`, preserveAspectRatio: "none" },
        this.rectangles,
        svg("path", { class: "live", d: `M0 ${this.y(live[0])}${stairs.join("")}` }),
        this.cursor,
      ),
      axis("steps", ["step 0", `step ${this.steps - 1}`]),
    );
  }

  x(step) {
    return (CHART_SIZE * step) / this.steps;
  }

  y(offset) {
    return CHART_SIZE * (1 - offset / Math.max(this.graph.arena_bytes, 1));
  }

  // At each step.
  liveBytes() {
    const changes = new Array(this.steps + 1).fill(0);
    for (const block of this.graph.blocks) {
      changes[block.first_step] += block.bytes;
      changes[block.last_step + 1] -= block.bytes;
    }
    let total = 0;
    return changes.slice(0, -1).map((change) => (total += change));
  }

  drawBlock(block, colour) {
    const { offset, first_step: first, last_step: last } = block;
    const describe = (id) => `tensor ${id} ${cut(this.graph.tensors[id].name, 80)}`;
    const names = block.tensors.slice(0, 8).map(describe);
    const title = `${bytes(block.bytes)} at offset ${offset}, steps ${first} to ${last}`;
    const y = this.y(offset + block.bytes);
    const size = { width: this.x(last + 1 - first), height: this.y(offset) - y };
    return svg(
      "rect",
      { class: `block ${colour}`, x: this.x(first), y, ...size },
      svg("title", {}, `${title}\n${names.join("\n") || "scratch"}`),
    );
  }

  select(node) {
    const written = (_, i) => this.graph.blocks[i].tensors.some((id) => node.outputs.includes(id));
    markOnly(this.root, "selected", this.rectangles.filter(written));
    fill(this.cursor, { x: this.x(node.step ?? 0), width: node.step === null ? 0 : this.x(1) });
  }
}
