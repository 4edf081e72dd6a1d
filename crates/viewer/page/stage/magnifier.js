// Shows the pixels under the pointer as sharp squares; in a split view, those of both sides.

import { byId, contextOf, make } from "../dom.js";
import { strategyOf } from "../scene/sampling.js";

/** @import { Store } from "../store.js" */
/** @import { Picture } from "./picture.js" */

/** How many pixels show to each side of the one under the pointer. */
const REACH = 10;
const SIDE = 2 * REACH + 1;
/** CSS pixels between the pointer and the magnifier. */
const GAP = 20;

/**
 * @param {Store} store
 * @param {Picture} picture
 */
export function mountMagnifier(store, picture) {
  const [stage, magnifier] = [byId("stage"), byId("magnifier")];
  const lenses = [makeLens(), makeLens()];
  magnifier.append(...lenses.map(({ figure }) => figure));
  /** @type {MouseEvent | null} */
  let pointer = null;
  let isScheduled = false;

  const draw = () => {
    isScheduled = false;
    stage.classList.toggle("magnifying", store.isMagnifying);
    const shares = store.isMagnifying && pointer && picture.locate(pointer);
    magnifier.hidden = !shares;
    if (!shares || !pointer) return;
    const [x, y] = shares.map((share, axis) => Math.floor(share * picture.size[axis]));
    const sides = store.rival && [store.scene.sampling, store.rival];
    const titles = sides ? sides.map((side) => strategyOf(store.about, side)) : [`${x}, ${y}`];
    for (const [index, { figure, context, title, value }] of lenses.entries()) {
      const side = picture.sides[index];
      figure.hidden = !side;
      if (!side) continue;
      context.clearRect(0, 0, SIDE, SIDE);
      context.drawImage(side.canvas, REACH - x, REACH - y);
      title.textContent = titles[index];
      value.textContent = context.getImageData(REACH, REACH, 1, 1).data.slice(0, 3).join(" ");
    }
    const { right, bottom } = stage.getBoundingClientRect();
    magnifier.style.left = beside(pointer.clientX, magnifier.offsetWidth, right);
    magnifier.style.top = beside(pointer.clientY, magnifier.offsetHeight, bottom);
  };
  const redraw = () => {
    if (isScheduled || (!store.isMagnifying && !stage.classList.contains("magnifying"))) return;
    isScheduled = true;
    requestAnimationFrame(draw);
  };
  const follow = (/** @type {MouseEvent | null} */ event) => {
    pointer = event;
    redraw();
  };
  stage.addEventListener("pointermove", follow);
  stage.addEventListener("pointerleave", () => follow(null));
  store.changed.listen(redraw);
  picture.drawn.listen(redraw);
}

function makeLens() {
  const canvas = make("canvas", { width: SIDE, height: SIDE });
  const [title, value] = [make("span"), make("span")];
  const figure = make("figure", {}, canvas, make("figcaption", {}, title, value));
  return { figure, context: contextOf(canvas), title, value };
}

/**
 * Where something of `length` starts: after the pointer, or before it if it would pass `limit`.
 * @type {(pointer: number, length: number, limit: number) => string}
 */
const beside = (pointer, length, limit) =>
  `${pointer + GAP + length <= limit ? pointer + GAP : Math.max(0, pointer - GAP - length)}px`;
