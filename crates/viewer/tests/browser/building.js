// Making things from shapes, and giving them colours and materials.

import assert from "node:assert/strict";
import { assertSamePixels, colorAt, example } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const FILES = { "scene.toml": BALLS };
/** Under `ambient` every surface shows its colour exactly. */
const FLAT = ["--lighting", "ambient", "--aa", "none"];

/** How many pixels of a picture have each colour. */
function census({ data }) {
  const counts = new Map();
  for (let start = 0; start < data.length; start += 4) {
    const color = `#${data.subarray(start, start + 3).toString("hex")}`;
    counts.set(color, (counts.get(color) ?? 0) + 1);
  }
  return counts;
}

viewing(
  "a new shape shows, cuts the one before, and the result takes a colour and turns in place",
  { "scene.toml": "image.size = [160, 120]\ncamera = { position = [53, 22, 36], look_at = [50, 20, 30] }" },
  async (viewer) => {
    await viewer.choose("Add", "box");
    await viewer.choose("Add", "sphere");
    const apart = census(await viewer.picture());
    assert.ok(apart.get("#e8a04c") > 300 && apart.get("#5b8ab8") > 300, "both show");

    await viewer.button("box 1").click({ modifiers: ["Shift"] });
    await viewer.page.getByText("Subtract takes box 1 away from sphere 2.").waitFor();
    await viewer.page.locator("#outline").waitFor();
    const outline = census(await viewer.canvas("outline"));
    assert.ok(outline.has("#f5a742") && outline.has("#5cb8ff"), "both are outlined");
    assert.equal(await viewer.page.innerText(".list .partner"), "box 1");
    await viewer.button("Swap").click();
    const { y, height } = await viewer.button("Subtract").boundingBox();
    assert.ok(y + height < 400, "the buttons are in sight");
    await viewer.button("Subtract").click();
    await viewer.button("sphere 2 subtracted").waitFor();

    await viewer.field("Colour").fill("#20c040");
    const green = census(await viewer.picture());
    assert.deepEqual([...green.keys()].sort(), ["#000000", "#20c040"]);
    await viewer.type("Rotate y", 90);
    const turned = census(await viewer.downloadsTheSame()).get("#20c040");
    assert.ok(Math.abs(turned / green.get("#20c040") - 1) < 0.25, "it has stayed where it was");
    await viewer.button("Remove colour").click();
    assert.deepEqual([...census(await viewer.picture()).keys()].sort(), ["#000000", "#e7e7e7"]);
  },
  FLAT,
);

for (const [name, line, kept] of [
  ["wheel", "wheel union", ["#c8281c"]],
  ["wires", "span 1 instance", []],
]) {
  viewing(
    `a colour reaches every part of the ${name} example's first object, and nothing else`,
    { "scene.toml": example(name) },
    async (viewer) => {
      const before = await viewer.picture();
      await viewer.button(line).click();
      await viewer.page.locator("#outline").waitFor();
      await viewer.field("Colour").fill("#20c040");
      const after = await viewer.downloadsTheSame();
      // Each pixel is green, or else shows what it would without the object.
      await viewer.button("Remove").click();
      const without = await viewer.picture();
      let green = 0;
      for (let start = 0; start < after.data.length; start += 4) {
        const [was, is, behind] = [before, after, without].map(({ data }) => data.toString("hex", start, start + 3));
        assert.ok(is === "20c040" || (is === was && is === behind), `${was} became ${is}`);
        green += is === "20c040";
      }
      assert.ok(green > 200 && census(after).size > 2);

      await viewer.button("Undo").click();
      await viewer.page.locator(".list button").first().click();
      await viewer.button("Remove colour").click();
      const restored = census(await viewer.picture());
      assert.ok(!restored.has("#20c040") && kept.every((color) => restored.has(color)));
    },
    [...FLAT, "--size", "160x120"],
  );
}

viewing("presets make glass and metal, and their fields set the material's keys", FILES, async (viewer) => {
  await viewer.button("left sphere").click();
  await viewer.field("Material").selectOption("new glass");
  await viewer.type("Refraction", 1.25);
  await viewer.button("right sphere").click();
  await viewer.field("Material").selectOption("new metal");
  await viewer.type("Roughness", 0.5);
  await viewer.button("Add an environment").click();
  const objects = BALLS.replace('"left"', '"left", material = "a"').replace('"right"', '"right", material = "b"');
  await viewer.shows(`${objects}
    lighting.environment = "studio"
    materials = { a = { glass = true, ior = 1.25, specular = 1 }, b = { metallic = true, roughness = 0.5 } }`);
  await viewer.type("Glow", 4);
  await viewer.field("Glow colour").fill("#00ff00");
  assert.equal(colorAt(await viewer.downloadsTheSame(), 0.7, 0.5)[1], 255);
});

viewing(
  "a field that the lighting model ignores says so, and offers the switch",
  FILES,
  async (viewer) => {
    await viewer.button("left sphere").click();
    await viewer.field("Material").selectOption("new metal");
    await viewer.page.getByText("The brightest model ignores materials.").waitFor();
    await viewer.field("Material").selectOption("matte");
    await viewer.tab("Lights");
    await viewer.page.getByText("The brightest model ignores the colour, intensity and falloff of lights.").waitFor();
    await viewer.button("Use whitted").click();
    assertSamePixels(await viewer.picture(), viewer.render("scene.toml"));
    assert.equal(await viewer.button("Use whitted").count(), 0);
  },
  ["--lighting", "brightest"],
);
