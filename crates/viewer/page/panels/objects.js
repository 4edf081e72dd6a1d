// The list of objects, and the fields of the selected one.

import * as api from "../api.js";
import { button, make } from "../dom.js";
import { note, row, section } from "../fields.js";
import { report } from "../notices.js";
import { poseOf } from "../scene/camera.js";
import * as objects from "../scene/objects.js";

/** @import { Form } from "../fields.js" */
/** @import { Store } from "../store.js" */

/** A longer list shows this many objects at a time. */
const PAGE = 100;
const ZERO = [0, 0, 0];

/** @type {import("./sidebar.js").Panel} */
export const objectsPanel = {
  title: "Objects",

  layout: ({ scene, selection }) => [
    selection,
    scene.objects.length,
    Object.keys(scene.materials ?? {}),
    objects.lineage(scene, selection.object).map(({ type, of, file, shape }) => [type, of?.length, file, shape]),
  ],

  build(store, form) {
    const { scene, selection } = store;
    const selected = objects.lineage(scene, selection.object)[selection.object.length - 1];
    const clear = () => store.edit([], (edited) => Object.assign(edited, { objects: [], shapes: undefined }));
    const load = (/** @type {string} */ name) => api.example(name).then((example) => store.replace(example), report);
    return [
      section(
        "",
        scene.objects.length > 0
          ? make("div", { className: "list" }, ...items(store, form, [], scene.objects.length))
          : note("The scene is empty. Add an object, or load an example."),
        row(
          "",
          menu("Add", objects.SHAPE_TYPES, (type) => addObject(store, type)),
          menu("Examples", store.about.examples, load),
          button("Clear", clear, { disabled: scene.objects.length === 0, title: "Remove every object" }),
        ),
      ),
      ...(selected ? inspector(store, form, selected) : []),
      !selected &&
        scene.objects.length > 0 &&
        section("", note("Click an object, here or in the picture, to edit it.")),
    ];
  },
};

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {(choice: string) => unknown} choose
 */
function menu(label, choices, choose) {
  const options = choices.map((choice) => make("option", {}, choice));
  const select = make("select", { ariaLabel: label }, make("option", { value: "", hidden: true }, label), ...options);
  select.onchange = () => {
    const choice = select.value;
    select.value = "";
    choose(choice);
  };
  return select;
}

/**
 * The indices of the page of a list that holds `index`.
 * @param {number} index
 * @param {number} count
 */
function pageAround(index, count) {
  const first = index < count ? index - (index % PAGE) : 0;
  return Array.from({ length: Math.min(PAGE, count - first) }, (_, offset) => first + offset);
}

/**
 * The lines for the top level or for a boolean's operands, with the selected branch unfolded.
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} parent
 * @param {number} count
 * @returns {HTMLElement[]}
 */
function items(store, form, parent, count) {
  const selected = store.selection.object;
  const page = pageAround(selected[parent.length] ?? 0, count);
  const select = (/** @type {number} */ index) => store.select({ object: [...parent, index], partner: null });

  const lines = page.flatMap((index) => {
    const indices = [...parent, index];
    const object = () => objects.lineage(store.scene, indices)[parent.length];
    const describe = () => {
      const color = objects.colorAt(store.scene, indices);
      return { name: objects.nameOf(object(), index), kind: object().name === undefined ? "" : object().type, color };
    };
    const isOpen = index === selected[parent.length];
    const item = form.item(describe, isOpen && selected.length === indices.length, ({ shiftKey }) => {
      if (shiftKey && parent.length === 0 && selected.length === 1 && !isOpen) store.select({ partner: index });
      else select(index);
    });
    item.style.setProperty("--depth", String(parent.length));
    return [item, ...(isOpen ? items(store, form, indices, object().of?.length ?? 0) : [])];
  });
  const [first, next] = [page[0] ?? 0, (page[0] ?? 0) + page.length];
  if (first > 0) lines.unshift(button(`${first} before…`, () => select(first - 1)));
  if (next < count) lines.push(button(`${count - next} more…`, () => select(next)));
  return lines;
}

