// The scene format as the page sees it, and the server's answers. Tables list only the keys that
// the page reads; it passes all others on untouched.

type Vector = number[];
type Size = [width: number, height: number];
type Color = number | number[] | string;

interface Camera {
  type: string;
  position?: Vector;
  direction?: Vector;
  look_at?: Vector;
  up: Vector;
  fov?: number;
  viewplane?: number[];
  distance: number;
}

interface Light {
  type: string;
  color?: Color;
  [key: string]: unknown;
}

interface SceneObject {
  type: string;
  name?: string;
  color?: Color | { checker: Color[] };
  material?: string;
  of?: SceneObject[];
  [key: string]: unknown;
}

interface Scene {
  image: { size: Size; encoding: string; background: Color | object };
  camera: Camera;
  shutter: { interval: number[]; curve: string };
  sampling: { aa?: string; spp?: number; seed: string };
  lighting: { model?: string };
  lights?: Light[];
  materials?: Record<string, { color?: SceneObject["color"] }>;
  shapes?: Record<string, SceneObject>;
  objects: SceneObject[];
}

type Table = keyof Scene;

/** The keys and indices that lead to a value of the scene. */
type Path = [Table, ...(string | number)[]];

/** What the server has worked out for the camera of the latest preview. */
interface View {
  eye: Vector;
  forward: Vector;
  /** For a perspective camera, at distance one. */
  halfHeight: number;
  /** How far ahead the subject is. */
  distance: number;
  /** The lights that a scene without any gets. */
  rig: Light[];
}

interface About {
  file: string;
  strategies: string[];
  lightingModels: string[];
  filters: string[];
  shutterCurves: string[];
  projections: string[];
  defaults: { aa: string; model: string; spp: number; autoSpp: number; fov: number };
  examples: string[];
  threads: number;
  simd: string;
}

/** The strategy on the right of a split view. */
interface Rival {
  aa: string;
  spp?: number | undefined;
}

interface PassReport {
  pixels: number;
  rays: number;
  seconds: number;
}

interface Delivery {
  tiles: [pass: number, x: number, y: number, width: number, height: number][];
  passes: PassReport[];
  ending: "finished" | "stopped" | "replaced" | "abandoned" | null;
}

type Pixels = Uint8ClampedArray<ArrayBuffer>;
type PassKind = "draft" | "own" | "rival";
type RenderState = "rendering" | "finished" | "stopped" | "failed";
