// Making, finding, combining and removing objects.

import { add, length, scale, subtract, tidy } from "./vector.js";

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
  return { type, ...SHAPES[type]([0, 0, 0], rounded), translate: tidy(place, size / 10), color: "#e8a04c" };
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

/**
 * An object's own name, or else one made of what it is and its place in its list.
 * @type {(object: SceneObject, index: number) => string}
 */
export const nameOf = ({ name, file, shape, type }, index) => name ?? String(file ?? `${shape ?? type} ${index + 1}`);

/** @type {(indices: number[]) => Path} */
export const pathTo = ([first, ...rest]) => ["objects", first, ...rest.flatMap((index) => ["of", index])];

/**
 * The colour that an object has or inherits, if any.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function colorAt(scene, indices) {
  const own = (/** @type {SceneObject} */ { color, material }) =>
    color ?? (material === undefined ? undefined : scene.materials?.[material]?.color);
  return lineage(scene, indices)
    .map(own)
    .findLast((color) => color !== undefined);
}

/**
 * Removes an object, and any boolean that this leaves without operands.
 * @param {Scene} scene
 * @param {number[]} indices
 */
export function remove(scene, indices) {
  const parent = indices.slice(0, -1);
  const siblings = lineage(scene, parent).at(-1)?.of ?? scene.objects;
  siblings.splice(indices[indices.length - 1], 1);
  if (siblings.length === 0 && parent.length > 0) remove(scene, parent);
}

/**
 * Replaces two top-level objects by a boolean of them, at the earlier one's place in the list.
 * @param {Scene} scene
 * @param {string} type
 * @param {number[]} operands
 */
export function combine({ objects }, type, operands) {
  objects[Math.min(...operands)] = { type, of: operands.map((index) => objects[index]) };
  objects.splice(Math.max(...operands), 1);
}
