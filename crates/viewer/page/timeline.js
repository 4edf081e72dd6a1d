// The slider under the picture, for a scene that has several frames.

import { byId, make, write } from "./dom.js";
import { Form } from "./form/form.js";
import { frameCount, frameOf, showFrame } from "./scene/frames.js";

/** @import { Store } from "./store.js" */

/** @param {Store} store */
export function mountTimeline(store) {
  const [form, timeline, end] = [new Form(store), byId("timeline"), make("span")];
  const last = () => frameCount(store.scene, store.inventories) - 1;
  /** @type {import("./form/form.js").Binding} */
  const frame = {
    ...form.at(["shutter", "frame"]),
    get: () => frameOf(store.scene),
    set: (value, gesture) => showFrame(store, value, gesture),
  };
  const range = () => ({ min: 0, max: last(), step: 1 });
  timeline.append(form.slider(frame, range, { placeholder: "0", wholeFrom: 0 }), end);
  form.track(() => {
    timeline.hidden = last() === 0 && store.scene.shutter.frame === undefined;
    write(end, `of 0–${last()}`);
  });
  store.changed.listen(() => form.sync());
}
