// What the pointer does on the picture: orbit, pan, zoom and select.

import { byId } from "../dom.js";
import { report } from "../notices.js";
import * as probe from "../probe.js";
import { centerOn, hasPose, orbit, pan, refit, zoom } from "../scene/camera.js";
import { scale } from "../scene/vector.js";

/** @import { Store } from "../store.js" */
/** @import { Picture } from "./picture.js" */

/** A press that moves fewer CSS pixels than this is a click. */
const SLOP = 4;
const RADIANS_PER_PIXEL = 0.006;
/** For each unit of a wheel event's `deltaMode`: pixels, lines and pages. */
const ZOOM_RATES = [0.0012, 0.04, 0.4];
/** Turns of the wheel with fewer milliseconds between them are one step to undo. */
const WHEEL_PAUSE = 500;

/**
 * @param {Store} store
 * @param {Picture} picture
 */
export function mountPointer(store, picture) {
  const stage = byId("stage");
  /** @type {<T>(move: (scene: Scene, view: View, by: T) => void, by: T, gesture?: unknown) => void} */
  const moveCamera = (move, by, gesture) => {
    // A field would keep its old number for as long as it has the focus.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const { view, shown, fault } = store;
    if (!view || !shown) return;
    const change = (/** @type {Scene} */ scene) => {
      // The pointer moves the camera that it sees, not one that has been refused.
      if (fault?.path[0] === "camera" || !hasPose(scene.camera, view)) {
        scene.camera = structuredClone(refit(shown.camera, shown.image.size, scene.image.size));
      }
      move(scene, view, by);
    };
    store.edit(["camera"], change, gesture);
  };
  const pick = async (/** @type {MouseEvent} */ event) => {
    const shares = picture.locate(event);
    return shares && (await probe.pick(store, shares).catch(report));
  };

  /** @type {{x: number, y: number, pointerId: number, pans: boolean, hasMoved: boolean} | null} */
  let drag = null;
  stage.onpointerdown = ({ clientX, clientY, pointerId, button, shiftKey }) => {
    drag = { x: clientX, y: clientY, pointerId, pans: button !== 0 || shiftKey, hasMoved: false };
    stage.setPointerCapture(pointerId);
  };
  stage.onpointermove = ({ clientX, clientY, pointerId }) => {
    if (drag?.pointerId !== pointerId) return;
    const moved = [clientX - drag.x, clientY - drag.y];
    if (!drag.hasMoved && Math.hypot(...moved) < SLOP) return;
    Object.assign(drag, { x: clientX, y: clientY, hasMoved: true });
    stage.classList.add("dragging");
    if (drag.pans) moveCamera(pan, scale(moved, 1 / (picture.size[1] * picture.zoom)), drag);
    else moveCamera(orbit, scale(moved, RADIANS_PER_PIXEL), drag);
  };
  stage.onpointerup = async (event) => {
    if (drag?.hasMoved !== false || event.button !== 0) return;
    const picked = await pick(event);
    const [selected] = store.selection.object;
    if (event.shiftKey && picked && selected !== undefined && selected !== picked.object) {
      store.select({ object: [selected], partner: picked.object });
    } else {
      store.select({ object: picked ? [picked.object] : [], partner: null });
    }
    if (picked) store.update({ panel: "Objects" });
  };
  stage.onlostpointercapture = () => {
    drag = null;
    stage.classList.remove("dragging");
  };
  stage.ondblclick = async (event) => {
    const picked = await pick(event);
    if (picked) moveCamera(centerOn, picked.point);
  };
  stage.oncontextmenu = (event) => event.preventDefault();

  let wheel = { last: -Infinity };
  stage.onwheel = (event) => {
    event.preventDefault();
    if (event.timeStamp - wheel.last > WHEEL_PAUSE) wheel = { last: 0 };
    wheel.last = event.timeStamp;
    moveCamera(zoom, Math.exp(event.deltaY * ZOOM_RATES[event.deltaMode]), wheel);
  };
}
