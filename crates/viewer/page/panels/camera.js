// The fields of the camera, and the size of the picture.

import { button } from "../dom.js";
import { row, section } from "../form/layout.js";
import { angleOf, hasPose, poseOf, project, refit } from "../scene/camera.js";
import { merge } from "../scene/parts.js";
import { tidy } from "../scene/vector.js";

/** @import { Binding, Form } from "../form/form.js" */
/** @import { Store } from "../store.js" */

/** @type {import("./sidebar.js").Panel} */
export const cameraPanel = {
  title: "Camera",

  layout: ({ scene: { camera } }) => [camera.type, Boolean(camera.viewplane)],

  build(store, form) {
    const { type } = store.scene.camera;
    const at = (/** @type {string} */ key) => form.at(["camera", key]);
    const setType = (/** @type {string} */ next) =>
      store.edit(["camera"], (scene) => {
        if (store.view) project(scene, store.view, next, store.lens);
        else scene.camera.type = next;
      });
    const resize = (/** @type {Size} */ size) =>
      store.edit(["image"], (scene) => {
        scene.camera = refit(scene.camera, scene.image.size, size);
        scene.image.size = size;
      });
    return [
      placeSection(store, form),
      section(
        "Lens",
        form.choice({ ...at("type"), set: setType }, [...new Set([...store.about.projections, type])]),
        ...fieldOfView(store, form),
        form.number(at("aperture"), { placeholder: "0" }),
        form.when(() => at("aperture").get(), form.number(at("focus_distance"), { placeholder: "the subject" })),
      ),
      section(
        "Picture",
        form.numbers({ ...form.at(["image", "size"]), set: resize }, ["width", "height"], { wholeFrom: 1 }),
      ),
    ];
  },
};

/**
 * The camera's pose, once a preview has told what the scene leaves open. While it has none, the last one's.
 * @param {Store} store
 */
function pose({ scene, shown, view }) {
  return view && shown && poseOf((hasPose(scene.camera, view) ? scene : shown).camera, view);
}

/**
 * @param {Store} store
 * @param {Form} form
 */
function placeSection(store, form) {
  /** @type {(key: "position" | "direction" | "look_at", implied: "eye" | "forward" | "target") => Binding} */
  const bind = (key, implied) => {
    const spelledOut = (/** @type {"eye" | "forward" | "target"} */ part) => {
      const now = pose(store);
      return now ? tidy(now[part], part === "forward" ? 1e-4 : now.distance / 1e4) : [0, 0, 0];
    };
    return {
      ...form.at(["camera", key]),
      get: () => store.scene.camera[key] ?? spelledOut(implied),
      set: (value) =>
        store.edit(["camera"], ({ camera }) => {
          // Without a position, a point to look at would swing the camera round to the front.
          if (key === "look_at") camera.position ??= spelledOut("eye");
          if (key !== "position") delete camera[key === "direction" ? "look_at" : "direction"];
          Object.assign(camera, { [key]: value });
        }),
    };
  };
  const frame = () =>
    store.edit(["camera"], ({ camera }) => {
      const forward = pose(store)?.forward;
      if (forward) camera.direction ??= tidy(forward, 1e-6);
      delete camera.position;
      delete camera.look_at;
      if (camera.type === "orthographic") delete camera.viewplane;
    });
  const reset = () => store.replace(merge(store.scene, store.original, [[["camera"]]]));
  return section(
    "Place",
    form.numbers(bind("position", "eye")),
    form.numbers(bind("direction", "forward")),
    form.numbers(bind("look_at", "target")),
    form.numbers(form.at(["camera", "up"])),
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
  const isParallel = type === "orthographic";
  const set = (/** @type {unknown} */ way) =>
    store.edit(["camera"], ({ camera, image: { size } }) => {
      const { height, distance } = pose(store) ?? { height: 1, distance: 1 };
      delete camera.fov;
      delete camera.viewplane;
      if (way === "fov") camera.fov = angleOf(height / 2 / distance);
      else Object.assign(camera, { viewplane: [(height * size[0]) / size[1], height], distance });
    });
  const fov = form.at(["camera", "fov"]);
  // An orthographic camera that frames the scene has no use for an angle.
  const hasAngle = () => !isParallel || store.scene.camera.position;
  return [
    form.choice({ label: "Given by", get: () => (viewplane ? "viewplane" : "fov"), set }, () => [
      ["fov", hasAngle() ? "field of view" : "the whole scene"],
      ["viewplane", "view plane"],
    ]),
    !viewplane &&
      form.when(hasAngle, form.number(fov, { placeholder: isParallel ? "all" : String(store.about.defaults.fov) })),
    viewplane && form.numbers(form.at(["camera", "viewplane"]), ["width", "height"]),
    form.when(() => viewplane && !isParallel, form.number(form.at(["camera", "distance"]))),
  ];
}
