#!/usr/bin/env bash
# Builds an unoptimised wheel with the given maturin, installs it in a fresh environment, and checks it there.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${1:-maturin}" build --quiet --profile dev --features extension,after-tests --out "$work"
python3 -m venv "$work/env"
bin=$work/env/bin
"$bin/pip" install --quiet --disable-pip-version-check --no-compile "$work"/*.whl mypy==2.5.0 \
  -r crates/python/tests/requirements.txt -r benches/race/requirements.txt

"$bin/pytest" --quiet
"$bin/mypy" crates/python/raytile crates/python/tests
"$bin/stubtest" raytile._native
(cd benches/race && "$bin/mypy" .)
