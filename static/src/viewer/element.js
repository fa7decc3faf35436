import { Brush, cellToPaint } from "./brush.js";
import { boxAround, keyOf, overlap, same, sizeOf } from "./cells.js";
import { cellsInFront, subjectOf } from "./clearing.js";
import { watchFullScreen } from "./full-screen.js";
import { lacksGraphicsCard } from "./graphics.js";
import { placeLabels, showLabels } from "./labels.js";
import { commonestMaterial, listMaterials, materialOf } from "./one-material.js";
import { aimsAt, firstBlock } from "./picking.js";
import { Player } from "./player.js";
import { Replay } from "./replay.js";
import { Rig } from "./rig.js";
import { Stage } from "./stage.js";
import { Surroundings } from "./surroundings.js";
import { markedSwitchAt, withSwitches } from "./switches.js";
import { bestView, isOverview } from "./viewpoint.js";

const CLICK_SLOP_PIXELS = 5;
/** Whether a scene only stands in until its page's follow-up has read the world. */
const isUnread = (scene) => scene.worldVersion === "unread";
const WHERE_TO_LOOK = "In the game, aim at your gate and press F3+I. Paste that into x y z below, and press Go.";

/** `<gate-viewer>`: shows the page's `[data-viewer-scene]`, and draws only when something has changed. */
export class GateViewer extends HTMLElement {
  #parts;
  #canvas;
  #finest;
  #stage;
  #rig;
  #player;
  #replay;
  #unhindered;
  #scene;
  #sceneText;
  #world = new Surroundings();
  #highlighted = [];
  #hovered = null;
  #aimed = false;
  #takenOver = false;
  #aimedAt = null; // The gate that the camera was last put in front of: {box, facing}.
  #clearing = null; // {eye, box}, and the `cells` between them.
  #brush;
  #savedCut = null;
  #failed = false;
  #drawRequest = null;
  #stale = { terrain: false, carving: false, gate: false };

  connectedCallback() {
    if (this.#parts) return;
    this.#parts = Object.fromEntries([...this.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.#canvas = this.querySelector("canvas");
    // Without a graphics card, smooth edges and a fine screen would each multiply the time for a frame.
    const plain = lacksGraphicsCard();
    this.#finest = plain ? 1 : 2;
    if (!this.#canvas.getContext("webgl2", { antialias: !plain })) {
      this.dataset.status = "unsupported";
      this.#say("The 3D preview needs WebGL 2, which is off in this browser. Everything else works without it.");
      return;
    }
    this.#stage = new Stage(this.#canvas);
    this.#rig = new Rig(this.#canvas);
    this.#player = new Player(this.#parts, (moved) => {
      this.dataset.tick = this.#player.tick;
      const { frame } = this.#unhindered;
      this.#unhindered.seek(this.#unhindered.frameAt(this.#player.tick));
      if (moved || frame !== this.#unhindered.frame) this.#redraw("gate");
    });
    this.#brush = new Brush(this.#canvas, {
      cellUnder: (event, tool) => this.#cellToPaint(this.#rayUnder(event), tool),
      show: (cells, tool) => {
        this.#stage.showStroke(cells, tool);
        this.#redraw();
      },
      material: () => commonestMaterial([...this.#replay.blocks.values()].map(({ look }) => look)),
      turning: this.#rig.controls,
    });
    this.#listen();
    this.#resize();
    // The rest of a fragment, and so the scene, may not be in the page yet.
    queueMicrotask(() => this.readPage());
  }

