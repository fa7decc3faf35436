import { contains, sizeOf } from "./cells.js";

/** The world's blocks around the gate, in a grid with a border of air so that every block has neighbours. */
export class Terrain {
  #imported;

  constructor({ box, palette, runs }) {
    this.box = box;
    this.palette = palette;
    this.size = sizeOf(box).map((side) => side + 2);
    this.origin = box.min.map((value) => value - 1);
    this.stride = [this.size[1] * this.size[2], this.size[2], 1];
    this.#imported = new Uint32Array(this.size[0] * this.stride[0]);
    const [wide, high, deep] = sizeOf(box);
    const flat = new Uint32Array(wide * high * deep);
    for (let run = 0, at = 0; run < runs.length; run += 2) flat.fill(runs[run], at, (at += runs[run + 1]));
    for (let x = 0, at = 0; x < wide; x++) {
      for (let y = 0; y < high; y++) {
        this.#imported.set(flat.subarray(at, (at += deep)), (x + 1) * this.stride[0] + (y + 1) * this.stride[1] + 1);
      }
    }
    this.cells = this.#imported;
  }

  indexOf(cell) {
    return cell.reduce((sum, value, axis) => sum + (value - this.origin[axis]) * this.stride[axis], 0);
  }

  /** Return the look of what is shown in a cell, or null. */
  at(cell) {
    const entry = contains(this.box, cell) ? this.cells[this.indexOf(cell)] : 0;
    return entry ? this.palette[entry] : null;
  }

  /**
   * Take out the gate, which is drawn by itself, and what is cut away: `top` layers, and the
   * fraction `front` of the box from the level direction `toward`. Return whether anything changed.
   */
  carve(scenery, { top, front, toward }) {
    const cells = this.#imported.slice();
    for (const { cell, look } of scenery) {
      if (!contains(this.box, cell)) continue;
      const at = this.indexOf(cell);
      if (this.palette[cells[at]].state === look?.state) continue;
      cells[at] = Math.max(0, this.palette.findIndex((entry) => entry.state === look?.state));
    }
    const [wide, high, deep] = this.size;
    const reach = (Math.abs(toward[0]) * wide + Math.abs(toward[1]) * deep) / 2;
    for (let x = 0; x < wide; x++) {
      cells.fill(0, x * this.stride[0] + (high - 1 - top) * deep, (x + 1) * this.stride[0]);
      for (let z = 0; front && z < deep; z++) {
        if ((x - wide / 2) * toward[0] + (z - deep / 2) * toward[1] <= reach * (1 - 2 * front)) continue;
        for (let y = 0; y < high; y++) cells[x * this.stride[0] + y * deep + z] = 0;
      }
    }
    const changed = this.cells === this.#imported || cells.some((entry, at) => entry !== this.cells[at]);
    this.cells = cells;
    return changed;
  }
}
