// The fields of the camera, and the size of the picture.

import { button } from "../dom.js";
import { row, section } from "../fields.js";
import { poseOf, project } from "../scene/camera.js";
import { tidy } from "../scene/vector.js";

/** @import { Binding, Form } from "../fields.js" */
/** @import { Store } from "../store.js" */

/** @type {import("./sidebar.js").Panel} */
export const cameraPanel = {
  title: "Camera",

  layout: ({ scene: { camera } }) => [camera.type, Boolean(camera.viewplane)],

  build(store, form) {
    const { type } = store.scene.camera;
    const setType = (/** @type {unknown} */ next) =>
      store.edit(["camera"], (scene) => {
        if (store.view) project(scene, store.view, String(next));
        else scene.camera.type = String(next);
      });
    return [
      placeSection(store, form),
      section(
        "Lens",
        form.choice("Projection", { ...form.at(["camera", "type"]), set: setType }, [
          ...new Set([...store.about.projections, type]),
        ]),
        ...fieldOfView(store, form),
        form.number("Aperture", form.at(["camera", "aperture"]), "0"),
        form.number("Focus at", form.at(["camera", "focus_distance"]), "the subject"),
      ),
      section("Picture", form.numbers("Resolution", resolution(store), ["width", "height"])),
    ];
  },
};

/**
 * The camera's pose, once a preview has told what the scene leaves open.
 * @param {Store} store
 */
const pose = ({ scene, view }) => (view ? poseOf(scene.camera, view) : null);

/**
 * @param {Store} store
 * @param {Form} form
 */
function placeSection(store, form) {
  /** @type {(key: "position" | "direction" | "look_at", implied: "eye" | "forward" | "target") => Binding} */
  const bind = (key, implied) => ({
    get() {
      const now = pose(store);
      const step = key === "direction" ? 1e-4 : (now?.distance ?? 1) / 1e4;
      return store.scene.camera[key] ?? (now ? tidy(now[implied], step) : [0, 0, 0]);
    },
    set: (value) =>
      store.edit(["camera"], ({ camera }) => {
        if (key !== "position") delete camera[key === "direction" ? "look_at" : "direction"];
        Object.assign(camera, { [key]: value });
      }),
  });
  const frame = () =>
    store.edit(["camera"], ({ camera }) => {
      const forward = pose(store)?.forward;
      if (forward) camera.direction ??= tidy(forward, 1e-6);
      delete camera.position;
      delete camera.look_at;
      if (camera.type === "orthographic") delete camera.viewplane;
    });
  const reset = () => store.replace({ ...store.scene, camera: store.onDisk.camera });
  return section(
    "Place",
    form.numbers("Position", bind("position", "eye")),
    form.numbers("Direction", bind("direction", "forward")),
    form.numbers("Look at", bind("look_at", "target")),
    form.numbers("Up", form.at(["camera", "up"])),
    row("", button("Frame the scene", frame), button("As in the file", reset)),
  );
}

/**
 * An angle, or a view plane and its distance.
 * @param {Store} store
 * @param {Form} form
 */
function fieldOfView(store, form) {
  const { type, viewplane } = store.scene.camera;
  const set = (/** @type {unknown} */ way) =>
    store.edit(["camera"], ({ camera, image: { size } }) => {
      const { height, distance } = pose(store) ?? { height: 1, distance: 1 };
      delete camera.fov;
      delete camera.viewplane;
      if (way === "fov") camera.fov = tidy([(360 / Math.PI) * Math.atan(height / 2 / distance)], 1e-4)[0];
      else Object.assign(camera, { viewplane: [(height * size[0]) / size[1], height], distance });
    });
  return [
    form.choice("Given by", { get: () => (viewplane ? "viewplane" : "fov"), set }, [
      ["fov", "field of view"],
      ["viewplane", "view plane"],
    ]),
    !viewplane &&
      form.number(
        "Field of view",
        form.at(["camera", "fov"]),
        type === "orthographic" ? "all" : String(store.about.defaults.fov),
      ),
    viewplane && form.numbers("View plane", form.at(["camera", "viewplane"]), ["width", "height"]),
    viewplane && type !== "orthographic" && form.number("Distance", form.at(["camera", "distance"])),
  ];
}

/**
 * Like `--size`, a new resolution keeps the view's height and the pixel's shape.
 * @param {Store} store
 * @returns {Binding}
 */
function resolution(store) {
  const aspect = (/** @type {Size} */ [width, height]) => width / height;
  return {
    get: () => store.scene.image.size,
    set: (value) =>
      store.edit(["image", "camera"], ({ image, camera }) => {
        const size = /** @type {Size} */ (/** @type {Size} */ (value).map((side) => Math.max(1, Math.round(side))));
        if (camera.viewplane) camera.viewplane[0] *= aspect(size) / aspect(image.size);
        image.size = size;
      }),
  };
}
