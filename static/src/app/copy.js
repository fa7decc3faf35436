import { toast } from "./toast.js";

// The clipboard API needs HTTPS or localhost, and many servers are reached by plain HTTP on a LAN.
function copyBySelection(text, button) {
  const area = Object.assign(document.createElement("textarea"), { value: text, className: "visually-hidden" });
  button.after(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  button.focus();
  return copied;
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const text = button.dataset.copy;
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  if (copied || copyBySelection(text, button)) toast("Copied.", "success");
  else toast("The browser would not copy. Select the text and copy it yourself.", "warning");
});
