// A slider only moves the text field beside it, which is what the draft stores.
const fieldOf = (slider) => slider.form.elements[slider.dataset.slider];

function move(slider) {
  const value = Number.parseFloat(fieldOf(slider).value);
  if (Number.isNaN(value)) return;
  // The scale suits common gates, and stretches for one that is larger.
  if (slider.dataset.limit) slider.max = Math.max(slider.max, Math.min(value, slider.dataset.limit));
  slider.value = value;
}

export function moveSliders(form) {
  form.querySelectorAll("[data-slider]").forEach(move);
}

export function watchSliders(form) {
  for (const slider of form.querySelectorAll("[data-slider]")) {
    const field = fieldOf(slider);
    field.addEventListener("input", () => move(slider));
    slider.addEventListener("input", () => {
      field.value = slider.value;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
  moveSliders(form);
}
