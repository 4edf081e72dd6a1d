// Every browser test, in one process: `node tests/browser/main.js`.

import "./rendering.js";
import "./editing.js";
import "./files.js";
import "./building.js";
import "./fields.js";
import "./figures.js";
import "./textures.js";
