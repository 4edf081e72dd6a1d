// Starting, stopping, comparing and magnifying.

import assert from "node:assert/strict";
import fs from "node:fs";
import { PNG } from "pngjs";
import { assertSamePixels, example, until } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const STILL_LIFE = { "still-life.toml": example("still-life") };
/** Minutes of work, in cells that each take a moment. */
const ENDLESS = ["--spp", "16384", "--threads", "1"];

viewing("the canvas and the download are the command line's picture", STILL_LIFE, async (viewer) => {
  const expected = viewer.render("still-life.toml");
  assertSamePixels(await viewer.picture(), expected);
  assertSamePixels(await viewer.canvas("own"), expected);
  assert.match(await viewer.page.locator("footer").innerText(), /Finished\s+[\d.]+ m?s\s+[\d.]+\w? rays\/s/);
});

const CLEAR = BALLS.replace("background = 0.1", 'background = "transparent"');
viewing("translucent pixels download exactly", { "scene.toml": CLEAR }, async (viewer) => {
  assertSamePixels(await viewer.picture(), viewer.render("scene.toml"));
});

viewing("the fields of a render do what its options do", { "scene.toml": BALLS }, async (viewer) => {
  await viewer.tab("Render");
  await viewer.field("Strategy").selectOption("sobol");
  await viewer.type("Samples", 7);
  await viewer.field("Filter").selectOption("tent");
  await viewer.field("Model").selectOption("brightest");
  await viewer.type("Interval end", 0.5);
  await viewer.tab("Camera");
  await viewer.type("Resolution width", 99);
  const options = "--aa sobol --spp 7 --filter tent --lighting brightest --shutter 0,0.5 --size 99x120";
  assertSamePixels(await viewer.picture(), viewer.render("scene.toml", ...options.split(" ")));
});

viewing(
  "a render stops midway with its finished tiles, and a change starts it again",
  STILL_LIFE,
  async (viewer) => {
    await until(async () => Number(await viewer.page.locator("#progress").getAttribute("value")) > 0);
    await viewer.button("Stop").click();
    await viewer.reaches("stopped");
    await viewer.goesIdle();
    const file = await viewer.download("Download image");
    assert.match(file, /still-life-unfinished\.png$/);
    const corner = new PNG({ width: 16, height: 16 });
    PNG.bitblt(PNG.sync.read(fs.readFileSync(file)), corner, 0, 0, 16, 16, 0, 0);
    assertSamePixels(corner, viewer.render("still-life.toml", "--spp", "16384", "--crop", "0,0,16,16"));

    await viewer.button("Start").click();
    await viewer.reaches("rendering");
    await viewer.tab("Render");
    await viewer.field("Strategy").selectOption("none");
    assertSamePixels(await viewer.picture(), viewer.render("still-life.toml", "--aa", "none"));
  },
  ENDLESS,
);

viewing(
  "a stalled tab and a closed tab cost no processor time",
  STILL_LIFE,
  async (viewer) => {
    const { page } = viewer;
    const progress = async () => Number(await page.locator("#progress").getAttribute("value"));
    await until(async () => (await progress()) > 0);
    const held = [];
    await page.route("**/tiles", (route) => held.push(route), { times: 1 });
    await until(() => held.length > 0);
    await viewer.goesIdle();

    const stalledAt = viewer.ticks();
    await held[0].continue();
    await until(() => viewer.ticks() > stalledAt + 20);
    await page.close();
    await viewer.goesIdle();
  },
  ENDLESS,
);

viewing("a split view has both strategies and their times", { "scene.toml": BALLS }, async (viewer) => {
  await viewer.reaches("finished");
  await viewer.button("Compare").click();
  await viewer.field("Against").selectOption("grid");
  await viewer.type("Its samples", 9);
  await viewer.reaches("finished");
  assertSamePixels(await viewer.canvas("own"), viewer.render("scene.toml"));
  assertSamePixels(await viewer.canvas("rival"), viewer.render("scene.toml", "--aa", "grid", "--spp", "9"));
  assert.match(await viewer.page.innerText("#own-label"), /^jitter × 4 · [\d.]+ m?s$/);
  assert.match(await viewer.page.innerText("#rival-label"), /^grid × 9 · [\d.]+ m?s$/);

  const both = await viewer.canvas("own");
  PNG.bitblt(await viewer.canvas("rival"), both, 80, 0, 80, 120, 80, 0);
  assertSamePixels(await viewer.picture(), both);
  assert.match(await viewer.download("Download image"), /scene-jitter-4-vs-grid-9\.png$/);
  await viewer.type("Its samples", 2e6);
  await viewer.complains("Its samples must be at most 1048576");
  assert.deepEqual(await viewer.marked(), ["Its samples"]);
});

viewing("the magnifier shows the very pixels under the pointer", { "scene.toml": BALLS }, async (viewer) => {
  await viewer.reaches("finished");
  await viewer.button("Magnifier").click();
  await viewer.page.mouse.move(...(await viewer.at(40.5 / 160, 50.5 / 120)));
  await viewer.page.getByText("40, 50").waitFor();
  const expected = viewer.render("scene.toml", "--crop", "30,40,21,21");
  assertSamePixels(await viewer.canvas("magnifier figure:first-child canvas"), expected);
});

viewing(
  "a path-traced picture is refined as a whole, under an environment",
  { "scene.toml": BALLS },
  async (viewer) => {
    await viewer.tab("Render");
    await viewer.field("Model").selectOption("path");
    await viewer.field("Environment").selectOption("studio");
    await viewer.type("Turn", 40);
    await viewer.field("Strategy").selectOption("sobol");
    await viewer.type("Samples", 16);
    const lit = `lighting = { model = "path", environment = { rotate = 40 } }${BALLS.replace(", background = 0.1", "")}`;
    await viewer.shows(lit, "--aa", "sobol", "--spp", "16");
    await viewer.downloadsTheSame();

    // Long before the first tile of a million samples, every pixel has had its 64.
    await viewer.type("Samples", 1e6);
    await until(async () => Number((await viewer.page.innerText("#state")).match(/Refining, (\d+)/)?.[1]) > 64);
    await viewer.button("Stop").click();
    await viewer.reaches("stopped");
    const clean = viewer.renderText(lit, "--aa", "sobol", "--spp", "256");
    const error = ({ data }) => data.reduce((sum, value, index) => sum + (value - clean.data[index]) ** 2, 0);
    assert.ok(error(await viewer.canvas("own")) < error(viewer.renderText(lit, "--aa", "sobol", "--spp", "16")));
  },
);

viewing(
  "without the denoiser, its control says how to install it",
  { "scene.toml": BALLS },
  async (viewer) => {
    await viewer.tab("Render");
    await viewer.page.getByText("conda install -c conda-forge openimagedenoise").waitFor();
    assert.ok(await viewer.field("Denoise").isDisabled());
  },
  [],
  { RAYTILE_OIDN: "missing-library" },
);

if (process.env.RAYTILE_OIDN) {
  viewing("a denoised picture is the command line's", { "scene.toml": BALLS }, async (viewer) => {
    await viewer.tab("Render");
    await viewer.field("Model").selectOption("path");
    await viewer.field("Denoise").check();
    await viewer.shows(BALLS, "--lighting", "path", "--denoise");
    await viewer.downloadsTheSame();
  });
}
