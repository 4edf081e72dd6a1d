// An object's colour and material.

import { button, make } from "../../dom.js";
import { note, row, section } from "../../form/layout.js";
import { toLinear } from "../../scene/color.js";
import { addMaterial, ownPaint, PRESETS, paintAt, setColor, setMaterial } from "../../scene/looks.js";
import { baseName, coreOf, lineage, objectAt, wayToCore, within } from "../../scene/objects.js";
import { isSame } from "../../scene/parts.js";
import { scale, shorten } from "../../scene/vector.js";
import { ignoredNote } from "../ignored.js";
import { kindOf, setEnvironment } from "../surroundings.js";

/** @import { Binding, Choice, Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

/** @type {Table[]} */
export const LOOK_TABLES = ["objects", "shapes", "materials"];

/** @type {(object: SceneObject) => boolean} */
const isGltf = ({ file }) => /\.(glb|gltf)$/i.test(String(file));

/**
 * The name of the material that all of an object has; "" for none, or null if its parts differ.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function materialAt(scene, indices) {
  const object = objectAt(scene, indices);
  const line = lineage(scene, [...indices, ...wayToCore(object)]);
  const name = line.findLast(({ material }) => material !== undefined)?.material;
  const isShared = [...within(scene, coreOf(object))].every(({ material = name }) => material === name);
  return isShared ? (name ?? "") : null;
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} indices
 */
export function lookSection(store, form, indices) {
  const object = () => objectAt(store.scene, indices);
  const whole = () => [object(), ...within(store.scene, object())];
  /** @type {Binding} */
  const color = {
    label: "Colour",
    get: () => paintAt(store.scene, indices),
    set: (value, gesture) =>
      store.edit(LOOK_TABLES, (scene) => setColor(scene, objectAt(scene, indices), value), gesture),
  };
  const caption = () => {
    const { checker, texture } = Object(color.get());
    const paints = whole().map((part) => ownPaint(store.scene, part) ?? color.get());
    if (paints.some((paint) => !isSame(paint, color.get()))) return "several";
    if (color.get() === undefined) return whole().some(({ file }) => file) ? "from the file" : "none";
    return checker ? "checker" : texture ? baseName(texture) : "";
  };
  const isRemovable = () => whole().some((part) => part.color !== undefined);
  const isDesign = whole().some((part) => part.type === "model" && !isGltf(part));

  const name = materialAt(store.scene, indices);
  return section(
    "Look",
    form.color(color, { caption, isRemovable }),
    isDesign && form.when(isRemovable, note("Parts that the design itself colours keep their colours.")),
    materialChooser(store, form, indices, name),
    ...(name ? materialFields(store, form, name) : []),
    ignoredNote(store, form, { materials: () => name !== "" }),
  );
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} indices
 * @param {string | null} name
 */
function materialChooser(store, form, indices, name) {
  const hasOwn = isGltf(coreOf(objectAt(store.scene, indices)));
  // A sign before each keeps the scene's names apart from the presets'.
  const choices = () =>
    /** @type {Choice[]} */ ([
      ...(name === null ? [["?", "those of its parts"]] : []),
      ["", hasOwn ? "from the file" : "matte"],
      ...Object.keys(store.scene.materials ?? {}).map((known) => [`=${known}`, known]),
      ...Object.keys(PRESETS).map((preset) => [`+${preset}`, `new ${preset}`]),
    ]);
  const set = (/** @type {string | undefined} */ choice) =>
    store.edit(LOOK_TABLES, (scene) => {
      const chosen = choice?.startsWith("+") ? addMaterial(scene, choice.slice(1)) : choice?.slice(1);
      setMaterial(scene, indices, chosen);
    });
  return form.choice({ label: "Material", get: () => (name === null ? "?" : name && `=${name}`), set }, choices);
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {string} name
 */
function materialFields(store, form, name) {
  /** @type {(key: string, fallback?: unknown) => Binding} */
  const at = (key, fallback = 0) => form.at(["materials", name, key], fallback);
  const [isMetal, isGlass] = ["metallic", "glass"].map((key) => at(key).get);
  const kind = (/** @type {string} */ key, /** @type {string} */ other) =>
    form.check({
      ...at(key),
      set: (value) =>
        store.edit(["materials"], (scene) =>
          Object.assign(Object(scene.materials)[name], { [key]: value, [other]: undefined }),
        ),
    });
  const users = () =>
    [...within(store.scene, { type: "union", of: store.scene.objects })].filter(({ material }) => material === name);
  const glow = splitColor(at("emission"));
  const offer = button("Add one", () => setEnvironment(store, "studio", false), { ariaLabel: "Add an environment" });
  return [
    form.note(() => (users().length > 1 ? `These fields change all ${users().length} objects of this material.` : "")),
    row("Kind", kind("metallic", "glass"), kind("glass", "metallic")),
    form.number(at("roughness")),
    form.when(isGlass, form.number(at("ior", 1.5))),
    form.when(() => !isGlass() && !isMetal(), form.number(at("reflectance"))),
    form.number(splitColor(at("specular")).strength),
    form.number(at("opacity", 1)),
    form.number(glow.strength),
    form.when(glow.strength.get, form.color(glow.tint)),
    form.when(
      () => (isMetal() || isGlass()) && isInTheDark(store.scene),
      make("div", { className: "advice" }, note("It looks best with an environment to mirror."), offer),
    ),
  ];
}

/**
 * Whether a mirror would show next to nothing of the surroundings.
 * @param {Scene} scene
 */
function isInTheDark({ lighting, image: { background } }) {
  const isDim = kindOf(background) === "colour" && Math.max(...toLinear(/** @type {Color} */ (background))) <= 0.2;
  return lighting.environment === undefined && (isDim || background === "transparent");
}

/**
 * A colour that may be brighter than a picker can show, as its largest channel and what is left.
 * @param {Binding} binding
 * @returns {{strength: Binding, tint: Binding}}
 */
function splitColor(binding) {
  const linear = () => toLinear(/** @type {Color} */ (binding.get()));
  const strength = () => Math.max(...linear());
  const tint = () => (strength() > 0 ? scale(linear(), 1 / strength()) : [1, 1, 1]);
  return {
    strength: {
      ...binding,
      get: strength,
      set: (value) => binding.set(isSame(tint(), [1, 1, 1]) ? value : scale(tint(), value).map(shorten)),
    },
    tint: {
      label: `${binding.label} colour`,
      get: tint,
      set: (value, gesture) => {
        const hue = toLinear(value);
        binding.set(scale(hue, strength() / (Math.max(...hue) || 1)), gesture);
      },
    },
  };
}
