// Making, finding, combining and removing objects.

import { add, length, scale, shorten, subtract, tidy } from "./vector.js";

/**
 * The keys of each shape, for one that reaches `size` to each side of `center`.
 * @type {Record<string, (center: Vector, size: number) => object>}
 */
const SHAPES = {
  sphere: (center, size) => ({ center, radius: size }),
  box: (center, size) => ({ min: add(center, [-size, -size, -size]), max: add(center, [size, size, size]) }),
  cylinder: (center, size) => ({ ...ends(center, size), radius: size }),
  cone: (center, size) => ({ ...ends(center, size), radii: [size, 0] }),
  torus: (center, size) => ({ center, axis: [0, 1, 0], radii: [size, size / 4] }),
  halfspace: (center) => ({ point: center, normal: [0, 1, 0] }),
  plane: (center) => ({ point: center, normal: [0, 1, 0] }),
  triangle: (center, size) => ({
    vertices: [add(center, [-size, -size, 0]), add(center, [size, -size, 0]), add(center, [0, size, 0])],
  }),
};

/** @type {(center: Vector, size: number) => object} */
const ends = (center, size) => ({ from: add(center, [0, -size, 0]), to: add(center, [0, size, 0]) });

export const SHAPE_TYPES = Object.keys(SHAPES);
export const BOOLEAN_TYPES = ["union", "intersection", "difference"];

/** @param {string} type */
export const keysOfShape = (type) => (SHAPE_TYPES.includes(type) ? Object.keys(SHAPES[type]([0, 0, 0], 1)) : []);

/**
 * A shape about its own origin, so that it turns in place.
 * @param {string} type
 * @param {Vector} place
 * @param {number} size
 * @returns {SceneObject}
 */
export function newObject(type, place, size) {
  const [rounded] = tidy([size], size);
  return { type, ...SHAPES[type]([0, 0, 0], rounded), translate: tidy(place, size / 10) };
}

/**
 * Makes `object` another shape, of about the same place and size.
 * @param {SceneObject} object
 * @param {string} type
 * @param {number} usualSize For a shape that has none.
 */
export function reshape(object, type, usualSize) {
  const { center, point, min, max, from, to, vertices = [], radius = 0, radii = [] } = Object(object);
  /** @type {Vector[]} */
  const points = [center, point, min, max, from, to, ...vertices].filter(Boolean);
  const middle = scale(points.reduce(add), 1 / points.length);
  const reach = subtract(points[0], middle).map(Math.abs);
  const size = Math.max(radius, ...radii, ...(min ? reach : [length(reach)])) || usualSize;
  for (const key of keysOfShape(object.type)) delete object[key];
  Object.assign(object, { type }, SHAPES[type](tidy(middle, size / 100), tidy([size], size / 100)[0]));
}

/**
 * The objects on the way from the top level down to the one at `indices`, as far as they exist.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function lineage(scene, indices) {
  /** @type {SceneObject[]} */
  const objects = [];
  for (const index of indices) {
    const object = (objects.length === 0 ? scene.objects : objects.at(-1)?.of)?.[index];
    if (!object) break;
    objects.push(object);
  }
  return objects;
}

/** @type {(scene: Scene, indices: number[]) => SceneObject} */
export const objectAt = (scene, indices) => lineage(scene, indices)[indices.length - 1];

/**
 * A boolean's operands, or an instance's shape.
 * @type {(scene: Scene, object: SceneObject) => SceneObject[]}
 */
export const partsOf = ({ shapes }, { type, of, shape }) =>
  type === "instance" && shapes ? [shapes[String(shape)]] : (of ?? []);

/**
 * Everything that an object is made of, each once.
 * @param {Scene} scene
 * @param {SceneObject} object
 * @param {Set<SceneObject>} seen What to leave out, with all that is reached only through it.
 * @returns {Generator<SceneObject>}
 */
export function* within(scene, object, seen = new Set()) {
  for (const part of partsOf(scene, object)) {
    if (seen.has(part)) continue;
    seen.add(part);
    yield part;
    yield* within(scene, part, seen);
  }
}

/**
 * Whether an object is another one, less all beyond a plane along the axes.
 * @param {SceneObject} object
 */
export function isCut({ type, of = [] }) {
  if (type !== "intersection" || of.length !== 2) return false;
  const { type: second, point: _, normal, ...others } = of[1];
  return second === "halfspace" && Object.keys(others).length === 0 && Object(normal).filter(Boolean).length === 1;
}

/**
 * The indices that lead through whatever only cuts an object or stands it up, to the object itself.
 * @param {SceneObject} object
 * @returns {number[]}
 */
export function wayToCore(object) {
  const { type, of = [], rotate } = object;
  const isStand = type === "union" && of.length === 1 && rotate !== undefined;
  return isStand || isCut(object) ? [0, ...wayToCore(of[0])] : [];
}

/** @type {(object: SceneObject) => SceneObject} */
export const coreOf = (object) => wayToCore(object).reduce((outer) => Object(outer.of)[0], object);

/**
 * An object's own name, or else one made of what it is and its place in its list.
 * @param {SceneObject} object
 * @param {number} index
 */
export function nameOf(object, index) {
  const { name, file, shape, type } = coreOf(object);
  return object.name ?? name ?? (file === undefined ? `${shape ?? type} ${index + 1}` : baseName(file));
}

/** @param {unknown} path */
export const baseName = (path) => String(path).replace(/.*[/\\]/, "");

/** @type {(indices: number[]) => Path} */
export const pathTo = ([first, ...rest]) => ["objects", first, ...rest.flatMap((index) => ["of", index])];

/**
 * Removes an object, and any boolean or cut that this leaves with nothing.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function remove(scene, indices) {
  const parent = indices.slice(0, -1);
  const owner = lineage(scene, parent).at(-1);
  const index = indices[indices.length - 1];
  if (owner && index === 0 && (owner.of?.length === 1 || isCut(owner))) remove(scene, parent);
  else (owner?.of ?? scene.objects).splice(index, 1);
}

/**
 * Replaces two top-level objects by a boolean of them, at the earlier one's place in the list.
 * @param {Scene} scene
 * @param {string} type
 * @param {number[]} indices
 * @param {Vector} pivot The point that the boolean turns and scales about.
 */
export function combine({ objects }, type, indices, pivot) {
  const of = indices.map((index) => objects[index]);
  const shift = (/** @type {unknown} */ point) => subtract(Object(point ?? [0, 0, 0]), pivot).map(shorten);
  for (const operand of of) {
    operand.translate = shift(operand.translate);
    if (operand.spin) operand.spin.center = shift(operand.spin.center);
  }
  objects[Math.min(...indices)] = { type, of, translate: pivot };
  objects.splice(Math.max(...indices), 1);
}
