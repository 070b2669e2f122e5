#!/bin/bash
# Builds the wheel, installs it into a fresh conda-forge environment outside of the checkout, and
# runs its tests there with the real JAX. Needs micromamba.
#
#   wheel.sh BUILD_FOLDER [CMAKE_FLAG...]

set -euo pipefail

build=$(realpath -m "$1")
cmake_flags=$(IFS=';' && echo "${*:2}")
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
set -x

micromamba create --yes --quiet --prefix "$scratch/env" --override-channels --channel conda-forge \
  python=3.12 jax=0.10.2 'jaxlib=0.10.2=cpu*' nanobind scikit-build-core pip pytest pandas mypy
export PATH=$scratch/env/bin:$PATH

# Optimizing would take several times as long as all the rest.
pip wheel --no-index --no-build-isolation --no-deps --wheel-dir dist "$root" \
  -C build-dir="$build" -C cmake.build-type=None -C cmake.args="$cmake_flags" \
  -C build.tool-args="-j$(nproc)"
pip install --no-index dist/hlo_opt-*.whl

cp -r "$root/tools/python/tests" tests
cp "$root/docs/python.md" tests
pytest --quiet tests
mypy --strict --untyped-calls-exclude=jax --package hlo_opt
