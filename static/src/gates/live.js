// Keeps the poller quiet: it rests in a hidden tab, and an outage gets one notice, not a toast a second.
const fromPoller = ({ detail }) => detail.requestConfig?.elt.id === "poller";

document.body.addEventListener("htmx:beforeRequest", (event) => {
  if (fromPoller(event) && document.hidden) event.preventDefault();
});

document.body.addEventListener("htmx:afterRequest", (event) => {
  if (fromPoller(event)) document.getElementById("offline").hidden = Boolean(event.detail.successful);
});

for (const name of ["htmx:sendError", "htmx:responseError"]) {
  document.body.addEventListener(name, (event) => fromPoller(event) && event.stopPropagation());
}
