// The markers' names, as text over the canvas.

export function showLabels(layer, markers) {
  const labels = markers.map(({ label, color }) => {
    const element = Object.assign(document.createElement("span"), { textContent: label });
    element.style.background = color;
    return element;
  });
  layer.replaceChildren(...labels);
}

/** Put each label above its block. p0 and p2 are usually neighbours, so labels that meet are stacked. */
export function placeLabels(layer, markers, rig) {
  const { clientWidth, clientHeight } = layer;
  const sizes = [...layer.children].map((label) => [label.offsetWidth, label.offsetHeight]);
  const placed = [];
  markers.forEach(({ position: [x, y, z] }, index) => {
    const { style } = layer.children[index];
    const spot = rig.project([x + 0.5, y + 1, z + 0.5]);
    style.visibility = spot ? "" : "hidden";
    if (!spot) return;
    const [width, height] = sizes[index];
    const own = { left: spot[0] * clientWidth, top: spot[1] * clientHeight, width };
    for (const other of placed.sort((a, b) => b.top - a.top)) {
      const meets = Math.abs(other.left - own.left) < (width + other.width) / 2 && Math.abs(other.top - own.top) < height;
      if (meets) own.top = other.top - height;
    }
    placed.push(own);
    Object.assign(style, { left: `${own.left}px`, top: `${own.top}px` });
  });
}
