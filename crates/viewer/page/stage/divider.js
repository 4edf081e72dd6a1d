// The line between the two sides of a split view.

import { byId } from "../dom.js";

/** @param {import("../store.js").Store} store */
export function mountDivider(store) {
  const [frame, divider] = [byId("frame"), byId("divider")];
  const moveTo = (/** @type {number} */ percent) => {
    divider.ariaValueNow = String(Math.min(Math.max(percent, 0), 100));
    store.divider = Number(divider.ariaValueNow) / 100;
    frame.style.setProperty("--divider", `${divider.ariaValueNow}%`);
  };
  moveTo(100 * store.divider);

  divider.onpointerdown = (event) => {
    // The stage would take it for an orbit.
    event.stopPropagation();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX }) => {
    const { left, width } = frame.getBoundingClientRect();
    if (divider.hasPointerCapture(pointerId)) moveTo((100 * (clientX - left)) / width);
  };
  divider.onkeydown = ({ key }) => {
    moveTo(Number(divider.ariaValueNow) + ({ ArrowLeft: -2, ArrowRight: 2 }[key] ?? 0));
  };
  store.changed.listen(() => {
    byId("comparison").hidden = store.rival === null;
  });
}
