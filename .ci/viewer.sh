#!/usr/bin/env bash
# Lints and type-checks the viewer's page, and drives it in Chromium. Needs Node.js 20 or later.
set -euo pipefail
cd "$(dirname "$0")/.."

command -v chromium >/dev/null || { apt-get update -q && apt-get install -qy --no-install-recommends chromium; }
# With the tests' selection of packages and features, so that nothing is compiled again.
cargo test --workspace --all-features --no-run --locked
RAYTILE=$(realpath "${CARGO_TARGET_DIR:-target}/debug/raytile")
export RAYTILE

cd crates/viewer
npm ci --no-audit --no-fund --ignore-scripts
npx biome ci --error-on-warnings
npx tsc
node tests/browser/main.js
