// Brings the controls into line with the server's answer without replacing them, so focus and caret stay.
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function differsFromPage(control) {
  if (control.matches("[type=radio], [type=checkbox]")) return control.checked !== control.defaultChecked;
  if (control.matches("[type=text], textarea")) return control.value !== control.defaultValue;
  const chosen = control.matches("select:not([data-materials-url])") && control.selectedOptions[0];
  return Boolean(chosen?.value) && !chosen.defaultSelected;
}

function showMaterials(select, keys, looks) {
  const picker = select.tomselect;
  if (same(picker.items, keys)) return;
  for (const key of keys) picker.addOption({ value: key, ...looks[key] });
  picker.setValue(keys, true);
}

function showValue(controls, value, looks) {
  const [control] = controls;
  if (control.type === "radio") {
    for (const radio of controls) radio.checked = radio.value === value;
  } else if (control.type === "checkbox") {
    control.checked = value;
  } else if (control.tomselect) {
    showMaterials(control, [value].flat().filter(Boolean), looks);
  } else if (control.value !== value) {
    // Tabbing into a field selects its text so that typing replaces it, which must hold for the new text too.
    const selected = control === document.activeElement && control.selectionStart === 0;
    control.value = value;
    if (selected) control.select();
  }
}

function showErrors(name, [control], messages) {
  const box = document.getElementById(`id_${name}_error`);
  if (!box || same([...box.children].map((line) => line.textContent), messages)) return;
  const line = (textContent) => Object.assign(document.createElement("div"), { className: "invalid-feedback", textContent });
  box.replaceChildren(...messages.map(line));
  if (control.type === "radio") return;
  const invalid = messages.length > 0;
  (control.tomselect?.wrapper ?? control).classList.toggle("is-invalid", invalid);
  const input = control.tomselect?.control_input ?? control;
  const others = (input.getAttribute("aria-describedby") ?? "").split(" ").filter((id) => id && id !== box.id);
  input.setAttribute("aria-describedby", [...others, box.id].join(" "));
  input.setAttribute("aria-invalid", invalid);
}

/** Fold the field for a new place away once that place has been added and chosen. */
function foldAdded(form, name, control, value) {
  const details = control.closest(".wizard-add");
  if (!details || !control.value || value) return;
  if (details.contains(document.activeElement)) form.elements[name.replace("new_", "")].focus();
  details.open = false;
}

export function showState(form, { values, errors, idle, notes, looks }, isNewer) {
  for (const [name, value] of Object.entries(values)) {
    const controls = [...form.querySelectorAll(`[name="${name}"]`)];
    if (!controls.length || isNewer(name)) continue;
    foldAdded(form, name, controls[0], value);
    showValue(controls, value, looks);
    showErrors(name, controls, errors[name] ?? []);
  }
  for (const part of form.querySelectorAll("[data-entry]")) part.hidden = idle.includes(part.dataset.entry);
  for (const note of form.querySelectorAll("[data-note]")) {
    if (note.textContent !== notes[note.dataset.note]) note.textContent = notes[note.dataset.note];
  }
}
