// The scene format as the page sees it, and the server's answers. Tables list only the keys that
// the page reads; it passes all others on untouched.

type Vector = number[];
type Size = [width: number, height: number];
type Color = number | number[] | string;
type Paint = Color | { checker: Color[] } | { texture: string };

interface Spin {
  center?: Vector;
  rate: number;
}

interface Camera {
  type: string;
  position?: Vector;
  direction?: Vector;
  look_at?: Vector;
  up: Vector;
  fov?: number;
  viewplane?: number[];
  distance: number;
  spin?: Spin;
  velocity?: Vector;
}

interface Light {
  type: string;
  color?: Color;
  [key: string]: unknown;
}

interface SceneObject {
  type: string;
  name?: string;
  color?: Paint;
  material?: string;
  spin?: Spin;
  velocity?: Vector;
  frame?: number;
  of?: SceneObject[];
  [key: string]: unknown;
}

interface Material {
  color?: Paint;
  glass?: boolean;
  [key: string]: unknown;
}

interface Scene {
  image: { size: Size; encoding: string; background: Color | object; denoise?: boolean };
  camera: Camera;
  shutter: { interval: number[]; curve: string; frame_step: number; frame?: number };
  sampling: { aa?: string; spp?: number; seed: string };
  lighting: { model?: string; ambient: number; occlusion_distance: number; environment?: Color | object };
  lights?: Light[];
  materials?: Record<string, Material>;
  shapes?: Record<string, SceneObject>;
  objects: SceneObject[];
}

type Table = keyof Scene;

/** The keys and indices that lead to a value of the scene, or of the second strategy. */
type Path = [Table | "rival", ...(string | number)[]];

/** A reading of the file. */
interface Source {
  version: number;
  scene: Scene;
  error: string | null;
  anchors: [asNamed: string, absolute: string][];
}

interface Example {
  name: string;
  scene: Scene;
}

/** Why a scene cannot be rendered. */
interface Fault {
  message: string;
  help?: string | null;
  /** Empty if no value is known to be at fault. */
  path: (string | number)[];
}

/** What a file of particles has to offer. */
interface Inventory {
  frames: number;
  quantities: string[];
  hasCell: boolean;
}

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
  colorMaps: string[];
  defaults: { ambient: number; aa: string; model: string; spp: number; autoSpp: number; fov: number };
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
type Purpose = { kind: "draft" | "own" | "rival" } | { kind: "refinement"; spp: number };
type RenderState = "rendering" | "finished" | "stopped" | "failed";
