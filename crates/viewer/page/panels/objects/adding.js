// Putting a new object where it can be seen.

import { pick } from "../../probe.js";
import { poseOf } from "../../scene/camera.js";
import { newObject } from "../../scene/objects.js";
import { dot, scale, subtract } from "../../scene/vector.js";

/** @import { Store } from "../../store.js" */

/** New objects take these in turn, so that one shows against another. */
const COLORS = ["#e8a04c", "#5b8ab8", "#c8553d", "#6aa56e", "#9b7fc4"];

/**
 * A place, by default the middle of the view, and a size that is easy to see there.
 * @param {Store} store
 * @param {Vector} [surface] A point that shows. The place then stands out from it, toward the camera.
 */
export function spotInView({ shown, view }, surface) {
  if (!shown || !view) return { place: [0, 0, 0], size: 1 };
  const { eye, target, forward, distance, height } = poseOf(shown.camera, view);
  if (!surface) return { place: target, size: height / 8 };
  const nearness = shown.camera.type === "orthographic" ? 1 : dot(subtract(surface, eye), forward) / distance;
  const size = (nearness * height) / 8;
  return { place: subtract(surface, scale(forward, size / 4)), size };
}

/**
 * Adds an object partly in whatever is in the middle of the picture: in sight, and ready to cut it.
 * @param {Store} store
 * @param {string} type
 */
export async function addObject(store, type) {
  const { place, size } = spotInView(store, (await pick(store, [0.5, 0.5]))?.point);
  const color = COLORS[store.scene.objects.length % COLORS.length];
  store.edit(["objects"], (scene) => scene.objects.push({ ...newObject(type, place, size), color }));
  store.select({ object: [store.scene.objects.length - 1], partner: null });
}
