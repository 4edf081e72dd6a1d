// The scene being edited, its history, and what the user has selected in it.

import { Signal } from "./dom.js";

const HISTORY_LENGTH = 200;

/** @typedef {{object: number[], partner: number | null, light: number}} Selection */

/**
 * The tables in which two scenes differ.
 * @param {Scene} a
 * @param {Scene} b
 */
export function differences(a, b) {
  const tables = /** @type {Table[]} */ (Object.keys({ ...a, ...b }));
  const same = (/** @type {Table} */ table) =>
    a[table] === b[table] || JSON.stringify(a[table]) === JSON.stringify(b[table]);
  return tables.filter((table) => !same(table));
}

/** Scenes are never changed in place, so steps of the history share the tables they both have. */
export class Store {
  /** The picture is out of date. */
  invalidated = new Signal();
  /** Anything here has changed. */
  changed = new Signal();
  /** @type {View | null} */
  view = null;
  /** @type {Rival | null} */
  rival = null;
  isMagnifying = false;
  /**
   * `object` is an index into the objects, then one into each boolean's operands on the way down.
   * `partner` is a second top-level object, to combine the first with.
   * @type {Selection}
   */
  selection = { object: [], partner: null, light: 0 };
  /**
   * The drag or the like that made the latest edit. All its edits are one step to undo.
   * @type {unknown}
   */
  gesture;
  /** @type {Scene[]} */
  #past = [];
  /** @type {Scene[]} */
  #future = [];

  /**
   * @param {About} about
   * @param {Scene} scene
   */
  constructor(about, scene) {
    this.about = about;
    this.scene = scene;
    /** The file's scene. */
    this.onDisk = scene;
    /** The scene that was last downloaded. */
    this.downloaded = scene;
  }

  get hasUnsavedEdits() {
    return [this.onDisk, this.downloaded].every((safe) => differences(this.scene, safe).length > 0);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /**
   * Lets `change` alter the named tables in a copy of the scene.
   * @param {Table[]} tables
   * @param {(scene: Scene) => unknown} change
   * @param {unknown} [gesture]
   */
  edit(tables, change, gesture) {
    const copies = tables.map((table) => [table, structuredClone(this.scene[table])]);
    const scene = { ...this.scene, ...Object.fromEntries(copies) };
    change(scene);
    this.replace(scene, gesture);
  }

  /**
   * @param {Scene} scene
   * @param {unknown} [gesture]
   */
  replace(scene, gesture) {
    if (differences(scene, this.scene).length === 0) return;
    if (gesture === undefined || gesture !== this.gesture) {
      this.#past = [...this.#past.slice(1 - HISTORY_LENGTH), this.scene];
    }
    this.#future = [];
    this.#show(scene, gesture);
  }

  undo() {
    this.#step(this.#past, this.#future);
  }

  redo() {
    this.#step(this.#future, this.#past);
  }

  /** @param {Partial<Selection>} selection */
  select(selection) {
    this.update({ selection: { ...this.selection, ...selection } });
  }

  /** @param {Rival | null} rival */
  compareWith(rival) {
    this.update({ rival });
    this.invalidated.emit();
  }

  /** @param {Partial<Pick<Store, "view" | "rival" | "isMagnifying" | "selection" | "onDisk" | "downloaded">>} values */
  update(values) {
    Object.assign(this, values);
    this.changed.emit();
  }

  /**
   * @param {Scene[]} from
   * @param {Scene[]} to
   */
  #step(from, to) {
    const scene = from.pop();
    if (!scene) return;
    to.push(this.scene);
    this.#show(scene);
  }

  /**
   * @param {Scene} scene
   * @param {unknown} [gesture]
   */
  #show(scene, gesture) {
    // With objects added or removed, an index would select some other one.
    if (scene.objects.length !== this.scene.objects.length) {
      this.selection = { ...this.selection, object: [], partner: null };
    }
    this.scene = scene;
    this.gesture = gesture;
    this.invalidated.emit();
    this.changed.emit();
  }
}
