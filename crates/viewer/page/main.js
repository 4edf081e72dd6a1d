// Joins the parts of the page. They meet at the store, which holds the scene being edited.

import * as api from "./api.js";
import { guardEdits } from "./downloads.js";
import { mountFaults } from "./faults.js";
import { report } from "./notices.js";
import { mountSidebar } from "./panels/sidebar.js";
import { followFile } from "./reload.js";
import { Renders } from "./renders.js";
import { mountDivider } from "./stage/divider.js";
import { mountMagnifier } from "./stage/magnifier.js";
import { mountOutline } from "./stage/outline.js";
import { Picture } from "./stage/picture.js";
import { mountPointer } from "./stage/pointer.js";
import { mountStatus } from "./status.js";
import { Store } from "./store.js";
import { mountTimeline } from "./timeline.js";
import { mountToolbar } from "./toolbar.js";

async function open() {
  const [about, source] = await Promise.all([api.about(), api.firstSource()]);
  const store = new Store(about, source);
  const picture = new Picture();
  const renders = new Renders(store, picture);

  mountToolbar(store, renders, picture);
  mountSidebar(store);
  mountTimeline(store);
  mountFaults(store);
  mountStatus(store, renders, picture);
  mountPointer(store, picture);
  mountOutline(store, renders);
  mountDivider(store);
  mountMagnifier(store, picture);
  guardEdits(store);

  renders.restart();
  await followFile(store, renders, source);
}

open().catch(report);
