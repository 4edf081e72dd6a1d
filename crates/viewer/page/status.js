// The figures at the foot of the page, and on the two sides of a split view.

import { byId } from "./dom.js";
import { strategyOf } from "./panels/render.js";

/** @import { Renders } from "./renders.js" */
/** @import { Picture } from "./stage/picture.js" */
/** @import { Store } from "./store.js" */

/**
 * @param {Store} store
 * @param {Renders} renders
 * @param {Picture} picture
 */
export function mountStatus(store, renders, picture) {
  const { threads, simd } = store.about;
  write("machine", `${threads} ${threads === 1 ? "thread" : "threads"} · ${simd}`);

  renders.changed.listen(() => {
    const { state, passes } = renders;
    const area = picture.size[0] * picture.size[1];
    const total = (/** @type {keyof PassReport} */ key) => (passes.own?.[key] ?? 0) + (passes.rival?.[key] ?? 0);
    const share = total("pixels") / area / (store.rival ? 2 : 1);
    const percent = `${Math.floor(100 * share)}%`;
    const words = {
      rendering: `Rendering ${percent}`,
      finished: "Finished",
      stopped: `Stopped at ${percent}`,
      failed: "Not rendered",
    };
    document.body.dataset.state = state;
    byId("progress").setAttribute("value", String(share));
    write("state", words[state]);
    write("time", total("seconds") > 0 ? duration(total("seconds")) : "");
    write("rate", total("rays") > 0 ? `${rate.format(total("rays") / total("seconds"))} rays/s` : "");

    if (!store.rival) return;
    write("own-label", label(strategyOf(store.about, store.scene.sampling), passes.own, area));
    write("rival-label", label(strategyOf(store.about, store.rival), passes.rival, area));
  });

  picture.resized.listen(() => {
    write("size", `${picture.size.join(" × ")} at ${Math.round(100 * picture.zoom)}%`);
  });
}

const rate = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 1) return `${Math.ceil(1000 * seconds)} ms`;
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/**
 * @param {string} strategy
 * @param {PassReport | undefined} pass
 * @param {number} area
 */
function label(strategy, pass, area) {
  if (!pass) return strategy;
  return `${strategy} · ${pass.pixels < area ? `${Math.floor((100 * pass.pixels) / area)}%` : duration(pass.seconds)}`;
}

/**
 * @param {string} id
 * @param {string} text
 */
function write(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}
