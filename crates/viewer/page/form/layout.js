// The frames that fields stand in.

import { button, make } from "../dom.js";

/** @import { Child } from "../dom.js" */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const section = (title, ...children) => make("section", {}, title && make("h2", {}, title), ...children);

/** @type {(label: string, ...controls: Child[]) => HTMLElement} */
export const row = (label, ...controls) =>
  make("div", { className: "row" }, label && make("span", { className: "label" }, label), ...controls);

/** @param {string} text */
export const note = (text) => make("p", { className: "note" }, text);

/**
 * A button that opens a list of things to do. A `select` would do one for any stray letter.
 * @param {string} label
 * @param {string[]} choices
 * @param {(choice: string) => unknown} choose
 */
export function menu(label, choices, choose) {
  const list = make("div", { className: "menu", popover: "auto" });
  const opener = make("button", { type: "button", className: "opener", popoverTargetElement: list }, label);
  const item = (/** @type {string} */ choice) =>
    button(choice, () => {
      list.hidePopover();
      choose(choice);
    });
  list.append(...choices.map(item));
  list.addEventListener("beforetoggle", () => {
    const { left, bottom, width } = opener.getBoundingClientRect();
    Object.assign(list.style, { left: `${left}px`, top: `${bottom + 4}px`, minWidth: `${width}px` });
  });
  return [opener, list];
}
