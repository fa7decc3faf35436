// A follow-up asks until it is answered. An outage needs no toast for each try, and a fault ends the asking.

/** @param {Event} event */
const followUpOf = (event) => {
  const element = /** @type {CustomEvent} */ (event).detail.requestConfig?.elt;
  return element?.hasAttribute("data-follow-up") ? element : null;
};

document.body.addEventListener("htmx:sendError", (event) => followUpOf(event) && event.stopPropagation());
document.body.addEventListener("htmx:responseError", (event) => followUpOf(event)?.remove());