/**
 * The middle of the view, and a size that is easy to see there.
 * @param {Store} store
 */
function spotInView({ scene, view }) {
  const { target, height } = view ? poseOf(scene.camera, view) : { target: ZERO, height: 8 };
  return { place: target, size: height / 8 };
}

/**
 * @param {Store} store
 * @param {string} type
 */
function addObject(store, type) {
  const { place, size } = spotInView(store);
  store.edit(["objects"], (scene) => scene.objects.push(objects.newObject(type, place, size)));
  store.select({ object: [store.scene.objects.length - 1], partner: null });
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {SceneObject} object
 */
function inspector(store, form, object) {
  const indices = store.selection.object;
  const at = (/** @type {string} */ key, /** @type {unknown} */ fallback = undefined) =>
    form.at([...objects.pathTo(indices), key], fallback);
  const materials = Object.keys(store.scene.materials ?? {});
  const remove = () => {
    store.select({ object: [], partner: null });
    store.edit(["objects"], (scene) => objects.remove(scene, indices));
  };
  return [
    section(
      "Object",
      form.text("Name", at("name")),
      ...shapeFields(store, form, object),
      form.color("Colour", { ...at("color"), get: () => objects.colorAt(store.scene, indices) }),
      materials.length > 0 && form.choice("Material", at("material"), [["", "none"], ...materials]),
      row("", button("Remove", remove)),
    ),
    section(
      "Place and motion",
      form.numbers("Translate", at("translate", ZERO)),
      form.numbers("Rotate", at("rotate", ZERO)),
      form.numbers("Scale", at("scale", 1)),
      form.numbers("Velocity", at("velocity", ZERO)),
    ),
    indices.length === 1 && store.scene.objects.length > 1 && combiner(store, form),
  ];
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {SceneObject} object
 */
function shapeFields(store, form, object) {
  const indices = store.selection.object;
  const path = objects.pathTo(indices);
  const type = form.at([...path, "type"]);
  if (object.of) return [form.choice("Shape", type, objects.BOOLEAN_TYPES)];
  if (!objects.SHAPE_TYPES.includes(object.type)) {
    return [row("Shape", note(`${object.type} ${object.file ?? object.shape ?? ""}`))];
  }
  const set = (/** @type {unknown} */ shape) =>
    store.edit(["objects"], (scene) =>
      objects.reshape(objects.lineage(scene, indices)[indices.length - 1], String(shape), spotInView(store).size),
    );
  const fields = objects.keysOfShape(object.type).flatMap((key) => {
    const label = key === "center" ? "Centre" : key[0].toUpperCase() + key.slice(1);
    if (key === "vertices") return [0, 1, 2].map((n) => form.numbers(`Corner ${n + 1}`, form.at([...path, key, n])));
    if (key === "radius") return form.number(label, form.at([...path, key]));
    return form.numbers(label, form.at([...path, key]), key === "radii" ? ["1", "2"] : undefined);
  });
  return [form.choice("Shape", { ...type, set }, objects.SHAPE_TYPES), ...fields];
}

/**
 * @param {Store} store
 * @param {Form} form
 */
function combiner(store, form) {
  const { scene, selection } = store;
  const { partner } = selection;
  const [index] = selection.object;
  const others = pageAround(partner ?? index, scene.objects.length).filter((other) => other !== index);
  /** @type {[string, string][]} */
  const choices = others.map((other) => [String(other), objects.nameOf(scene.objects[other], other)]);
  const set = (/** @type {unknown} */ other) => store.select({ partner: other === undefined ? null : Number(other) });
  const combine = (/** @type {string} */ label, /** @type {string} */ type) => {
    const act = () => {
      if (partner === null) return;
      store.edit(["objects"], (edited) => objects.combine(edited, type, [index, partner]));
      store.select({ object: [Math.min(index, partner)] });
    };
    return button(label, act, { disabled: partner === null });
  };
  return section(
    "Combine",
    form.choice("With", { get: () => partner, set }, [["", "choose, or Shift-click"], ...choices]),
    row("", combine("Unite", "union"), combine("Intersect", "intersection"), combine("Subtract", "difference")),
  );
}
