// Says why the scene cannot be rendered, in the words of the page's own fields.

import { inPageWords, labelOf } from "./form/labels.js";
import { dismiss, notify } from "./notices.js";
import { lineage, nameOf, wayToCore } from "./scene/objects.js";
import { isSame } from "./scene/parts.js";

/** @import { Store } from "./store.js" */

/** The panel that has the fields of a table, or of a key. The rest are in Render. */
const PANELS = new Map(
  Object.entries({
    Objects: ["objects", "shapes", "materials"],
    Lights: ["lights", "lighting.ambient", "lighting.occlusion_distance", "lighting.environment", "image.background"],
    Camera: ["camera", "image.size"],
    "": ["shutter.frame"],
  }).flatMap(([panel, keys]) => keys.map((key) => [key, panel])),
);

/** @param {Store} store */
export function mountFaults(store) {
  /** @type {unknown} */
  let told;
  store.changed.listen(() => {
    const { fault, panel, selection, canUndo } = store;
    if (isSame(told, [fault, panel, selection, canUndo])) return;
    told = [fault, panel, selection, canUndo];
    if (fault) tell(store, fault);
    else dismiss("scene");
  });
}

/**
 * @param {Store} store
 * @param {Fault} fault
 */
function tell(store, { message, help, path }) {
  const words = inPageWords(message);
  const isRule = /^(must|has|needs) /.test(words);
  const { panel, owner, selection } = locate(store.scene, path);
  const title = isRule ? `${labelOf(path)}${owner && ` of ${owner}`} ${words}` : `${labelOf(path)} has an error`;
  const show = () => {
    store.select(selection);
    store.update({ panel });
  };
  const isOpen = panel === store.panel && isSame(store.selection, { ...store.selection, ...selection });
  const isInSight = !panel || isOpen || document.querySelector("[aria-invalid=true]");
  notify("scene", {
    title: path.length === 0 ? "This scene cannot be rendered" : title,
    text: help ? inPageWords(help).replace(/^./, (first) => first.toUpperCase()) : "",
    code: isRule && path.length > 0 ? "" : words,
    isError: true,
    actions: {
      ...(isInSight ? {} : { "Show the field": show }),
      ...(store.canUndo ? { "Undo that": () => store.undo() } : {}),
    },
  });
}

/**
 * Where the field of a value is, and whose it is.
 * @param {Scene} scene
 * @param {(string | number)[]} path
 */
function locate(scene, path) {
  const [table, key] = path;
  const panel = path.length === 0 ? "" : (PANELS.get(`${table}.${key}`) ?? PANELS.get(String(table)) ?? "Render");
  if (table === "lights") return { panel, owner: `Light ${Number(key) + 1}`, selection: { light: Number(key) } };
  if (table === "materials" || table === "shapes") return { panel, owner: String(key), selection: {} };

  const indices = path.filter(
    (step, depth) => typeof step === "number" && ["objects", "of"].includes(String(path[depth - 1])),
  );
  const object = /** @type {number[]} */ (indices);
  const line = lineage(scene, object);
  // What a cut or a stand holds has its fields with theirs.
  while (line.length > 1 && wayToCore(line[line.length - 2]).length > 0) line.pop();
  if (line.length === 0) return { panel, owner: "", selection: {} };
  const owner = nameOf(line[line.length - 1], object[line.length - 1]);
  return { panel, owner, selection: { object: object.slice(0, line.length) } };
}
