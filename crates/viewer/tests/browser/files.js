// Reloading, unsaved edits, bare models, and names that look like markup.

import assert from "node:assert/strict";
import fs from "node:fs";
import { assertSamePixels } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const FILES = { "scene.toml": BALLS };
const TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

viewing(
  "the scene follows its file and keeps its options; an error shows beside the last picture",
  FILES,
  async (viewer) => {
    const good = await viewer.picture();
    viewer.write("scene.toml", BALLS.replace("fov", "fow"));
    assert.match(await viewer.page.getByRole("alert").innerText(), /scene\.toml:3.*did you mean `fov`/s);
    assertSamePixels(await viewer.canvas("own"), good);

    viewer.write("scene.toml", BALLS.replace("fov = 30", "fov = 50"));
    await viewer.comesToShow(viewer.render("scene.toml", "--aa", "grid"));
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
  await viewer.comesToShow(viewer.renderText(edit(wider)));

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

const MODEL = {
  "scene.toml": BALLS.replace("objects = [", 'objects = [{ type = "mesh", file = "part.obj" },'),
  "part.obj": TETRAHEDRON,
};

viewing("edits can be saved after raytile has quit, and render from another folder", MODEL, async (viewer) => {
  await viewer.tab("Lights");
  await viewer.type("Intensity", 0.25);
  const picture = await viewer.picture();
  viewer.server.kill();
  assertSamePixels(viewer.render(await viewer.download("Download the scene as JSON")), picture);
});

viewing("loading the file drops only the edits that clash", FILES, async (viewer) => {
  await viewer.tab("Lights");
  await viewer.type("Intensity", 0.25);
  await viewer.tab("Camera");
  await viewer.type("Field of view", 45);
  await viewer.tab("Render");
  await viewer.type("Samples", 9);
  const saved = BALLS.replace("0.75 }", "1.5 }").replace('"jitter"', '"grid"');
  viewer.write("scene.toml", saved);
  await viewer.page.getByText("You have edited its lights here too").waitFor();
  await viewer.button("Load the file").click();
  await viewer.shows(saved.replace("fov = 30", "fov = 45"), "--spp", "9");
});

viewing("undo takes back the page's edit, and not the file's change", FILES, async (viewer) => {
  await viewer.tab("Lights");
  await viewer.type("Intensity", 0.25);
  const wider = BALLS.replace("fov = 30", "fov = 50");
  viewer.write("scene.toml", wider);
  await viewer.comesToShow(viewer.renderText(wider.replace("0.75 }", "0.25 }")));
  await viewer.button("Undo").click();
  await viewer.shows(wider);
  assert.ok(await viewer.button("Undo").isDisabled());
  assert.ok(await viewer.page.locator("#edited").isHidden());
});

viewing("a download that is saved over the file is no clash, even after further edits", MODEL, async (viewer) => {
  await viewer.button("left sphere").click();
  await viewer.type("Translate y", 0.5);
  const saved = fs.readFileSync(await viewer.download("Download scene"), "utf8");
  await viewer.type("Radius", 0.5);
  const wider = saved.replace("fov = 30", "fov = 50");
  viewer.write("scene.toml", wider);
  await viewer.comesToShow(viewer.renderText(wider.replace("radius = 1.0", "radius = 0.5")));
  assert.equal(await viewer.button("Load the file").count(), 0);
  assert.ok(await viewer.page.locator("#edited").isVisible());
  await viewer.button("Undo").click();
  await viewer.shows(wider);
  assert.ok(await viewer.page.locator("#edited").isHidden());
});

const UNNAMED = BALLS.replaceAll(/name = "\w+", /g, "");
for (const [kind, text] of Object.entries({ named: BALLS, unnamed: UNNAMED })) {
  viewing(
    `a reload leaves the selection and a half-typed value with their ${kind} object`,
    { "scene.toml": text },
    async (viewer) => {
      const [left, right] = text.match(/\{[^{]*"sphere".*\}/g);
      const listing = (...objects) => text.replace(/objects = .*/s, `objects = [${objects.join()}]`);
      const reload = (...objects) => {
        viewer.write("scene.toml", listing(...objects));
        return viewer.comesToShow(viewer.render("scene.toml"));
      };
      const [small, red] = [left.replace("-0.75, 0", "0, 1.5"), right.replace("0.1, 0.3", "0.9, 0.3")];
      const added = small.replace("left", "top");
      await viewer.page.locator(".list button").last().click();
      await viewer.field("Radius").fill("0.");
      await reload(added, left, red);
      await viewer.page.keyboard.type("5\n");
      await viewer.shows(listing(added, left, red.replace("1.125", "0.5")));

      await viewer.button("Undo").click();
      await viewer.field("Radius").fill("0.25");
      await reload(added, left);
      assert.equal(await viewer.field("Radius").count(), 0);
      assert.ok(await viewer.page.locator("#edited").isHidden());
    },
  );
}

viewing("an example downloads under its own name", FILES, async (viewer) => {
  await viewer.choose("Examples", "checker");
  assert.match(await viewer.download("Download scene"), /\/checker\.toml$/);
  await viewer.button("Undo").click();
  assert.match(await viewer.download("Download scene"), /\/scene\.toml$/);
});

viewing("a click picks from its own tab's scene, however many others there are", FILES, async (viewer) => {
  for (const others of [1, 3]) {
    await viewer.reaches("finished");
    for (let count = 0; count < others; count++) {
      const other = await viewer.context.newPage();
      await other.goto(viewer.url);
      await other.getByRole("button", { name: "Clear" }).click();
      await other.waitForSelector("body[data-state=finished]");
    }
    await viewer.page.mouse.click(...(await viewer.at(others === 1 ? 0.7 : 0.3, 0.5)));
    await viewer.page
      .locator(".list [aria-pressed=true]")
      .getByText(others === 1 ? "right" : "left")
      .waitFor();
  }
});

const SIZE = ["--size", "120x90"];
viewing(
  "a bare model opens, reloads, and downloads as a scene that renders from another folder",
  { "part.obj": TETRAHEDRON },
  async (viewer) => {
    assertSamePixels(await viewer.picture(), viewer.render("part.obj", ...SIZE));
    viewer.write("part.obj", TETRAHEDRON.replace("v 0 0 0", "v 0.25 0 0.25").replace("f 2 3 4\n", ""));
    await viewer.comesToShow(viewer.render("part.obj", ...SIZE));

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
  await viewer.field("Combine").selectOption(MARKUP);
  viewer.write(`${MARKUP}.toml`, `"${MARKUP}" = 1`);
  assert.ok((await viewer.page.getByRole("alert").innerText()).includes(`unknown key \`${MARKUP}\``));
  assert.equal(await viewer.page.innerText("#file"), `${MARKUP}.toml`);
  assert.equal(await viewer.page.locator("#injected").count(), 0);
});
