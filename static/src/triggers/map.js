// A world from above: north is up, east is right. It draws only when something has changed.
import { drawLines, marksOf } from "./marks.js";
import { Tiles } from "./tiles.js";

const SCALES = [4, 6, 8, 12, 16, 24, 32, 48]; // Pixels to a block.
const GRID_FROM = 12;
const MARGIN = 28; // The cursor is kept this many pixels inside the edge.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const same = (a, b) => a.every((part, axis) => part === b[axis]);

export class TriggerMap {
  scene = { triggers: [], gates: [], portals: [], selected: null };
  scale = 12;
  hover = null;
  #frame = 0;

  constructor(element, elevation, readout) {
    Object.assign(this, { element, elevation, readout });
    this.canvas = element.querySelector("canvas");
    this.tiles = new Tiles(element.dataset.tiles, Number(element.dataset.tileSize), () => this.redraw());
    this.cursor = element.dataset.start.split(" ").map(Number);
    this.moveCursor(this.cursor, { centre: true });
    new ResizeObserver(() => this.redraw()).observe(element);
  }

  get y() {
    return this.cursor[1];
  }

  show(scene) {
    this.scene = scene;
    const chosen = scene.triggers.find(({ id }) => id === scene.selected)?.position;
    if (chosen) this.moveCursor(chosen, { centre: !this.#sees(chosen) });
    this.#mark();
  }

  triggerAt(block) {
    return this.scene.triggers.find(({ position }) => same(position, block));
  }

  /** Returns the trigger whose icon covers a point of the screen; one at this elevation comes first. */
  triggerNear([left, top]) {
    const distance = ({ position }) => Math.hypot(...this.toScreen(position).map((at, i) => at - [left, top][i]));
    const rank = (trigger) => distance(trigger) + Math.abs(trigger.position[1] - this.y) * 100;
    return this.scene.triggers.filter((trigger) => distance(trigger) < 13).sort((a, b) => rank(a) - rank(b))[0];
  }

  /** Returns where the middle of a block is drawn. */
  toScreen([x, , z]) {
    const { clientWidth, clientHeight } = this.element;
    return [
      Math.round(clientWidth / 2 - this.centre[0] * this.scale) + (x + 0.5) * this.scale,
      Math.round(clientHeight / 2 - this.centre[1] * this.scale) + (z + 0.5) * this.scale,
    ];
  }

  toBlock([left, top]) {
    const [x, z] = this.toScreen([-0.5, 0, -0.5]);
    return [Math.floor((left - x) / this.scale), this.y, Math.floor((top - z) / this.scale)];
  }

  moveCursor([x, y, z], { centre = false, follow = false } = {}) {
    const before = this.y;
    this.cursor = [x, clamp(y, Number(this.elevation.min), Number(this.elevation.max)), z];
    this.elevation.value = this.y;
    this.hover = null;
    if (centre) this.centre = [x + 0.5, z + 0.5];
    if (follow) this.pan(this.#overshoot(this.cursor));
    if (this.y !== before) this.#mark();
    this.redraw();
  }

  setElevation(y) {
    this.moveCursor([this.cursor[0], y, this.cursor[2]]);
  }

  pan([right, down]) {
    this.centre = [this.centre[0] + right / this.scale, this.centre[1] + down / this.scale];
    this.redraw();
  }

  /** Zooms by steps, keeping a point of the screen still: by default the cursor, or the middle. */
  zoom(steps, around) {
    const middle = [this.element.clientWidth / 2, this.element.clientHeight / 2];
    around ??= this.#sees(this.cursor) ? this.toScreen(this.cursor) : middle;
    const offset = around.map((at, axis) => at - middle[axis]);
    this.pan(offset);
    this.scale = SCALES[clamp(SCALES.indexOf(this.scale) + steps, 0, SCALES.length - 1)];
    this.pan(offset.map((at) => -at));
  }

  redraw() {
    this.element.dataset.status = "loading";
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #overshoot(block) {
    const size = [this.element.clientWidth, this.element.clientHeight];
    return this.toScreen(block).map((at, axis) => at - clamp(at, MARGIN, size[axis] - MARGIN));
  }

  #sees(block) {
    return same(this.#overshoot(block), [0, 0]);
  }

  #mark() {
    this.element.querySelector(".map-marks").replaceChildren(...marksOf(this.scene, this.y, this.element));
    this.redraw();
  }

  #draw() {
    const { canvas, element, scale, tiles } = this;
    const { clientWidth: width, clientHeight: height } = element;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingEnabled = scale < 8;

    const [left, top] = this.toScreen([-0.5, 0, -0.5]);
    const side = tiles.size * scale;
    const states = [];
    for (let x = Math.floor(-left / side); left + x * side < width; x++) {
      for (let z = Math.floor(-top / side); top + z * side < height; z++) {
        const { status, picture } = tiles.get(x, this.y, z);
        if (picture) pen.drawImage(picture, left + x * side, top + z * side, side, side);
        states.push(status);
      }
    }
    tiles.trim(states.length);
    if (scale >= GRID_FROM) {
      pen.fillStyle = "rgb(12 14 25 / 9%)";
      for (let x = left % scale; x < width; x += scale) pen.fillRect(x, 0, 1, height);
      for (let z = top % scale; z < height; z += scale) pen.fillRect(0, z, width, 1);
    }
    drawLines(pen, this.scene, this.y, (block) => this.toScreen(block));

    // Placed one by one, not by moving their layer: styles lose whole pixels millions of blocks out.
    const place = (mark, block) => {
      mark.style.translate = this.toScreen(block).map((at) => `${at}px`).join(" ");
    };
    for (const mark of element.querySelector(".map-marks").children) place(mark, mark.block);
    place(element.querySelector(".map-cursor"), this.cursor);
    element.style.setProperty("--scale", `${scale}px`);
    element.classList.toggle("far", scale < 8);
    element.dataset.status = ["failed", "loading"].find((status) => states.includes(status)) ?? "ready";
    Object.assign(element.dataset, { origin: `${left} ${top}`, scale });
    this.#describe(this.hover ?? this.cursor);
  }

  #describe(block) {
    const trigger = this.triggerAt(block);
    const [x, y, z] = block;
    const gate = this.scene.gates.find(
      ({ min, max }) => x >= min[0] && x <= max[0] && y >= min[1] && y <= max[1] + 1 && z >= min[2] && z <= max[2],
    );
    const portal = this.scene.portals.find(({ position }) => same(position, block));
    const things = [gate?.name, portal?.name, trigger?.name, trigger?.flagged && "needs attention"];
    const text = [block.join(" "), this.tiles.describe(block), ...things.filter(Boolean)].join(" · ");
    if (this.readout.value !== text) this.readout.value = text;
  }
}
