// What stands on the map: icons and labels as elements, which the map places, and lines on the canvas.
const AWAY = [44, -40]; // In pixels: where the line to another world ends.

function mark(className, block, children, faint) {
  const element = document.createElement("div");
  element.className = className;
  element.classList.toggle("faint", faint);
  element.block = block;
  element.append(...children);
  return element;
}

function span(className, content) {
  const element = document.createElement("span");
  element.className = className;
  element.append(content);
  return element;
}

export function marksOf({ triggers, gates, portals, selected }, y, map) {
  const icon = (name) => map.querySelector(`[data-icon=${name}]`).content.cloneNode(true);
  const gateMarks = gates.map(({ name, min, max }) => {
    const element = mark("map-gate", min, [span("map-label", name)], y < min[1] - 1 || y > max[1] + 1);
    element.style.setProperty("--width", max[0] - min[0] + 1);
    element.style.setProperty("--depth", max[2] - min[2] + 1);
    return element;
  });
  const portalMarks = portals.map(({ name, position, red }) => {
    const children = [icon("portal"), span("map-label", name)];
    const element = mark("map-icon map-portal", position, children, position[1] !== y);
    element.style.setProperty("--tone", red ? "var(--tblr-red)" : "var(--tblr-purple)");
    return element;
  });
  const triggerMarks = triggers.map(({ id, color, position, flagged, targets }) => {
    const away = targets.filter((target) => !target.position).map(({ name }) => name);
    const children = [document.querySelector(`#trigger-${id} svg`).cloneNode(true)];
    if (flagged) children.push(span("map-flag", icon("flag")));
    if (away.length) children.push(span("map-label map-away", away.join(", ")));
    const element = mark("map-icon map-trigger", position, children, position[1] !== y);
    element.classList.toggle("selected", id === selected);
    element.style.setProperty("--tone", `var(--tblr-${color})`);
    element.dataset.id = id;
    return element;
  });
  return [...gateMarks, ...portalMarks, ...triggerMarks];
}

function arrow([x, y], [toX, toY], gap) {
  const angle = Math.atan2(toY - y, toX - x);
  const reach = Math.max(Math.hypot(toX - x, toY - y) - gap, 32); // A short one still shows beside its icon.
  const tip = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
  const path = new Path2D();
  path.moveTo(x, y);
  path.lineTo(...tip);
  for (const barb of [angle - 0.5, angle + 0.5]) {
    path.moveTo(...tip);
    path.lineTo(tip[0] - 9 * Math.cos(barb), tip[1] - 9 * Math.sin(barb));
  }
  return path;
}

export function drawLines(pen, { triggers, selected }, y, toScreen) {
  const theme = getComputedStyle(document.documentElement);
  pen.lineCap = "round";
  for (const { id, color, position, targets } of triggers) {
    const from = toScreen(position);
    pen.globalAlpha = position[1] === y ? 1 : 0.4;
    for (const target of targets) {
      const to = target.position ? toScreen(target.position) : [from[0] + AWAY[0], from[1] + AWAY[1]];
      const path = arrow(from, to, target.position ? 15 : 0);
      const width = id === selected ? 3 : 2;
      const strokes = [["white", width + 2.5], [theme.getPropertyValue(`--tblr-${color}`), width]];
      for ([pen.strokeStyle, pen.lineWidth] of strokes) pen.stroke(path);
    }
  }
  pen.globalAlpha = 1;
}
