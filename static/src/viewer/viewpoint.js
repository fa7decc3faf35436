// Where the camera starts.
import { Ray, Vector3 } from "three";
import { keyOf, sizeOf } from "./cells.js";
import { firstBlock } from "./picking.js";
import { Rig } from "./rig.js";

// Turns from the gate's front and elevations, in degrees, the most flattering first.
const VIEWPOINTS = [[28, 20], [-28, 20], [12, 14], [28, 40], [-28, 40], [60, 35], [-60, 35], [0, 70]];
const SAMPLES = 12;
const GOOD_ENOUGH = 0.75;

/** Tell whether a box is a whole build and not one gate. */
export const isOverview = (box) => Math.max(...sizeOf(box)) > 40;

/** Return the first pose that frames a box, stands clear of walls and sees most of the gate. */
export function bestPose(rig, box, facing, replay, terrain) {
  const lift = isOverview(box) || !replay.blocks.size ? 12 : 0;
  const poses = VIEWPOINTS.map(([turn, elevation]) => rig.framing(box, Rig.bearingOf(facing) + turn, elevation + lift));
  if (!terrain) return poses[0];
  const { cells } = replay;
  const samples = cells.filter((_, index) => index % Math.ceil(cells.length / SAMPLES) === 0);
  const lookAt = (cell) => replay.blocks.get(keyOf(cell))?.look ?? terrain.at(cell);
  const scores = poses.map((pose) => {
    const eye = new Vector3(...pose);
    const around = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => new Vector3(x, y, z))));
    if (around.some((offset) => terrain.at(offset.add(eye).floor().toArray()))) return 0;
    const rays = samples.map((cell) => new Ray(eye, new Vector3(...cell).addScalar(0.5).sub(eye).normalize()));
    return 1 + rays.filter((ray) => replay.blocks.has(keyOf(firstBlock(ray, lookAt)?.cell ?? []))).length;
  });
  return poses[scores.findIndex((score) => score >= GOOD_ENOUGH * Math.max(...scores))];
}
