// The server's requests, one function each. Their paths are relative, so they carry the token.

/** Tells this tab from the others that the server shows a scene in. */
const [TAB] = crypto.getRandomValues(new Uint32Array(1));

/** The server understood, and said no. Its message is for the user. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {Fault} fault
   */
  constructor(status, fault) {
    super(fault.message);
    this.status = status;
    this.fault = fault;
  }
}

/**
 * @param {string} path
 * @param {BodyInit} body
 * @param {RequestInit} [options]
 */
async function post(path, body, options) {
  const response = await fetch(path, { method: "POST", body, ...options });
  if (response.ok) return response;
  const { status } = response;
  throw new Refusal(status, status === 422 ? await response.json() : { message: await response.text(), path: [] });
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

/** @type {() => Promise<string | null>} */
export const denoiserTrouble = () => ask("denoiser", null);

/** @type {() => Promise<Source>} */
export const firstSource = () => ask("source", null);

/** @type {(knownVersion: number) => Promise<Source | null>} */
export const newerSource = (knownVersion) => ask("source", knownVersion);

/** @type {(name: string) => Promise<Scene>} */
export const example = (name) => ask("example", name);

/** @type {(scene: Scene) => Promise<{size: Size, pixels: Pixels, view: View | null, warnings: string[]}>} */
export const preview = (scene) => askForPixels(`preview?${TAB}`, scene);

/** @type {(request: {scene: Scene, rival: Rival | null}) => Promise<{number: number, passes: Purpose[]}>} */
export const render = (request) => ask("render", request);

/** @type {(render: number) => Promise<Delivery & {pixels: Pixels}>} */
export const tiles = (render) => askForPixels("tiles", render);

/**
 * Gets through even while the tab closes.
 * @param {number} render
 */
export const stop = (render) => post("stop", JSON.stringify(render), { keepalive: true });

export const leave = () => post(`leave?${TAB}`, "", { keepalive: true });

/** @type {(shares: number[]) => Promise<{object: number, point: Vector} | null>} */
export const pick = (shares) => ask(`pick?${TAB}`, shares);

/** @type {(objects: number[]) => Promise<{size: Size, pixels: Pixels}>} */
export const mask = (objects) => askForPixels(`mask?${TAB}`, objects);

/** @type {(scene: Scene, objects: SceneObject[]) => Promise<[min: Vector, max: Vector] | null>} */
export const bounds = ({ shapes, materials }, objects) => ask("bounds", { shapes, materials, objects });

/** @type {(file: string) => Promise<Inventory>} */
export const inventory = (file) => ask("inventory", file);

/** @type {(scene: Scene) => Promise<Scene>} */
export const inStudio = (scene) => ask("studio", scene);

/** @type {(scene: Scene) => Promise<{text: string, reread: Scene}>} */
export const toml = (scene) => ask("toml", scene);

/**
 * @param {ImageData} image
 * @param {boolean} isSrgb
 */
export async function png({ width, height, data }, isSrgb) {
  return (await post(`png?${JSON.stringify([[width, height], isSrgb])}`, new Blob([data]))).blob();
}
