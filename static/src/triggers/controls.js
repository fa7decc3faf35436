// The map's mouse, touch, keys and buttons. `use` is called when the block under the cursor is chosen.
const DRAG_FROM = 5; // Pixels.
const ARROWS = { ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1], ArrowLeft: [-1, 0] };
const CLIMBS = { PageUp: 1, PageDown: -1 };
const ZOOMS = { "+": 1, "=": 1, "-": -1 };

function listenToPointer(map, use) {
  const { element } = map;
  let press = null;
  const spotOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { spot: spotOf(event), dragged: false };
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener("pointermove", (event) => {
    if (!event.isPrimary) return;
    const spot = spotOf(event);
    const moved = press?.spot.map((at, axis) => at - spot[axis]);
    if (press && (press.dragged || Math.hypot(...moved) > DRAG_FROM)) {
      press = { spot, dragged: true };
      map.pan(moved);
    }
    map.hover = map.toBlock(spot);
    map.redraw();
  });
  element.addEventListener("pointerup", (event) => {
    if (press && !press.dragged) {
      map.moveCursor(map.toBlock(press.spot));
      use({ near: map.triggerNear(press.spot), again: event.shiftKey });
    }
    press = null;
  });
  element.addEventListener("pointerleave", () => {
    press = map.hover = null;
    map.redraw();
  });

  let turned = 0;
  element.addEventListener("wheel", (event) => {
    // Until the map has the focus, the wheel scrolls the page past it.
    if (!event.ctrlKey && document.activeElement !== element) return;
    event.preventDefault();
    turned += event.deltaMode ? event.deltaY * 40 : event.deltaY; // A touchpad sends many small turns.
    if (Math.abs(turned) < 50) return;
    map.zoom(-Math.sign(turned), spotOf(event));
    turned = 0;
  });
}

function listenToKeys(map, use) {
  map.element.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [x, y, z] = map.cursor;
    if (key in ARROWS) {
      const [east, south] = ARROWS[key].map((step) => step * (shiftKey ? 8 : 1));
      map.moveCursor([x + east, y, z + south], { follow: true });
    } else if (key in CLIMBS) map.setElevation(y + CLIMBS[key]);
    else if (key in ZOOMS) map.zoom(ZOOMS[key]);
    else if (key === "Enter" || key === " ") use({ again: shiftKey });
    else return;
    event.preventDefault();
  });
}

export function listen(map, use) {
  listenToPointer(map, use);
  listenToKeys(map, use);
  map.elevation.addEventListener("change", ({ target }) => {
    map.setElevation(target.value === "" ? map.y : Math.floor(target.value));
  });
  map.element.parentElement.addEventListener("click", ({ target }) => {
    const { climb, zoom } = target.closest("button")?.dataset ?? {};
    if (climb) map.setElevation(map.y + Number(climb));
    if (zoom) map.zoom(Number(zoom));
  });
}
