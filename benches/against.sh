#!/usr/bin/env bash
# Checks the working tree's speed against a git revision, leaving the checkout as it is.
# Usage: benches/against.sh [REVISION [ARGUMENTS OF `raytile bench`...]]
set -euo pipefail

root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
commit=$(git -C "$root" rev-parse --verify --end-of-options "${1:-HEAD}^{commit}")
cache=$root/target/against
baseline=$cache/raytile-$commit

if [[ ! -x $baseline ]]; then
  rm -rf "$cache/source"
  mkdir -p "$cache/source"
  # -m dates the files now, so that cargo never takes the last revision's crates for these.
  git -C "$root" archive "$commit" | tar -x -m -C "$cache/source"
  (cd "$cache/source" && cargo build --release --locked --target-dir "$cache/target")
  cp "$cache/target/release/raytile" "$baseline.new"
  mv "$baseline.new" "$baseline"
fi

exec cargo run --release --manifest-path "$root/Cargo.toml" -- bench --against "$baseline" "${@:2}"
