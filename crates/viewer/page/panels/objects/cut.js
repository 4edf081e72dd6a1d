// The plane that takes one side of an object away.

import * as api from "../../api.js";
import { section } from "../../form/layout.js";
import { attend } from "../../notices.js";
import { hold } from "../../scene/camera.js";
import { cutOf, placeOfCut, setCut, wholeOf } from "../../scene/cuts.js";
import { objectAt, pathTo } from "../../scene/objects.js";
import { tidy } from "../../scene/vector.js";

/** @import { Binding, Choice, Form } from "../../form/form.js" */
/** @import { Cut } from "../../scene/cuts.js" */
/** @import { Store } from "../../store.js" */

/** @type {Choice[]} As `--cut` names them. */
const SIDES = [
  ["", "nothing"],
  ...["x", "-x", "y", "-y", "z", "-z"].map(
    (side) => /** @type {Choice} */ ([side, `the ${side.padStart(2, "+")} side`]),
  ),
];

/** The latest measure, which may have taken the reading of a large file. */
let measured = { key: "", bounds: Promise.resolve(/** @type {Vector[] | null} */ (null)) };

/**
 * @param {Scene} scene
 * @param {SceneObject} object
 */
function measure(scene, object) {
  const key = JSON.stringify([{ ...object, color: undefined, material: undefined }, scene.shapes]);
  // What is wrong with an object is told when it is rendered.
  if (key !== measured.key) measured = { key, bounds: api.bounds(scene, [object]).catch(() => null) };
  return measured.bounds;
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} selected
 */
export function cutSection(store, form, selected) {
  const indices = placeOfCut(store.scene, selected);
  const cut = () => cutOf(objectAt(store.scene, indices));
  const measureWhole = () => measure(store.scene, wholeOf(objectAt(store.scene, indices)));
  /** @type {(next: Cut | undefined, gesture?: unknown) => void} */
  const change = (next, gesture) => {
    const edit = (/** @type {Scene} */ scene) => {
      if (store.view) hold(scene, store.view);
      setCut(objectAt(scene, indices), next);
    };
    store.edit(["objects", "camera"], edit, gesture);
  };
  const turnTo = async (/** @type {string} */ side) => {
    const [{ selection }, axis] = [store, "xyz".indexOf(side.slice(-1))];
    const range = rangeOf(await measureWhole(), axis);
    const middle = range ? tidy([(range.min + range.max) / 2], range.step)[0] : 0;
    const at = cut()?.axis === axis ? Number(cut()?.at) : middle;
    if (store.selection === selection) change({ axis, sign: side.startsWith("-") ? -1 : 1, at });
  };
  /** @type {Binding} */
  const side = {
    label: "Cut away",
    get() {
      const now = cut();
      return now && (now.sign < 0 ? "-" : "") + "xyz"[now.axis];
    },
    set: (next) => (next ? attend(turnTo(next)) : change(undefined)),
  };
  if (!cut()) return section("", form.choice(side, SIDES));

  /** @type {Vector[] | null} */
  let bounds = null;
  void measureWhole().then((found) => {
    bounds = found;
    form.sync();
  });
  /** @type {Binding} */
  const place = {
    label: "Cut at",
    path: [...pathTo([...indices, 1]), "point"],
    get: () => cut()?.at,
    set: (at, gesture) => change({ .../** @type {Cut} */ (cut()), at }, gesture),
  };
  return section(
    "",
    form.choice(side, SIDES),
    form.slider(place, () => rangeOf(bounds, cut()?.axis ?? 0)),
  );
}

/**
 * The places of a slider that runs through a box.
 * @param {Vector[] | null} bounds
 * @param {number} axis
 */
function rangeOf(bounds, axis) {
  const [low, high] = bounds?.map((corner) => corner[axis]) ?? [0, 0];
  if (low === high) return undefined;
  const step = 10 ** Math.floor(Math.log10((high - low) / 200));
  const [min, max] = tidy([low, high], step);
  return { min, max, step };
}
