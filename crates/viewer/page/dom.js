// Making and finding elements. Strings only ever become text nodes, so no name can be markup.

/** @typedef {Node | string | false | null | undefined} Child Falsy children are left out. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...present(children));
  return element;
}

/** @param {Child[]} children */
export function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Partial<HTMLButtonElement>} [properties]
 */
export function button(label, onclick, properties) {
  return make("button", { type: "button", onclick, ...properties }, label);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** @param {HTMLElement} canvas */
export function contextOf(canvas) {
  const context = canvas instanceof HTMLCanvasElement && canvas.getContext("2d");
  if (!context) throw new Error("the browser has no room for the picture");
  return context;
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Calls its listeners when something that they show has changed. */
export class Signal {
  /** @type {Set<() => unknown>} */
  #listeners = new Set();

  /** @param {() => unknown} listener */
  listen(listener) {
    this.#listeners.add(listener);
  }

  /** @returns {Promise<void>} */
  next() {
    return new Promise((resolve) => {
      const once = () => this.#listeners.delete(once) && resolve();
      this.listen(once);
    });
  }

  emit() {
    for (const listener of this.#listeners) listener();
  }
}
