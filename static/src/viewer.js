// The 3D preview. Pages drive it with markup alone; see docs/preview.md.
import { GateViewer } from "./viewer/element.js";
import "./viewer/viewer.css";

customElements.define("gate-viewer", GateViewer);

const viewer = () => document.querySelector("gate-viewer");

document.addEventListener("htmx:afterSettle", () => viewer()?.readPage());

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-viewer-highlight], [data-viewer-goto]");
  if (!button || !viewer()) return;
  const { viewerHighlight, viewerGoto } = button.dataset;
  if (viewerGoto) viewer().lookAt(JSON.parse(viewerGoto));
  else viewer().highlight(button.ariaPressed === "true" ? [] : JSON.parse(viewerHighlight));
  viewer().scrollIntoView({ block: "nearest" });
});
