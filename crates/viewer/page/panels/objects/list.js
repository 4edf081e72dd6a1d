// The objects, with the selected branch unfolded.

import { button, make } from "../../dom.js";
import { paintAt } from "../../scene/looks.js";
import { coreOf, nameOf, objectAt, wayToCore } from "../../scene/objects.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

/** A longer list shows this many objects at a time. */
const PAGE = 100;

/** @type {(store: Store, form: Form) => HTMLElement} */
export const objectList = (store, form) => make("div", { className: "list" }, ...lines(store, form, [], 0));

/**
 * The indices of the page of a list that holds `index`.
 * @param {number} index
 * @param {number} count
 */
export function pageAround(index, count) {
  const first = index < count ? index - (index % PAGE) : 0;
  return Array.from({ length: Math.min(PAGE, count - first) }, (_, offset) => first + offset);
}

/**
 * The lines for the top level, or for a boolean's operands.
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} parent
 * @param {number} depth
 * @returns {HTMLElement[]}
 */
function lines(store, form, parent, depth) {
  const { object: selected, partner } = store.selection;
  const owner = depth === 0 ? undefined : objectAt(store.scene, parent);
  const count = (owner ? (owner.of ?? []) : store.scene.objects).length;
  const page = pageAround(selected[parent.length] ?? 0, count);
  const select = (/** @type {number} */ index) => store.select({ object: [...parent, index], partner: null });

  const found = page.flatMap((index) => {
    const indices = [...parent, index];
    const describe = () => {
      const object = objectAt(store.scene, indices);
      const [name, { type }] = [nameOf(object, index), coreOf(object)];
      const kind = owner?.type === "difference" && index > 0 ? "subtracted" : name.startsWith(`${type} `) ? "" : type;
      return { name, kind, color: paintAt(store.scene, indices) };
    };
    const isOpen = index === selected[parent.length];
    const item = form.item(describe, isOpen && selected.length === indices.length, ({ shiftKey }) => {
      if (shiftKey && depth === 0 && selected.length === 1 && !isOpen) store.select({ partner: index });
      else select(index);
    });
    item.classList.toggle("partner", depth === 0 && index === partner);
    item.style.setProperty("--depth", String(depth));
    if (!isOpen) return [item];
    return [item, ...lines(store, form, [...indices, ...wayToCore(objectAt(store.scene, indices))], depth + 1)];
  });
  const [first, next] = [page[0] ?? 0, (page[0] ?? 0) + page.length];
  if (first > 0) found.unshift(button(`${first} before…`, () => select(first - 1)));
  if (next < count) found.push(button(`${count - next} more…`, () => select(next)));
  return found;
}
