// Typing, keys, wrong values, and the camera's fields.

import assert from "node:assert/strict";
import { assertSamePixels } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const FILES = { "scene.toml": BALLS };

async function assertNoComplaint(viewer) {
  await viewer.reaches("finished");
  assert.deepEqual([await viewer.page.getByRole("alert").count(), await viewer.marked()], [0, []]);
}

viewing("a field is not rewritten while it has the focus", FILES, async (viewer) => {
  await viewer.tab("Camera");
  await viewer.reaches("finished");
  await viewer.field("Direction x").selectText();
  for (const keys of ["1", "0", "-2"]) {
    await viewer.page.keyboard.type(keys);
    await viewer.page.keyboard.press("Tab");
    await viewer.reaches("finished");
  }
  await viewer.page.keyboard.type("2");
  assert.equal(await viewer.field("Look at x").inputValue(), "2");
  await viewer.page.keyboard.press("Enter");
  assert.equal((await viewer.vector("Look at"))[0], 2);
});

const PLANE = BALLS.replace("fov = 30", "viewplane = [4, 3], distance = 6");

viewing(
  "the file's camera comes back with round pixels at another resolution",
  { "scene.toml": PLANE },
  async (viewer) => {
    await viewer.tab("Camera");
    await viewer.type("Resolution width", 240);
    await viewer.reaches("finished");
    await viewer.drag([0.5, 0.5], [0.6, 0.55]);
    await viewer.button("As in the file").click();
    await viewer.shows(PLANE, "--size", "240x120");

    const moved = PLANE.replace("[0, 0, 8]", "[0, 1, 8]");
    viewer.write("scene.toml", moved);
    await viewer.button("Load the file").click();
    await viewer.shows(moved, "--size", "240x120");
  },
);

const FRAMED = BALLS.replace(/camera = .*/, "camera.fov = 30");

viewing("perspective returns with its lens, and the subject's size", { "scene.toml": FRAMED }, async (viewer) => {
  const covered = ({ data }) => data.filter((value, index) => index % 4 === 1 && value !== data[1]).length;
  await viewer.tab("Camera");
  await viewer.reaches("finished");
  await viewer.field("Projection").selectOption("orthographic");
  await viewer.reaches("finished");
  await viewer.drag([0.5, 0.5], [0.52, 0.5]);
  const parallel = covered(await viewer.picture());
  await viewer.field("Projection").selectOption("perspective");
  assert.equal(await viewer.field("Field of view").inputValue(), "30");
  assert.ok(Math.abs(covered(await viewer.downloadsTheSame()) / parallel - 1) < 0.15);
});

viewing("a drag moves the last good camera", FILES, async (viewer) => {
  await viewer.tab("Camera");
  await viewer.reaches("finished");
  await viewer.type("Look at z", 8);
  await viewer.complains("Look at must differ from Position");
  assert.deepEqual(await viewer.marked(), ["Look at x", "Look at y", "Look at z"]);
  assert.deepEqual(await viewer.vector("Direction"), [0, 0, -1]);
  await viewer.drag([0.5, 0.5], [0.6, 0.5]);
  await assertNoComplaint(viewer);
  assert.ok(Math.abs(Math.hypot(...(await viewer.vector("Position"))) - 8) < 0.01);
});

viewing("the page's keys work after a menu, a choice or a field has been used", FILES, async (viewer) => {
  const { keyboard } = viewer.page;
  const isOn = async (name) => (await viewer.button(name).getAttribute("aria-pressed")) === "true";
  const original = await viewer.picture();
  await viewer.choose("Add", "torus");
  await keyboard.press("m");
  assert.ok(await isOn("Magnifier"));
  await keyboard.press("Control+z");

  await viewer.tab("Render");
  await viewer.field("Strategy").focus();
  await viewer.field("Strategy").selectOption("grid");
  await keyboard.press("m");
  assert.deepEqual([await isOn("Magnifier"), await viewer.field("Strategy").inputValue()], [false, "grid"]);
  await keyboard.press("Control+z");
  await viewer.type("Samples", 9);
  await keyboard.press("Control+z");
  assert.equal(await viewer.field("Samples").inputValue(), "4");
  assertSamePixels(await viewer.picture(), original);
});

viewing(
  "every bad number is refused in the field's own words, marked, and forgotten once mended",
  FILES,
  async (viewer) => {
    await viewer.button("left sphere").click();
    for (const [tab, label, bad, complaint] of [
      ["Objects", "Radius", -1, "Radius of left must be greater than 0"],
      ["Objects", "Scale y", 0, "Scale of left must not be 0"],
      ["Objects", "Radius", "1,5", "Radius must be a number, with a point and no comma"],
      ["Lights", "Intensity", "", "Intensity must be a number"],
      ["Lights", "Intensity", "1e999", "Intensity must be a number"],
      ["Lights", "Occlusion", -1, "Occlusion must not be negative"],
      ["Camera", "Resolution width", 0, "Resolution width must be at least 1"],
      ["Render", "Samples", 2.5, "Samples must be a whole number"],
      ["Render", "Samples", 1e20, "Samples is too large"],
    ]) {
      await viewer.tab(tab);
      const good = await viewer.field(label).inputValue();
      await viewer.type(label, bad);
      await viewer.complains(complaint);
      assert.deepEqual([await viewer.marked(), await viewer.field(label).inputValue()], [[label], String(bad)]);
      await viewer.type(label, good);
      await assertNoComplaint(viewer);
    }
    await viewer.shows(BALLS);
  },
);

viewing("a field at fault can always be reached", FILES, async (viewer) => {
  await viewer.tab("Render");
  await viewer.type("Samples", 2e6);
  await viewer.complains("Samples must be at most 1048576");
  await viewer.field("Strategy").selectOption("none");
  await viewer.tab("Objects");
  await viewer.button("Show the field").click();
  await viewer.type("Samples", 4);
  await assertNoComplaint(viewer);
  assert.ok(await viewer.field("Samples").isHidden());
});
