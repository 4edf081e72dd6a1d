// The environment and the background.

import { row } from "../form/layout.js";
import { baseName } from "../scene/objects.js";

/** @import { Choice, Form } from "../form/form.js" */
/** @import { Store } from "../store.js" */

const SKY = { horizon: [0.9, 0.9, 0.85], zenith: [0.3, 0.5, 0.9], ground: 0.25 };

/**
 * What kind of environment or background a value is.
 * @param {unknown} value
 */
export function kindOf(value) {
  if (value === undefined) return "";
  if (typeof value === "string") return value.startsWith("#") ? "colour" : value;
  if (typeof value === "number" || Array.isArray(value)) return "colour";
  const { horizon, file } = Object(value);
  return horizon !== undefined ? "gradient" : file === undefined ? "studio" : `file ${file}`;
}

/**
 * Lights the scene from all around. As in a file, that takes the place of ambient light.
 * @param {Store} store
 * @param {string | undefined} kind
 * @param {boolean} [isSeen] Whether it becomes the background too.
 */
export function setEnvironment(store, kind, isSeen = true) {
  const { original, about } = store;
  const hadOne = original.lighting.environment !== undefined;
  const stock = { studio: { rotate: 0, intensity: 1 }, colour: 1, gradient: SKY };
  const own = [original, store.onDisk].map(({ lighting }) => lighting.environment).find((it) => kindOf(it) === kind);
  store.edit(["lighting", "image"], ({ lighting, image }) => {
    if (kind === undefined) {
      lighting.ambient ||= hadOne ? about.defaults.ambient : original.lighting.ambient;
      if (image.background === "environment") image.background = hadOne ? 0 : original.image.background;
    } else if (lighting.environment === undefined) {
      lighting.ambient = 0;
      if (isSeen && image.background !== "transparent") image.background = "environment";
    }
    lighting.environment = own ?? Object(stock)[String(kind)];
  });
}

/**
 * @param {Store} store
 * @param {Form} form
 */
export function environmentFields(store, form) {
  const environment = form.at(["lighting", "environment"]);
  const kind = kindOf(environment.get());
  const choices = () => {
    const files = [store.scene, store.onDisk].map(({ lighting }) => Object(lighting.environment).file).filter(Boolean);
    /** @type {Choice[]} */
    const pictures = [...new Set(files)].map((file) => [`file ${file}`, baseName(file)]);
    return /** @type {Choice[]} */ ([["", "none"], "studio", "colour", "gradient", ...pictures]);
  };
  /** @type {(key: string, fallback: number) => HTMLElement} */
  const number = (key, fallback) => {
    // The studio may be written as a bare word.
    const table = () => (environment.get() === "studio" ? {} : Object(environment.get()));
    const set = (/** @type {number} */ value) => environment.set({ ...table(), [key]: value });
    return form.number({ ...form.at(["lighting", "environment", key], fallback), set });
  };
  const isPicture = kind === "studio" || kind.startsWith("file ");
  return [
    form.choice({ ...environment, get: () => kind, set: (next) => setEnvironment(store, next) }, choices),
    ...(isPicture
      ? [number("intensity", 1), number("rotate", 0)]
      : colorFields(form, ["lighting", "environment"], "Sky")),
  ];
}

/**
 * @param {Store} store
 * @param {Form} form
 */
export function backgroundFields(store, form) {
  const background = form.at(["image", "background"]);
  const kind = kindOf(background.get());
  const set = (/** @type {string} */ next) => {
    const own = store.original.image.background;
    background.set(kindOf(own) === next ? own : (Object({ colour: 1, gradient: SKY })[next] ?? next));
  };
  const hasEnvironment = store.scene.lighting.environment !== undefined || kind === "environment";
  const choices = ["colour", "gradient", "transparent", ...(hasEnvironment ? ["environment"] : [])];
  return [
    form.choice({ ...background, get: () => kind, set }, choices),
    ...colorFields(form, ["image", "background"], "Backdrop"),
  ];
}

/**
 * The colour of an even sky or the three of a gradient; for any other, nothing.
 * @param {Form} form
 * @param {Path} path
 * @param {string} label
 */
function colorFields(form, path, label) {
  const whole = form.at(path);
  if (kindOf(whole.get()) === "colour") return [form.color({ ...whole, label })];
  if (kindOf(whole.get()) !== "gradient") return [];
  const picker = (/** @type {string} */ key) => {
    const get = () => Object(whole.get())[key] ?? Object(whole.get()).horizon;
    const picked = form.color({ ...form.at([...path, key]), label: `${label} ${key}`, get });
    return picked.querySelector("div");
  };
  return [row(label, ...["zenith", "horizon", "ground"].map(picker))];
}
