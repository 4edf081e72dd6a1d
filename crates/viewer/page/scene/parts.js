// Comparing scenes, and putting one together from the parts of two.

import { refit } from "./camera.js";

/** The tables whose keys each make sense alone. */
const LOOSE = /** @type {const} */ (["image", "shutter", "sampling", "lighting"]);

/**
 * Values that are taken whole or not at all, by the paths to them.
 * @typedef {[Table, string?][]} Part
 */

/** @type {Part[]} Objects name shapes and materials, so half of a change to the three may not be a scene. */
const WHOLE = [[["camera"]], [["lights"]], [["objects"], ["shapes"], ["materials"]]];

/**
 * Whether two values are the same, whatever the order of their keys.
 * @param {unknown} a
 * @param {unknown} b
 * @returns {boolean}
 */
export function isSame(a, b) {
  if (Object.is(a, b) || a === b) return true;
  if (!(a instanceof Object && b instanceof Object)) return false;
  return Object.keys({ ...a, ...b }).every((key) => isSame(Object(a)[key], Object(b)[key]));
}

/** @type {(a: Scene, b: Scene, part: Part) => boolean} */
export const agreeOn = (a, b, part) => part.every((path) => isSame(valueAt(a, path), valueAt(b, path)));

/** @type {(root: unknown, keys: (string | number | undefined)[]) => unknown} */
export const valueAt = (root, keys) => keys.reduce((value, key) => Object(value)[String(key)], root);

/**
 * The parts in which two scenes differ.
 * @param {Scene} a
 * @param {Scene} b
 */
export function differences(a, b) {
  /** @type {Part[]} */
  const keys = LOOSE.flatMap((table) => Object.keys({ ...a[table], ...b[table] }).map((key) => [[table, key]]));
  return [...keys, ...WHOLE].filter((part) => !agreeOn(a, b, part));
}

/**
 * `scene`, with some parts exactly as they are in `source`.
 * @param {Scene} scene
 * @param {Scene} source
 * @param {Part[]} parts
 */
export function splice(scene, source, parts) {
  const result = { ...scene };
  for (const [table, key] of parts.flat()) {
    const value = key === undefined ? source[table] : { ...Object(result[table]), [key]: Object(source[table])[key] };
    Object.assign(result, { [table]: value });
  }
  return result;
}

/**
 * As `splice`, but a camera from one scene is fitted to a resolution from the other.
 * @param {Scene} scene
 * @param {Scene} source
 * @param {Part[]} parts
 */
export function merge(scene, source, parts) {
  const result = splice(scene, source, parts);
  if (agreeOn(result, source, [["camera"], ["image", "size"]])) return result;
  const { image } = result.camera === scene.camera ? scene : source;
  return { ...result, camera: refit(result.camera, image.size, result.image.size) };
}
