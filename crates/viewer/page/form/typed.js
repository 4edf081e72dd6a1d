// A field that is typed in. It takes effect when it is left or Enter is pressed, and nothing but
// the user's own keys changes its text while it has the focus.

import { make } from "../dom.js";
import { dismiss, notify } from "../notices.js";

/** Text that a field does not take. The message goes on from the field's label. */
export class Mistake extends Error {}

export class TypedField {
  /** @type {string | null} What the field stood for when its text was refused. */
  #refusedAt = null;
  #isRetired = false;
  #label;
  #shown;
  #commit;

  /**
   * @param {string} label
   * @param {string} placeholder
   * @param {() => string} shown
   * @param {(text: string) => void} commit May throw a `Mistake`.
   */
  constructor(label, placeholder, shown, commit) {
    this.#label = label;
    this.#shown = shown;
    this.#commit = commit;
    const input = make("input", {
      ariaLabel: label,
      title: label,
      placeholder,
      spellcheck: false,
      autocomplete: "off",
    });
    this.input = input;
    input.oninput = () => input.classList.add("unfinished");
    input.onkeydown = (event) => {
      if (event.key === "Enter") this.#finish();
      if (event.key !== "Escape" || !(isUnfinished(input) || this.isRefused)) return;
      event.stopPropagation();
      this.#reset();
    };
    input.onblur = () => {
      // The window loses the focus too, as when the user goes to their editor.
      if (document.activeElement === input || this.#isRetired) return;
      this.#finish();
      this.sync();
    };
  }

  get isRefused() {
    return this.#refusedAt !== null;
  }

  sync() {
    if (document.activeElement !== this.input && this.#refusedAt !== this.#shown()) this.#reset();
  }

  /** Before it is taken off the page, which must not enter what is half typed. */
  retire() {
    this.#isRetired = true;
    if (this.isRefused) dismiss(this.#label);
  }

  #finish() {
    if (!isUnfinished(this.input)) return;
    this.input.classList.remove("unfinished");
    try {
      this.#commit(this.input.value.trim());
      if (!this.#isRetired) this.#reset();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      this.#refusedAt = this.#shown();
      this.input.classList.add("refused");
      notify(this.#label, { title: `${this.#label} ${error.message}`, isError: true });
    }
  }

  #reset() {
    if (this.isRefused) dismiss(this.#label);
    this.#refusedAt = null;
    this.input.classList.remove("unfinished", "refused");
    this.input.value = this.#shown();
  }
}

/**
 * Whether something has been typed into an element that has yet to take effect.
 * @param {Element} element
 */
export const isUnfinished = (element) => element.classList.contains("unfinished");

/**
 * @param {string} text
 * @param {number} [wholeFrom] If given, the least of the whole numbers that will do.
 */
export function parseNumber(text, wholeFrom) {
  const number = text === "" ? Number.NaN : Number(text.replace("−", "-"));
  if (!Number.isFinite(number))
    throw new Mistake(`must be a number${text.includes(",") ? ", with a point and no comma" : ""}`);
  if (wholeFrom === undefined) return number;
  if (!Number.isInteger(number)) throw new Mistake("must be a whole number");
  if (number < wholeFrom) throw new Mistake(`must be at least ${wholeFrom}`);
  if (number >= 2 ** 32) throw new Mistake("is too large");
  return number;
}

/** @param {unknown} value */
export function formatNumber(value) {
  if (typeof value !== "number") return "";
  return String(Math.abs(value) < 1000 ? Number(value.toPrecision(5)) : Number(value.toFixed(2)));
}
