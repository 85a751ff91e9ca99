// Arranges a directed acyclic graph in layers from top to bottom, after Sugiyama.

const LAYER_PITCH = 66;
const BOX_GAP = 22;
const LANE_GAP = 10;
// A longer edge gets no route. It would be too long to follow, and the work would be quadratic.
const MAX_SPAN = 64;
// A lane may bend after so many layers, or it would push aside all that it passes.
const LANE_STRETCH = 8;
const ORDERING_SWEEPS = 7;
const PLACING_ROUNDS = 16;

// Each item comes before its `successors`. Those on a cycle are left out.
function topologicalOrder(items) {
  const waiting = new Map(items.map((item) => [item, 0]));
  const count = (item, change) => waiting.set(item, waiting.get(item) + change).get(item);
  for (const item of items) item.successors.forEach((next) => count(next, 1));
  const order = items.filter((item) => waiting.get(item) === 0);
  for (const item of order) {
    for (const next of item.successors) if (count(next, -1) === 0) order.push(next);
  }
  return order;
}

// A vertex comes just after its last predecessor, unless it `sinks` to just before its first use.
function assignLayers(vertices, edges) {
  for (const vertex of vertices) Object.assign(vertex, { layer: 0, successors: [] });
  for (const { from, to } of edges) from.successors.push(to);
  const order = topologicalOrder(vertices);
  for (const vertex of order) {
    for (const next of vertex.successors) next.layer = Math.max(next.layer, vertex.layer + 1);
  }
  for (const vertex of order.reverse()) {
    if (!vertex.sinks || vertex.successors.length === 0) continue;
    vertex.layer = vertex.successors.reduce((min, next) => Math.min(min, next.layer), Infinity) - 1;
  }
}

// Gives each edge a lane through the layers that it skips, so that it runs between boxes. Edges
// from one vertex share their lane until they part. Returns the layers.
function routeEdges(vertices, edges) {
  const layers = [];
  const enter = (slot) => {
    while (layers.length <= slot.layer) layers.push([]);
    layers[slot.layer].push(Object.assign(slot, { above: [], below: [], lane: [] }));
    return slot;
  };
  const link = (upper, lower) => {
    upper.below.push(lower);
    lower.above.push(upper);
  };
  vertices.forEach(enter);
  for (const edge of edges) {
    const { from, to } = edge;
    const skipped = to.layer - from.layer - 1;
    if (skipped < 0 || skipped >= MAX_SPAN) continue;
    while (from.lane.length < skipped) {
      const last = from.lane.at(-1) ?? from;
      from.lane.push(enter({ layer: last.layer + 1, width: 0, skipped: from.lane.length + 1 }));
      link(last, from.lane.at(-1));
    }
    edge.route = [from, ...from.lane.slice(0, skipped), to];
    link(edge.route.at(-2), to);
  }
  return layers;
}

// Sorts each layer by where its neighbours are, downwards and upwards in turn.
function reduceCrossings(layers) {
  const number = (layer) => layer.forEach((slot, i) => (slot.position = i));
  layers.forEach(number);
  for (let sweep = 0; sweep < ORDERING_SWEEPS; ++sweep) {
    const side = sweep % 2 ? "below" : "above";
    for (const layer of sweep % 2 ? [...layers].reverse() : layers) {
      // Those with no neighbour on that side keep their places.
      const movable = layer.filter((slot) => slot[side].length > 0);
      for (const slot of movable) slot.position = mean(slot[side], (other) => other.position);
      movable.sort((a, b) => a.position - b.position).reverse();
      layer.forEach((slot, i) => (layer[i] = slot[side].length > 0 ? movable.pop() : slot));
      number(layer);
    }
  }
}

const distanceBetween = (a, b) =>
  (a.width + b.width) / 2 + (a.width || b.width ? BOX_GAP : LANE_GAP);

// Joins the slots of a chain or of a lane into a column, which stays straight. No two columns
// cross, so they have an order from left to right, in which this returns them.
function formColumns(layers) {
  // What sinks hangs beside a chain without breaking it.
  const only = (slots) => {
    const firm = slots.length > 1 ? slots.filter((slot) => !slot.sinks) : slots;
    return firm.length === 1 ? firm[0] : undefined;
  };
  const continues = (upper, slot) =>
    upper.skipped && slot.skipped ? slot.skipped % LANE_STRETCH > 0 : only(upper.below) === slot;
  const columns = [];
  for (const layer of layers) {
    let joined = -1;
    for (const slot of layer) {
      const upper = only(slot.above);
      if (upper?.position > joined && continues(upper, slot)) {
        joined = upper.position;
        slot.column = upper.column;
      } else {
        columns.push((slot.column = { slots: [], successors: [] }));
      }
      slot.column.slots.push(slot);
      const left = layer[slot.position - 1];
      left?.column.successors.push(slot.column);
      slot.x = left ? left.x + distanceBetween(left, slot) : 0;
    }
    // Each layer starts out centred, so that a long graph does not lean.
    const middle = layer.at(-1)?.x / 2;
    for (const slot of layer) slot.x -= middle;
  }
  return topologicalOrder(columns);
}

// Pushes overlapping columns apart, once to each side. Both results leave room for all, and so does
// their mean.
function separate(columns, layers) {
  const push = (ordered, key, sign) => {
    for (const column of ordered) {
      column[key] = sign * column.x;
      for (const slot of column.slots) {
        const other = layers[slot.layer][slot.position - sign];
        if (!other) continue;
        column[key] = Math.max(column[key], other.column[key] + distanceBetween(other, slot));
      }
    }
  };
  push(columns, "rightwards", 1);
  push([...columns].reverse(), "leftwards", -1);
  for (const column of columns) column.x = (column.rightwards - column.leftwards) / 2;
}

// Edges pull their columns together like springs.
function placeColumns(columns, layers) {
  for (const column of columns) {
    column.x = mean(column.slots, (slot) => slot.x);
    const ends = column.slots.flatMap((slot) => [...slot.above, ...slot.below]);
    column.neighbours = ends.map((slot) => slot.column).filter((other) => other !== column);
  }
  for (let round = 0; round < PLACING_ROUNDS; ++round) {
    for (const column of columns) {
      column.next = mean([column, ...column.neighbours], (other) => other.x);
    }
    for (const column of columns) column.x = column.next;
    separate(columns, layers);
  }
}

// Vertices have a `width`, and get the `x` and `y` of their centres. Edges have `from` and `to`,
// and get a `route` with a point in each layer, unless they are too long. Returns the whole size.
function layOut(vertices, edges) {
  assignLayers(vertices, edges);
  const layers = routeEdges(vertices, edges);
  reduceCrossings(layers);
  placeColumns(formColumns(layers), layers);
  const slots = layers.flat();
  const left = slots.reduce((min, slot) => Math.min(min, slot.column.x - slot.width / 2), Infinity);
  let width = BOX_GAP;
  for (const slot of slots) {
    slot.x = Math.round(slot.column.x - left + BOX_GAP);
    slot.y = (slot.layer + 0.5) * LAYER_PITCH;
    width = Math.max(width, slot.x + slot.width / 2 + BOX_GAP);
  }
  return { width, height: Math.max(layers.length, 1) * LAYER_PITCH };
}
