// Brings changes of the scene file into the page, without losing edits made here.

import * as api from "./api.js";
import { downloadWithoutServer } from "./downloads.js";
import { dismiss, notify } from "./notices.js";
import { differences } from "./store.js";

/** @import { Renders } from "./renders.js" */
/** @import { Store } from "./store.js" */

/** Milliseconds between looks at the file. */
const INTERVAL = 300;

/**
 * Runs as long as the page does.
 * @param {Store} store
 * @param {Renders} renders
 * @param {api.Source} first
 */
export async function followFile(store, renders, first) {
  let { version, error } = first;
  let isOnline = true;
  showFileError(store, error);
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, INTERVAL));
    const source = await api.newerSource(version).catch(() => undefined);
    if (isOnline !== (source !== undefined)) {
      isOnline = !isOnline;
      showConnection(store, renders, isOnline);
    }
    if (!source) continue;
    ({ version, error } = source);
    showFileError(store, error);
    if (error !== null) continue;
    const before = store.scene;
    takeIn(store, source.scene);
    // It may be a model file that has changed.
    if (store.scene === before) renders.restart();
  }
}

/**
 * Takes each table that the file has changed, and asks about those that the page has changed too.
 * @param {Store} store
 * @param {Scene} file
 */
function takeIn(store, file) {
  const edited = differences(store.scene, store.onDisk);
  const changed = differences(file, store.onDisk);
  if (changed.length === 0) return;
  store.update({ onDisk: file });

  // Objects name shapes and materials, so half of a change to the three may not be a scene.
  const unit = (/** @type {Table} */ table) => (["shapes", "materials"].includes(table) ? "objects" : table);
  const disputed = differences(store.scene, file).filter((table) => edited.includes(table));
  const isDisputed = (/** @type {Table} */ table) => disputed.some((other) => unit(other) === unit(table));
  const taken = changed.filter((table) => !isDisputed(table)).map((table) => [table, file[table]]);
  store.replace({ ...store.scene, ...Object.fromEntries(taken) });

  const clashes = changed.filter(isDisputed);
  if (differences(store.scene, file).length === 0) dismiss("clash");
  if (clashes.length === 0) return;
  notify("clash", {
    title: `${store.about.file} has changed`,
    text: `You have edited its ${clashes.join(" and ")} here too. If you load the file, Undo brings your edits back.`,
    actions: {
      "Keep my edits": () => dismiss("clash"),
      "Load the file": () => {
        dismiss("clash");
        store.replace(store.onDisk);
      },
    },
  });
}

/**
 * @param {Store} store
 * @param {string | null} error
 */
function showFileError(store, error) {
  if (error === null) dismiss("file");
  else notify("file", { title: `${store.about.file} has an error`, code: error, isError: true });
}

/**
 * @param {Store} store
 * @param {Renders} renders
 * @param {boolean} isOnline
 */
function showConnection(store, renders, isOnline) {
  dismiss("failure");
  if (isOnline) {
    dismiss("connection");
    if (renders.state === "failed") renders.restart();
    return;
  }
  notify("connection", {
    title: "raytile does not answer",
    text: "It has quit, or the connection is down. Your edits are still here.",
    isError: true,
    actions: { "Download the scene as JSON": () => downloadWithoutServer(store) },
  });
}
