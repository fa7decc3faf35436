// What these pages ask of the 3D preview.
const TICKS_PER_MILLISECOND = 20 / 1000;
const viewer = document.querySelector("gate-viewer");

let shown = "";
let request = null;

/** Move the preview as the real gate moves. Between motions the admin is free to scrub. */
function followGate() {
  const motion = document.querySelector("[data-gate-motion]")?.dataset;
  if (!motion || !Number(motion.duration) || shown === motion.gateMotion + motion.state) return;
  shown = motion.gateMotion + motion.state;
  viewer.broken = motion.state === "BROKEN";
  const direction = { OPENING: 1, CLOSING: -1 }[motion.state] ?? 0;
  const started = performance.now();
  const step = () => {
    const tick = Number(motion.tick) + direction * (performance.now() - started) * TICKS_PER_MILLISECOND;
    viewer.seek(tick);
    if (direction && tick >= 0 && tick <= Number(motion.duration)) request = requestAnimationFrame(step);
  };
  cancelAnimationFrame(request);
  step();
}

function highlightAtOnce() {
  const button = document.querySelector("[data-highlight-at-once]");
  if (!button) return;
  button.removeAttribute("data-highlight-at-once");
  viewer.readPage();
  viewer.highlight(JSON.parse(button.dataset.viewerHighlight));
}

if (viewer && viewer.dataset.status !== "unsupported") {
  followGate();
  document.addEventListener("htmx:afterSettle", followGate);

  highlightAtOnce();
  document.addEventListener("htmx:afterSettle", highlightAtOnce);
}

document.addEventListener("viewer:pick", ({ detail: { cell, normal } }) => {
  const input = document.querySelector("[data-picks-block]");
  if (!input) return;
  const beside = document.querySelector("[data-picks-beside]").checked;
  input.value = cell.map((part, axis) => part + (beside ? normal[axis] : 0)).join(" ");
  input.dispatchEvent(new Event("input", { bubbles: true }));
});
