// Watches the scene file, and the server with it.

import * as api from "./api.js";
import { downloadWithoutServer } from "./downloads.js";
import { Intake } from "./intake.js";
import { takeInventories } from "./inventories.js";
import { dismiss, notify } from "./notices.js";

/** @import { Renders } from "./renders.js" */
/** @import { Store } from "./store.js" */

/** Milliseconds between looks at the file. */
const INTERVAL = 300;

/**
 * Runs as long as the page does.
 * @param {Store} store
 * @param {Renders} renders
 * @param {Source} first
 */
export async function followFile(store, renders, first) {
  let { version, error } = first;
  let isOnline = true;
  const intake = new Intake(store);
  showFileError(store, error);
  void takeInventories(store);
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
    store.anchors = new Map(source.anchors);
    intake.take(source.scene);
    void takeInventories(store);
    // It may be a model file that has changed.
    if (store.scene === before) renders.restart();
  }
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
