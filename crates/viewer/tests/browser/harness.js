// Runs `raytile view` in a folder of its own, and opens its page in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const BINARY = path.resolve(
  process.env.RAYTILE ?? fileURLToPath(new URL("../../../../target/debug/raytile", import.meta.url)),
);
/** Only a failing test waits this long. */
const PATIENCE = 120_000;

export function launch() {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find((file) => fs.existsSync(file));
  assert.ok(executablePath, "put chromium on PATH, or name a browser in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: PATIENCE });
}

export const example = (name) => execFileSync(BINARY, ["example", name], { encoding: "utf8" });

/** Waits until `condition` holds. */
export async function until(condition) {
  const deadline = Date.now() + PATIENCE;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `never came true: ${condition}`);
    await nextTurn();
  }
}

export function assertSamePixels(actual, expected) {
  assert.deepEqual([actual.width, actual.height], [expected.width, expected.height]);
  assert.ok(actual.data.equals(expected.data), "the pixels differ");
}

/** The red, green and blue at these shares of a picture's width and height. */
export function colorAt({ width, height, data }, across, down) {
  const start = 4 * (Math.floor(down * height) * width + Math.floor(across * width));
  return [...data.subarray(start, start + 3)];
}

export class Viewer {
  errors = [];

  /** Writes `files`, and views the first of them. */
  static async open(browser, files, options = [], environment = {}) {
    const viewer = new Viewer();
    viewer.folder = fs.mkdtempSync(path.join(os.tmpdir(), "raytile-viewer-"));
    for (const [name, text] of Object.entries(files)) viewer.write(name, text);
    viewer.server = spawn(BINARY, ["view", Object.keys(files)[0], ...options], {
      cwd: viewer.folder,
      env: { ...process.env, ...environment },
    });
    let messages = "";
    viewer.server.stderr.on("data", (text) => {
      messages += text;
    });
    viewer.exited = once(viewer.server, "close");
    const printed = once(createInterface(viewer.server.stdout), "line");
    [viewer.url] = await Promise.race([printed, viewer.exited.then(() => [])]);
    assert.ok(viewer.url, messages);

    viewer.context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    viewer.context.setDefaultTimeout(PATIENCE);
    viewer.page = await viewer.context.newPage();
    viewer.page.on("pageerror", (error) => viewer.errors.push(error));
    await viewer.page.goto(viewer.url);
    return viewer;
  }

  async close() {
    this.server.kill();
    await Promise.all([this.context.close(), this.exited]);
    fs.rmSync(this.folder, { recursive: true });
    assert.deepEqual(this.errors, []);
  }

  /** Replaces a file at a stroke, so that the viewer never sees half of it. */
  write(name, text) {
    fs.writeFileSync(path.join(this.folder, "draft"), text);
    fs.renameSync(path.join(this.folder, "draft"), path.join(this.folder, name));
  }

  reaches(state) {
    return this.page.waitForSelector(`body[data-state=${state}]:not([aria-busy=true])`);
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(label) {
    return this.page.getByLabel(label, { exact: true });
  }

  async type(label, value) {
    await this.field(label).fill(String(value));
    await this.field(label).press("Enter");
  }

  /** Picks an entry of a menu. */
  async choose(menu, entry) {
    await this.button(menu).click();
    await this.page.locator(".menu").getByRole("button", { name: entry, exact: true }).click();
    await this.page.waitForSelector("body:not([aria-busy=true])");
  }

  /** The three numbers of a row. */
  vector(label) {
    return Promise.all(["x", "y", "z"].map(async (axis) => Number(await this.field(`${label} ${axis}`).inputValue())));
  }

  /** The labels of the fields that are marked as wrong. */
  marked() {
    return this.page.locator("[aria-invalid=true], .refused").evaluateAll((all) => all.map((field) => field.ariaLabel));
  }

  /** Waits until an error with this text shows. */
  complains(text) {
    return this.page.getByRole("alert").getByText(text, { exact: true }).waitFor();
  }

  async drag(from, to, button = "left") {
    const { mouse } = this.page;
    await mouse.move(...(await this.at(...from)));
    await mouse.down({ button });
    await mouse.move(...(await this.at(...to)), { steps: 4 });
    await mouse.up({ button });
  }

  /** Asserts that the finished picture is the command line's of a scene's text. */
  async shows(text, ...options) {
    assertSamePixels(await this.picture(), this.renderText(text, ...options));
  }

  /** Waits until the canvas holds `expected`. */
  comesToShow(expected) {
    return until(async () => (await this.canvas("own")).data.equals(expected.data));
  }

  /** Asserts that the finished picture is the command line's of the downloaded scene, and returns it. */
  async downloadsTheSame() {
    const picture = await this.picture();
    assertSamePixels(picture, this.render(await this.download("Download scene")));
    return picture;
  }

  /** The point of the page at these shares of the picture's width and height. */
  async at(across, down) {
    const { x, y, width, height } = await this.page.locator("#frame").boundingBox();
    return [x + across * width, y + down * height];
  }

  /** Presses a button, and saves its download in a folder apart from the scene's. */
  async download(label) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(label).click()]);
    const file = path.join(this.folder, "downloads", download.suggestedFilename());
    await download.saveAs(file);
    return file;
  }

  /** The finished picture, as it downloads. */
  async picture() {
    await this.reaches("finished");
    return PNG.sync.read(fs.readFileSync(await this.download("Download image")));
  }

  /** What a canvas of the page holds now. */
  async canvas(id) {
    const url = await this.page.locator(`#${id}`).evaluate((canvas) => canvas.toDataURL());
    return PNG.sync.read(Buffer.from(url.split(",")[1], "base64"));
  }

  /** The picture that the command line makes of a file. */
  render(file, ...options) {
    execFileSync(BINARY, ["render", file, "--quiet", "-o", "expected.png", ...options], { cwd: this.folder });
    return PNG.sync.read(fs.readFileSync(path.join(this.folder, "expected.png")));
  }

  /** The picture that the command line makes of a scene's text. */
  renderText(text, ...options) {
    this.write("expected.toml", text);
    return this.render("expected.toml", ...options);
  }

  /** The processor time that the server has used, in hundredths of a second. Linux only. */
  ticks() {
    const fields = fs.readFileSync(`/proc/${this.server.pid}/stat`, "utf8").split(") ")[1].split(" ");
    return Number(fields[11]) + Number(fields[12]);
  }

  /** Waits until none of the server's workers is running, or ready to. Linux only. */
  goesIdle() {
    const threads = `/proc/${this.server.pid}/task`;
    const states = fs.readdirSync(threads).map((thread) => `${threads}/${thread}/stat`);
    // Threads that serve the page come and go.
    const read = (file) => fs.promises.readFile(file, "utf8").catch(() => "");
    return until(async () => !/\(raytile-\d+\) R/.test((await Promise.all(states.map(read))).join()));
  }
}
