// Moving a camera. Each move first spells out whatever the scene has left to raytile.

import { add, cross, dot, length, normalize, rotate, scale, subtract, tidy } from "./vector.js";

/** How near to `up`, in radians, an orbit may bring the view. */
const POLE = 0.01;

/**
 * Where the camera is and what it sees: from its own keys if it has them, since `view` lags a move.
 * @param {Camera} camera
 * @param {View} view
 */
export function poseOf(camera, view) {
  const eye = camera.position ?? view.eye;
  const target = camera.look_at ?? add(eye, scale(normalize(camera.direction ?? view.forward), view.distance));
  const distance = length(subtract(target, eye));
  const height =
    camera.type === "orthographic" ? (camera.viewplane?.[1] ?? 2 * view.halfHeight) : 2 * view.halfHeight * distance;
  return { eye, target, distance, height, forward: normalize(subtract(target, eye)) };
}

/**
 * Whether the camera has a direction, and an `up` apart from it.
 * @param {Camera} camera
 * @param {View} view
 */
export function hasPose(camera, view) {
  return length(cross(poseOf(camera, view).forward, normalize(camera.up))) > 1e-9;
}

/**
 * The camera for another resolution. Like `--size`, it keeps the view's height and the pixel's shape.
 * @param {Camera} camera
 * @param {Size} from
 * @param {Size} to
 * @returns {Camera}
 */
export function refit(camera, from, to) {
  if (!camera.viewplane) return camera;
  const [width, height] = camera.viewplane;
  return { ...camera, viewplane: [width * (to[0] / to[1] / (from[0] / from[1])), height] };
}

/** @type {(halfHeight: number) => number} The angle in degrees of a view that is so high at distance one. */
export const angleOf = (halfHeight) => tidy([(360 / Math.PI) * Math.atan(halfHeight)], 1e-4)[0];

/**
 * Gives the scene's camera a `position` and a `look_at`, and a fixed size if it is orthographic.
 * @param {Scene} scene
 * @param {View} view
 * @param {(pose: ReturnType<typeof poseOf>) => {eye?: Vector, target?: Vector, height?: number}} change
 */
function move({ camera, image }, view, change) {
  const pose = poseOf(camera, view);
  const { eye, target, height } = { ...pose, ...change(pose) };
  const step = Math.min(height, pose.distance) / 1e4;
  camera.position = tidy(eye, step);
  camera.look_at = tidy(target, step);
  delete camera.direction;
  if (camera.type !== "orthographic") return;
  const [width, oldHeight] = camera.viewplane ?? image.size;
  camera.viewplane = [(height * width) / oldHeight, height];
  delete camera.fov;
}

/**
 * Keeps a camera that frames the scene from following its changes.
 * @param {Scene} scene
 * @param {View} view
 */
export function hold(scene, view) {
  if (!scene.camera.position && hasPose(scene.camera, view)) move(scene, view, () => ({}));
}

/**
 * Swings the camera around its target, about `up` and then towards it.
 * @param {Scene} scene
 * @param {View} view
 * @param {number[]} radians Rightward and downward, as the scene seems to turn.
 */
export function orbit(scene, view, [rightward, downward]) {
  move(scene, view, ({ eye, target }) => {
    const up = normalize(scene.camera.up);
    const arm = rotate(subtract(eye, target), up, -rightward);
    const fromPole = Math.acos(dot(normalize(arm), up));
    const tilt = Math.min(Math.max(fromPole - downward, POLE), Math.PI - POLE) - fromPole;
    return { eye: add(target, rotate(arm, normalize(cross(up, arm)), tilt)) };
  });
}

/**
 * Slides the camera so that its target follows the pointer.
 * @param {Scene} scene
 * @param {View} view
 * @param {number[]} heights Rightward and downward, in heights of the picture.
 */
export function pan(scene, view, [rightward, downward]) {
  move(scene, view, ({ eye, target, forward, height }) => {
    const right = normalize(cross(forward, scene.camera.up));
    const shift = add(scale(right, -rightward * height), scale(cross(right, forward), downward * height));
    return { eye: add(eye, shift), target: add(target, shift) };
  });
}

/**
 * Multiplies the height of what is seen at the target.
 * @param {Scene} scene
 * @param {View} view
 * @param {number} factor
 */
export function zoom(scene, view, factor) {
  move(scene, view, ({ eye, target, height }) =>
    scene.camera.type === "orthographic"
      ? { height: height * factor }
      : { eye: add(target, scale(subtract(eye, target), factor)), height: height * factor },
  );
}

/**
 * Turns the camera to `point`, which later orbits go around.
 * @param {Scene} scene
 * @param {View} view
 * @param {Vector} point
 */
export function centerOn(scene, view, point) {
  move(scene, view, () => ({ target: point }));
}

/**
 * Changes the projection, and keeps the size of what lies at the target.
 * @param {Scene} scene
 * @param {View} view
 * @param {string} type
 * @param {number} fov For a perspective camera. An orthographic one may stand anywhere, so its distance tells nothing.
 */
export function project(scene, view, type, fov) {
  const { camera } = scene;
  const pose = poseOf(camera, view);
  const isPlaced = camera.position !== undefined && hasPose(camera, view);
  const distance = pose.height / 2 / Math.tan((fov * Math.PI) / 360);
  const eye = type === "perspective" ? subtract(pose.target, scale(pose.forward, distance)) : pose.eye;
  Object.assign(camera, { type, fov: type === "perspective" ? fov : undefined, viewplane: undefined });
  // Any other camera frames the scene, whichever way it projects.
  if (isPlaced) move(scene, view, () => ({ ...pose, eye }));
}
