// Draws a line around what shows of the selected object.

import * as api from "../api.js";
import { byId, contextOf } from "../dom.js";

/** @import { Renders } from "../renders.js" */
/** @import { Store } from "../store.js" */
/** @import { Picture } from "./picture.js" */

const COLOR = [255, 186, 92, 255];

/**
 * @param {Store} store
 * @param {Renders} renders
 * @param {Picture} picture
 */
export function mountOutline(store, renders, picture) {
  const context = contextOf(byId("outline"));
  let latest = {};
  const hide = () => {
    latest = {};
    context.canvas.hidden = true;
  };
  const draw = async () => {
    hide();
    const [request, [object]] = [latest, store.selection.object];
    if (object === undefined) return;
    // Without a scene to show there is no outline, and a notice says why already.
    const mask = await api.mask(object, picture.size).catch(() => null);
    if (!mask || request !== latest) return;
    Object.assign(context.canvas, { width: mask.size[0], height: mask.size[1], hidden: false });
    context.putImageData(edges(mask.pixels, mask.size), 0, 0);
  };

  /** @type {number | undefined} */
  let outlined;
  store.changed.listen(() => {
    if (outlined === store.selection.object[0]) return;
    [outlined] = store.selection.object;
    void draw();
  });
  store.invalidated.listen(hide);
  renders.settled.listen(draw);
  hide();
}

/**
 * Colours each pixel that is on the other side of the mask's edge from a neighbour.
 * @param {Pixels} mask
 * @param {Size} size
 */
function edges(mask, [width, height]) {
  const image = new ImageData(width, height);
  const compare = (/** @type {number} */ a, /** @type {number} */ b) => {
    if (mask[a] === mask[b]) return;
    image.data.set(COLOR, 4 * a);
    image.data.set(COLOR, 4 * b);
  };
  for (let pixel = 0; pixel < mask.length; pixel++) {
    if (pixel % width > 0) compare(pixel, pixel - 1);
    if (pixel >= width) compare(pixel, pixel - width);
  }
  return image;
}
