// What the page knows of antialiasing strategies.

/** Those that choose their own points, and so take neither a count nor a filter. */
export const FIXED = ["none", "supersample", "adaptive"];

/**
 * A short name for a strategy with its samples.
 * @param {About} about
 * @param {{aa?: string, spp?: number | undefined}} sampling
 */
export function strategyOf({ defaults }, { aa = defaults.aa, spp }) {
  return FIXED.includes(aa) || aa === "auto" ? aa : `${aa} × ${spp ?? defaults.spp}`;
}