  disconnectedCallback() {
    // Browsers allow few WebGL contexts. Wait, though: htmx detaches a preserved element for a moment.
    setTimeout(() => {
      if (this.isConnected || !this.#stage) return;
      this.#player.pause();
      this.#rig.controls.dispose();
      this.#stage.renderer.dispose();
      this.#stage.renderer.forceContextLoss();
    });
  }

  /** Catch up with the page after a swap. */
  readPage() {
    if (!this.#stage) return;
    const text = [...document.querySelectorAll("[data-viewer-scene]")].at(-1)?.textContent;
    const switches = document.querySelector("[data-viewer-switches]")?.textContent ?? "[]";
    if (text && text + switches !== this.#sceneText) {
      this.#sceneText = text + switches;
      this.#show(withSwitches(JSON.parse(text), JSON.parse(switches)));
    }
    if (!this.#pressButtons()) this.highlight([]);
    this.#brush.settle();
  }

  /** Frame a box, or pasted coordinates, from a side such as "north", or else from where the camera is. */
  async lookAt(where, side) {
    if (!this.#scene || !(await this.#load(where))) return;
    const box = where.min ? where : this.#world.focus;
    this.#rig.pose = this.#rig.framing(this.#trimmed(box), side ? Rig.bearingOf(side) : this.#rig.bearing, side ? 15 : 30);
    this.#aimed = true;
    this.#takenOver = true;
    this.#clear(null);
    if (!where.min) this.#hover({ cell: box.min, look: this.#lookOf(box.min) ?? { label: this.#world.focusLabel } });
  }

  /** Paint with "add", "remove" or "air" instead of picking; "" picks again. */
  set brush(tool) {
    if (!this.#scene) return;
    this.#brush.tool = tool;
    this.#takenOver = true;
    this.#seekAsBuilt();
  }

  set broken(broken) {
    this.toggleAttribute("data-broken", broken);
    if (!this.#scene) return;
    this.#showPath();
    this.#redraw("gate");
  }

  #seekAsBuilt() {
    this.seek(this.#scene.startOpen ? this.#replay.durationTicks : 0);
  }

  #showPath() {
    if ("broken" in this.dataset) this.#stage.showPath({ frames: [] }, []);
    else this.#stage.showPath(this.#unhindered, this.#scene.paths);
  }

  highlight(cells) {
    if (!this.#stage || same(cells, this.#highlighted)) return;
    this.#highlighted = cells;
    this.dataset.highlighted = cells.length;
    this.#stage.showFindings(cells);
    this.#pressButtons();
    if (cells.length && !this.#rig.sees(boxAround(cells))) this.lookAt(boxAround(cells));
    this.#redraw();
  }

  seek(tick) {
    this.#player.pause();
    this.#player.seek(tick);
  }

  /** Return a point of the window at which a click picks this cell, or null if there is none. */
  screenPosition(cell) {
    const look = markedSwitchAt(this.#scene, cell) ?? this.#lookOf(cell);
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    for (const spot of look ? aimsAt(cell, look).map((aim) => this.#rig.project(aim)) : []) {
      if (!spot) continue;
      const [x, y] = [Math.round(left + spot[0] * width), Math.round(top + spot[1] * height)];
      const reachable = document.elementFromPoint(x, y) === this.#canvas;
      if (reachable && same(this.#blockUnder({ clientX: x, clientY: y })?.cell, cell)) return { x, y };
    }
    return null;
  }

  async #show(scene) {
    const last = this.#scene;
    const before = last && !isUnread(last) ? last : null;
    if (before && isUnread(scene)) return;
    this.#scene = scene;
    if (["gate", "unhindered", "paths", "startOpen"].some((key) => !same(last?.[key], scene[key]))) {
      // Stay at the same point of the motion while it is tuned, but pick from the blocks as they were built.
      const keep = before && this.#replay.durationTicks && before.startOpen === scene.startOpen && !("picking" in this.dataset);
      const progress = keep ? this.#player.tick / this.#replay.durationTicks : Number(scene.startOpen);
      this.#replay = new Replay(scene.gate);
      this.#unhindered = scene.unhindered ? new Replay(scene.unhindered) : this.#replay;
      this.#showPath();
      this.#player.load(this.#replay, progress * scene.gate.durationTicks);
    }
    this.#stage.showGhosts(scene.ghosts);
    this.#stage.showMarkers(scene.markers);
    this.dataset.ghosts = scene.ghosts.length;
    this.#listMarkersAndPlaces();
    this.#redraw("gate", "carving");

    const focus = this.#focus;
    // An admin who has gone to look elsewhere stays there until the gate itself moves.
    const moved = !before || before.worldUrl !== scene.worldUrl || !same(before.focus, scene.focus);
    if (!this.#aimed && focus) this.#restoreCamera(focus);
    if (isUnread(scene)) {
      this.#stage.showGround(scene.focus);
      this.#say("Reading the surroundings from the server…");
      return;
    }
    await this.#load(moved || this.#world.loading ? focus : (this.#world.focus ?? focus));
    if (scene !== this.#scene || !focus) return;
    // A page opens on its gate. After that the camera follows the gate only until somebody takes it over.
    const follows = before && !this.#takenOver && this.#replay.durationTicks > 0;
    const lost = moved && !(follows ? this.#rig.seesAllOf(focus) : this.#rig.sees(focus));
    if (!this.#aimed || lost || ((!before || follows) && this.#awaitsCamera)) this.#resetCamera();
    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (!before && "autoplay" in this.dataset && !calm) this.#player.play(true);
  }

  /** Resolve to whether the surroundings of a place are at hand. */
  async #load(where) {
    if (isUnread(this.#scene)) return false;
    const loaded = this.#world.load(this.#scene, where);
    this.#failed = false;
    this.dataset.status = "loading";
    if (this.#world.loading) this.#say("Loading the surroundings…");
    try {
      if (await loaded) {
        this.#restoreCut(this.#world.terrain);
        this.#redraw("terrain");
      }
      const { terrain } = this.#world;
      listMaterials(this.#parts.material, [...(terrain?.palette ?? []), ...this.#replay.palette]);
      this.#parts.tools.hidden = !this.#scene.worldUrl;
      this.#stage.showGround(terrain ? null : this.#scene.focus);
      this.#say(terrain ? "" : where ? this.#nothingKnown : "Nothing to show yet.");
      return true;
    } catch (error) {
      if (error.name === "AbortError") return false;
      this.#failed = !(error instanceof RangeError);
      this.#say(this.#failed ? "The surroundings could not be loaded. Reload the page to try again." : error.message);
      return false;
    } finally {
      this.#redraw();
    }
  }

  get #nothingKnown() {
    const lost = this.#scene.worldUrl && !this.#scene.ghosts.length && !this.#replay.blocks.size;
    return `No blocks of the world are known here.${lost ? ` ${WHERE_TO_LOOK}` : ""}`;
  }

  /** Leave out the sky and the unknown parts of a large box. */
  #trimmed(box) {
    const { terrain } = this.#world;
    return (terrain && isOverview(box) && overlap(box, terrain.box)) || box;
  }

  #resetCamera() {
    const focus = this.#focus;
    if (!focus) return;
    const { facing } = this.#scene;
    const subject = subjectOf(this.#unhindered, isOverview(focus) ? null : focus);
    this.#clear(null);
    this.#carve();
    const { pose, hindered } = bestView(this.#rig, this.#trimmed(focus), facing, subject, this.#world.terrain);
    this.#rig.pose = pose;
    if (hindered) this.#clear({ eye: pose.slice(0, 3), box: subject.box });
    this.#aimed = true;
    this.#aimedAt = this.#replay.durationTicks ? { box: focus, facing } : null;
  }

  /** Whether there is a gate that the camera has not been put in front of. */
  get #awaitsCamera() {
    const { box, facing } = this.#aimedAt ?? {};
    return this.#replay.durationTicks > 0 && !(box && overlap(box, this.#focus) && facing === this.#scene.facing);
  }

  /** Hide what stands between an eye and a box, or with null show everything again. */
  #clear(clearing) {
    if (!clearing && !this.#clearing) return;
    this.#clearing = clearing && { ...clearing, cells: cellsInFront(clearing.eye, clearing.box) };
    Object.assign(this.#parts.clearing, { hidden: !clearing, ariaPressed: true });
    this.#redraw("carving");
  }

  get #focus() {
    return this.#scene.focus ?? this.#scene.places[0]?.box;
  }

  get #cameraKey() {
    return this.dataset.key && `camera:${this.dataset.key}`;
  }

  #restoreCamera(focus) {
    const saved = this.#cameraKey && JSON.parse(sessionStorage.getItem(this.#cameraKey));
    this.#savedCut = saved?.cut;
    this.#rig.pose = saved?.pose || bestView(this.#rig, focus, this.#scene.facing, null, null).pose;
    this.#aimedAt = saved?.aimedAt;
    this.#clear(saved?.clearing);
    this.#aimed = Boolean(saved);
  }

  #listen() {
    const { zoomIn, zoomOut, reset, xray, clearing, fullScreen, material, cutTop, cutFront, coordinates, go, places } = this.#parts;
    const canvas = this.#canvas;
    // The preview may stand inside a form that saves whenever a field changes.
    for (const name of ["input", "change", "keyup"]) this.addEventListener(name, (event) => event.stopPropagation());
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.#redraw());
    this.#rig.controls.addEventListener("change", () => this.#redraw());
    this.#rig.controls.addEventListener("start", () => this.toggleAttribute("data-handled", true));
    this.#rig.controls.addEventListener("end", () => cutFront.valueAsNumber && this.#redraw("carving"));

    zoomIn.onclick = () => this.#rig.zoom(0.75);
    zoomOut.onclick = () => this.#rig.zoom(1 / 0.75);
    reset.onclick = async () => {
      if (this.#scene && (await this.#load(this.#focus))) this.#resetCamera();
    };
    xray.onclick = () => {
      xray.ariaPressed = xray.ariaPressed !== "true";
      this.#redraw("gate");
    };
    clearing.onclick = () => {
      clearing.ariaPressed = clearing.ariaPressed !== "true";
      this.#redraw("carving");
    };
    watchFullScreen(fullScreen, this.closest("[data-viewer-frame]") ?? this);
    material.onchange = () => this.#redraw("carving", "gate");
    cutTop.oninput = cutFront.oninput = () => this.#redraw("carving");
    go.onclick = () => this.lookAt(coordinates.value.trim() || " ");
    coordinates.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      go.click();
    };
    places.onchange = () => {
      if (places.value) this.lookAt(this.#scene.places[places.value].box);
      places.value = "";
    };

    // Before the controls zoom: they head for the camera's target, which may be far behind or before the block.
    const approach = (event) => {
      const block = event.target === canvas && this.#blockUnder(event);
      this.#takenOver ||= event.target === canvas;
      if (block) this.#rig.turnAtDepthOf(block.cell);
    };
    this.addEventListener("wheel", approach, { capture: true, passive: true });

    let pressed = null;
    // Before the brush looks for its block: only the pose in which the gate was built can be painted.
    this.addEventListener("pointerdown", ({ target }) => target === canvas && this.#brush.tool && this.#seekAsBuilt(), true);
    canvas.onpointerdown = (event) => (pressed = event);
    canvas.onpointerup = (event) => {
      const dragged = !pressed || Math.hypot(event.x - pressed.x, event.y - pressed.y) > CLICK_SLOP_PIXELS;
      this.#takenOver ||= dragged;
      if (event.button === 0 && !dragged && !this.#brush.tool) this.#pick(this.#blockUnder(event));
    };
    canvas.onpointermove = (event) => this.#hover(event.buttons ? null : this.#aimedBlock(this.#rayUnder(event)));
    canvas.onpointerleave = canvas.onblur = () => this.#hover(null);
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.#scene) return;
      const centre = () => this.#aimedBlock(this.#rig.rayThrough([0.5, 0.5]));
      if (event.key === " ") this.#player.toggle();
      else if (event.key === "Enter" && this.#brush.tool) this.#brush.dab(centre()?.cell);
      else if (event.key === "Enter") this.#pick(centre());
      else if (this.#rig.press(event)) this.#hover(centre());
      else return;
      event.preventDefault();
    };
  }

  #lookOf(cell) {
    const own = "broken" in this.dataset ? null : this.#replay?.blocks.get(keyOf(cell));
    return own && this.#isShown(own) ? own.look : this.#world.terrain?.at(cell);
  }

  #isShown = ({ look }) => [materialOf(look), ""].includes(this.#parts.material.value);

  #cellToPaint(ray, tool) {
    return cellToPaint(ray, tool, this.#replay, this.#scene.facing, (cell) => this.#lookOf(cell));
  }

  /** Return the block that a click would pick, or the cell that it would paint. */
  #aimedBlock(ray) {
    if (!this.#brush.tool) return this.#firstBlock(ray);
    const cell = this.#cellToPaint(ray, this.#brush.tool);
    return cell && { cell, look: this.#lookOf(cell) ?? { label: "Empty" } };
  }

  #firstBlock(ray) {
    // A marked switch shines through walls, and so takes a click through them.
    return firstBlock(ray, (cell) => markedSwitchAt(this.#scene, cell)) ?? firstBlock(ray, (cell) => this.#lookOf(cell));
  }

  #rayUnder({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    return this.#rig.rayThrough([(clientX - left) / width, (clientY - top) / height]);
  }

  #blockUnder(event) {
    return this.#firstBlock(this.#rayUnder(event));
  }

  #pick(block) {
    if (!block) return;
    const { cell, normal, look: { state } } = block;
    const detail = { cell, normal, state, material: state.split("[")[0], camera: this.#rig.pose.slice(0, 3) };
    this.dispatchEvent(new CustomEvent("viewer:pick", { bubbles: true, detail }));
  }

  #hover(block) {
    if (same(block?.cell, this.#hovered?.cell)) return;
    this.#hovered = block;
    this.#parts.hover.textContent = block ? `${block.look.label} · ${block.cell.join(" ")}` : "";
    if (!("picking" in this.dataset)) return;
    this.#stage.showHover(block?.cell);
    this.#redraw();
  }

  /** Mark the buttons whose cells are highlighted, and return whether there is one. */
  #pressButtons() {
    const buttons = [...document.querySelectorAll("[data-viewer-highlight]")];
    for (const button of buttons) {
      button.ariaPressed = this.#highlighted.length > 0 && same(JSON.parse(button.dataset.viewerHighlight), this.#highlighted);
    }
    return buttons.some((button) => button.ariaPressed === "true");
  }

  #listMarkersAndPlaces() {
    const { markers, places } = this.#scene;
    showLabels(this.#parts.labels, markers);
    this.#parts.places.replaceChildren(new Option("Imports…", ""), ...places.map(({ label }, i) => new Option(label, i)));
    this.#parts.places.hidden = !places.length;
  }

  #say(message) {
    this.#parts.note.textContent = message;
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    if (!width || !height) return;
    this.#stage.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, this.#finest));
    this.#rig.camera.aspect = width / height;
    this.#rig.camera.updateProjectionMatrix();
    this.#redraw();
  }

  /** Draw at the next chance, first rebuilding the named parts. */
  #redraw(...stale) {
    for (const name of stale) this.#stale[name] = true;
    if (stale.includes("carving")) this.dataset.status = "loading";
    this.#drawRequest ??= requestAnimationFrame(() => {
      this.#drawRequest = null;
      if (this.#scene && this.isConnected) this.#draw();
    });
  }

  get #cut() {
    const { cutTop, cutFront } = this.#parts;
    return { top: cutTop.valueAsNumber, front: cutFront.valueAsNumber / 100, toward: this.#rig.toward };
  }

  /** Cut new surroundings as on the page before, where the camera may stand in what was cut away. */
  #restoreCut(terrain) {
    const { cutTop, cutFront } = this.#parts;
    const cut = terrain && this.#savedCut && terrain.cutAt(this.#savedCut, this.#rig.toward);
    this.#savedCut = null;
    cutTop.max = terrain ? sizeOf(terrain.box)[1] - 1 : 0;
    cutTop.value = cut?.top ?? 0;
    cutFront.value = 100 * (cut?.front ?? 0);
  }

  #carve() {
    const { clearing, material } = this.#parts;
    const cleared = clearing.ariaPressed === "true" ? this.#clearing?.cells : [];
    if (this.#world.terrain?.carve(this.#replay.scenery.values(), this.#cut, cleared, material.value)) this.#stale.terrain = true;
  }

  #draw() {
    const stale = this.#stale;
    if (stale.terrain || stale.carving) this.#carve();
    if (stale.terrain) this.dataset.worldBlocks = this.#stage.showTerrain(this.#world.terrain);
    const broken = "broken" in this.dataset;
    if (stale.gate && broken) this.#stage.showBroken(this.#replay);
    else if (stale.gate) this.#stage.showGate(this.#replay, this.#unhindered, this.#parts.xray.ariaPressed === "true", this.#isShown);
    this.#stale = {};
    this.#stage.draw(this.#rig.camera);

    placeLabels(this.#parts.labels, this.#scene.markers, this.#rig);
    this.#parts.compass.style.rotate = `${180 - this.#rig.bearing}deg`;
    if (this.#cameraKey && this.#aimed) {
      const cut = this.#savedCut ?? this.#world.terrain?.planesOf(this.#cut);
      const clearing = this.#clearing && { eye: this.#clearing.eye, box: this.#clearing.box };
      sessionStorage.setItem(this.#cameraKey, JSON.stringify({ pose: this.#rig.pose, cut, clearing, aimedAt: this.#aimedAt }));
    }
    this.dispatchEvent(new CustomEvent("viewer:draw", { bubbles: true, detail: { bearing: this.#rig.bearing } }));
    this.dataset.camera = this.#rig.pose.map((value) => value.toFixed(2)).join(" ");
    this.dataset.gateBlocks = broken ? 0 : this.#replay.blocks.size;
    const isLoading = this.#world.loading || isUnread(this.#scene);
    this.dataset.status = isLoading ? "loading" : this.#failed ? "failed" : "ready";
  }
}
