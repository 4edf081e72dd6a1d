// The server's requests, one function each. Their paths are relative, so they carry the token.

/** The server understood, and said no. Its message is for the user. */
export class Refusal extends Error {}

/** @typedef {{version: number, scene: Scene, error: string | null}} Source */

/**
 * @param {string} path
 * @param {BodyInit} body
 * @param {RequestInit} [options]
 */
async function post(path, body, options) {
  const response = await fetch(path, { method: "POST", body, ...options });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

/**
 * @param {string} path
 * @param {unknown} value
 */
async function ask(path, value) {
  return (await post(path, JSON.stringify(value))).json();
}

/**
 * For an answer that is the length of a JSON header, the header, and pixels.
 * @param {string} path
 * @param {unknown} value
 */
async function askForPixels(path, value) {
  const buffer = await (await post(path, JSON.stringify(value))).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  return { ...header, pixels: new Uint8ClampedArray(buffer, 4 + length) };
}

/** @type {() => Promise<About>} */
export const about = () => ask("about", null);

/** @type {() => Promise<Source>} */
export const firstSource = () => ask("source", null);

/** @type {(knownVersion: number) => Promise<Source | null>} */
export const newerSource = (knownVersion) => ask("source", knownVersion);

/** @type {(name: string) => Promise<Scene>} */
export const example = (name) => ask("example", name);

/** @type {(scene: Scene) => Promise<{size: Size, pixels: Pixels, view: View | null, warnings: string[]}>} */
export const preview = (scene) => askForPixels("preview", scene);

/** @type {(request: {scene: Scene, draft: boolean, rival: Rival | null}) => Promise<number>} */
export const render = (request) => ask("render", request);

/** @type {(render: number) => Promise<Delivery & {pixels: Pixels}>} */
export const tiles = (render) => askForPixels("tiles", render);

/**
 * Gets through even while the tab closes.
 * @param {number} render
 */
export const stop = (render) => post("stop", JSON.stringify(render), { keepalive: true });

/** @type {(shares: number[]) => Promise<{object: number, point: Vector} | null>} */
export const pick = (shares) => ask("pick", shares);

/** @type {(object: number, size: Size) => Promise<{size: Size, pixels: Pixels}>} */
export const mask = (object, size) => askForPixels("mask", [object, size]);

/** @param {Scene} scene */
export async function toml(scene) {
  return (await post("toml", JSON.stringify(scene))).blob();
}

/**
 * @param {ImageData} image
 * @param {boolean} isSrgb
 */
export async function png({ width, height, data }, isSrgb) {
  return (await post(`png?${JSON.stringify([[width, height], isSrgb])}`, new Blob([data]))).blob();
}
