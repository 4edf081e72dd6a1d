// Measures how soon the viewer answers a drag and Stop, on the still life at 1280 × 960 with 4,096
// samples. It is no test: `RAYTILE=../../target/release/raytile node tests/browser/latency.js`.

import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { example, launch, Viewer } from "./harness.js";

const ROUNDS = 20;

/** Runs in the page. Times each input event until its answer has been drawn into a frame. */
function instrument() {
  const afterNextFrame = (resolve, start) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  const next = (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true, capture: true }));

  window.timeDrag = async () => {
    const { timeStamp } = await next("pointermove");
    const context = document.getElementById("own").getContext("2d");
    return new Promise((resolve) => {
      context.drawImage = (...values) => {
        delete context.drawImage;
        context.drawImage(...values);
        afterNextFrame(resolve, timeStamp);
      };
    });
  };
  window.timeStop = async () => {
    const { timeStamp } = await next("click");
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (document.body.dataset.state !== "stopped") return;
        observer.disconnect();
        afterNextFrame(resolve, timeStamp);
      });
      observer.observe(document.body, { attributes: true });
    });
  };
}

/** Milliseconds that the server's present threads have spent on a processor. */
function busyTime({ server: { pid } }) {
  const threads = fs.readdirSync(`/proc/${pid}/task`);
  const read = (thread) => fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8");
  return threads.reduce((sum, thread) => sum + Number.parseInt(read(thread), 10) / 1e6, 0);
}

function print(title, times) {
  const sorted = times.toSorted((a, b) => a - b);
  console.log(`${title}: median ${sorted[sorted.length >> 1].toFixed(0)} ms, worst ${sorted.at(-1).toFixed(0)} ms`);
}

const browser = await launch();
const options = ["--size", "1280x960", "--spp", "4096"];
const viewer = await Viewer.open(browser, { "still-life.toml": example("still-life") }, options);
const { page } = viewer;
await page.locator("#frame").waitFor();
await page.evaluate(instrument);

async function time(name, act) {
  await page.evaluate((name) => {
    window.timing = window[name]();
  }, name);
  await act();
  return page.evaluate(() => window.timing);
}

const [drags, stops, leftovers] = [[], [], []];
const [x, y] = await viewer.at(0.5, 0.5);
const stop = await viewer.button("Stop").boundingBox();
for (let round = 0; round < ROUNDS; round++) {
  // Both come in the middle of a render, which has every processor.
  if (round > 0) await viewer.button("Start").click();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await sleep(600);
  drags.push(await time("timeDrag", () => page.mouse.move(x + (round % 2 ? -20 : 20), y)));
  await page.mouse.up();
  await page.mouse.move(stop.x + 10, stop.y + 10);
  await page.mouse.down();
  await sleep(600);
  stops.push(await time("timeStop", () => page.mouse.up()));
  const before = busyTime(viewer);
  await sleep(200);
  leftovers.push(Math.max(0, busyTime(viewer) - before));
}
print("drag to new picture", drags);
print("Stop to “Stopped”", stops);
print("processor time in the 200 ms after that", leftovers);
await viewer.close();
await browser.close();
