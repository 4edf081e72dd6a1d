// Brings changes of the scene file into the page, without losing edits made here.

import { labelOf } from "./form/labels.js";
import { dismiss, notify } from "./notices.js";
import { agreeOn, differences, merge, splice } from "./scene/parts.js";

/** @import { Part } from "./scene/parts.js" */
/** @import { Store } from "./store.js" */

export class Intake {
  /** @type {Part[]} What both the file and the page have changed, until the user chooses. */
  #clashes = [];
  /** The file as it was last read. `store.onDisk` says the same, but of a download in the page's own terms. */
  #read;
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#read = store.onDisk;
    store.changed.listen(() => this.#dropSettled());
  }

  /**
   * Takes each part that the file has changed, and asks about those that the page has changed too.
   * @param {Scene} file
   */
  take(file) {
    const store = this.#store;
    const base = store.onDisk;
    const isEdited = (/** @type {Part} */ part) => store.example !== null || !agreeOn(store.scene, base, part);
    /** @type {Part[]} */
    const news = [];
    let onDisk = base;
    for (const part of differences(file, this.#read)) {
      // An edit that comes back in a download is no news.
      const echo = isEdited(part) && store.downloads.findLast(({ reread }) => reread && agreeOn(reread, file, part));
      onDisk = splice(onDisk, echo ? echo.scene : file, [part]);
      if (!echo) news.push(part);
    }
    const clashes = news.filter(isEdited);
    this.#read = file;
    store.onDisk = onDisk;
    const unedited = (/** @type {Scene} */ scene) => news.filter((part) => agreeOn(scene, base, part));
    store.rewriteHistory((scene) => merge(scene, onDisk, unedited(scene)));
    this.#clashes.push(...clashes);
    store.update({});
    if (this.#clashes.length > 0) this.#ask();
  }

  #dropSettled() {
    const { scene, onDisk } = this.#store;
    this.#clashes = this.#clashes.filter((part) => !agreeOn(scene, onDisk, part));
    if (this.#clashes.length === 0) dismiss("clash");
  }

  #ask() {
    const store = this.#store;
    const names = new Set(this.#clashes.map(([path]) => labelOf(/** @type {Path} */ (path)).toLowerCase()));
    const close = () => {
      this.#clashes = [];
      dismiss("clash");
    };
    const load = () => {
      store.replace(store.example ? store.onDisk : merge(store.scene, store.onDisk, this.#clashes), null);
      close();
    };
    const edited = new Intl.ListFormat("en-GB").format(names);
    notify("clash", {
      title: `${store.about.file} has changed`,
      text: store.example
        ? "The page shows an example. If you load the file, Undo brings that back."
        : `You have edited its ${edited} here too. Loading the file replaces only that, and Undo brings it back.`,
      actions: { "Keep my edits": close, "Load the file": load },
    });
  }
}
