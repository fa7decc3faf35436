import { keyOf } from "./cells.js";

/** Steps through the server's frames, forward or back. It knows nothing of how gates move. */
export class Replay {
  /** The gate's blocks in the current frame, by cell key: {cell, look}. */
  blocks = new Map();
  /** What each cell that the gate ever touches holds without it: {cell, look}, with null for nothing. */
  scenery = new Map();
  /** How many frames have been applied. */
  frame = 0;

  constructor({ anchor, palette, closed, beneath, frames, durationTicks, tickRate }) {
    Object.assign(this, { anchor, palette, frames, durationTicks, tickRate });
    for (const row of beneath) this.#remember(row, palette[row[3]]);
    for (const row of closed) this.#remember(row, null);
    for (const { changes } of frames) for (const row of changes) this.#remember(row, palette[row[3]]);
    for (const row of closed) this.#put(row, row[3]);
  }

  get cells() {
    return Array.from(this.blocks.values(), (block) => block.cell);
  }

  frameAt(tick) {
    return this.frames.findLastIndex((frame) => frame.tick <= tick) + 1;
  }

  seek(frame) {
    while (this.frame < frame) for (const row of this.frames[this.frame++].changes) this.#put(row, row[4]);
    while (this.frame > frame) for (const row of this.frames[--this.frame].changes) this.#put(row, row[3]);
  }

  /** Return the gate's cells when it is closed, and when it is open. */
  restingPoses() {
    const current = this.frame;
    const poses = [0, this.frames.length].map((frame) => {
      this.seek(frame);
      return this.cells;
    });
    this.seek(current);
    return poses;
  }

  #cellOf(row) {
    return this.anchor.map((value, axis) => value + row[axis]);
  }

  #remember(row, look) {
    const cell = this.#cellOf(row);
    if (!this.scenery.has(keyOf(cell))) this.scenery.set(keyOf(cell), { cell, look });
  }

  #put(row, index) {
    const key = keyOf(this.#cellOf(row));
    const { cell, look: behind } = this.scenery.get(key);
    const look = this.palette[index];
    if (look === behind || look.body === "none") this.blocks.delete(key);
    else this.blocks.set(key, { cell, look });
  }
}
