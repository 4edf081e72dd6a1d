// Each edit in the page must give the picture of the same edit in the scene's text.

import assert from "node:assert/strict";
import { assertSamePixels, example, until } from "./harness.js";
import { BALLS, viewing } from "./suite.js";

const FILES = { "scene.toml": BALLS };

viewing("lights are edited, added, removed and cleared", FILES, async (viewer) => {
  await viewer.tab("Lights");
  await viewer.type("Position x", -4);
  await viewer.field("Colour").fill("#ffcc88");
  const edited = BALLS.replace("[3, 5, 6]", '[-4, 5, 6], color = "#ffcc88"');
  await viewer.shows(edited);

  await viewer.button("Add sun").click();
  assert.notDeepEqual((await viewer.picture()).data, viewer.renderText(edited).data);
  await viewer.downloadsTheSame();
  await viewer.button("Remove").click();
  await viewer.shows(edited);
  await viewer.button("Clear").click();
  await viewer.shows(BALLS.replace(/lights = .*/, "lights = []"));
});

viewing("a click selects an object, to edit, combine and remove; undo goes back", FILES, async (viewer) => {
  await viewer.reaches("finished");
  await viewer.page.mouse.click(...(await viewer.at(0.7, 0.5)));
  assert.equal(await viewer.field("Name").inputValue(), "right");
  await viewer.page.locator("#outline").waitFor();
  await viewer.type("Velocity y", 0.5);
  const moving = BALLS.replace("radius = 1.125", "radius = 1.125, velocity = [0, 0.5, 0]");
  await viewer.shows(moving);

  await viewer.field("Combine").selectOption("left");
  await viewer.button("Subtract").click();
  const [left, right] = moving.match(/\{ name.*\}/g);
  await viewer.shows(moving.replace(/objects = .*/s, `objects = [{ type = "difference", of = [${right}, ${left}] }]`));

  await viewer.button("left subtracted").click();
  await viewer.button("Remove").click();
  await viewer.shows(moving.replace(`${left},`, ""));
  for (let step = 0; step < 3; step++) await viewer.page.keyboard.press("Control+z");
  await viewer.shows(BALLS);
  assert.ok(await viewer.button("Undo").isDisabled());
  await viewer.button("Redo").click();
  await viewer.shows(moving);
});

viewing("every shape can be added or changed into, and an example loaded", FILES, async (viewer) => {
  await viewer.reaches("finished");
  await viewer.button("Clear").click();
  await viewer.shows(BALLS.replace(/objects = .*/s, ""));
  await viewer.choose("Add", "sphere");
  for (const shape of ["box", "cylinder", "cone", "torus", "halfspace", "plane", "triangle", "sphere"]) {
    await viewer.field("Shape").selectOption(shape);
    await viewer.reaches("finished");
  }
  await viewer.downloadsTheSame();

  await viewer.choose("Examples", "still-life");
  await viewer.button("bowl difference").waitFor();
  await viewer.shows(example("still-life"));
});

viewing("the mouse orbits, pans and zooms, each as one step to undo", FILES, async (viewer) => {
  await viewer.tab("Camera");
  await viewer.reaches("finished");
  const near = (a, b) => assert.ok(Math.abs(a - b) < 0.01, `${a} is not ${b}`);

  await viewer.drag([0.5, 0.5], [0.6, 0.55]);
  const [x, y, z] = await viewer.vector("Position");
  assert.ok(x < -1 && y > 0.5, `the scene turns with the pointer: ${[x, y, z]}`);
  near(Math.hypot(x, y, z), 8);
  await viewer.downloadsTheSame();
  await viewer.button("Undo").click();
  await viewer.shows(BALLS);

  await viewer.drag([0.5, 0.5], [0.5, 0.75], "right");
  near((await viewer.vector("Look at"))[1], 0.25 * 2 * 8 * Math.tan(Math.PI / 12));
  await viewer.page.mouse.wheel(0, -200);
  await until(async () => (await viewer.vector("Position"))[2] < 7);
});

viewing("the camera's fields set its keys, and a wrong value leaves the picture", FILES, async (viewer) => {
  await viewer.tab("Camera");
  await viewer.reaches("finished");
  await viewer.type("Position y", 2);
  await viewer.type("Direction y", -0.25);
  await viewer.type("Up x", 0.5);
  await viewer.type("Field of view", 45);
  const place = "position = [0, 2, 8], direction = [0, -0.25, -1], up = [0.5, 1, 0]";
  const withCamera = (keys) => BALLS.replace(/camera = .*/, `camera = { ${place}, ${keys} }`);
  await viewer.shows(withCamera("fov = 45"));

  await viewer.type("Field of view", 200);
  await viewer.complains("Field of view must be less than 180 degrees");
  assertSamePixels(await viewer.canvas("own"), viewer.renderText(withCamera("fov = 45")));
  await viewer.button("Undo").click();

  await viewer.field("Given by").selectOption("viewplane");
  await viewer.type("View plane width", 4);
  await viewer.type("View plane height", 3);
  await viewer.type("Distance", 5);
  await viewer.shows(withCamera("viewplane = [4, 3], distance = 5"));
  await viewer.field("Projection").selectOption("orthographic");
  await viewer.type("View plane width", 6);
  await viewer.type("View plane height", 4.5);
  await viewer.shows(withCamera('viewplane = [6, 4.5], type = "orthographic"'));
  assert.equal(await viewer.page.getByRole("alert").count(), 0);
});
