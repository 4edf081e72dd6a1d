// What the page calls the scene's keys, in its fields and in its errors alike.

/** By a key, or by a table and a key. Any other key is its own label. */
const LABELS = new Map(
  Object.entries({
    "camera.type": "Projection",
    "image.size": "Resolution",
    "lighting.depth": "Bounces",
    "lighting.intensity": "Brightness",
    "lighting.rotate": "Turn",
    "rival.aa": "Against",
    "rival.spp": "Its samples",
    aa: "Strategy",
    center: "Centre",
    color: "Colour",
    color_by: "Colour by",
    color_map: "Colour map",
    color_range: "Range",
    emission: "Glow",
    focus_distance: "Focus at",
    fov: "Field of view",
    ior: "Refraction",
    metallic: "Metal",
    occlusion_distance: "Occlusion",
    rolloff: "Soft whites",
    specular: "Highlight",
    spp: "Samples",
    type: "Shape",
    vertices: "Corner",
    viewplane: "View plane",
    where: "Keep",
  }),
);

/** @param {(string | number)[]} path */
export function labelOf(path) {
  const key = String(path.findLast((step) => typeof step === "string") ?? "scene");
  return LABELS.get(`${path[0]}.${key}`) ?? LABELS.get(key) ?? key[0].toUpperCase() + key.slice(1).replaceAll("_", " ");
}

/** The keys that messages about other keys mention. Any other word in backquotes is the user's own. */
const MENTIONED = /`(bonds|color|color_by|direction|from|look_at|min|position|up|velocity|where)`/g;

/** @param {string} message */
export const inPageWords = (message) => message.replace(MENTIONED, (_, key) => labelOf([key]));
