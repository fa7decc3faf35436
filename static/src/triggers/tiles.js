// The blocks under the map, fetched and painted a tile at a time.
import { fetchInTurn } from "../app/patience.js";

const PIXELS = 8; // For each block of a tile's picture.
const KEPT = 96;
const RETRY_MS = 5000;
const WORDS = {
  walkable: "Walkable",
  solid: "Solid",
  water: "Water",
  lava: "Lava",
  drop: "Open air",
  gate: "Gate",
  unknown: "Not imported",
};

// A block's own colour, under a wash that says what it is to walk on.
function coats({ ground, color, depth }) {
  return {
    walkable: [color, "rgb(255 252 240 / 42%)"],
    solid: [color, "rgb(14 16 30 / 52%)"],
    water: [depth ? "#3f7fd0" : "#4b95ee"],
    lava: ["#f2661b"],
    drop: color ? [color, `rgb(122 134 160 / ${42 + depth * 6}%)`] : ["#7a86a0"],
    gate: ["#fbbf24"],
    unknown: [],
  }[ground];
}

function paint({ palette, cells }, size) {
  const picture = new OffscreenCanvas(size * PIXELS, size * PIXELS);
  const pen = picture.getContext("2d");
  const shapes = palette.map(() => new Path2D());
  const edges = new Path2D();
  const isSolid = (x, z) => x < 0 || z < 0 || x >= size || z >= size || palette[cells[x * size + z]].ground === "solid";
  cells.forEach((entry, index) => {
    const [x, z] = [Math.floor(index / size), index % size];
    const [left, top] = [x * PIXELS, z * PIXELS];
    shapes[entry].rect(left, top, PIXELS, PIXELS);
    if (!isSolid(x, z)) return;
    if (!isSolid(x - 1, z)) edges.rect(left, top, 1, PIXELS);
    if (!isSolid(x + 1, z)) edges.rect(left + PIXELS - 1, top, 1, PIXELS);
    if (!isSolid(x, z - 1)) edges.rect(left, top, PIXELS, 1);
    if (!isSolid(x, z + 1)) edges.rect(left, top + PIXELS - 1, PIXELS, 1);
  });
  palette.forEach((entry, index) => {
    for (pen.fillStyle of coats(entry)) pen.fill(shapes[index]);
  });
  pen.fillStyle = "#0c0e19";
  pen.fill(edges);
  return picture;
}

export class Tiles {
  #tiles = new Map();
  #requests = new AbortController();
  #y = null;

  constructor(url, size, onChange) {
    Object.assign(this, { url, size, onChange });
  }

  /** Returns `{status}`, and once that is "ready" also `picture`, `palette` and `cells`. */
  get(tileX, y, tileZ) {
    if (y !== this.#y) {
      // Or a held key would queue every elevation on the way.
      this.#requests.abort();
      [this.#requests, this.#y] = [new AbortController(), y];
      this.#tiles.clear();
    }
    const key = `${tileX} ${tileZ}`;
    const tile = this.#tiles.get(key) ?? this.#load(key, [tileX * this.size, y, tileZ * this.size]);
    this.#tiles.delete(key);
    this.#tiles.set(key, tile);
    return tile;
  }

  /** Forget the tiles that were asked for longest ago, but not the `inUse` newest. */
  trim(inUse) {
    const keys = [...this.#tiles.keys()];
    for (const key of keys.slice(0, -Math.max(KEPT, inUse + 2))) this.#tiles.delete(key);
  }

  describe([x, y, z]) {
    const [tileX, tileZ] = [Math.floor(x / this.size), Math.floor(z / this.size)];
    const { status, palette, cells } = this.get(tileX, y, tileZ);
    if (status !== "ready") return status === "failed" ? "The blocks could not be loaded; trying again" : "Loading";
    const { ground, block, depth } = palette[cells[(x - tileX * this.size) * this.size + z - tileZ * this.size]];
    const what = block && block !== WORDS[ground] ? `: ${block.toLowerCase()}` : "";
    return WORDS[ground] + what + (depth ? `, ${depth} lower` : "");
  }

  #load(key, corner) {
    const tile = { status: "loading" };
    const { signal } = this.#requests;
    fetchInTurn(`${this.url}?at=${corner}`, signal)
      .then((response) => response.json())
      .then((data) => Object.assign(tile, data, { status: "ready", picture: paint(data, this.size) }))
      .catch(() => {
        if (signal.aborted) return;
        tile.status = "failed";
        setTimeout(() => this.#tiles.delete(key) && this.onChange(), RETRY_MS);
      })
      .then(this.onChange);
    return tile;
  }
}
