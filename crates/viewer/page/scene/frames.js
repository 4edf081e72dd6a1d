// Which frames a scene has, and which of them it shows.

import { within } from "./objects.js";

/** How far the slider reaches for a motion that has no end. */
const USUAL_COUNT = 100;

/** @type {WeakMap<SceneObject[], SceneObject[]>} Asked for with every change, so kept. */
const known = new WeakMap();

/**
 * The objects and parts that may differ from frame to frame.
 * @param {Scene} scene
 */
function movers(scene) {
  const moves = (/** @type {SceneObject} */ part) => part.type === "particles" || part.spin || part.velocity;
  const found = known.get(scene.objects) ?? [...within(scene, { type: "union", of: scene.objects })].filter(moves);
  known.set(scene.objects, found);
  return found;
}

/** @param {Scene} scene */
export const particleSets = (scene) => movers(scene).filter(({ type }) => type === "particles");

/**
 * The scene's only particles, if they name a frame of their own as `--frame` makes them.
 * @param {Scene} scene
 */
function pinned(scene) {
  const sets = particleSets(scene);
  return sets.length === 1 && sets[0].frame !== undefined ? sets[0] : undefined;
}

/**
 * As many as the shortest trajectory has, or else the slowest spin needs for a turn.
 * @param {Scene} scene
 * @param {Map<string, Inventory>} inventories
 */
export function frameCount(scene, inventories) {
  const following = particleSets(scene).filter((set) => set.frame === undefined || set === pinned(scene));
  const counts = following.map(({ file }) => inventories.get(String(file))?.frames ?? 1).filter((count) => count > 1);
  if (counts.length > 0) return Math.min(...counts);

  const { camera, shutter } = scene;
  if (shutter.frame_step === 0) return 1;
  const framesOf = (/** @type {{spin?: Spin, velocity?: Vector}} */ { spin, velocity }) =>
    spin?.rate
      ? Math.ceil(360 / Math.abs(spin.rate * shutter.frame_step) - 1e-9)
      : velocity?.some(Boolean)
        ? USUAL_COUNT
        : 1;
  return [camera, ...movers(scene)].reduce((most, mover) => Math.max(most, framesOf(mover)), 1);
}

/**
 * The frame that shows, or nothing for a still picture.
 * @param {Scene} scene
 */
export const frameOf = (scene) => pinned(scene)?.frame ?? scene.shutter.frame;

/**
 * @param {import("../store.js").Store} store
 * @param {number | undefined} frame
 * @param {unknown} gesture
 */
export function showFrame(store, frame, gesture) {
  const isPinned = pinned(store.scene) !== undefined;
  const change = (/** @type {Scene} */ scene) => {
    scene.shutter.frame = frame;
    if (isPinned) delete particleSets(scene)[0].frame;
  };
  store.edit(isPinned ? ["shutter", "objects", "shapes"] : ["shutter"], change, gesture);
}
