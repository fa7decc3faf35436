// Turns terrain into the faces that can be seen, with light and shade baked into their corners.
// One merged mesh, not instances: the terrain never moves, and nearly all its faces are hidden.
import { BufferAttribute, BufferGeometry } from "three";
import { paintOf } from "./materials.js";
import { isOpaque } from "./terrain.js";

const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];
const SHADOW = 0.68;
const CREVICE = 0.34;
const WATER_LEVEL = 14;

/** Return the light in each cell. The sun stands in the north-east, so it falls on a north-facing front. */
function daylight({ cells, size, stride }, opaque) {
  const sun = new Float32Array(cells.length).fill(1);
  const light = new Float32Array(cells.length).fill(1);
  const [east, up] = stride;
  for (let y = size[1] - 2; y >= 0; y--) {
    for (let x = 0; x < size[0] - 1; x++) {
      for (let z = 1, at = x * east + y * up + 1; z < size[2]; z++, at++) {
        const above = at + up;
        const ray = 0.2 * sun[above] + 0.35 * sun[above - 1] + 0.45 * sun[above + east - 1];
        sun[at] = opaque[cells[at]] ? 0 : ray;
        light[at] = opaque[cells[at]] ? CREVICE : SHADOW + (1 - SHADOW) * ray;
      }
    }
  }
  return light;
}

class Faces {
  positions = [];
  paints = [];
  shades = [];
  indices = [];

  /** Add a face of a box (in sixteenths) in a cell. `side` is 1 or -1 along `axis`. */
  add(cell, box, axis, side, paint, lights) {
    const u = (axis + 1) % 3;
    const v = (axis + 2) % 3;
    const first = this.positions.length / 3;
    const point = [0, 0, 0];
    point[axis] = cell[axis] + box[side > 0 ? axis + 3 : axis] / 16;
    for (let corner = 0; corner < 4; corner++) {
      point[u] = cell[u] + box[u + 3 * CORNERS[corner][0]] / 16;
      point[v] = cell[v] + box[v + 3 * CORNERS[corner][1]] / 16;
      this.positions.push(point[0], point[1], point[2]);
      this.paints.push(paint[0], paint[1], paint[2], paint[3]);
      this.shades.push(255 * lights[corner], axis * 2 + (side > 0), 0, 0);
    }
    const [b, d] = side > 0 ? [first + 1, first + 3] : [first + 3, first + 1];
    this.indices.push(first, b, first + 2, first, first + 2, d);
  }

  geometry() {
    return new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(this.positions), 3))
      .setAttribute("paint", new BufferAttribute(new Uint8Array(this.paints), 4, true))
      .setAttribute("shade", new BufferAttribute(new Uint8Array(this.shades), 4, true))
      .setIndex(this.indices);
  }
}

/** Return the `solid` and the `clear` geometry, relative to the terrain's origin, and the count of blocks drawn. */
export function meshTerrain(terrain) {
  const { cells, palette, size, stride } = terrain;
  const opaque = Uint8Array.from(palette, isOpaque);
  const paints = palette.map((look) => look.parts.map((part) => paintOf(part.color, part.grain)));
  const tops = palette.map((look) => look.top && paintOf(look.top, "plain"));
  const light = daylight(terrain, opaque);
  const [solid, clear] = [new Faces(), new Faces()];
  const lights = [0, 0, 0, 0];

  function cornerLights(front, axis) {
    for (let corner = 0; corner < 4; corner++) {
      const u = stride[(axis + 1) % 3] * (CORNERS[corner][0] * 2 - 1);
      const v = stride[(axis + 2) % 3] * (CORNERS[corner][1] * 2 - 1);
      lights[corner] = (light[front] + light[front + u] + light[front + v] + light[front + u + v]) / 4;
    }
    return lights;
  }

  function addBlock(cell, at) {
    const entry = cells[at];
    const look = palette[entry];
    const faces = look.body === "solid" ? solid : clear;
    const surface = look.body === "liquid" && palette[cells[at + stride[1]]].body !== "liquid";
    look.parts.forEach((part, index) => {
      const box = surface ? part.box.with(4, WATER_LEVEL) : part.box;
      for (let face = 0; face < 6; face++) {
        const axis = face >> 1;
        const side = face & 1 ? 1 : -1;
        const front = at + side * stride[axis];
        const flush = side > 0 ? box[axis + 3] === 16 : box[axis] === 0;
        const beyond = palette[cells[front]];
        if (flush && (opaque[cells[front]] || (look.cube && beyond.cube && beyond.body === look.body))) continue;
        const paint = (face === 3 && tops[entry]) || paints[entry][index];
        faces.add(cell, box, axis, side, paint, look.cube ? cornerLights(front, axis) : lights.fill(0.92 * light[at]));
      }
    });
  }

  let blockCount = 0;
  const [east, up] = stride;
  const shut = (at) => opaque[cells[at]];
  for (let x = 1; x < size[0] - 1; x++) {
    for (let y = 1; y < size[1] - 1; y++) {
      for (let z = 1, at = x * east + y * up + 1; z < size[2] - 1; z++, at++) {
        if (!cells[at]) continue;
        if (shut(at + up) && shut(at - up) && shut(at + 1) && shut(at - 1) && shut(at + east) && shut(at - east)) continue;
        addBlock([x, y, z], at);
        blockCount++;
      }
    }
  }
  return { solid: solid.geometry(), clear: clear.geometry(), blockCount };
}
