// The button of a form marked `data-may-wait` spins until the next page comes, since a server may be slow.

window.addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
  if (defaultPrevented || !(target instanceof HTMLFormElement) || !("mayWait" in target.dataset)) return;
  submitter?.setAttribute("aria-busy", "true");
});

// Back may bring the page as it was left.
window.addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[aria-busy]")) button.removeAttribute("aria-busy");
});
