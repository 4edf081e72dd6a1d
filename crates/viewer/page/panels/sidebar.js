// The tabs at the side, and the panel of the one that is open.

import { button, byId, present } from "../dom.js";
import { Form } from "../fields.js";
import { cameraPanel } from "./camera.js";
import { lightsPanel } from "./lights.js";
import { objectsPanel } from "./objects.js";
import { renderPanel } from "./render.js";

/** @import { Child } from "../dom.js" */
/** @import { Store } from "../store.js" */

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {(store: Store) => unknown} layout Whatever decides which fields there are. The panel
 *   is built anew only when this changes, so a field keeps the focus while values change.
 * @property {(store: Store, form: Form) => Child[]} build
 */

const PANELS = [objectsPanel, lightsPanel, cameraPanel, renderPanel];

/** @param {Store} store */
export function mountSidebar(store) {
  let [open, layout, form] = [objectsPanel, "", new Form(store)];
  let { selection, rival } = store;

  const show = (/** @type {Panel} */ panel) => {
    const next = JSON.stringify([panel.title, panel.layout(store)]);
    if (next === layout) return form.sync();
    [open, layout, form] = [panel, next, new Form(store)];
    rebuild(panel.build(store, form));
    for (const [index, tab] of tabs.entries()) tab.ariaSelected = String(PANELS[index] === panel);
  };
  const tabs = PANELS.map((panel) => button(panel.title, () => show(panel), { role: "tab" }));
  byId("tabs").append(...tabs);

  store.changed.listen(() => {
    const hasPicked = store.selection.object !== selection.object && store.selection.object.length > 0;
    const hasSplit = store.rival !== null && rival === null;
    ({ selection, rival } = store);
    show(hasPicked ? objectsPanel : hasSplit ? renderPanel : open);
  });
  show(open);
}

/**
 * Fills the panel, and keeps the focus and the list's place for the user.
 * @param {Child[]} children
 */
function rebuild(children) {
  const panel = byId("panel");
  const nameOf = (/** @type {Element} */ control) => control.ariaLabel ?? control.textContent;
  const focused = panel.querySelector(":focus");
  const scrolled = panel.querySelector(".list")?.scrollTop ?? 0;
  panel.replaceChildren(...present(children));
  panel.querySelector(".list")?.scrollTo(0, scrolled);
  const selected = panel.querySelector(".list [aria-pressed=true]");
  selected?.scrollIntoView({ block: "nearest" });
  if (!focused) return;
  const controls = [...panel.querySelectorAll("button, input, select")];
  const heir = focused.ariaPressed ? selected : controls.find((control) => nameOf(control) === nameOf(focused));
  if (heir instanceof HTMLElement) heir.focus();
}
