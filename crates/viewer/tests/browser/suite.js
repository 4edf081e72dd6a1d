// What the browser tests share: a scene, and one Chromium, which is slow to start.

import { after, before, test } from "node:test";
import { launch, Viewer } from "./harness.js";

let browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());

/** A test of a fresh viewer of `files`. */
export function viewing(title, files, body, options, environment) {
  test(title, async (context) => {
    const viewer = await Viewer.open(browser, files, options, environment);
    context.after(() => viewer.close());
    await body(viewer);
  });
}

/** Two balls in front of the camera. The left one shows at (0.3, 0.5), the right at (0.7, 0.5). */
export const BALLS = `
image = { size = [160, 120], background = 0.1 }
camera = { position = [0, 0, 8], direction = [0, 0, -1], fov = 30 }
sampling = { aa = "jitter", spp = 4, seed = 9007199254740993 }
lights = [{ type = "point", position = [3, 5, 6], intensity = 0.75 }]
objects = [
  { name = "left", type = "sphere", center = [-0.75, 0, 0], radius = 1, color = [0.8, 0.2, 0.1] },
  { name = "right", type = "sphere", center = [0.75, 0, 0], radius = 1.125, color = [0.1, 0.3, 0.8] },
]
`;
