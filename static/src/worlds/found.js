// The gates that were found in a world.
import { fetchInTurn } from "../app/patience.js";
import "./found.css";

// "Search around the view" sends the spot that the camera looks at.
document.addEventListener("htmx:configRequest", (event) => {
  const { elt, parameters } = /** @type {CustomEvent} */ (event).detail;
  if (elt.id !== "search-around") return;
  const viewer = /** @type {HTMLElement | null} */ (document.querySelector("gate-viewer"));
  // The camera's position, and then its target.
  const target = viewer?.dataset.camera?.split(" ").slice(3) ?? [];
  parameters.around = target.map((value) => Math.floor(Number(value))).join(" ");
});

// A picture is refused while its server is busy. An image cannot tell why it failed, so ask, and show it then.
document.addEventListener(
  "error",
  async ({ target }) => {
    if (!(target instanceof HTMLImageElement) || !target.matches(".found-picture img:not([data-retried])"))
      return;
    target.toggleAttribute("data-retried", true);
    const address = target.src;
    const response = await fetchInTurn(address).catch(() => null);
    // Once it has arrived whole, the browser's cache has it.
    if (response?.ok && (await response.blob())) target.src = address;
  },
  true,
);
