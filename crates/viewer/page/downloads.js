// Getting the picture and the scene out of the page.

import * as api from "./api.js";
import { make } from "./dom.js";
import { strategyOf } from "./scene/sampling.js";

/** @import { Picture } from "./stage/picture.js" */
/** @import { Store } from "./store.js" */

/** How many downloads are known again if they are saved over the file. */
const REMEMBERED = 20;

/**
 * Saves what shows: in a split view, both sides.
 * @param {Store} store
 * @param {Picture} picture
 */
export async function downloadImage(store, picture) {
  const sides = store.rival ? [store.scene.sampling, store.rival] : [];
  const comparison = sides.map((side) => `-${strategyOf(store.about, side).replace(" × ", "-")}`).join("-vs");
  const ending = `${comparison}${picture.isComplete ? "" : "-unfinished"}.png`;
  save(store, ending, await api.png(picture.pixels(store.divider), picture.isSrgb));
}

/** @param {Store} store */
export async function downloadScene(store) {
  const { scene } = store;
  const { text, reread } = await api.toml(scene).catch((error) => {
    throw error instanceof api.Refusal && store.fault ? new Error("Mend the scene first.") : error;
  });
  save(store, ".toml", text);
  store.update({ downloads: [...store.downloads.slice(1 - REMEMBERED), { scene, reread }] });
}

/**
 * JSON is a scene format too, once the seed is a number again and the paths hold in any folder.
 * @param {Store} store
 */
export function downloadWithoutServer(store) {
  const { scene, anchors } = store;
  const anchor = (/** @type {string} */ key, /** @type {string} */ value) =>
    key === "file" || key === "texture" ? (anchors.get(value) ?? value) : value;
  save(store, ".json", JSON.stringify(scene, anchor, 2).replace(/"seed": "(\d+)"/, '"seed": $1'));
  store.update({ downloads: [...store.downloads, { scene }] });
}

/**
 * Makes the browser ask before it leaves a page with unsaved edits.
 * @param {Store} store
 */
export function guardEdits(store) {
  addEventListener("beforeunload", (event) => {
    if (store.hasUnsavedEdits) event.preventDefault();
  });
}

/**
 * @param {Store} store
 * @param {string} ending Follows the name of the example, or the stem of the viewed file's.
 * @param {Blob | string} contents
 */
function save(store, ending, contents) {
  // With a type of text, a browser might add `.txt`.
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  const stem = store.example?.name ?? store.about.file.replace(/\.[^.]*(\.gz)?$/, "");
  make("a", { href, download: stem + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
