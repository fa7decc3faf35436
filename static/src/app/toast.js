const SHOWN_MS = 7000;

/** Show a passing message. `level` is success, info, warning or danger. */
export function toast(message, level = "info") {
  const shelf = document.getElementById("toasts");
  // A page that polls a stopped server would otherwise pile up one complaint.
  if ([...shelf.children].some((shown) => shown.textContent.trim() === message)) return;
  const element = document.getElementById("toast-template").content.firstElementChild.cloneNode(true);
  element.classList.add(`alert-${level}`);
  element.querySelector("[data-message]").textContent = message;
  element.querySelector("button").addEventListener("click", () => element.remove());
  shelf.append(element);
  setTimeout(() => element.remove(), SHOWN_MS);
}

// Raised by other bundles, and by the server with an `HX-Trigger` header.
document.addEventListener("toast", ({ detail }) => toast(detail.message, detail.level));
