// The list of lights, and the fields of the selected one.

import { button, make } from "../dom.js";
import { note, row, section } from "../fields.js";
import { poseOf } from "../scene/camera.js";
import { add, normalize, scale, subtract, tidy } from "../scene/vector.js";

/** @import { Form } from "../fields.js" */
/** @import { Store } from "../store.js" */

/** @type {import("./sidebar.js").Panel} */
export const lightsPanel = {
  title: "Lights",

  layout: ({ scene, selection }) => [selection.light, scene.lights?.map(({ type }) => type)],

  build(store, form) {
    const { lights } = store.scene;
    const selected = Math.min(store.selection.light, (lights?.length ?? 0) - 1);
    const item = (/** @type {Light} */ { type }, /** @type {number} */ index) =>
      form.item(
        () => ({ name: `Light ${index + 1}`, kind: type, color: store.scene.lights?.[index].color ?? 1 }),
        index === selected,
        () => store.select({ light: index }),
      );
    return [
      section(
        "",
        !lights && note("This scene has no lights of its own, so three default ones follow the camera."),
        !lights && button("Edit the default lights", () => setLights(store, lightsOf(store))),
        lights?.length === 0 && note("There are no lights; only ambient light shows."),
        selected >= 0 && make("div", { className: "list" }, ...(lights ?? []).map(item)),
        row(
          "",
          button("Add point", () => addLight(store, "point")),
          button("Add sun", () => addLight(store, "directional"), { title: "Add a directional light" }),
          button("Clear", () => setLights(store, []), { disabled: lights?.length === 0, title: "Remove every light" }),
        ),
      ),
      lights && selected >= 0 && inspector(store, form, lights[selected], selected),
      section(
        "Surroundings",
        form.number("Ambient", form.at(["lighting", "ambient"])),
        form.number("Occlusion", form.at(["lighting", "occlusion_distance"])),
        form.color("Background", form.at(["image", "background"])),
      ),
    ];
  },
};

/**
 * The lights that shine now: the scene's own, or else the default ones.
 * @param {Store} store
 * @returns {Light[]}
 */
function lightsOf({ scene, view }) {
  const shorten = (/** @type {Light} */ light) => ({ ...light, direction: tidy(Object(light.direction), 1e-4) });
  return scene.lights ?? view?.rig.map(shorten) ?? [];
}

/**
 * @param {Store} store
 * @param {Light[]} lights
 */
function setLights(store, lights) {
  store.replace({ ...store.scene, lights });
}

/**
 * Adds a light that shines on the subject from above the camera.
 * @param {Store} store
 * @param {string} type
 */
function addLight(store, type) {
  const { scene, view } = store;
  const { eye, target, distance } = view
    ? poseOf(scene.camera, view)
    : { eye: [0, 0, 5], target: [0, 0, 0], distance: 5 };
  const position = tidy(add(eye, scale(normalize(scene.camera.up), distance / 2)), distance / 100);
  const place = type === "point" ? { position } : { direction: tidy(normalize(subtract(target, position)), 0.01) };
  const lights = [...lightsOf(store), { type, ...place, color: 1, intensity: 0.5 }];
  setLights(store, lights);
  store.select({ light: lights.length - 1 });
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {Light} light
 * @param {number} index
 */
function inspector(store, form, light, index) {
  const at = (/** @type {string} */ key) => form.at(["lights", index, key]);
  const source =
    light.type === "point"
      ? [
          form.numbers("Position", at("position")),
          form.number("Radius", at("radius"), "0"),
          form.number("Falloff", at("falloff"), "0"),
        ]
      : [form.numbers("Direction", at("direction")), form.number("Angle", at("angle"), "0")];
  return section(
    `Light ${index + 1}`,
    form.color("Colour", at("color")),
    form.number("Intensity", at("intensity")),
    ...source,
    row(
      "",
      button("Remove", () => setLights(store, lightsOf(store).toSpliced(index, 1))),
    ),
  );
}
