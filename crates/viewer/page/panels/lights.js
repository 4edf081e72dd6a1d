// The list of lights, the fields of the selected one, and the surroundings.

import * as api from "../api.js";
import { button, make } from "../dom.js";
import { note, row, section } from "../form/layout.js";
import { attend } from "../notices.js";
import { askAbout } from "../probe.js";
import { poseOf } from "../scene/camera.js";
import { add, normalize, scale, subtract, tidy } from "../scene/vector.js";
import { ignoredNote } from "./ignored.js";
import { backgroundFields, environmentFields, kindOf } from "./surroundings.js";

/** @import { Form } from "../form/form.js" */
/** @import { Store } from "../store.js" */

/** @type {import("./sidebar.js").Panel} */
export const lightsPanel = {
  title: "Lights",

  subject: ({ selection }) => selection.serial,

  layout: ({ scene: { lights, lighting, image }, selection }) => [
    selection.light,
    lights?.map(({ type }) => type),
    [lighting.environment, image.background].map(kindOf),
  ],

  build(store, form) {
    const { lights } = store.scene;
    const selected = Math.min(store.selection.light, (lights?.length ?? 0) - 1);
    const item = (/** @type {Light} */ { type }, /** @type {number} */ index) =>
      form.item(
        () => ({ name: `Light ${index + 1}`, kind: type, color: store.scene.lights?.[index].color ?? 1 }),
        index === selected,
        () => store.select({ light: index }),
      );
    const hasRig = () => !lights && lightsOf(store).length > 0;
    const clear = button("Clear", () => setLights(store, []), { title: "Remove every light" });
    form.track(() => clear.toggleAttribute("disabled", lightsOf(store).length === 0));
    const enterStudio = () => attend(askAbout(store, api.inStudio).then((scene) => store.replace(scene)));
    return [
      section(
        "",
        form.when(
          hasRig,
          note("This scene has no lights of its own, so three default ones follow the camera."),
          button("Edit the default lights", () => setLights(store, lightsOf(store))),
        ),
        form.when(() => lightsOf(store).length === 0, note("No lights; only the surroundings shine.")),
        selected >= 0 && make("div", { className: "list" }, ...(lights ?? []).map(item)),
        row(
          "",
          button("Add point", () => addLight(store, "point")),
          button("Add sun", () => addLight(store, "directional"), { title: "Add a directional light" }),
          clear,
        ),
      ),
      lights && selected >= 0 && inspector(store, form, lights[selected], selected),
      section(
        "Surroundings",
        button("Studio look", enterStudio, { title: "A seamless floor, soft light and a long lens, as with --studio" }),
        ...environmentFields(store, form),
        ...backgroundFields(store, form),
        form.number(form.at(["lighting", "ambient"])),
        form.number(form.at(["lighting", "occlusion_distance"])),
        ignoredNote(store, form, {
          "the light of the environment": () => store.scene.lighting.environment !== undefined,
          "ambient light": () => store.scene.lighting.ambient,
          occlusion: () => store.scene.lighting.occlusion_distance,
        }),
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
  const shorten = (/** @type {Light} */ light) =>
    light.direction ? { ...light, direction: tidy(Object(light.direction), 1e-4) } : light;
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
  const { shown, view } = store;
  const { eye, target, distance } =
    view && shown ? poseOf(shown.camera, view) : { eye: [0, 0, 5], target: [0, 0, 0], distance: 5 };
  const position = tidy(add(eye, scale(normalize(shown?.camera.up ?? [0, 1, 0]), distance / 2)), distance / 100);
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
  const optional = (/** @type {string} */ key) => form.number(at(key), { placeholder: "0" });
  const source =
    light.type === "point"
      ? [form.numbers(at("position")), optional("radius"), optional("falloff")]
      : [form.numbers(at("direction")), optional("angle")];
  const always = () => true;
  return section(
    `Light ${index + 1}`,
    form.color(at("color")),
    form.number(at("intensity")),
    ...source,
    ignoredNote(store, form, { lights: always, "the colour, intensity and falloff of lights": always }),
    button("Remove", () => setLights(store, lightsOf(store).toSpliced(index, 1))),
  );
}
