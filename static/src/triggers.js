// The trigger editor: joins the map to the palette, and to the panels that the server draws.
import { TriggerMap } from "./triggers/map.js";
import { listen } from "./triggers/controls.js";
import "./triggers/editor.css";
import "./triggers/map.css";

const byId = (id) => document.getElementById(id);
const editor = byId("trigger-editor");
const palette = byId("trigger-place");
const tool = palette.elements.type;
const map = new TriggerMap(byId("trigger-map"), byId("map-elevation"), byId("map-readout"));
const isDirty = () => byId("trigger-form")?.hasAttribute("data-dirty");
const listOf = () => editor.querySelector("#trigger-list ul");

function showTool() {
  byId("tool-description").textContent = palette.querySelector(":checked").dataset.description;
  map.element.classList.toggle("placing", tool.value !== "");
}

function dropTool() {
  palette.querySelector("[name=type]").checked = true; // Chromium ignores `tool.value = ""`.
  showTool();
}

// `near` is a trigger whose icon covers the block: an icon is wider than a block when zoomed out.
function use({ near, again }) {
  const trigger = map.triggerAt(map.cursor) ?? (tool.value ? null : near);
  if (trigger) {
    if (trigger.id !== map.scene.selected) byId(`trigger-${trigger.id}`).click();
  } else if (tool.value) {
    palette.elements.position.value = map.cursor.join(" ");
    palette.toggleAttribute("data-again", again);
    palette.requestSubmit();
  }
}

function showPanels() {
  map.show(JSON.parse(byId("trigger-scene").textContent));
}

palette.addEventListener("change", showTool);
// Enter on a tool would send the form, which has no block yet: go on to the map instead.
palette.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  map.element.focus();
});
palette.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && !palette.hasAttribute("data-again")) dropTool();
});
editor.addEventListener("keydown", ({ key }) => key === "Escape" && dropTool());

editor.addEventListener("input", ({ target }) => target.closest("#trigger-form")?.setAttribute("data-dirty", ""));
editor.addEventListener("htmx:confirm", ({ detail }) => {
  if (detail.elt.hasAttribute("data-leaves") && isDirty()) detail.question = "Discard the changes in the inspector?";
});
window.addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());

let scrolled = 0;
editor.addEventListener("htmx:beforeSwap", () => (scrolled = listOf()?.scrollTop ?? 0));
editor.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "trigger-panels") return;
  listOf()?.scrollTo(0, scrolled);
  showPanels();
  // The focus may have gone with a button that is no longer there.
  editor.querySelector("#trigger-form .is-invalid")?.focus();
  if (document.activeElement === document.body) map.element.focus({ preventScroll: true });
});
editor.addEventListener("map:goto", ({ detail }) => {
  map.moveCursor(detail.position, { centre: true });
  map.element.focus();
});

listen(map, use);
showTool();
showPanels();
