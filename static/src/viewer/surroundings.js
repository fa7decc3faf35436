import { fetchInTurn } from "../app/patience.js";
import { contains, same } from "./cells.js";
import { Terrain } from "./terrain.js";

/** Fetches the world's blocks, and only when those at hand will not do. */
export class Surroundings {
  terrain = null;
  loading = false;
  #held = null;
  #request = null;

  /** Resolve to whether `terrain` was replaced. `where` is a box, or text that an admin pasted. */
  async load({ worldUrl, worldVersion }, where) {
    const source = [worldUrl, worldVersion];
    const held = this.#held;
    this.#request?.abort();
    this.loading = false;
    if (!worldUrl || !where) {
      this.terrain = this.#held = null;
      return Boolean(held);
    }
    if (held && same(held.source, source) && where.min) {
      const inside = contains(held.covered, where.min) && contains(held.covered, where.max);
      if (inside || same(held.focus, where)) return false;
    }
    const { signal } = (this.#request = new AbortController());
    this.loading = true;
    try {
      const query = new URLSearchParams(where.min ? where : { min: where, max: where });
      const response = await fetchInTurn(`${worldUrl}?${query}`, signal);
      if (response.status === 400) throw new RangeError(await response.text());
      const answer = await response.json();
      this.terrain = answer.box && new Terrain(answer);
      this.#held = { source, covered: answer.covered, focus: answer.focus, focusLabel: answer.focusLabel };
      return true;
    } finally {
      if (!signal.aborted) this.loading = false;
    }
  }

  /** The box that the blocks were fetched for. */
  get focus() {
    return this.#held?.focus;
  }

  /** What the first cell of that box holds. The terrain cannot tell air from a cell that is unknown. */
  get focusLabel() {
    return this.#held?.focusLabel;
  }
}
