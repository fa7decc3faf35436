// Instanced boxes: the gate's blocks, ghosts, outlines and the motion path.
import { BoxGeometry, InstancedBufferAttribute, InstancedBufferGeometry, Mesh } from "three";
import { creasesOf } from "./cells.js";
import { blockMaterial, paintOf } from "./materials.js";

export class Boxes extends Mesh {
  constructor(renderOrder, options) {
    super(new InstancedBufferGeometry(), blockMaterial({ boxes: true, ...options }));
    Object.assign(this, { renderOrder, frustumCulled: false, visible: false });
  }

  /** Show boxes, each {low, extent, paint} in world coordinates. */
  show(boxes) {
    this.visible = boxes.length > 0;
    if (!this.visible) return;
    // Stored relative to the first, since 32-bit floats cannot place a fence post a million blocks out.
    const origin = boxes[0].low.map(Math.floor);
    const lows = new Float32Array(boxes.length * 3);
    const extents = new Float32Array(boxes.length * 3);
    const paints = new Uint8Array(boxes.length * 4);
    boxes.forEach(({ low, extent, paint }, index) => {
      lows.set(low.map((value, axis) => value - origin[axis]), index * 3);
      extents.set(extent, index * 3);
      paints.set(paint, index * 4);
    });
    this.geometry.dispose();
    this.geometry = new InstancedBufferGeometry()
      .copy(new BoxGeometry().translate(0.5, 0.5, 0.5))
      .setAttribute("low", new InstancedBufferAttribute(lows, 3))
      .setAttribute("extent", new InstancedBufferAttribute(extents, 3))
      .setAttribute("paint", new InstancedBufferAttribute(paints, 4, true));
    this.geometry.instanceCount = boxes.length;
    this.position.fromArray(origin);
  }
}

/** Return the parts of blocks, in their own colours or all in one. */
export function partsOf(blocks, color) {
  return blocks.flatMap(({ cell, look }) =>
    look.parts.map(({ box, ...own }) => ({
      low: cell.map((value, axis) => value + box[axis] / 16),
      extent: cell.map((_, axis) => (box[axis + 3] - box[axis]) / 16),
      paint: color ? paintOf(color) : paintOf(look.top || own.color, own.grain),
    })),
  );
}

/** Return a cube about the middle of each cell. Cells need not be whole numbers. */
export function cubesOf(cells, color, side) {
  const [extent, paint] = [[side, side, side], paintOf(color)];
  return cells.map((cell) => ({ low: cell.map((value) => value + (1 - side) / 2), extent, paint }));
}

/** Return thin rods along the edges of a group of cells. */
export function outlineOf(cells, color, thickness) {
  const paint = paintOf(color);
  return creasesOf(cells).map(({ start, axis, length }) => ({
    low: start.map((value) => value - thickness / 2),
    extent: start.map((_, other) => thickness + (other === axis ? length : 0)),
    paint,
  }));
}
