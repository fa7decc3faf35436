// What happens when an htmx request does not end in the fragment that the page asked for.
import { toast } from "./toast.js";

const FAILURES = {
  403: "You are not allowed to do that. If you signed in again meanwhile, reload the page.",
  404: "That no longer exists. Reload the page to see what does.",
  413: "That is more than the server accepts.",
  429: "Too many attempts. Wait a little, then try again.",
};

function explain(xhr) {
  const type = xhr.getResponseHeader("Content-Type") ?? "";
  if (type.startsWith("text/plain") && xhr.status < 500 && xhr.responseText) return xhr.responseText;
  if (type.includes("problem+json")) return JSON.parse(xhr.responseText).detail;
  return FAILURES[xhr.status];
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr } = detail;
  const signIn = document.body.dataset.signInUrl;
  if (xhr.responseURL && new URL(xhr.responseURL).pathname === signIn && location.pathname !== signIn) {
    detail.shouldSwap = false;
    location.assign(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
  } else if (xhr.status >= 400 && !xhr.getResponseHeader("Content-Type")?.startsWith("text/html")) {
    detail.shouldSwap = false;
    detail.isError = true;
  }
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  toast(explain(xhr) ?? `The server could not do that (error ${xhr.status}). Try again.`, "danger");
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, () => {
    toast("Gatesite does not answer. Check that it is running, then try again.", "danger");
  });
}
