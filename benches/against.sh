#!/usr/bin/env bash
# Checks the working tree's speed against a git revision, leaving the checkout as it is.
# Usage: benches/against.sh [REVISION] [ARGUMENTS OF `raytile bench`...]
set -euo pipefail

revision=HEAD
if [[ $# -gt 0 && $1 != -* ]]; then
  revision=$1
  shift
fi
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
if ! commit=$(git -C "$root" rev-parse --quiet --verify "$revision^{commit}"); then
  echo "error: $revision is not a revision; name one before any scenes, such as HEAD" >&2
  exit 2
fi
cache=$root/target/against
# A binary that was built with other flags would be no fair match.
flags=$(env | sed -En '/^(RUSTFLAGS|RUSTUP_TOOLCHAIN|CARGO_(ENCODED_RUSTFLAGS|PROFILE_.*))=/p' | sort | cksum)
baseline=$cache/raytile-$commit-${flags%% *}

# Builds from within the source, since the working directory picks the toolchain.
build() {
  (cd "$1" && cargo build --release --locked --target-dir "$2")
}

if [[ ! -x $baseline ]]; then
  rm -rf "$cache/source"
  mkdir -p "$cache/source"
  # -m dates the files now, so that cargo never takes the last revision's crates for these.
  git -C "$root" archive "$commit" | tar -x -m -C "$cache/source"
  build "$cache/source" "$cache/target"
  cp "$cache/target/release/raytile" "$baseline.new"
  mv "$baseline.new" "$baseline"
fi

build "$root" "$root/target"
exec "$root/target/release/raytile" bench --against "$baseline" "$@"
