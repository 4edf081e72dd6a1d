// Finding a thing again in another version of the scene, where its index may be another's.

import { coreOf, lineage, wayToCore } from "./objects.js";
import { isSame } from "./parts.js";

/** @typedef {{type: string, name?: unknown}} Item */

/**
 * Where `before[index]` is in `after`, or -1 if it has gone.
 * @param {Item[]} before
 * @param {Item[]} after
 * @param {number} index
 */
export function followItem(before, after, index) {
  const item = before[index];
  if (item === undefined) return -1;
  if (isSame(item, after[index])) return index;
  const namesakes = (/** @type {Item[]} */ list) => list.filter(({ name }) => name === item.name);
  if (item.name !== undefined && [before, after].every((list) => namesakes(list).length === 1)) {
    return after.indexOf(namesakes(after)[0]);
  }
  const twin = after.findIndex((other) => isSame(item, other));
  if (twin >= 0) return twin;

  // It has changed, or gone. Whatever is in both versions is something else.
  const known = new Set(before.map((other) => JSON.stringify(other)));
  const scores = after.map((other) => (known.has(JSON.stringify(other)) ? 0 : likeness(item, other)));
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const found = scores[index] === best ? index : scores.indexOf(best);
  if (best < 0.5) return -1;
  // With as many as before and the best match in the same place, nothing has moved.
  if (found === index && before.length === after.length) return found;
  const hasRival = before.some((other) => other !== item && likeness(other, after[found]) >= best);
  return hasRival || scores.indexOf(best) !== scores.lastIndexOf(best) ? -1 : found;
}

/**
 * The share of their keys that two things agree on. Under two names, they must agree on all else.
 * @param {Item} a
 * @param {Item} b
 */
function likeness(a, b) {
  const keys = Object.keys({ ...a, ...b }).filter((key) => key !== "name");
  const share = keys.filter((key) => isSame(Object(a)[key], Object(b)[key])).length / keys.length;
  if (a.name !== b.name) return share === 1 ? 1 : 0;
  return a.type === b.type ? Math.max(share, 0.5) : share / 2;
}

/**
 * The indices in `after` of the object at `indices` in `before`; none if it has gone.
 * @param {Scene} before
 * @param {Scene} after
 * @param {number[]} indices
 */
export function followObject(before, after, indices) {
  if (before.objects === after.objects) return indices;
  const plain = (/** @type {SceneObject} */ object) =>
    wayToCore(object).length === 0 ? object : { ...object, of: undefined, ...coreOf(object) };
  /** @type {number[]} */
  const found = [];
  for (const [depth, index] of indices.entries()) {
    const lists = [lineage(before, indices.slice(0, depth)), lineage(after, found)].map((parents, version) =>
      (depth === 0 ? [before, after][version].objects : (parents.at(-1)?.of ?? [])).map(plain),
    );
    found.push(followItem(lists[0], lists[1], index));
    if (found[depth] < 0) return [];
  }
  return found;
}
