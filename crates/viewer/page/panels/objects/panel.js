// The list of objects, and the fields of the selected one.

import * as api from "../../api.js";
import { button } from "../../dom.js";
import { menu, note, row, section } from "../../form/layout.js";
import { attend } from "../../notices.js";
import { coreOf, lineage, objectAt, pathTo, remove, SHAPE_TYPES, wayToCore } from "../../scene/objects.js";
import { addObject } from "./adding.js";
import { combineSection } from "./combine.js";
import { cutSection } from "./cut.js";
import { objectList } from "./list.js";
import { lookSection, materialAt } from "./look.js";
import { particleSection } from "./particles.js";
import { shapeFields } from "./shape.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

const ZERO = [0, 0, 0];

/** @type {import("../sidebar.js").Panel} */
export const objectsPanel = {
  title: "Objects",

  subject: ({ scene, selection }) => [selection.serial, selection.object.length === 0 && loneModel(scene)?.file],

  layout(store) {
    const { scene, selection } = store;
    const indices = inspected(store);
    const line = indices.length > 0 ? lineage(scene, [...indices, ...wayToCore(objectAt(scene, indices))]) : [];
    const forms = line.map(({ type, of, file, shape }) => [type, of?.length, file, shape]);
    return [indices, selection.partner, scene.objects.length, forms, line.length > 0 && materialAt(scene, indices)];
  },

  build(store, form) {
    const indices = inspected(store);
    const isEmpty = store.scene.objects.length === 0;
    const clear = () => store.replace({ ...store.scene, objects: [], shapes: undefined });
    const load = async (/** @type {string} */ name) => {
      const scene = await api.example(name);
      store.select({ object: [], partner: null, light: 0 });
      store.replace(scene, { name, scene });
    };
    return [
      section(
        "",
        isEmpty ? note("The scene is empty. Add an object, or load an example.") : objectList(store, form),
        row(
          "",
          ...menu("Add", SHAPE_TYPES, (type) => attend(addObject(store, type))),
          ...menu("Examples", store.about.examples, (name) => attend(load(name))),
          button("Clear", clear, { disabled: isEmpty, title: "Remove every object" }),
        ),
        !isEmpty && indices.length === 0 && note("Click an object, here or in the picture, to edit it."),
      ),
      ...(indices.length > 0 ? inspector(store, form, indices) : []),
    ];
  },
};

/**
 * The model of a scene that has nothing else but a floor.
 * @param {Scene} scene
 */
function loneModel({ objects }) {
  const isAlone = objects.length === 1 || (objects.length === 2 && objects[1].type === "plane");
  return isAlone && coreOf(objects[0]).file !== undefined ? coreOf(objects[0]) : undefined;
}

/**
 * The indices of the object whose fields show. A lone model need not be selected for that.
 * @param {Store} store
 */
function inspected({ scene, selection: { object } }) {
  if (object.length > 0 && objectAt(scene, object)) return object;
  return loneModel(scene) ? [0] : [];
}

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} indices
 */
function inspector(store, form, indices) {
  const { scene, selection } = store;
  const object = objectAt(scene, indices);
  const core = [...indices, ...wayToCore(object)];
  const at = (/** @type {string} */ key, /** @type {unknown} */ fallback) =>
    form.at([...pathTo(indices), key], fallback);
  const removeIt = () => {
    store.select({ object: [], partner: null });
    store.edit(["objects"], (edited) => remove(edited, indices));
  };
  const name = form.text(at("name", coreOf(object).name));
  name.append(button("Remove", removeIt, { className: "small" }));
  return [
    selection.object.length === 1 && scene.objects.length > 1 && combineSection(store, form),
    section("Object", name, ...shapeFields(store, form, core)),
    coreOf(object).type === "particles" && particleSection(store, form, core),
    lookSection(store, form, indices),
    cutSection(store, form, indices),
    section(
      "Place and motion",
      form.numbers(at("translate", ZERO)),
      form.numbers(at("rotate", ZERO)),
      form.numbers(at("scale", 1)),
      form.numbers(at("velocity", ZERO)),
    ),
  ];
}
