// Labelled fields, bound to values of the scene.

import { button, make, write } from "../dom.js";
import { toHex } from "../scene/color.js";
import { isSame, valueAt } from "../scene/parts.js";
import { labelOf } from "./labels.js";
import { row } from "./layout.js";
import { formatNumber, parseNumber, TypedField } from "./typed.js";

/** @import { Child } from "../dom.js" */
/** @import { Store } from "../store.js" */

/**
 * Where a field's value lives.
 * @typedef {object} Binding
 * @property {string} label
 * @property {Path} [path] A fault at this value marks the field.
 * @property {() => unknown} get
 * @property {(value: any, gesture?: unknown) => unknown} set `undefined` leaves the value to its default.
 */

/**
 * @typedef {object} NumberRules
 * @property {string} [placeholder] Names the default; with one, the field may be emptied.
 * @property {number} [wholeFrom] The least value of a field that takes only whole numbers.
 */

/** @typedef {string | [value: string, text: string]} Choice */

/** Makes fields, and keeps them showing their values without making them anew. */
export class Form {
  /** @type {(() => void)[]} */
  #updates = [];
  /** @type {TypedField[]} */
  #typed = [];
  #store;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  sync() {
    for (const update of this.#updates) update();
  }

  /** Call this before the fields are taken off the page. */
  retire() {
    this.#updates = [];
    for (const field of this.#typed) field.retire();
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
      Object(valueAt(scene, path.slice(0, -1)))[path[path.length - 1]] = value;
    };
    return {
      label: labelOf(path),
      path,
      get: () => valueAt(this.#store.scene, path) ?? fallback,
      set: (value, gesture) =>
        this.#store.edit([/** @type {Table} */ (path[0])], (scene) => put(scene, value), gesture),
    };
  }

  /**
   * Shows things only while they apply, or hold a field that is at fault.
   * @param {() => unknown} applies
   * @param {Child[]} children
   */
  when(applies, ...children) {
    const group = make("div", { className: "optional" }, ...children);
    this.track(() => group.classList.toggle("idle", !applies()));
    return group;
  }

  /** @param {() => string} text Nothing shows while it is empty. */
  note(text) {
    const element = make("p", { className: "note" });
    this.track(() => write(element, text()));
    return element;
  }

  /**
   * @param {Binding} binding
   * @param {NumberRules} [rules]
   */
  number(binding, rules) {
    return row(binding.label, this.#numberInput(binding, rules));
  }

  /**
   * @param {Binding} binding
   * @param {string[]} [parts] The names of the numbers.
   * @param {NumberRules} [rules]
   */
  numbers(binding, parts = ["x", "y", "z"], rules = {}) {
    const values = () => {
      const value = binding.get();
      // One number may stand for all, as in `scale`.
      return parts.map((_, index) => (Array.isArray(value) ? value[index] : value));
    };
    const input = (/** @type {string} */ part, /** @type {number} */ index) => {
      const get = () => values()[index];
      const set = (/** @type {unknown} */ value) => binding.set(values().with(index, value));
      return this.#numberInput({ ...binding, label: `${binding.label} ${part}`, get, set }, rules, index);
    };
    return row(binding.label, ...parts.map(input));
  }

  /**
   * A number, with a slider before it.
   * @param {Binding} binding
   * @param {() => {min: number, max: number, step: number} | undefined} range
   * @param {NumberRules} [rules]
   */
  slider(binding, range, rules) {
    const input = this.#dragged("range", { ...binding, label: `${binding.label} slider` }, Number);
    this.track(() => {
      Object.assign(input, range(), { hidden: range() === undefined });
      input.value = String(binding.get() ?? 0);
    });
    return row(binding.label, input, this.#numberInput(binding, rules));
  }

  /**
   * @param {Binding} binding
   * @param {string} [placeholder]
   */
  text(binding, placeholder = "") {
    const shown = () => String(binding.get() ?? "");
    return row(
      binding.label,
      this.#typedInput(binding, placeholder, shown, (text) => text || undefined),
    );
  }

  /**
   * @param {Binding} binding
   * @param {() => unknown} [isAvailable] If not, it can only be turned off.
   */
  check(binding, isAvailable = () => true) {
    const input = make("input", { type: "checkbox" });
    input.onchange = () => this.#set(binding, input.checked || undefined);
    this.track(() => {
      input.checked = Boolean(binding.get());
      input.disabled = !input.checked && !isAvailable();
    });
    return make("label", { className: "check" }, this.#marked(input, binding), binding.label);
  }

  /**
   * @param {Binding} binding
   * @param {Choice[] | (() => Choice[])} choices
   */
  choice(binding, choices) {
    const select = make("select", { ariaLabel: binding.label });
    select.onchange = () => {
      this.#set(binding, select.value || undefined);
      this.sync();
    };
    /** @type {Choice[]} */
    let listed = [];
    const option = (/** @type {Choice} */ choice) => {
      const [value, text] = typeof choice === "string" ? [choice, choice] : choice;
      return make("option", { value }, text);
    };
    this.track(() => {
      const next = typeof choices === "function" ? choices() : choices;
      if (!isSame(next, listed)) select.replaceChildren(...next.map(option));
      listed = next;
      select.value = String(binding.get() ?? "");
    });
    return row(binding.label, this.#marked(select, binding));
  }

  /**
   * @param {Binding} binding
   * @param {{caption: () => string, isRemovable: () => boolean}} [details] The caption says what one colour cannot.
   */
  color(binding, details) {
    const input = this.#dragged("color", binding, String);
    const caption = make("span");
    const ariaLabel = `Remove ${binding.label.toLowerCase()}`;
    const remove = button("×", () => this.#set(binding, undefined), {
      className: "small",
      ariaLabel,
      title: ariaLabel,
    });
    this.track(() => {
      input.value = toHex(binding.get());
      write(caption, details?.caption() ?? "");
      remove.disabled = !details?.isRemovable();
    });
    return row(binding.label, make("div", { className: "paint" }, input, caption), details && remove);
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
      write(name, described.name);
      write(kind, described.kind);
    });
    return make("button", { type: "button", ariaPressed: String(isSelected), onclick }, swatch, name, kind);
  }

  /** @type {(binding: Binding, value: unknown, gesture?: unknown) => void} */
  #set(binding, value, gesture) {
    binding.set(value, gesture);
    this.#store.cause = binding.path ?? null;
  }

  /**
   * A control whose every drag is one step to undo.
   * @param {string} type
   * @param {Binding} binding
   * @param {(text: string) => unknown} parse
   */
  #dragged(type, binding, parse) {
    const input = make("input", { type, ariaLabel: binding.label });
    let gesture = {};
    input.oninput = () => this.#set(binding, parse(input.value), gesture);
    input.onchange = () => {
      gesture = {};
    };
    return input;
  }

