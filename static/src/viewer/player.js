const TICKS_PER_SECOND = 20;
const REST_TICKS = 16;

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const seconds = (ticks) => Number((ticks / TICKS_PER_SECOND).toFixed(2));

/** The play button, the scrubber and the readout. `onSeek` is told whether the blocks changed. */
export class Player {
  tick = 0;
  #request = null;

  constructor(parts, onSeek) {
    Object.assign(this, { parts, onSeek });
    parts.play.addEventListener("click", () => this.toggle());
    parts.scrubber.addEventListener("input", () => {
      this.pause();
      this.seek(parts.scrubber.valueAsNumber);
    });
  }

  load(replay, tick) {
    this.pause();
    this.replay = replay;
    this.parts.player.hidden = !replay.durationTicks;
    this.parts.scrubber.max = replay.durationTicks;
    this.seek(tick);
  }

  seek(tick) {
    const { replay, parts } = this;
    const before = replay.frame;
    this.tick = Math.max(0, Math.min(replay.durationTicks, Math.round(tick)));
    replay.seek(replay.frameAt(this.tick));
    // Counted by the clock, since the server leaves out the frames in which nothing changes.
    const total = Math.ceil(replay.durationTicks / replay.tickRate);
    const frame = `Frame ${this.tick === replay.durationTicks ? total : Math.floor(this.tick / replay.tickRate)} of ${total}`;
    const time = `${seconds(this.tick)} of ${seconds(replay.durationTicks)} s`;
    parts.scrubber.value = this.tick;
    parts.scrubber.ariaValueText = `${frame}, ${time}`;
    parts.readout.textContent = `${frame} · ${time} · ${plural(replay.blocks.size, "block")}`;
    this.onSeek(replay.frame !== before);
  }

  toggle() {
    if (this.#request) this.pause();
    else this.play();
  }

  /** Open the gate, or close it if it stands open; with `andBack`, return after a rest. */
  play(andBack = false) {
    const { durationTicks } = this.replay;
    const [from, to] = [this.tick, this.tick === durationTicks ? 0 : durationTicks];
    const way = Math.abs(to - from);
    if (!way) return;
    const started = performance.now();
    const step = () => {
      // By the clock, so that a slow machine skips frames instead of slowing the gate down.
      const ticks = ((performance.now() - started) / 1000) * TICKS_PER_SECOND;
      const length = andBack ? 2 * way + REST_TICKS : way;
      const gone = Math.max(0, Math.min(ticks, way, andBack ? length - ticks : way));
      this.seek(from + Math.sign(to - from) * gone);
      if (ticks >= length) this.pause();
      else this.#request = requestAnimationFrame(step);
    };
    this.pause();
    this.parts.play.ariaLabel = "Pause";
    step();
  }

  pause() {
    cancelAnimationFrame(this.#request);
    this.#request = null;
    this.parts.play.ariaLabel = "Play";
  }
}
