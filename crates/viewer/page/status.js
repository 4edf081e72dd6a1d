// The figures at the foot of the page, and on the two sides of a split view.

import { byId, write } from "./dom.js";
import { strategyOf } from "./scene/sampling.js";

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
  write(byId("machine"), `${threads} ${threads === 1 ? "thread" : "threads"} · ${simd}`);

  renders.changed.listen(() => {
    const { state, passes } = renders;
    const area = picture.size[0] * picture.size[1];
    const [own, rival] = ["own", "rival"].map((wanted) => passes.find(({ kind }) => kind === wanted));
    const latest = passes.at(-1);
    const refinement = latest?.kind === "refinement" ? latest : undefined;
    const total = (/** @type {keyof PassReport} */ key) => refinement?.[key] ?? (own?.[key] ?? 0) + (rival?.[key] ?? 0);
    const share = total("pixels") / area / (store.rival && !refinement ? 2 : 1);
    const percent = `${Math.floor(100 * share)}%`;
    const isDenoising = store.scene.image.denoise && latest?.kind !== "draft" && latest?.pixels === area;
    const words = {
      rendering: isDenoising
        ? "Denoising"
        : refinement
          ? `Refining, ${refinement.spp} samples`
          : `Rendering ${percent}`,
      finished: "Finished",
      stopped: refinement ? "Stopped while refining" : `Stopped at ${percent}`,
      failed: "Not rendered",
    };
    document.body.dataset.state = state;
    byId("progress").setAttribute("value", String(share));
    write(byId("state"), words[state]);
    write(byId("time"), total("seconds") > 0 ? duration(total("seconds")) : "");
    write(byId("rate"), total("rays") > 0 ? `${rate.format(total("rays") / total("seconds"))} rays/s` : "");

    if (!store.rival) return;
    write(byId("own-label"), label(strategyOf(store.about, store.scene.sampling), own, area));
    write(byId("rival-label"), label(strategyOf(store.about, store.rival), rival, area));
  });

  picture.resized.listen(() => {
    write(byId("size"), `${picture.size.join(" × ")} at ${Math.round(100 * picture.zoom)}%`);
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
