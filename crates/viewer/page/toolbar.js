// The buttons at the top of the page, and their keys.

import { byId, write } from "./dom.js";
import { downloadImage, downloadScene } from "./downloads.js";
import { isUnfinished } from "./form/typed.js";
import { report } from "./notices.js";

/** @import { Renders } from "./renders.js" */
/** @import { Picture } from "./stage/picture.js" */
/** @import { Store } from "./store.js" */

/** The button that each key presses. */
const KEYS = new Map([
  ["ctrl+z", "undo"],
  ["ctrl+shift+z", "redo"],
  ["ctrl+y", "redo"],
  ["ctrl+s", "download-scene"],
  ["escape", "stop"],
  ["m", "magnify"],
  ["c", "split"],
]);

/**
 * @param {Store} store
 * @param {Renders} renders
 * @param {Picture} picture
 */
export function mountToolbar(store, renders, picture) {
  const otherStrategy = () => ({ aa: store.scene.sampling.aa === "none" ? "auto" : "none" });
  const actions = {
    undo: () => store.undo(),
    redo: () => store.redo(),
    magnify: () => store.update({ isMagnifying: !store.isMagnifying }),
    split: () => {
      store.compareWith(store.rival ? null : otherStrategy());
      if (store.rival) store.update({ panel: "Render" });
    },
    "download-image": () => downloadImage(store, picture).catch(report),
    "download-scene": () => downloadScene(store).catch(report),
    start: () => renders.restart(),
    stop: () => renders.stop(),
  };
  for (const [id, act] of Object.entries(actions)) byId(id).onclick = act;
  addEventListener("keydown", pressButton);

  const sync = () => {
    const enabled = {
      undo: store.canUndo,
      redo: store.canRedo,
      start: renders.state !== "rendering",
      stop: renders.state === "rendering",
    };
    for (const [id, isEnabled] of Object.entries(enabled)) byId(id).toggleAttribute("disabled", !isEnabled);
    byId("magnify").ariaPressed = String(store.isMagnifying);
    byId("split").ariaPressed = String(store.rival !== null);
  };
  store.changed.listen(sync);
  renders.changed.listen(sync);
  store.changed.listen(() => showTitle(store));
  showTitle(store);
}

/** @param {Store} store */
function showTitle({ example, about, hasUnsavedEdits }) {
  const title = example ? `${example.name} (example)` : about.file;
  byId("edited").hidden = !hasUnsavedEdits;
  write(byId("file"), title);
  document.title = `${title} · raytile`;
}

/** @param {KeyboardEvent} event */
function pressButton(event) {
  const { ctrlKey, metaKey, shiftKey, altKey, key, target } = event;
  const id = KEYS.get(`${ctrlKey || metaKey ? "ctrl+" : ""}${shiftKey ? "shift+" : ""}${key.toLowerCase()}`);
  if (id === undefined || altKey || (id === "stop" && document.querySelector(":popover-open"))) return;
  if (target instanceof HTMLInputElement && target.type === "text" && id !== "stop") {
    // A field keeps its letters, and while it is typed in its own undo. What is typed belongs in a download.
    if (!(ctrlKey || metaKey) || (id !== "download-scene" && isUnfinished(target))) return;
    target.blur();
  }
  event.preventDefault();
  byId(id).click();
}
