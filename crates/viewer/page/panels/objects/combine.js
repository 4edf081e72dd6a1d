// Making a boolean of the selected object and another.

import * as api from "../../api.js";
import { button } from "../../dom.js";
import { row, section } from "../../form/layout.js";
import { attend } from "../../notices.js";
import { askAbout } from "../../probe.js";
import { combine, nameOf } from "../../scene/objects.js";
import { add, length, scale, subtract, tidy } from "../../scene/vector.js";
import { pageAround } from "./list.js";

/** @import { Choice, Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

/**
 * @param {Store} store
 * @param {Form} form
 */
export function combineSection(store, form) {
  const { partner, object } = store.selection;
  const [index] = object;
  const name = (/** @type {number} */ other) => nameOf(store.scene.objects[other], other);
  const others = pageAround(partner ?? index, store.scene.objects.length).filter((other) => other !== index);
  const choices = () =>
    /** @type {Choice[]} */ ([["", "with… (or Shift-click)"], ...others.map((other) => [String(other), name(other)])]);
  const set = (/** @type {unknown} */ other) => store.select({ partner: other === undefined ? null : Number(other) });
  const chooser = form.choice({ label: "Combine", get: () => partner, set }, choices);
  if (partner === null) return section("", chooser);

  const swap = () => store.select({ object: [partner], partner: index });
  chooser.append(button("Swap", swap, { className: "small" }));
  const make = (/** @type {string} */ label, /** @type {string} */ type) =>
    button(label, () => attend(join(store, type)));
  return section(
    "",
    chooser,
    row("", make("Unite", "union"), make("Intersect", "intersection"), make("Subtract", "difference")),
    form.note(() => `Subtract takes ${name(partner)} away from ${name(index)}.`),
  );
}

/**
 * Combines the two selected objects into one that turns and scales about its own middle.
 * @param {Store} store
 * @param {string} type
 */
async function join(store, type) {
  const { serial } = store.selection;
  const operands = () => [store.selection.object[0], Number(store.selection.partner)];
  const bounds = await askAbout(store, (scene) =>
    api.bounds(scene, [{ type, of: operands().map((index) => scene.objects[index]) }]),
  );
  if (store.selection.serial !== serial || store.selection.partner === null) return;
  const pivot = bounds ? tidy(scale(add(...bounds), 0.5), length(subtract(...bounds)) / 100 || 1) : [0, 0, 0];
  const indices = operands();
  store.select({ object: [], partner: null });
  store.edit(["objects"], (scene) => combine(scene, type, indices, pivot));
  store.select({ object: [Math.min(...indices)] });
}
