// Keeps the picture in step with the scene: a preview at once, then the tiles of a render.

import * as api from "./api.js";
import { Signal } from "./dom.js";
import { dismiss, notify, report } from "./notices.js";
import { angleOf } from "./scene/camera.js";

/** @import { Store } from "./store.js" */
/** @import { Picture } from "./stage/picture.js" */

/** How many milliseconds a gesture must rest before a render may take the processors. */
const REST = 120;

export class Renders {
  changed = new Signal();
  /** A preview has been shown, and no change waits behind it. */
  settled = new Signal();
  /** @type {RenderState} */
  state = "rendering";
  /** @type {(Purpose & PassReport)[]} Those that have begun. */
  passes = [];
  /** Rises with each restart. Whatever comes back for an earlier one is ignored. */
  #epoch = 0;
  #isBusy = false;
  #isStopping = false;
  /** @type {number | null} The server's number for the latest render. */
  #render = null;
  #wake = () => {};
  #store;
  #picture;

  /**
   * @param {Store} store
   * @param {Picture} picture
   */
  constructor(store, picture) {
    this.#store = store;
    this.#picture = picture;
    store.invalidated.listen(() => this.restart());
    addEventListener("pagehide", () => {
      this.stop();
      api.leave().catch(() => {});
    });
  }

  restart() {
    this.#epoch++;
    this.#isStopping = false;
    this.passes = [];
    this.#enter("rendering");
    this.#wake();
    if (!this.#isBusy) void this.#catchUp();
  }

  stop() {
    this.#isStopping = true;
    this.#wake();
    // If the server has gone, so has its render.
    if (this.#render !== null) api.stop(this.#render).catch(() => {});
  }

  /** Sends one scene at a time, always the newest, so a fast drag builds no queue. */
  async #catchUp() {
    this.#isBusy = true;
    for (let epoch = 0; epoch !== this.#epoch; ) {
      epoch = this.#epoch;
      await this.#begin(epoch).catch((error) => this.#fail(epoch, error));
    }
    this.#isBusy = false;
  }

  /** @param {number} epoch */
  async #begin(epoch) {
    const { scene, rival, gesture } = this.#store;
    const { size, pixels, view, warnings } = await api.preview(scene);
    this.#picture.showPreview(scene, rival !== null, new ImageData(pixels, ...size));
    const lens = view && scene.camera.type === "perspective" ? angleOf(view.halfHeight) : this.#store.lens;
    this.#store.update({ shown: scene, view, lens, fault: null });
    dismiss("failure");
    if (warnings.length > 0) notify("warnings", { title: "Warning", code: warnings.join("\n") });
    else dismiss("warnings");

    if (gesture !== undefined && epoch === this.#epoch) await this.#rest();
    if (epoch !== this.#epoch) return;
    this.settled.emit();
    if (this.#isStopping) return this.#enter("stopped");

    const { number, passes } = await api.render({ scene, rival });
    this.#render = number;
    if (this.#isStopping) this.stop();
    this.#follow(epoch, number, passes).catch((error) => this.#fail(epoch, error));
  }

  /** @returns {Promise<void>} */
  #rest() {
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, REST);
    });
  }

  /**
   * The server renders only while this asks for more.
   * @param {number} epoch
   * @param {number} render
   * @param {Purpose[]} purposes
   */
  async #follow(epoch, render, purposes) {
    while (epoch === this.#epoch && this.state === "rendering") {
      const { tiles, pixels, passes, ending } = await api.tiles(render);
      if (epoch !== this.#epoch) return;
      let offset = 0;
      for (const [pass, x, y, width, height] of tiles) {
        const end = offset + 4 * width * height;
        const image = new ImageData(pixels.subarray(offset, end), width, height);
        this.#picture.putTile(purposes[pass].kind, { x, y, image });
        offset = end;
      }
      if (passes.length > 0) this.passes = passes.map((progress, pass) => ({ ...purposes[pass], ...progress }));
      // The tab was frozen for so long that the server gave up on it.
      if (ending === "abandoned" && !this.#isStopping) return this.restart();
      this.#enter(ending === null ? "rendering" : ending === "finished" ? ending : "stopped");
    }
  }

  /**
   * @param {number} epoch
   * @param {unknown} error
   */
  #fail(epoch, error) {
    if (epoch !== this.#epoch) return;
    this.stop();
    this.#enter("failed");
    if (!(error instanceof api.Refusal)) return report(error);
    // The fault of a file knows no key, but it began with some field's edit.
    const { fault: known, cause } = this.#store;
    const path = known?.message === error.message ? known.path : (cause ?? []);
    this.#store.update({ fault: error.fault.path.length > 0 ? error.fault : { ...error.fault, path } });
  }

  /** @param {RenderState} state */
  #enter(state) {
    this.state = state;
    this.changed.emit();
  }
}
