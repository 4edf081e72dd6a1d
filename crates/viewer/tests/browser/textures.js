// Images on meshes, and glTF files.

import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { assertSamePixels, colorAt } from "./harness.js";
import { viewing } from "./suite.js";

/** A PNG file of one pixel. */
const image = (...rgb) => PNG.sync.write({ width: 1, height: 1, data: Buffer.from([...rgb, 255]) });

const TEXTURED = {
  "scene.toml": `
    image.size = [80, 60]
    camera = { position = [0, 0, 4], look_at = [0, 0, 0] }
    lighting.model = "ambient"
    objects = [{ type = "mesh", file = "card.obj", color = { texture = "paper.png" } }]`,
  "card.obj": "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n",
  "paper.png": image(255, 0, 0),
};

viewing("a texture shows, reloads, yields to a colour, and is found by both downloads", TEXTURED, async (viewer) => {
  assert.equal(await viewer.page.innerText(".paint"), "paper.png");
  assert.deepEqual(colorAt(await viewer.downloadsTheSame(), 0.5, 0.5), [255, 0, 0]);
  viewer.write("paper.png", image(0, 0, 255));
  const blue = viewer.render("scene.toml");
  await viewer.comesToShow(blue);
  await viewer.field("Colour").fill("#00ff00");
  assert.deepEqual(colorAt(await viewer.picture(), 0.5, 0.5), [0, 255, 0]);
  await viewer.button("Undo").click();
  await viewer.reaches("finished");
  viewer.server.kill();
  assertSamePixels(viewer.render(await viewer.download("Download the scene as JSON")), blue);
});

/** Two red triangles, one above the other. */
function glb() {
  const corners = Buffer.from(new Float32Array([-1, -1, 0, 1, -1, 0, 0, 1, 0]).buffer);
  const text = JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0, translation: [0, -3, 0] }, { mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } }],
    accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [-1, -1, 0], max: [1, 1, 0] }],
    bufferViews: [{ buffer: 0, byteLength: corners.length }],
    buffers: [{ byteLength: corners.length }],
  });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
  const chunks = Buffer.concat([
    words(json.length),
    Buffer.from("JSON"),
    json,
    words(corners.length),
    Buffer.from("BIN\0"),
    corners,
  ]);
  return Buffer.concat([Buffer.from("glTF"), words(2, 12 + chunks.length), chunks]);
}

const SMALL = ["--size", "80x60", "--aa", "sobol", "--spp", "2"];

viewing(
  "a bare glTF file is one object, to pick, colour and put in the studio",
  { "signs.glb": glb() },
  async (viewer) => {
    assertSamePixels(await viewer.downloadsTheSame(), viewer.render("signs.glb", ...SMALL));
    await viewer.page.mouse.click(...(await viewer.at(0.5, 0.3)));
    await viewer.page.locator(".list [aria-pressed=true]").waitFor();
    await viewer.field("Colour").fill("#00ff00");
    const [red, green] = colorAt(await viewer.downloadsTheSame(), 0.5, 0.3);
    assert.ok(green > 2 * red, `${[red, green]}`);
    await viewer.button("Undo").click();
    await viewer.tab("Lights");
    await viewer.button("Studio look").click();
    assertSamePixels(await viewer.downloadsTheSame(), viewer.render("signs.glb", ...SMALL, "--studio"));
  },
  SMALL,
);
