// Labelled fields, bound to values of the scene.

import { make } from "./dom.js";
import { toHex } from "./scene/color.js";

/** @import { Child } from "./dom.js" */
/** @import { Store } from "./store.js" */

/**
 * Where a field's value lives. Setting `undefined` leaves it to its default.
 * @typedef {{get(): unknown, set(value: unknown, gesture?: unknown): void}} Binding
 */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const section = (title, ...children) => make("section", {}, title && make("h2", {}, title), ...children);

/** @type {(label: string, ...controls: Child[]) => HTMLElement} */
export const row = (label, ...controls) =>
  make("div", { className: "row" }, label && make("span", { className: "label" }, label), ...controls);

/** @param {string} text */
export const note = (text) => make("p", { className: "note" }, text);

/**
 * @param {unknown} root
 * @param {(string | number)[]} keys
 */
const walk = (root, keys) => keys.reduce((value, key) => Object(value)[key], root);

/** Makes fields, and keeps them showing their values without making them anew. */
export class Form {
  /** @type {(() => void)[]} */
  #updates = [];
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  sync() {
    for (const update of this.#updates) update();
  }

  /** @param {() => void} update Runs now, and after each change. */
  track(update) {
    this.#updates.push(update);
    update();
  }

  /**
   * @param {Path} path
   * @param {unknown} [fallback] Shows while the scene has no such key.
   * @returns {Binding}
   */
  at(path, fallback) {
    const put = (/** @type {Scene} */ scene, /** @type {unknown} */ value) => {
      Object(walk(scene, path.slice(0, -1)))[path[path.length - 1]] = value;
    };
    return {
      get: () => walk(this.#store.scene, path) ?? fallback,
      set: (value, gesture) => this.#store.edit([path[0]], (scene) => put(scene, value), gesture),
    };
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   * @param {string} [placeholder] Names the default; with one, the field may be emptied.
   */
  number(label, binding, placeholder) {
    return row(label, this.#numberInput(label, binding, placeholder));
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   * @param {string[]} [parts] The names of the numbers.
   */
  numbers(label, binding, parts = ["x", "y", "z"]) {
    // One number may stand for all, as in `scale`.
    const values = () => parts.map((_, index) => Object(binding.get())[index] ?? binding.get());
    const input = (/** @type {string} */ part, /** @type {number} */ index) =>
      this.#numberInput(`${label} ${part}`, {
        get: () => values()[index],
        set: (value) => binding.set(values().with(index, value)),
      });
    return row(label, ...parts.map(input));
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   */
  text(label, binding) {
    const input = make("input", { ariaLabel: label, spellcheck: false });
    const commit = () => binding.set(input.value || undefined);
    return row(
      label,
      this.#typed(input, () => String(binding.get() ?? ""), commit),
    );
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   * @param {(string | [value: string, text: string])[]} choices
   */
  choice(label, binding, choices) {
    const options = choices.map((choice) => {
      const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
      return make("option", { value }, text);
    });
    const select = make("select", { ariaLabel: label }, ...options);
    select.onchange = () => binding.set(select.value || undefined);
    this.track(() => {
      select.value = String(binding.get() ?? "");
    });
    return row(label, select);
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   */
  color(label, binding) {
    const input = make("input", { type: "color", ariaLabel: label });
    let gesture = {};
    input.oninput = () => binding.set(input.value, gesture);
    input.onchange = () => {
      gesture = {};
    };
    this.track(() => {
      input.value = toHex(binding.get());
    });
    return row(label, input);
  }

  /**
   * @param {string} label
   * @param {Binding} binding
   * @param {string} [placeholder]
   */
  #numberInput(label, binding, placeholder = "") {
    const input = make("input", { type: "number", step: "any", ariaLabel: label, title: label, placeholder });
    const shown = () => {
      const value = binding.get();
      if (typeof value !== "number") return "";
      return String(Math.abs(value) < 1000 ? Number(value.toPrecision(5)) : Number(value.toFixed(2)));
    };
    return this.#typed(input, shown, () => {
      if (input.value !== "") binding.set(input.valueAsNumber);
      else if (placeholder && !input.validity.badInput) binding.set(undefined);
    });
  }

  /**
   * A field that takes effect when it is left or Enter is pressed, and is left alone till then.
   * @param {HTMLInputElement} input
   * @param {() => string} shown
   * @param {() => void} commit
   */
  #typed(input, shown, commit) {
    let isBeingTypedIn = false;
    const update = () => {
      if (!isBeingTypedIn) input.value = shown();
    };
    input.oninput = () => {
      isBeingTypedIn = true;
    };
    input.onchange = () => {
      isBeingTypedIn = false;
      commit();
      update();
    };
    input.onblur = () => {
      isBeingTypedIn = false;
    };
    this.track(update);
    return input;
  }

  /**
   * A line of a list, to select a thing by.
   * @param {() => {name: string, kind: string, color: unknown}} describe
   * @param {boolean} isSelected
   * @param {(event: MouseEvent) => void} onclick
   */
  item(describe, isSelected, onclick) {
    const [swatch, name, kind] = ["swatch", "name", "kind"].map((className) => make("span", { className }));
    this.track(() => {
      const described = describe();
      swatch.style.background = toHex(described.color);
      name.textContent = described.name;
      kind.textContent = described.kind;
    });
    return make("button", { type: "button", ariaPressed: String(isSelected), onclick }, swatch, name, kind);
  }
}
