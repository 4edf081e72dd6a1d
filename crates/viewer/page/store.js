// The scene being edited, its history, and what the user has selected in it.

import { Signal } from "./dom.js";
import { followItem, followObject } from "./scene/follow.js";
import { isSame } from "./scene/parts.js";

const HISTORY_LENGTH = 200;

/**
 * @typedef {object} Selection
 * @property {number[]} object An index into the objects, then one into each boolean's operands on the way down.
 * @property {number | null} partner A second top-level object, to combine the first with.
 * @property {number} light
 * @property {number} serial Stays the same for as long as the same things are selected, wherever they move.
 */

/** @typedef {{scene: Scene, example: Example | null}} Step */

/** Scenes are never changed in place, so steps of the history share the tables they both have. */
export class Store {
  /** The picture is out of date. */
  invalidated = new Signal();
  /** Anything here has changed. */
  changed = new Signal();
  /** @type {Example | null} What the scene was made from, if not from the file. */
  example = null;
  /** @type {Scene | null} The latest scene that could be previewed. */
  shown = null;
  /** @type {View | null} Of that scene. */
  view = null;
  /** @type {Fault | null} Why the scene cannot be rendered. */
  fault = null;
  /** @type {Path | null} That of the field that made the latest edit, if one did. */
  cause = null;
  /** @type {unknown} The drag or the like that made the latest edit. All its edits are one step to undo. */
  gesture;
  /** @type {{scene: Scene, reread?: Scene}[]} Each download, and what it would read as in the file's place. */
  downloads = [];
  /** @type {Map<string, Inventory>} By the names of particle files. */
  inventories = new Map();
  /** @type {Rival | null} */
  rival = null;
  /** The share of a split view that is left of its divider. */
  divider = 0.5;
  isMagnifying = false;
  /** The title of the panel that is open. */
  panel = "Objects";
  /** @type {Selection} */
  selection = { object: [], partner: null, light: 0, serial: 0 };
  /** @type {Step[]} */
  #past = [];
  /** @type {Step[]} */
  #future = [];

  /**
   * @param {About} about
   * @param {Source} source
   */
  constructor(about, { scene, anchors }) {
    this.about = about;
    this.scene = scene;
    /** The file's scene. */
    this.onDisk = scene;
    /** The absolute path of each file that a scene may name. */
    this.anchors = new Map(anchors);
    /** The field of view of the latest perspective camera, to return to. */
    this.lens = about.defaults.fov;
  }

  /** The scene before any edit. */
  get original() {
    return this.example?.scene ?? this.onDisk;
  }

  get hasUnsavedEdits() {
    return ![this.original, this.downloads.at(-1)?.scene].some((safe) => isSame(this.scene, safe));
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Lets `change` alter the named tables in a copy of the scene. The selection keeps its indices.
   * @param {Table[]} tables
   * @param {(scene: Scene) => unknown} change
   * @param {unknown} [gesture]
   */
  edit(tables, change, gesture) {
    const copies = tables.map((table) => [table, structuredClone(this.scene[table])]);
    const scene = { ...this.scene, ...Object.fromEntries(copies) };
    change(scene);
    if (this.#remember(scene, gesture)) this.#show({ scene, example: this.example }, gesture);
  }

  /**
   * Shows another scene, as a step to undo. The selection follows what it has selected.
   * @param {Scene} scene
   * @param {Example | null} example
   */
  replace(scene, example = this.example) {
    if (this.#remember(scene)) this.#moveTo({ scene, example });
    else this.update({ example });
  }

  /**
   * Changes every step that was made from the file, so that undoing an edit does not undo this.
   * @param {(scene: Scene) => Scene} change
   */
  rewriteHistory(change) {
    const rewrite = (/** @type {Step} */ step) => (step.example ? step : { ...step, scene: change(step.scene) });
    const present = rewrite(this.#present);
    const changesAnything = (/** @type {Step} */ step, /** @type {number} */ index, /** @type {Step[]} */ steps) =>
      !isSame(step.scene, (steps[index + 1] ?? present).scene);
    [this.#past, this.#future] = [this.#past, this.#future].map((steps) => steps.map(rewrite).filter(changesAnything));
    if (!isSame(present.scene, this.scene)) this.#moveTo(present);
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /** @param {Partial<Selection>} selection */
  select(selection) {
    this.update({ selection: { ...this.selection, ...selection, serial: this.selection.serial + 1 } });
  }

  /** @param {Rival | null} rival */
  compareWith(rival) {
    this.update({ rival });
    this.invalidated.emit();
  }

  /** @param {Partial<Omit<Store, "scene">>} values */
  update(values) {
    Object.assign(this, values);
    this.changed.emit();
  }

  get #present() {
    return { scene: this.scene, example: this.example };
  }

  /**
   * Makes the present a step to return to, and returns true, unless `next` is the same.
   * @param {Scene} next
   * @param {unknown} [gesture]
   */
  #remember(next, gesture) {
    if (isSame(next, this.scene)) return false;
    if (gesture === undefined || gesture !== this.gesture) {
      this.#past = [...this.#past.slice(1 - HISTORY_LENGTH), this.#present];
    }
    this.#future = [];
    return true;
  }

  /**
   * @param {Step[]} from
   * @param {Step[]} to
   */
  #step(from, to) {
    const step = from.pop();
    if (!step) return;
    to.push(this.#present);
    this.#moveTo(step);
  }

  /** @param {Step} step */
  #moveTo(step) {
    const [before, after, old] = [this.scene, step.scene, this.selection];
    const object = followObject(before, after, old.object);
    const [partner = null] =
      old.partner === null || object.length === 0 ? [] : followObject(before, after, [old.partner]);
    const light = followItem(before.lights ?? [], after.lights ?? [], old.light);
    const hasLost = object.length !== old.object.length || (light < 0 && before.lights?.[old.light] !== undefined);
    this.selection = { object, partner, light: Math.max(light, 0), serial: old.serial + Number(hasLost) };
    this.#show(step);
  }

  /**
   * @param {Step} step
   * @param {unknown} [gesture]
   */
  #show(step, gesture) {
    Object.assign(this, step, { gesture, cause: null });
    this.invalidated.emit();
    this.changed.emit();
  }
}
