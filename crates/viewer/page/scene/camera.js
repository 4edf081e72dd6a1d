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
  const target = camera.look_at ?? add(eye, scale(view.forward, view.distance));
  const distance = length(subtract(target, eye));
  const height =
    camera.type === "orthographic" ? (camera.viewplane?.[1] ?? 2 * view.halfHeight) : 2 * view.halfHeight * distance;
  return { eye, target, distance, height, forward: normalize(subtract(target, eye)) };
}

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
 */
export function project(scene, view, type) {
  const { camera, image } = scene;
  if (camera.position) {
    const { height, distance } = poseOf(camera, view);
    const [width, oldHeight] = camera.viewplane ?? image.size;
    Object.assign(camera, { viewplane: [(height * width) / oldHeight, height], distance });
  } else {
    // The camera frames the scene, whichever way it projects.
    delete camera.viewplane;
  }
  delete camera.fov;
  camera.type = type;
}
