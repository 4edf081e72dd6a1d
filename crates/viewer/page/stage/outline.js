// Draws a line around what shows of the selected object, and of the one to combine it with.

import { byId, contextOf } from "../dom.js";
import { mask } from "../probe.js";

/** @import { Renders } from "../renders.js" */
/** @import { Store } from "../store.js" */

/** Those of the two in the list: `--accent` and `--partner`. */
const COLORS = [
  [245, 167, 66, 255],
  [92, 184, 255, 255],
];

/**
 * @param {Store} store
 * @param {Renders} renders
 */
export function mountOutline(store, renders) {
  const context = contextOf(byId("outline"));
  const selected = () =>
    [store.selection.object[0], store.selection.partner].filter((index) => typeof index === "number");
  let latest = {};
  const hide = () => {
    latest = {};
    context.canvas.hidden = true;
  };
  const draw = async () => {
    hide();
    const request = latest;
    if (selected().length === 0) return;
    // Without a scene to show there is no outline, and a notice says why already.
    const shown = await mask(store, selected()).catch(() => null);
    if (!shown || request !== latest) return;
    Object.assign(context.canvas, { width: shown.size[0], height: shown.size[1], hidden: false });
    context.putImageData(edges(shown.pixels, shown.size), 0, 0);
  };

  let outlined = "";
  store.changed.listen(() => {
    if (outlined === selected().join()) return;
    outlined = selected().join();
    void draw();
  });
  store.invalidated.listen(hide);
  renders.settled.listen(draw);
  hide();
}

/**
 * Colours each pixel that is on the other side of an object's edge from a neighbour.
 * @param {Pixels} numbers Of the object at each pixel, or 0.
 * @param {Size} size
 */
function edges(numbers, [width, height]) {
  const image = new ImageData(width, height);
  const compare = (/** @type {number} */ a, /** @type {number} */ b) => {
    if (numbers[a] === numbers[b]) return;
    const color = COLORS[numbers[a] === 1 || numbers[b] === 1 ? 0 : 1];
    image.data.set(color, 4 * a);
    image.data.set(color, 4 * b);
  };
  for (let pixel = 0; pixel < numbers.length; pixel++) {
    if (pixel % width > 0) compare(pixel, pixel - 1);
    if (pixel >= width) compare(pixel, pixel - width);
  }
  return image;
}
