// Reloading, unsaved edits, bare models, and names that look like markup.

import assert from "node:assert/strict";
import { assertSamePixels, until } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const FILES = { "scene.toml": BALLS };
const TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/** Waits until the canvas holds `expected`. */
const comesToShow = (viewer, expected) => until(async () => (await viewer.canvas("own")).data.equals(expected.data));

viewing(
  "the scene follows its file and keeps its options; an error shows beside the last picture",
  FILES,
  async (viewer) => {
    const good = await viewer.picture();
    viewer.write("scene.toml", BALLS.replace("fov", "fow"));
    assert.match(await viewer.page.getByRole("alert").innerText(), /scene\.toml:3.*did you mean `fov`/s);
    assertSamePixels(await viewer.canvas("own"), good);

    viewer.write("scene.toml", BALLS.replace("fov = 30", "fov = 50"));
    await comesToShow(viewer, viewer.render("scene.toml", "--aa", "grid"));
    assert.equal(await viewer.page.getByRole("alert").count(), 0);
    assert.ok(await viewer.page.locator("#edited").isHidden());
  },
  ["--aa", "grid"],
);

viewing("a change of the file loses no edit", FILES, async (viewer) => {
  const edit = (text) => text.replace(/intensity = [\d.]+/, "intensity = 0.25");
  await viewer.tab("Lights");
  await viewer.type("Intensity", 0.25);

  const wider = BALLS.replace("fov = 30", "fov = 50");
  viewer.write("scene.toml", wider);
  await comesToShow(viewer, viewer.renderText(edit(wider)));

  viewer.write("scene.toml", wider.replace("0.75 }", "1.5 }"));
  await viewer.button("Load the file").waitFor();
  assert.equal(await viewer.field("Intensity").inputValue(), "0.25");
  await viewer.button("Load the file").click();
  assertSamePixels(await viewer.picture(), viewer.render("scene.toml"));
  await viewer.button("Undo").click();
  assertSamePixels(await viewer.picture(), viewer.renderText(edit(wider)));

  const asked = viewer.page.waitForEvent("dialog");
  await viewer.page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();
});

viewing("edits can be saved after raytile has quit", FILES, async (viewer) => {
  await viewer.tab("Lights");
  await viewer.type("Intensity", 0.25);
  const picture = await viewer.picture();
  viewer.server.kill();
  assertSamePixels(viewer.render(await viewer.download("Download the scene as JSON")), picture);
});

const SIZE = ["--size", "120x90"];
viewing(
  "a bare model opens, reloads, and downloads as a scene that renders from another folder",
  { "part.obj": TETRAHEDRON },
  async (viewer) => {
    assertSamePixels(await viewer.picture(), viewer.render("part.obj", ...SIZE));
    viewer.write("part.obj", TETRAHEDRON.replace("v 0 0 0", "v 0.25 0 0.25").replace("f 2 3 4\n", ""));
    await comesToShow(viewer, viewer.render("part.obj", ...SIZE));

    await viewer.tab("Lights");
    await viewer.button("Edit the default lights").click();
    await viewer.type("Intensity", 1.5);
    assertSamePixels(await viewer.picture(), viewer.render(await viewer.download("Download scene")));
  },
  SIZE,
);

const MARKUP = "<img src=x id=injected>";
const MARKED = `${BALLS.replace('"left"', `"${MARKUP}"`)}\n[materials."${MARKUP}"]`;
viewing("names stay text", { [`${MARKUP}.toml`]: MARKED }, async (viewer) => {
  await viewer.button(`${MARKUP} sphere`).click();
  await viewer.field("Material").selectOption(MARKUP);
  await viewer.button("right sphere").click();
  await viewer.field("With").selectOption(MARKUP);
  viewer.write(`${MARKUP}.toml`, `"${MARKUP}" = 1`);
  assert.ok((await viewer.page.getByRole("alert").innerText()).includes(`unknown key \`${MARKUP}\``));
  assert.equal(await viewer.page.innerText("#file"), `${MARKUP}.toml`);
  assert.equal(await viewer.page.locator("#injected").count(), 0);
});
