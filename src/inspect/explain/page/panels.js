// The lists at the left, and the details at the right. Each function returns a panel's children.

const swatch = (graph, backend) => html("span", { class: `swatch ${graph.colourOf(backend)}` });
const line = (start, end = "") =>
  html("span", { class: "line" }, start, html("span", { class: "end" }, end));
const section = (title, children) => (children.length ? [html("h3", {}, title), ...children] : []);

function button(onClick, ...children) {
  const element = html("button", { class: "choice" }, ...children);
  element.onclick = () => onClick(element);
  return element;
}

// It highlights `nodes`.
const choice = (page, nodes, ...children) =>
  button((element) => page.toggle(element, nodes), ...children);

function shareBar(label, part, whole) {
  if (whole === 0) return [];
  const bar = html("span", { class: "bar" });
  bar.style.setProperty("--share", `${(100 * part) / whole}%`);
  return [html("span", { class: "share" }, label, bar, html("span", {}, percent(part, whole)))];
}

function backendsPanel(page, graph) {
  const workOf = (items) => sum(items, (item) => item.multiply_accumulates);
  const allWork = workOf(graph.nodes);
  const nodesOf = new Map(groupBy(graph.nodes, (node) => node.backend));
  const entry = (backend) => {
    const nodes = nodesOf.get(backend) ?? [];
    const colour = graph.colourOf(backend);
    // Counted by partition, since a node may be split among backends.
    const done =
      colour === "host"
        ? allWork - workOf(graph.partitions)
        : workOf(graph.partitions.filter((partition) => partition.backend === backend));
    const shares = [
      ...shareBar("nodes", nodes.length, graph.nodes.length),
      ...shareBar("arithmetic", done, allWork),
    ];
    return choice(
      page,
      nodes,
      line([swatch(graph, backend), html("b", {}, backend)], counted(nodes.length, "node")),
      colour === "idle" ? [] : html("span", { class: colour }, shares),
    );
  };
  return section("Backends", [...new Set([...graph.backends, ...nodesOf.keys()])].map(entry));
}

function refusalsPanel(page, graph) {
  if (graph.refused.length === 0) return [];
  const reasons = graph.backends.flatMap((backend, position) => {
    const refused = graph.refused.filter((node) => position < node.refusals.length);
    return groupBy(refused, (node) => node.refusals[position].reason).map(([reason, nodes]) => {
      const operators = groupBy(nodes, (node) => node.op).map(([op]) => op);
      const words = html("span", {}, `${backend}: ${reason}`);
      return choice(
        page,
        nodes,
        line([swatch(graph, backend), words], `${nodes.length}`),
        html("small", {}, cut(operators.join(", "), 80)),
      );
    });
  });
  const all = [html("span", { class: "badge" }, "!"), html("b", {}, "All refused nodes")];
  return [
    html("h3", {}, "Refusals"),
    choice(page, graph.refused, line(all, `${graph.refused.length}`)),
    html("div", { class: "scrolling" }, reasons),
  ];
}

function partitionsPanel(page, graph) {
  if (graph.partitions.length === 0) return [];
  const crossing = sum(graph.partitions, (each) => each.input_bytes + each.output_bytes);
  const entry = ({ backend, nodes, kernels, input_bytes, output_bytes }, index) =>
    choice(
      page,
      nodes.map((node) => graph.nodes[node]),
      line([swatch(graph, backend), `${index} on ${backend}`], counted(nodes.length, "node")),
      html("small", {}, [
        `${counted(kernels, "kernel")}, `,
        `${bytes(input_bytes)} in, ${bytes(output_bytes)} out`,
      ]),
    );
  return [
    html("h3", {}, "Partitions"),
    html("p", { class: "note" }, `${bytes(crossing)} cross in each run.`),
    ...graph.partitions.map(entry),
  ];
}

const helpPanel = () =>
  [
    "Select a node to see its shapes and reasons.",
    "Select a backend, a reason or a partition to highlight its nodes.",
    "Drag or scroll to pan. Hold Ctrl and scroll, or pinch a touchpad, to zoom.",
    "Dashed edges enter or leave a partition.",
    "The strip shows the whole graph, with a tick for each refused node.",
  ].map((text) => html("p", { class: "note" }, text));

function detailsPanel(page, graph, node) {
  const operand = (id) => {
    const tensor = graph.tensors[id];
    if (!tensor) return html("p", { class: "note" }, "left out");
    const producer = graph.producers.get(id) ?? node;
    const origin = producer !== node ? `node ${producer.index}` : tensor.constant ? "constant" : "";
    const content = [
      line(`${tensor.type} ${shapeOf(tensor)}`, origin),
      html("small", {}, cut(tensor.name, 100)),
    ];
    return producer === node ? html("p", {}, content) : button(() => page.visit(producer), content);
  };
  const refusal = ({ backend, reason }) =>
    html("p", { class: "reason" }, html("b", {}, backend), `: ${reason}`);
  const callee = (index) => button(() => page.open(index), `Open subgraph ${index}`);
  const facts = [
    node.backend === "constant" && "It does not run, being computed at load or needed by nothing",
    node.partition !== null && `partition ${node.partition}`,
    node.step !== null && `step ${node.step}`,
    node.multiply_accumulates > 0 && work(node.multiply_accumulates),
  ];
  return [
    html("h2", {}, line(node.op, `node ${node.index}`)),
    html("p", { id: "name", class: "note" }, node.name),
    line([swatch(graph, node.backend), html("b", {}, node.backend)]),
    html("small", {}, facts.filter(Boolean).join(", ")),
    ...section("Refused by", node.refusals.map(refusal)),
    ...section("Calls", node.calls.map(callee)),
    ...section("Inputs", node.inputs.map(operand)),
    ...section("Outputs", node.outputs.map(operand)),
  ];
}
