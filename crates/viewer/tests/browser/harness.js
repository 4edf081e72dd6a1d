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

export class Viewer {
  errors = [];

  /** Writes `files`, and views the first of them. */
  static async open(browser, files, options = []) {
    const viewer = new Viewer();
    viewer.folder = fs.mkdtempSync(path.join(os.tmpdir(), "raytile-viewer-"));
    for (const [name, text] of Object.entries(files)) viewer.write(name, text);
    viewer.server = spawn(BINARY, ["view", Object.keys(files)[0], ...options], { cwd: viewer.folder });
    let messages = "";
    viewer.server.stderr.on("data", (text) => {
      messages += text;
    });
    viewer.exited = once(viewer.server, "close");
    const printed = once(createInterface(viewer.server.stdout), "line");
    [viewer.url] = await Promise.race([printed, viewer.exited.then(() => [])]);
    assert.ok(viewer.url, messages);

    viewer.context = await browser.newContext({ viewport: { width: 1200, height: 800 } });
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
    return this.page.waitForSelector(`body[data-state=${state}]`);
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
