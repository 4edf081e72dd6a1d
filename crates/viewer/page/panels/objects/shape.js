// The fields of an object's form.

import { button } from "../../dom.js";
import { note, row } from "../../form/layout.js";
import { BOOLEAN_TYPES, baseName, keysOfShape, objectAt, pathTo, reshape, SHAPE_TYPES } from "../../scene/objects.js";
import { spotInView } from "./adding.js";

/** @import { Form } from "../../form/form.js" */
/** @import { Store } from "../../store.js" */

/**
 * @param {Store} store
 * @param {Form} form
 * @param {number[]} indices
 */
export function shapeFields(store, form, indices) {
  const { type, of, file, shape } = objectAt(store.scene, indices);
  const at = (/** @type {(string | number)[]} */ ...keys) => form.at([...pathTo(indices), ...keys]);
  if (of) {
    const chooser = form.choice(at("type"), BOOLEAN_TYPES);
    const swap = () => at("of").set(Object(at("of").get()).toReversed());
    if (type === "difference" && of.length === 2) {
      chooser.append(button("Reverse", swap, { className: "small", title: "Subtract the other operand" }));
    }
    return [chooser];
  }
  if (file !== undefined) return [row("File", note(baseName(file)))];
  if (!SHAPE_TYPES.includes(type)) return [row("Shape", note(String(shape ?? type)))];

  const set = (/** @type {string} */ next) =>
    store.edit(["objects"], (scene) => reshape(objectAt(scene, indices), next, spotInView(store).size));
  const fields = keysOfShape(type).flatMap((key) => {
    if (key === "vertices") return [0, 1, 2].map((n) => form.numbers({ ...at(key, n), label: `Corner ${n + 1}` }));
    if (key === "radius") return form.number(at(key));
    return form.numbers(at(key), key === "radii" ? ["1", "2"] : undefined);
  });
  return [form.choice({ ...at("type"), set }, SHAPE_TYPES), ...fields];
}
