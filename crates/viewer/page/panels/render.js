// How the scene is sampled and lit, and the second strategy of a split view.

import { note, section } from "../fields.js";

/** @import { Binding, Form } from "../fields.js" */
/** @import { Store } from "../store.js" */

/** The strategies that choose their own points, and so take neither a count nor a filter. */
const FIXED = ["none", "supersample", "adaptive"];

/**
 * A short name for a strategy with its samples.
 * @param {About} about
 * @param {{aa?: string, spp?: number | undefined}} sampling
 */
export function strategyOf({ defaults }, { aa = defaults.aa, spp }) {
  return FIXED.includes(aa) || aa === "auto" ? aa : `${aa} × ${spp ?? defaults.spp}`;
}

/** @type {import("./sidebar.js").Panel} */
export const renderPanel = {
  title: "Render",

  layout: ({ scene, rival }) => [scene.sampling.aa, rival?.aa],

  build(store, form) {
    const { strategies, lightingModels, filters, shutterCurves, defaults } = store.about;
    const { aa = defaults.aa } = store.scene.sampling;
    const at = (/** @type {string} */ key) => form.at(["sampling", key]);
    return [
      section(
        "Antialiasing",
        form.choice("Strategy", form.at(["sampling", "aa"], defaults.aa), strategies),
        samples(store, form, "Samples", aa, at("spp")),
        !FIXED.includes(aa) && form.choice("Filter", at("filter"), filters),
        aa === "auto" && form.number("Noise", at("noise"), "default"),
        aa === "adaptive" && form.number("Threshold", at("threshold")),
        aa === "adaptive" && form.number("Depth", at("depth")),
      ),
      store.rival && rivalSection(store, form, store.rival.aa),
      section(
        "Lighting",
        form.choice("Model", form.at(["lighting", "model"], defaults.model), lightingModels),
        form.number("Exposure", form.at(["image", "exposure"]), "0 stops"),
      ),
      section(
        "Shutter",
        form.numbers("Interval", form.at(["shutter", "interval"]), ["start", "end"]),
        form.choice("Curve", form.at(["shutter", "curve"]), shutterCurves),
      ),
    ];
  },
};

/**
 * @param {Store} store
 * @param {Form} form
 * @param {string} label
 * @param {string} aa
 * @param {Binding} binding
 */
function samples({ about: { defaults } }, form, label, aa, binding) {
  return (
    !FIXED.includes(aa) &&
    form.number(label, binding, aa === "auto" ? `at most ${defaults.autoSpp}` : String(defaults.spp))
  );
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {string} aa
 */
function rivalSection(store, form, aa) {
  const spp = (/** @type {unknown} */ value) => (value === undefined ? value : Math.max(1, Math.round(Number(value))));
  return section(
    "Compare",
    form.choice(
      "Against",
      { get: () => aa, set: (value) => store.compareWith({ ...store.rival, aa: String(value) }) },
      store.about.strategies,
    ),
    samples(store, form, "Its samples", aa, {
      get: () => store.rival?.spp,
      set: (value) => store.compareWith({ aa, spp: spp(value) }),
    }),
    note("This one is on the right. The two render in turn, each on every thread."),
  );
}
