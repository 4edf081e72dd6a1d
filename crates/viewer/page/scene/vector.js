// Vectors as plain arrays, the way that scenes hold them.

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => a.map((value, axis) => value + b[axis]);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => a.map((value, axis) => value - b[axis]);

/** @type {(vector: Vector, factor: number) => Vector} */
export const scale = (vector, factor) => vector.map((value) => value * factor);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = ([ax, ay, az], [bx, by, bz]) => [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];

/** @type {(vector: Vector) => number} */
export const length = (vector) => Math.hypot(...vector);

/** @type {(vector: Vector) => Vector} */
export const normalize = (vector) => scale(vector, 1 / length(vector));

/**
 * Turns `vector` about the unit `axis`, by Rodrigues' formula.
 * @type {(vector: Vector, axis: Vector, radians: number) => Vector}
 */
export function rotate(vector, axis, radians) {
  const tangent = cross(axis, vector);
  return add(add(vector, scale(tangent, Math.sin(radians))), scale(cross(axis, tangent), 1 - Math.cos(radians)));
}

/**
 * Rounds to a power of ten no larger than `step`, so that numbers stay short in fields and files.
 * @type {(vector: Vector, step: number) => Vector}
 */
export function tidy(vector, step) {
  const unit = 10 ** Math.floor(Math.log10(step));
  return vector.map((value) => shorten(Math.round(value / unit) * unit));
}

/**
 * Drops the digits that only rounding has made.
 * @param {number} value
 */
export const shorten = (value) => Number(value.toPrecision(15));
