// Questions about what the picture shows.

import * as api from "./api.js";

/** @import { Store } from "./store.js" */

/**
 * What shows at a place, given as shares of the picture's width and height.
 * @param {Store} store
 * @param {number[]} shares
 */
export const pick = (store, shares) => ask(store, () => api.pick(shares));

/**
 * Which of some objects shows at each pixel, counted from 1.
 * @param {Store} store
 * @param {number[]} objects
 */
export const mask = (store, objects) => ask(store, () => api.mask(objects));

/**
 * @template T
 * @param {Store} store
 * @param {() => Promise<T>} request
 */
async function ask(store, request) {
  while (store.shown !== store.scene && !store.fault) await store.changed.next();
  const { shown } = store;
  if (!shown) return null;
  return request().catch(async (error) => {
    if (!(error instanceof api.Refusal && error.status === 409)) throw error;
    // The server has dropped this tab's scene to make room for others.
    await api.preview(shown);
    return request();
  });
}

/**
 * The answer to a question about the scene. It is asked again if the scene changes meanwhile.
 * @template T
 * @param {Store} store
 * @param {(scene: Scene) => Promise<T>} question
 */
export async function askAbout(store, question) {
  for (;;) {
    const { scene } = store;
    const answer = await question(scene);
    if (scene === store.scene) return answer;
  }
}
