// Errors and questions, shown under the picture and never in its place.

import { button, byId, make } from "./dom.js";

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string} [text]
 * @property {string} [code] Text whose lines and columns matter.
 * @property {boolean} [isError]
 * @property {Record<string, () => unknown>} [actions] Buttons, by their labels.
 */

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/**
 * Shows a notice in place of any other on the same topic.
 * @param {string} topic
 * @param {Notice} notice
 */
export function notify(topic, { title, text, code, isError, actions = {} }) {
  const element = make(
    "div",
    { className: isError ? "notice error" : "notice", role: isError ? "alert" : "status" },
    make("div", {}, make("strong", {}, title), text && make("p", {}, text), code && make("pre", {}, code)),
    ...Object.entries(actions).map(([label, act]) => button(label, act)),
  );
  const old = shown.get(topic);
  if (old) old.replaceWith(element);
  else byId("notices").append(element);
  shown.set(topic, element);
}

/**
 * Returns whether there was such a notice.
 * @param {string} topic
 */
export function dismiss(topic) {
  shown.get(topic)?.remove();
  return shown.delete(topic);
}

/**
 * Tells of a failure that nothing else explains.
 * @param {unknown} error
 */
export function report(error) {
  const text = error instanceof Error ? error.message : String(error);
  const actions = { Dismiss: () => dismiss("failure") };
  notify("failure", { title: "That did not work", text, isError: true, actions });
}

let tasks = 0;

/**
 * Shows that the page is busy until a task ends, and tells if it fails.
 * @param {Promise<unknown>} task
 */
export async function attend(task) {
  document.body.ariaBusy = String(++tasks > 0);
  await task.catch(report);
  document.body.ariaBusy = String(--tasks > 0);
}
