// Pans and zooms the drawing, and frames the part that shows in the overview.

const MAX_SCALE = 2;
// Below this, text is too small to read.
const FAR_SCALE = 0.4;
const READING_SCALE = 0.8;
const KEY_PAN = 80;
const KEY_ZOOM = 1.4;

class Camera {
  constructor(drawing, overview) {
    this.drawing = drawing;
    this.overview = overview;
    this.listenToDrawing();
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      const fromScreen = overview.getScreenCTM().inverse();
      const point = new DOMPoint(event.x, event.y).matrixTransform(fromScreen);
      this.moveTo(point.x, point.y);
    };
    new ResizeObserver(() => this.moveTo(this.x, this.y)).observe(drawing);
  }

  listenToDrawing() {
    const { drawing } = this;
    let pressed = null;
    drawing.onpointerdown = (event) => (pressed = { event, x: this.x, y: this.y });
    drawing.onpointerup = () => (pressed = null);
    drawing.onpointermove = (event) => {
      if (!pressed || event.buttons !== 1) return;
      const [dx, dy] = [event.x - pressed.event.x, event.y - pressed.event.y];
      // Capturing the pointer takes the click away from the node under it.
      if (Math.hypot(dx, dy) > 4) drawing.setPointerCapture(event.pointerId);
      this.moveTo(pressed.x - dx / this.scale, pressed.y - dy / this.scale);
    };
    drawing.onwheel = (event) => {
      event.preventDefault();
      if (!event.ctrlKey && !event.metaKey) return this.pan(event.deltaX, event.deltaY);
      const box = drawing.getBoundingClientRect();
      const factor = Math.exp(-clamp(event.deltaY, -30, 30) / 100);
      this.zoom(factor, event.x - box.x - box.width / 2, event.y - box.y - box.height / 2);
    };
    const keys = {
      ArrowLeft: () => this.pan(-KEY_PAN, 0),
      ArrowRight: () => this.pan(KEY_PAN, 0),
      ArrowUp: () => this.pan(0, -KEY_PAN),
      ArrowDown: () => this.pan(0, KEY_PAN),
      "+": () => this.zoom(KEY_ZOOM),
      "-": () => this.zoom(1 / KEY_ZOOM),
    };
    drawing.onkeydown = (event) => keys[event.key]?.();
  }

  // Shows all of a new drawing if that is readable, and otherwise its top around `x`.
  start(size, scene, frame, x) {
    Object.assign(this, { size, scene, frame });
    this.scale = Math.max(this.fittingScale(), READING_SCALE);
    this.moveTo(x, 0);
  }

  fittingScale() {
    const { clientWidth, clientHeight } = this.drawing;
    return Math.min(clientWidth / this.size.width, clientHeight / this.size.height, 1) || 1;
  }

  // Puts a point of the drawing in the middle, as far as its edges allow.
  moveTo(x, y) {
    const width = this.drawing.clientWidth / this.scale;
    const height = this.drawing.clientHeight / this.scale;
    const within = (value, seen, whole) => {
      const slack = Math.max((whole - seen) / 2 + 20 / this.scale, 0);
      return clamp(value, whole / 2 - slack, whole / 2 + slack);
    };
    this.x = within(x, width, this.size.width);
    this.y = within(y, height, this.size.height);
    const [left, top] = [this.x - width / 2, this.y - height / 2];
    this.scene.setAttribute("transform", `scale(${this.scale}) translate(${-left} ${-top})`);
    this.drawing.classList.toggle("far", this.scale < FAR_SCALE);
    fill(this.frame, { x: left, y: top, width, height });
  }

  pan(dx, dy) {
    this.moveTo(this.x + dx / this.scale, this.y + dy / this.scale);
  }

  // The point that is (dx, dy) pixels from the middle stays where it is.
  zoom(factor, dx = 0, dy = 0) {
    const before = this.scale;
    this.scale = clamp(before * factor, this.fittingScale(), MAX_SCALE);
    const shift = 1 / before - 1 / this.scale;
    this.moveTo(this.x + dx * shift, this.y + dy * shift);
  }

  fit() {
    this.zoom(0);
  }

  visit({ x, y }) {
    if (this.scale < FAR_SCALE) this.scale = READING_SCALE;
    this.moveTo(x, y);
  }
}
