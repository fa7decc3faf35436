// The countdowns. They follow the server's clock, since the visitor's may be minutes off.
import "./gates/live.js";

const URGENT_SECONDS = 60;
let offset = 0;

function setClock(serverTime) {
  if (serverTime) offset = Date.parse(serverTime) - performance.now();
  draw();
}

function draw() {
  const now = performance.now() + offset;
  for (const row of document.querySelectorAll("[data-expires]")) {
    const end = Date.parse(row.dataset.expires);
    const left = Math.max(0, end - now);
    const seconds = Math.ceil(left / 1000);
    const timer = row.querySelector("[role=timer]");
    const bar = row.querySelector(".progress-bar");
    timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    timer.classList.toggle("text-red", seconds <= URGENT_SECONDS);
    bar.classList.toggle("bg-red", seconds <= URGENT_SECONDS);
    bar.style.width = `${(100 * left) / (end - Date.parse(row.dataset.created))}%`;
  }
}

// Set again at each poll: the page's own timer stands still while a laptop sleeps.
document.body.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  setClock(detail.xhr.getResponseHeader("X-Server-Time"));
});
document.body.addEventListener("htmx:afterSwap", draw);

// New rows would take away the button that an open question belongs to.
document.body.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (document.querySelector("dialog[open]")) detail.shouldSwap = false;
});

setClock(document.querySelector("[data-server-time]").dataset.serverTime);
setInterval(draw, 250);
