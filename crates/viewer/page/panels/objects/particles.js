// The fields that make a figure of particles.

import { row, section } from "../../form/layout.js";
import { uncover } from "../../scene/looks.js";
import { objectAt, pathTo } from "../../scene/objects.js";
import { LOOK_TABLES } from "./look.js";

/** @import { Binding, Choice, Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} core The indices of the particles.
 */
export function particleSection(store, form, core) {
  /** @type {(key: string, fallback?: unknown) => Binding} */
  const at = (key, fallback) => form.at([...pathTo(core), key], fallback);
  const inventory = () => store.inventories.get(String(at("file").get()));
  /** @type {(key: string) => Binding} A key that one colour over all particles would hide. */
  const coloring = (key) => ({
    ...at(key),
    set: (value) =>
      store.edit(LOOK_TABLES, (scene) => {
        if (value !== undefined) uncover(scene, core);
        Object.assign(objectAt(scene, core), { [key]: value }, key === "color_by" && { color_range: undefined });
      }),
  });
  const [bonds, colorBy] = [at("bonds"), coloring("color_by")];
  const quantities = () => {
    const names = new Set([...(inventory()?.quantities ?? []), colorBy.get()].filter(Boolean));
    return /** @type {Choice[]} */ ([["", "kind"], ...names]);
  };
  return section(
    "Particles",
    row(
      "",
      form.check(bonds),
      form.check(at("cell"), () => inventory()?.hasCell ?? true),
      form.check(coloring("legend")),
    ),
    form.when(
      bonds.get,
      form.number(
        { ...bonds, label: "Bond length", set: (value) => bonds.set(value ?? true) },
        { placeholder: "automatic" },
      ),
      form.number(at("bond_radius"), { placeholder: "automatic" }),
    ),
    form.number(at("radius_scale"), { placeholder: "1" }),
    form.choice(colorBy, quantities),
    form.when(
      colorBy.get,
      form.choice(at("color_map", store.about.colorMaps[0]), store.about.colorMaps),
      form.numbers(bothOrNeither(at("color_range")), ["low", "high"], { placeholder: "automatic" }),
    ),
    form.text(at("where"), "all, or z < 40 and type == 1"),
  );
}

/**
 * A pair that the scene has whole or not at all. One number waits here for the other.
 * @param {Binding} binding
 * @returns {Binding}
 */
function bothOrNeither(binding) {
  /** @type {unknown[]} */
  let half = [];
  return {
    ...binding,
    get: () => binding.get() ?? half,
    set: (pair) => {
      const isWhole = !pair.includes(undefined);
      half = isWhole ? [] : pair;
      binding.set(isWhole ? pair : undefined);
    },
  };
}
