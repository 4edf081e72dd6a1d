// The scene's colours, as CSS and colour pickers take them.

/**
 * The sRGB code of a colour; for a checker or a sky, that of one of its colours.
 * @param {unknown} color
 * @returns {string}
 */
export function toHex(color) {
  if (typeof color === "string") return color.startsWith("#") ? color : "#000000";
  if (typeof color === "number") return toHex([color, color, color]);
  if (Array.isArray(color)) return `#${color.map(encode).join("")}`;
  const { checker, horizon } = Object(color);
  return toHex(checker?.[0] ?? horizon ?? 0.8);
}

/**
 * Linear red, green and blue.
 * @param {Color} color
 */
export function toLinear(color) {
  if (typeof color === "string") return [1, 3, 5].map((start) => decode(color.slice(start, start + 2)));
  return typeof color === "number" ? [color, color, color] : color;
}

/** @param {number} linear */
function encode(linear) {
  const encoded = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
  const code = Math.round(255 * Math.min(Math.max(encoded, 0), 1));
  return code.toString(16).padStart(2, "0");
}

/** @param {string} digits */
function decode(digits) {
  const encoded = Number.parseInt(digits, 16) / 255;
  return encoded <= 0.04045 ? encoded / 12.92 : ((encoded + 0.055) / 1.055) ** 2.4;
}
