// The 3D preview. Pages drive it with markup alone; see docs/preview.md.
import { GateViewer } from "./viewer/element.js";
import "./viewer/viewer.css";

customElements.define("gate-viewer", GateViewer);

const viewer = () => document.querySelector("gate-viewer");

document.addEventListener("htmx:afterSettle", () => viewer()?.readPage());

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-viewer-highlight]");
  if (!button || !viewer()) return;
  viewer().highlight(button.ariaPressed === "true" ? [] : JSON.parse(button.dataset.viewerHighlight));
  viewer().scrollIntoView({ block: "nearest" });
});
