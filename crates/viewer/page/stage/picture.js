// The canvases that show the picture, and their size on the screen.

import { byId, contextOf, make, Signal } from "../dom.js";

/** @typedef {{x: number, y: number, image: ImageData}} Tile */

/** The least room around the picture, across and down, in CSS pixels. */
const MARGIN = [32, 56];

export class Picture {
  /** Some pixels have changed. */
  drawn = new Signal();
  resized = new Signal();
  /** @type {Size} */
  size = [1, 1];
  /** CSS pixels for each pixel. */
  zoom = 1;
  isSrgb = true;
  own = contextOf(byId("own"));
  /** The right side of a split view. */
  rival = contextOf(byId("rival"));
  #frame = byId("frame");
  #preview = contextOf(make("canvas"));
  /**
   * Each side's finished tiles as they came, since a canvas does not give translucent pixels back exactly.
   * @type {{own: Tile[], rival: Tile[]}}
   */
  #tiles = { own: [], rival: [] };

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(byId("stage"));
  }

  get isComplete() {
    const tiles = [...this.#tiles.own, ...this.#tiles.rival];
    const area = tiles.reduce((sum, { image }) => sum + image.width * image.height, 0);
    return area === this.size[0] * this.size[1] * this.sides.length;
  }

  /** The canvases that show. */
  get sides() {
    return this.rival.canvas.hidden ? [this.own] : [this.own, this.rival];
  }

  /**
   * Begins a new picture of `scene`, with a small one stretched over it.
   * @param {Scene} scene
   * @param {boolean} isSplit
   * @param {ImageData} preview
   */
  showPreview({ image }, isSplit, preview) {
    const [width, height] = image.size;
    this.#tiles = { own: [], rival: [] };
    this.isSrgb = image.encoding === "srgb";
    this.rival.canvas.hidden = !isSplit;
    this.#frame.classList.toggle("transparent", image.background === "transparent");
    if (this.#frame.hidden || width !== this.size[0] || height !== this.size[1]) {
      this.size = image.size;
      this.#frame.hidden = false;
      this.#fit();
    }
    Object.assign(this.#preview.canvas, { width: preview.width, height: preview.height });
    this.#preview.putImageData(preview, 0, 0);
    for (const side of this.sides) {
      if (side.canvas.width !== width || side.canvas.height !== height) Object.assign(side.canvas, { width, height });
      side.globalCompositeOperation = "copy";
      side.imageSmoothingEnabled = false;
      side.drawImage(this.#preview.canvas, 0, 0, width, height);
    }
    this.drawn.emit();
  }

  /**
   * @param {Purpose["kind"]} kind
   * @param {Tile} tile
   */
  putTile(kind, tile) {
    const isFinal = kind === "own" || kind === "rival";
    if (isFinal) this.#tiles[kind].push(tile);
    for (const side of isFinal ? [this[kind]] : this.sides) side.putImageData(tile.image, tile.x, tile.y);
    this.drawn.emit();
  }

  /**
   * The picture as far as it has come.
   * @param {number} divider In a split view, the share that is the left side's.
   */
  pixels(divider) {
    const whole = this.#pixelsOf("own");
    if (this.sides.length === 1) return whole;
    const [{ data }, stride] = [this.#pixelsOf("rival"), 4 * whole.width];
    const left = 4 * Math.round(divider * whole.width);
    for (let row = 0; row < data.length; row += stride)
      whole.data.set(data.subarray(row + left, row + stride), row + left);
    return whole;
  }

  /** @param {"own" | "rival"} side */
  #pixelsOf(side) {
    const whole = this[side].getImageData(0, 0, ...this.size);
    for (const { x, y, image } of this.#tiles[side]) {
      const stride = 4 * image.width;
      for (let row = 0; row < image.height; row++) {
        whole.data.set(image.data.subarray(row * stride, (row + 1) * stride), 4 * ((y + row) * whole.width + x));
      }
    }
    return whole;
  }

  /**
   * Where a pointer is, as shares of the picture's width and height, unless it is outside.
   * @param {MouseEvent} event
   */
  locate({ clientX, clientY }) {
    const { left, top, width, height } = this.#frame.getBoundingClientRect();
    const shares = [(clientX - left) / width, (clientY - top) / height];
    return shares.every((share) => share >= 0 && share < 1) ? shares : null;
  }

  /** Shrinks the picture to fit, but enlarges it only by whole numbers, so edges stay honest. */
  #fit() {
    if (this.#frame.hidden) return;
    const { clientWidth, clientHeight } = byId("stage");
    const [width, height] = this.size;
    const room = Math.max(0.01, Math.min((clientWidth - MARGIN[0]) / width, (clientHeight - MARGIN[1]) / height));
    this.zoom = room < 1 ? room : Math.floor(room);
    this.#frame.classList.toggle("sharp", room >= 1);
    Object.assign(this.#frame.style, { width: `${width * this.zoom}px`, height: `${height * this.zoom}px` });
    this.resized.emit();
  }
}
