// The tabs at the side, and the panel of the one that is open.

import { button, byId, present } from "../dom.js";
import { Form } from "../form/form.js";
import { isUnfinished } from "../form/typed.js";
import { isSame } from "../scene/parts.js";
import { cameraPanel } from "./camera.js";
import { lightsPanel } from "./lights.js";
import { objectsPanel } from "./objects/panel.js";
import { renderPanel } from "./render.js";

/** @import { Child } from "../dom.js" */
/** @import { Store } from "../store.js" */

/**
 * @typedef {object} Panel
 * @property {string} title
 * @property {(store: Store) => unknown} [subject] Tells apart the things that its fields may be of.
 * @property {(store: Store) => unknown} [layout] Whatever else decides which fields there are. The
 *   panel is built anew only when one of the two changes, so neither may depend on a typed value.
 * @property {(store: Store, form: Form) => Child[]} build
 */

const PANELS = [objectsPanel, lightsPanel, cameraPanel, renderPanel];

/** @param {Store} store */
export function mountSidebar(store) {
  const tabs = PANELS.map(({ title }) => button(title, () => store.update({ panel: title }), { role: "tab" }));
  byId("tabs").append(...tabs);

  let form = new Form(store);
  /** @type {{subject?: unknown, layout?: unknown}} */
  let built = {};
  const show = () => {
    const panel = PANELS.find(({ title }) => title === store.panel) ?? objectsPanel;
    const next = { subject: [panel.title, panel.subject?.(store)], layout: panel.layout?.(store) };
    if (isSame(next, built)) return form.sync();
    const hasSameSubject = isSame(next.subject, built.subject);
    form.retire();
    [built, form] = [next, new Form(store)];
    rebuild(panel.build(store, form), hasSameSubject);
    for (const [index, tab] of tabs.entries()) tab.ariaSelected = String(PANELS[index] === panel);
  };
  store.changed.listen(show);
  show();
}

/**
 * Fills the panel, and keeps the user's place in it. What is half typed stays only with its subject.
 * @param {Child[]} children
 * @param {boolean} hasSameSubject
 */
function rebuild(children, hasSameSubject) {
  const panel = byId("panel");
  const focused = panel.contains(document.activeElement) ? document.activeElement : null;
  const [top, listTop] = [panel.scrollTop, panel.querySelector(".list")?.scrollTop ?? 0];
  panel.replaceChildren(...present(children));
  panel.querySelector(".list")?.scrollTo(0, listTop);
  const selected = panel.querySelector(".list [aria-pressed=true]");
  selected?.scrollIntoView({ block: "nearest" });
  panel.scrollTop = hasSameSubject ? top : 0;
  if (!focused || (focused instanceof HTMLInputElement && !hasSameSubject)) return;

  const nameOf = (/** @type {Element} */ control) => control.ariaLabel ?? control.closest("label, button")?.textContent;
  const controls = [...panel.querySelectorAll("button, input, select")];
  const heir = focused.ariaPressed ? selected : controls.find((control) => nameOf(control) === nameOf(focused));
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  if (!(heir instanceof HTMLInputElement && focused instanceof HTMLInputElement && heir.type === "text")) return;
  if (isUnfinished(focused)) {
    heir.value = focused.value;
    heir.dispatchEvent(new Event("input"));
  }
  heir.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}
