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
});

viewing("the magnifier shows the very pixels under the pointer", { "scene.toml": BALLS }, async (viewer) => {
  await viewer.reaches("finished");
  await viewer.button("Magnifier").click();
  await viewer.page.mouse.move(...(await viewer.at(40.5 / 160, 50.5 / 120)));
  await viewer.page.getByText("40, 50").waitFor();
  const expected = viewer.render("scene.toml", "--crop", "30,40,21,21");
  assertSamePixels(await viewer.canvas("magnifier figure:first-child canvas"), expected);
});
