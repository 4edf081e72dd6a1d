// Frames, particles, cuts and the studio: each control against the option that does the same.

import assert from "node:assert/strict";
import { assertSamePixels, until } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const SMALL = ["--size", "200x150", "--aa", "sobol", "--spp", "2"];

/** A bare model is aimed at and lit to suit what shows of it, which the page leaves as it is. */
const STAGED = ["--view", "front", "--set", "lighting.occlusion_distance=1"];

/** A molecule of water whose second hydrogen swings, in a box. */
const frame = (step) => `3
Lattice="4 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3:charge:R:1
O 2 2 2 -2
H 2.9 2 2 1
H ${1.8 - 0.15 * step} 2 ${2.9 - 0.1 * step} 0.5
`;
const WATER = { "water.xyz": [0, 1, 2, 3].map(frame).join("") };
const WEDGE = {
  "wedge.stl": `solid wedge\n${["0 0 0,0 2 0,4 0 0", "0 0 0,4 0 0,0 0 3", "0 0 0,0 0 3,0 2 0", "4 0 0,0 2 0,0 0 3"]
    .map(
      (corners) =>
        `facet normal 0 0 0\nouter loop\nvertex ${corners.replaceAll(",", "\nvertex ")}\nendloop\nendfacet\n`,
    )
    .join("")}endsolid\n`,
};

async function assertLike(viewer, file, ...options) {
  assertSamePixels(await viewer.downloadsTheSame(), viewer.render(file, ...options));
}

viewing(
  "the controls of particles do what their options do",
  WATER,
  async (viewer) => {
    for (const box of ["Bonds", "Cell", "Legend"]) await viewer.field(box).check();
    await viewer.field("Colour by").selectOption("charge");
    await viewer.field("Colour map").selectOption("blue-red");
    await viewer.type("Range low", -3);
    await viewer.type("Range high", 3);
    await viewer.type("Keep", "chrage < 1");
    await viewer.complains("Keep has an error");
    assert.deepEqual(await viewer.marked(), ["Keep"]);
    await viewer.type("Keep", "charge < 1");
    const options =
      "--bonds --cell --legend --color-by charge --color-map blue-red --color-range -3,3 --where charge<1";
    await assertLike(viewer, "water.xyz", ...SMALL, ...options.split(" "), ...STAGED);
  },
  [...SMALL, ...STAGED],
);

viewing(
  "the slider shows the frames of a trajectory as the film has them, and grows with the file",
  WATER,
  async (viewer) => {
    const slider = viewer.field("Frame slider");
    await slider.waitFor();
    assert.deepEqual([await slider.getAttribute("max"), await slider.inputValue()], ["3", "1"]);
    await slider.fill("3");
    await assertLike(viewer, "water.xyz", ...SMALL, "--frames", "3", ...STAGED);
    await viewer.type("Frame", 4);
    await viewer.complains("Frame has an error");
    viewer.write("water.xyz", WATER["water.xyz"] + frame(4));
    await until(async () => (await slider.getAttribute("max")) === "4");
    await viewer.reaches("finished");
  },
  [...SMALL, "--frame", "1", ...STAGED],
);

const SPINNING = BALLS.replace("radius = 1,", "radius = 1, spin = { axis = [0, 0, 1], rate = 30 },");

viewing(
  "the slider shows a turn of an animation, whose download is still the film",
  { "scene.toml": SPINNING },
  async (viewer) => {
    assert.equal(await viewer.field("Frame slider").getAttribute("max"), "11");
    await viewer.field("Frame slider").fill("4");
    await assertLike(viewer, "scene.toml", "--frames", "4");
    const download = await viewer.download("Download scene");
    assertSamePixels(viewer.render(download, "--frames", "7"), viewer.render("scene.toml", "--frames", "7"));
  },
);

viewing(
  "a cut takes a side away, follows its slider, and can be taken back",
  { "scene.toml": BALLS },
  async (viewer) => {
    const [ball] = BALLS.match(/\{ name = "left".*\}/);
    const cutAt = (at) =>
      BALLS.replace(
        ball,
        `{ type = "intersection", of = [${ball}, { type = "halfspace", point = [${at}, 0, 0], normal = [-1, 0, 0] }] }`,
      );
    await viewer.button("left sphere").click();
    await viewer.field("Cut away").selectOption("-x");
    await viewer.shows(cutAt(-0.75));
    await viewer.field("Cut at slider").fill("-1.25");
    await viewer.shows(cutAt(-1.25));
    await viewer.downloadsTheSame();
    assert.equal(await viewer.field("Radius").inputValue(), "1");
    await viewer.field("Cut away").selectOption("nothing");
    await viewer.shows(BALLS);
    assert.ok(await viewer.button("left sphere").isVisible());
  },
);

viewing(
  "the studio look is that of --studio, and a model in it can be cut and coloured",
  WEDGE,
  async (viewer) => {
    await viewer.tab("Lights");
    await viewer.button("Studio look").click();
    await assertLike(viewer, "wedge.stl", ...SMALL, "--studio");
    const whole = await viewer.picture();
    await viewer.tab("Objects");
    await viewer.field("Cut away").selectOption("z");
    await viewer.reaches("finished");
    assert.equal(await viewer.field("Cut at").inputValue(), "1.5");
    await viewer.field("Colour").fill("#ff0000");
    assert.notDeepEqual((await viewer.downloadsTheSame()).data, whole.data);
  },
  SMALL,
);

const BALL = 'type = "sphere", center = [3, 2, 3], radius = 0.4';
const grouped = (group, particles, ball) => `
lighting.ambient = 0.3
materials.steel.metallic = true
objects = [{ type = "union", ${group} of = [{ ${particles} type = "particles", file = "water.xyz" }, { ${ball} ${BALL} }] }]`;

viewing(
  "an operand's own colouring and material outrank its parent's",
  { "scene.toml": grouped('color = "#ff0000", material = "steel",', "", ""), ...WATER },
  async (viewer) => {
    await viewer.button("union 1").click();
    await viewer.button("water.xyz particles").click();
    await viewer.field("Colour by").selectOption("charge");
    await viewer.field("Material").selectOption("matte");
    await viewer.shows(grouped("", 'color_by = "charge",', 'color = "#ff0000", material = "steel",'), ...SMALL);
  },
  SMALL,
);
