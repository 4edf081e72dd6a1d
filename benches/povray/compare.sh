#!/usr/bin/env bash
# Renders mirrors and glass with raytile and POV-Ray at 16 samples a pixel, and prints their times
# and how far the pictures differ. Needs povray and ImageMagick.
# usage: compare.sh RAYTILE
set -euo pipefail
raytile=$(realpath "${1:?usage: compare.sh RAYTILE}")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

ours() { "$raytile" render "$1.toml" -o ours.png --quiet; }
theirs() {
  povray "$1.pov" -D +FP +Otheirs.ppm File_Gamma=sRGB +W960 +H720 +A0.0 +AM1 +R4 "+WT$(nproc)" 2>povray.log ||
    { cat povray.log >&2; return 1; }
}
# The root mean square difference in 8-bit levels, of pixels and of 8 × 8 blocks.
difference() {
  for scale in 100% 12.5%; do
    convert ours.png theirs.ppm -scale "$scale" -metric RMSE -compare -format '%[distortion]\n' info: |
      awk -v case="$1, at $scale" '{ printf "%s: %.2f levels\n", case, 255 * $1 }'
  done
}

cp "$here"/mirrors.{toml,pov} .
for _ in 1 2 3; do
  TIMEFORMAT='raytile %R s' && time ours mirrors
  TIMEFORMAT='POV-Ray %R s' && time theirs mirrors
done
difference "with the light"

# Only raytile dims a shadow by what its glass reflects. Without the light, the models are the same.
sed 's/ambient = 0.15/ambient = 1/; s/intensity = 0.8/intensity = 0/' mirrors.toml >unlit.toml
sed 's/ambient 0.15/ambient 1/; /light_source/d' mirrors.pov >unlit.pov
ours unlit
theirs unlit
difference "without it"
