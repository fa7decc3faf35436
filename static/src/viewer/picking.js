import { AXES } from "./cells.js";
import { isOpaque } from "./terrain.js";

const REACH = 1200;

/** Return the axis by which a ray enters a box, or -1 if it misses. Everything is relative to the cell. */
function entryAxis(from, direction, box) {
  let [near, far, entered] = [0, Infinity, -1];
  for (const axis of AXES) {
    const [a, b] = [box[axis], box[axis + 3]].map((side) => (side / 16 - from[axis]) / direction[axis]);
    if (Math.min(a, b) > near) [near, entered] = [Math.min(a, b), axis];
    far = Math.min(far, Math.max(a, b));
  }
  return near <= far ? entered : -1;
}

// The hull of all parts, so that a click between two bars picks the bars and not the wall behind.
const hullOf = ({ parts }) =>
  [0, 1, 2, 3, 4, 5].map((side) => (side < 3 ? Math.min : Math.max)(...parts.map((part) => part.box[side])));

/** Walk a ray cell by cell, and return the first block on it as {cell, look, normal}, or null. */
export function firstBlock(ray, lookAt) {
  const [origin, direction] = [ray.origin.toArray(), ray.direction.toArray()];
  const cell = origin.map(Math.floor);
  const step = direction.map((value) => (value > 0 ? 1 : -1));
  const next = AXES.map((a) => (direction[a] ? (cell[a] + (step[a] > 0) - origin[a]) / direction[a] : Infinity));
  // From within a wall the picture shows what lies beyond it, since faces between solid blocks are not drawn.
  let buried = isOpaque(lookAt(cell));
  for (;;) {
    const crossed = next.indexOf(Math.min(...next));
    if (next[crossed] > REACH) return null;
    cell[crossed] += step[crossed];
    next[crossed] += Math.abs(1 / direction[crossed]);
    const look = lookAt(cell);
    buried &&= isOpaque(look);
    if (buried) continue;
    // Liquids are never part of a gate, and a water gate stands behind them.
    if (!look || look.body === "liquid") continue;
    const entered = entryAxis(origin.map((value, axis) => value - cell[axis]), direction, hullOf(look));
    if (entered >= 0) return { cell, look, normal: AXES.map((axis) => (axis === entered ? -step[axis] : 0)) };
  }
}

/** Return points inside a block to aim at: its middle, and then towards each face and corner. */
export function aimsAt(cell, look) {
  const hull = hullOf(look);
  const shares = [0.5, 0.15, 0.85];
  return shares
    .flatMap((x) => shares.flatMap((y) => shares.map((z) => [x, y, z])))
    .map((share) => AXES.map((a) => cell[a] + (hull[a] + share[a] * (hull[a + 3] - hull[a])) / 16));
}
