// Turns each `select[data-materials-url]` into a searchable picker with colour swatches.
import TomSelect from "tom-select/base";
import clearButton from "tom-select/plugins/clear_button/plugin.js";
import removeButton from "tom-select/plugins/remove_button/plugin.js";
import { toast } from "./toast.js";

TomSelect.define("clear_button", clearButton);
TomSelect.define("remove_button", removeButton);

const PICKERS = "select[data-materials-url]";
const MAX_OPTIONS = 50;
const FETCHED = 200; // More than are shown, so that the best matches are among them.

const swatch = (color) =>
  `<svg class="swatch" viewBox="0 0 1 1" aria-hidden="true"><rect width="1" height="1" fill="${color}"/></svg>`;

async function search(url, text) {
  const query = new URLSearchParams({ search: text.trim().replaceAll(" ", "_"), pageSize: FETCHED });
  const response = await fetch(`${url}?${query}`, { headers: { Accept: "application/json" } });
  if (!response.ok) throw new Error(response.statusText);
  const { items } = await response.json();
  return items.map(({ namespaceKey, label, color }) => ({ value: namespaceKey, text: label, color }));
}

function enhance(select) {
  const picker = new TomSelect(select, {
    plugins: select.multiple ? { remove_button: { title: "Remove" } } : { clear_button: { title: "Clear" } },
    searchField: ["text", "value"],
    sortField: [{ field: "$score", direction: "desc" }, { field: "text" }],
    highlight: false,
    maxOptions: MAX_OPTIONS,
    preload: "focus",
    loadThrottle: 150,
    closeAfterSelect: true,
    hidePlaceholder: true,
    placeholder: "Search blocks…",
    onItemAdd: () => picker.setTextboxValue(""),
    load: (text, done) =>
      search(select.dataset.materialsUrl, text).then(done, () => {
        done();
        toast("The list of blocks could not be loaded. Try again.", "danger");
      }),
    render: {
      item: ({ text, color }, escape) => `<div>${swatch(escape(color))}${escape(text)}</div>`,
      option: ({ text, value, color }, escape) =>
        `<div>${swatch(escape(color))}${escape(text)}<small>${escape(value)}</small></div>`,
      no_results: () => '<div class="no-results">No block has that name.</div>',
    },
  });
  const input = picker.control_input;
  for (const name of ["aria-describedby", "aria-invalid", "aria-label"]) {
    if (select.hasAttribute(name)) input.setAttribute(name, select.getAttribute(name));
  }
  // The label now names the search box, and the select only carries the value.
  select.setAttribute("aria-hidden", "true");
  // Searching is not editing: a form that reacts to typing must not see it.
  for (const name of ["input", "change"]) input.addEventListener(name, (event) => event.stopPropagation());
}

const pickersIn = (root) => (root.matches?.(PICKERS) ? [root] : (root.querySelectorAll?.(PICKERS) ?? []));

let focusedId = null;

function enhanceAll(root) {
  for (const select of pickersIn(root)) {
    if (!select.tomselect) enhance(select);
    if (select.id === focusedId) {
      select.tomselect.ignoreFocus = true;
      select.tomselect.control_input.focus({ preventScroll: true });
      select.tomselect.ignoreFocus = false;
      focusedId = null;
    }
  }
}

document.addEventListener("htmx:beforeSwap", () => {
  focusedId = [...pickersIn(document)].find((select) => select.tomselect?.isFocused)?.id ?? null;
});
// A picker listens to the whole document until it is destroyed. Later, as htmx is still walking its elements.
document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
  if (target.tomselect) queueMicrotask(() => target.tomselect?.destroy());
});
document.addEventListener("htmx:load", ({ target }) => enhanceAll(target));
enhanceAll(document);