  /** @type {(binding: Binding, rules?: NumberRules, index?: number) => HTMLElement} */
  #numberInput(binding, { placeholder = "", wholeFrom } = {}, index = undefined) {
    const parse = (/** @type {string} */ text) =>
      text === "" && placeholder ? undefined : parseNumber(text, wholeFrom);
    const input = this.#typedInput(binding, placeholder, () => formatNumber(binding.get()), parse, index);
    input.classList.add("number");
    return input;
  }

  /** @type {(binding: Binding, placeholder: string, shown: () => string, parse: (text: string) => unknown, index?: number) => HTMLElement} */
  #typedInput(binding, placeholder, shown, parse, index) {
    const field = new TypedField(binding.label, placeholder, shown, (text) => this.#set(binding, parse(text)));
    this.#typed.push(field);
    this.track(() => field.sync());
    return this.#marked(field.input, binding, index);
  }

  /**
   * @param {HTMLElement} control
   * @param {Binding} binding
   * @param {number} [index] Which of the value's numbers the control holds.
   */
  #marked(control, { path }, index) {
    this.track(() => {
      const blamed = this.#store.fault?.path ?? [];
      const isHere = path?.every((step, depth) => step === blamed[depth]);
      control.ariaInvalid = String(Boolean(isHere && [index, undefined].includes(Object(blamed)[path?.length ?? 0])));
    });
    return control;
  }
}
