// Taking one side of an object away, as `--cut` does.

import { isCut, objectAt, wayToCore } from "./objects.js";

/** What a cut takes over from its object, so that the two move as one. */
const OUTER_KEYS = ["name", "scale", "rotate", "translate", "spin", "velocity"];

/** @typedef {{axis: number, sign: number, at: number}} Cut The side of `axis` that `sign` points to goes. */

/**
 * The indices of the selected object's cut, or else of what a cut would go around.
 * @param {Scene} scene
 * @param {number[]} indices
 * @returns {number[]}
 */
export function placeOfCut(scene, indices) {
  const object = objectAt(scene, indices);
  return isCut(object) || wayToCore(object).length === 0 ? indices : placeOfCut(scene, [...indices, 0]);
}

/**
 * @param {SceneObject} object
 * @returns {Cut | undefined}
 */
export function cutOf(object) {
  if (!isCut(object)) return undefined;
  const { point, normal } = Object(object.of)[1];
  const axis = normal.findIndex(Boolean);
  return { axis, sign: Math.sign(normal[axis]), at: point[axis] };
}

/**
 * What a cut goes through, in the space of the cut's coordinate.
 * @param {SceneObject} object
 * @returns {SceneObject}
 */
export function wholeOf(object) {
  if (isCut(object)) return Object(object.of)[0];
  return Object(Object.fromEntries(Object.entries(object).filter(([key]) => !OUTER_KEYS.includes(key))));
}

/**
 * Cuts an object, moves its cut, or with `undefined` makes it whole.
 * @param {SceneObject} object
 * @param {Cut | undefined} cut
 */
export function setCut(object, cut) {
  const whole = wholeOf(object);
  if (!isCut(object)) for (const key of Object.keys(whole)) delete object[key];
  if (cut) {
    const along = (/** @type {number} */ value) => [0, 0, 0].with(cut.axis, value);
    const kept = { type: "halfspace", point: along(cut.at), normal: along(cut.sign) };
    Object.assign(object, { type: "intersection", of: [whole, kept] });
  } else if ([object, whole].every((level) => OUTER_KEYS.some((key) => key in level))) {
    Object.assign(object, { type: "union", of: [whole] });
  } else {
    delete object.of;
    Object.assign(object, whole);
  }
}
