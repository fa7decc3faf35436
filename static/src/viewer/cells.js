// Cells are [x, y, z]. Boxes are {min, max}, both included.

export const AXES = [0, 1, 2];
export const keyOf = (cell) => `${cell[0]},${cell[1]},${cell[2]}`;
export const sizeOf = (box) => AXES.map((axis) => box.max[axis] - box.min[axis] + 1);
export const middleOf = (box) => AXES.map((axis) => (box.min[axis] + box.max[axis] + 1) / 2);
export const contains = (box, cell) => AXES.every((axis) => cell[axis] >= box.min[axis] && cell[axis] <= box.max[axis]);
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function boxAround(cells) {
  const edge = (pick) => AXES.map((axis) => cells.reduce((best, cell) => pick(best, cell[axis]), cells[0][axis]));
  return { min: edge(Math.min), max: edge(Math.max) };
}

/** Return the cells that two boxes share, or null. */
export function overlap(a, b) {
  const min = AXES.map((axis) => Math.max(a.min[axis], b.min[axis]));
  const max = AXES.map((axis) => Math.min(a.max[axis], b.max[axis]));
  return AXES.every((axis) => min[axis] <= max[axis]) ? { min, max } : null;
}

/** Return the creases of a group of cells as {start, axis, length}; straight runs are joined. */
export function creasesOf(cells) {
  if (!cells.length) return [];
  const { min, max } = boxAround(cells);
  const [, high, deep] = sizeOf({ min, max }).map((side) => side + 2);
  const stride = [high * deep, deep, 1];
  const creases = [];
  for (const axis of AXES) {
    const [u, v] = [stride[(axis + 1) % 3], stride[(axis + 2) % 3]];
    // Toggled by each of the four cells around an edge, with a sign, so that flat faces cancel out.
    const edges = new Map();
    for (const cell of cells) {
      const at = (cell[0] - min[0]) * stride[0] + (cell[1] - min[1]) * stride[1] + cell[2] - min[2];
      for (const [edge, sign] of [[at, 1], [at + u, -1], [at + v, -1], [at + u + v, 1]]) {
        edges.set(edge, (edges.get(edge) ?? 0) + sign);
      }
    }
    for (const [edge, sum] of edges) {
      if (!sum || edges.get(edge - stride[axis])) continue;
      let length = 1;
      while (edges.get(edge + length * stride[axis])) length++;
      const start = [Math.floor(edge / stride[0]), Math.floor(edge / deep) % high, edge % deep];
      creases.push({ start: start.map((value, a) => value + min[a]), axis, length });
    }
  }
  return creases;
}
