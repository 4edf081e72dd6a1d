// Keeps the store told of what each file of particles holds.

import * as api from "./api.js";
import { particleSets } from "./scene/frames.js";

/** @import { Store } from "./store.js" */

/** How many times they have been asked for since the last were complete. */
let requests = 0;

/**
 * Call it when any file may have changed. A growing one may change faster than it can be read, so
 * only one reading runs at a time.
 * @param {Store} store
 */
export async function takeInventories(store) {
  if (++requests > 1) return;
  for (let served = 0; served < requests; ) {
    served = requests;
    const sets = [store.scene, store.onDisk].flatMap(particleSets);
    for (const file of new Set(sets.map((set) => String(set.file)))) {
      // What is wrong with a file is told when it is rendered.
      const inventory = await api.inventory(file).catch(() => null);
      if (inventory) store.update({ inventories: new Map(store.inventories).set(file, inventory) });
    }
  }
  requests = 0;
}
