// Getting the picture and the scene out of the page.

import * as api from "./api.js";
import { make } from "./dom.js";

/** @import { Picture } from "./stage/picture.js" */
/** @import { Store } from "./store.js" */

/**
 * @param {Store} store
 * @param {Picture} picture
 */
export async function downloadImage(store, picture) {
  const ending = picture.isComplete ? ".png" : "-unfinished.png";
  save(store, ending, await api.png(picture.pixels(), picture.isSrgb));
}

/** @param {Store} store */
export async function downloadScene(store) {
  const { scene } = store;
  save(store, ".toml", await api.toml(scene));
  store.update({ downloaded: scene });
}

/**
 * JSON is a scene format too, once the seed is a number again.
 * @param {Store} store
 */
export function downloadWithoutServer(store) {
  const { scene } = store;
  save(store, ".json", new Blob([JSON.stringify(scene, null, 2).replace(/"seed": "(\d+)"/, '"seed": $1')]));
  store.update({ downloaded: scene });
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
 * @param {string} ending Follows the stem of the viewed file's name.
 * @param {Blob} contents
 */
function save(store, ending, contents) {
  // With a type of text, a browser might add `.txt`.
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  make("a", { href, download: store.about.file.replace(/\.[^.]*(\.gz)?$/, "") + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
