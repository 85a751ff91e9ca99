// Elements and figures. A child that is a string becomes a text node, and is never parsed.

function fill(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

function refill(element, ...children) {
  element.replaceChildren();
  return fill(element, {}, children);
}

// Gives the class `name` to `elements`, and to nothing else in `root`.
function markOnly(root, name, elements) {
  for (const element of root.querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of elements) element.classList.add(name);
}

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const mean = (items, valueOf) => sum(items, valueOf) / items.length;
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);

// The lists of items that have the same key, the longest first.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

function scaled(value, ratio, units) {
  let unit = 0;
  for (; value >= ratio && unit + 1 < units.length; ++unit) value /= ratio;
  return `${value.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

const bytes = (count) => scaled(count, 1024, ["B", "kB", "MB", "GB"]);
const work = (count) => scaled(count, 1000, ["MAC", "kMAC", "MMAC", "GMAC"]);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const cut = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const shapeOf = (tensor) => (tensor.shape ? `[${tensor.shape}]` : "[?]");

function percent(part, whole) {
  const value = (100 * part) / whole;
  if (part > 0 && value < 0.1) return "<0.1%";
  return part < whole && value > 99.9 ? ">99.9%" : `${value.toFixed(1)}%`;
}

// One graph of the explanation, with what the views look up in it.
class Graph {
  constructor(data, backends) {
    Object.assign(this, data, { backends, producers: new Map() });
    for (const node of this.nodes) {
      for (const tensor of node.outputs) this.producers.set(tensor, node);
    }
    this.refused = this.nodes.filter((node) => node.refusals.length > 0);
  }

  // The class that sets a backend's colours.
  colourOf(backend) {
    const position = this.backends.indexOf(backend);
    if (position < 0) return "idle";
    return position === this.backends.length - 1 ? "host" : `accelerator-${position % 5}`;
  }
}
