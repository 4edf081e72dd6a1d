// How the scene is lit and sampled, and the second strategy of a split view.

import * as api from "../api.js";
import { labelOf } from "../form/labels.js";
import { note, row, section } from "../form/layout.js";
import { FIXED } from "../scene/sampling.js";
import { modelOf } from "./ignored.js";
import { environmentFields, kindOf } from "./surroundings.js";

/** @import { Binding, Form } from "../form/form.js" */
/** @import { Store } from "../store.js" */

/** @type {Promise<string | null> | undefined} Asked when first needed, since the library is slow to open. */
let denoiserTrouble;

/** @type {import("./sidebar.js").Panel} */
export const renderPanel = {
  title: "Render",

  layout: ({ scene, rival }) => [scene.sampling.aa, rival?.aa, kindOf(scene.lighting.environment)],

  build(store, form) {
    const { strategies, lightingModels, filters, shutterCurves, defaults } = store.about;
    const { aa = defaults.aa } = store.scene.sampling;
    const at = (/** @type {string} */ key) => form.at(["sampling", key]);
    return [
      section(
        "Lighting",
        form.choice(form.at(["lighting", "model"], defaults.model), lightingModels),
        form.when(() => modelOf(store) === "path", ...environmentFields(store, form)),
        form.when(
          () => ["whitted", "path"].includes(modelOf(store)),
          form.number(form.at(["lighting", "depth"]), { wholeFrom: 0 }),
        ),
        form.number(form.at(["image", "exposure"]), { placeholder: "0 stops" }),
        ...finishFields(form),
      ),
      section(
        "Antialiasing",
        form.choice(form.at(["sampling", "aa"], defaults.aa), strategies),
        samples(store, form, aa, at("spp")),
        form.when(() => !FIXED.includes(aa), form.choice(at("filter"), filters)),
        form.when(() => aa === "auto", form.number(at("noise"), { placeholder: "default" })),
        form.when(() => aa === "adaptive", form.number(at("threshold")), form.number(at("depth"), { wholeFrom: 0 })),
      ),
      store.rival && rivalSection(store, form, store.rival.aa),
      section(
        "Shutter",
        form.numbers(form.at(["shutter", "interval"]), ["start", "end"]),
        form.choice(form.at(["shutter", "curve"]), shutterCurves),
      ),
    ];
  },
};

/** @param {Form} form */
function finishFields(form) {
  /** @type {string | null} */
  let trouble = null;
  denoiserTrouble ??= api.denoiserTrouble().catch(() => null);
  void denoiserTrouble.then((answer) => {
    trouble = answer;
    form.sync();
  });
  const advice = () =>
    trouble ? `Denoising needs Intel Open Image Denoise. ${trouble.split("\n").at(-1)}, then start raytile again.` : "";
  return [
    row(
      "Finish",
      form.check(form.at(["image", "denoise"]), () => !trouble),
      form.check(form.at(["image", "rolloff"])),
    ),
    form.note(() => advice().replaceAll("`", "")),
  ];
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {string} aa
 * @param {Binding} binding
 */
function samples({ about: { defaults } }, form, aa, binding) {
  const placeholder = aa === "auto" ? `usually ≤ ${defaults.autoSpp}` : String(defaults.spp);
  return form.when(() => !FIXED.includes(aa), form.number(binding, { placeholder, wholeFrom: 1 }));
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {string} aa
 */
function rivalSection(store, form, aa) {
  /** @type {(key: keyof Rival) => Binding} */
  const at = (key) => ({
    label: labelOf(["rival", key]),
    path: ["rival", key],
    get: () => store.rival?.[key],
    set: (value) => store.compareWith({ aa, ...store.rival, [key]: value }),
  });
  return section(
    "Compare",
    form.choice(at("aa"), store.about.strategies),
    samples(store, form, aa, at("spp")),
    note("This one is on the right. The two render in turn, each on every thread."),
  );
}
