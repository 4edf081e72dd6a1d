// Colours and materials. In a scene a part's own outrank its parent's, so to give one to a whole
// object is to take those of its parts away.

import { coreOf, lineage, objectAt, partsOf, within } from "./objects.js";

/** @type {Record<string, Material>} */
export const PRESETS = {
  plastic: { specular: 0.5, roughness: 0.25, reflectance: 0.04 },
  metal: { metallic: true, roughness: 0.2 },
  glass: { glass: true, ior: 1.5, specular: 1 },
  glow: { emission: 4 },
};

/** @type {(scene: Scene, object: SceneObject) => Paint | undefined} */
function paintOfMaterial({ materials }, { material }) {
  const { color, glass } = (material !== undefined && materials?.[material]) || {};
  return color ?? (glass ? 1 : undefined);
}

/** @type {(scene: Scene, object: SceneObject) => Paint | undefined} */
export const ownPaint = (scene, object) => object.color ?? paintOfMaterial(scene, object);

/**
 * The colour that an object has or inherits, if any; for one with parts, that of the first.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function paintAt(scene, indices) {
  const line = lineage(scene, indices);
  for (let part = line.at(-1); part; part = partsOf(scene, part)[0]) line.push(part);
  return line.map((object) => ownPaint(scene, object)).findLast((paint) => paint !== undefined);
}

/**
 * Gives all of an object one colour, or with `undefined` that of its materials or its file.
 * @param {Scene} scene
 * @param {SceneObject} object
 * @param {Color | undefined} color
 */
export function setColor(scene, object, color) {
  const outranks = (/** @type {SceneObject} */ part) => paintOfMaterial(scene, part) !== undefined;
  const differs = (/** @type {SceneObject} */ part) =>
    part.color !== undefined || (color !== undefined && (outranks(part) || Boolean(part.legend || part.color_by)));
  changeWhole(scene, object, differs, (part) => {
    part.color = outranks(part) ? color : undefined;
    if (color !== undefined && part.type === "particles") {
      for (const key of ["legend", "color_by", "color_range"]) delete part[key];
    }
  });
  coreOf(object).color = color;
}

/**
 * Lets an object show its own colours. One that it inherits stays with the other operands.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function uncover(scene, indices) {
  for (const parent of lineage(scene, indices.slice(0, -1))) {
    // A cutter with a colour of its own would paint the cut.
    for (const heir of parent.of?.slice(0, parent.type === "union" ? undefined : 1) ?? []) {
      if (ownPaint(scene, heir) === undefined) heir.color = parent.color;
    }
    delete parent.color;
  }
  setColor(scene, objectAt(scene, indices), undefined);
}

/**
 * Gives all of an object one material, or with `undefined` a matte surface.
 * @param {Scene} scene
 * @param {number[]} indices
 * @param {string | undefined} name
 */
export function setMaterial(scene, indices, name) {
  const object = objectAt(scene, indices);
  const hasOne = (/** @type {SceneObject} */ part) => part.material !== undefined;
  changeWhole(scene, object, hasOne, (part) => delete part.material);
  const wouldInherit = lineage(scene, indices).some(hasOne);
  coreOf(object).material = name ?? (wouldInherit ? addMaterial(scene, "plain") : undefined);
}

/**
 * Adds a material, and returns its name.
 * @param {Scene} scene
 * @param {string} preset Any other name gives a matte one.
 */
export function addMaterial(scene, preset) {
  const name = freeName(scene.materials ?? {}, preset);
  scene.materials = { ...scene.materials, [name]: { ...PRESETS[preset] } };
  return name;
}

/**
 * Changes an object and its parts. A named shape that others use too is copied first.
 * @param {Scene} scene
 * @param {SceneObject} object
 * @param {(part: SceneObject) => boolean} needsChange
 * @param {(part: SceneObject) => unknown} change
 */
function changeWhole(scene, object, needsChange, change) {
  const { shapes = {} } = scene;
  const others = new Set(within(scene, { type: "union", of: scene.objects }, new Set([object])));
  /** @type {Map<string, string>} The name under which each shape has been changed. */
  const changed = new Map();
  const visit = (/** @type {SceneObject} */ part) => {
    change(part);
    if (part.type !== "instance") return void part.of?.forEach(visit);
    const old = String(part.shape);
    if (!changed.has(old) && [...within(scene, part)].some(needsChange)) {
      const name = others.has(shapes[old]) ? freeName(shapes, `${old} copy`) : old;
      changed.set(old, name);
      shapes[name] = structuredClone(shapes[old]);
      visit(shapes[name]);
    }
    part.shape = changed.get(old) ?? old;
  };
  visit(object);
}

/**
 * @param {object} table
 * @param {string} stem
 */
function freeName(table, stem) {
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem} ${count}`;
    if (!Object.hasOwn(table, name)) return name;
  }
}
