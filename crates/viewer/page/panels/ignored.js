// Says which fields the lighting model takes no notice of, and offers one that does.

import { button, make } from "../dom.js";

/** @import { Form } from "../form/form.js" */
/** @import { Store } from "../store.js" */

/** The built-in models that ignore each thing. `whitted` heeds them all. */
const IGNORED_BY = {
  lights: ["ambient"],
  "the colour, intensity and falloff of lights": ["brightest"],
  materials: ["ambient", "brightest", "diffuse"],
  "the light of the environment": ["ambient", "brightest", "diffuse"],
  "ambient light": ["ambient"],
  occlusion: ["ambient", "brightest", "path"],
};

/** @param {Store} store */
export const modelOf = ({ scene, about }) => scene.lighting.model ?? about.defaults.model;

/**
 * @param {Store} store
 * @param {Form} form
 * @param {Partial<Record<keyof typeof IGNORED_BY, () => unknown>>} things With whether each is in use.
 */
export function ignoredNote(store, form, things) {
  const ignored = () =>
    Object.entries(things)
      .filter(([thing, isInUse]) => Object(IGNORED_BY)[thing].includes(modelOf(store)) && isInUse())
      .map(([thing]) => thing);
  const text = () => `The ${modelOf(store)} model ignores ${new Intl.ListFormat("en-GB").format(ignored())}.`;
  const offer = button("Use whitted", () => form.at(["lighting", "model"]).set("whitted"));
  return form.when(() => ignored().length > 0, make("div", { className: "advice" }, form.note(text), offer));
}
