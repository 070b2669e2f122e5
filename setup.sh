#!/bin/bash
# Sets the project up on Debian or Ubuntu. Missing packages are installed with apt.
#
#   ./setup.sh [CMAKE_FLAG...]        builds the programs into build/bin, and runs an example
#   ./setup.sh test [CMAKE_FLAG...]   builds everything, and runs all tests
#   ./setup.sh packages NAME...       only installs those of the named packages that are missing

set -euo pipefail
cd "$(dirname "$0")"

build_packages=(g++ cmake ninja-build help2man libabsl-dev libre2-dev libcli11-dev libeigen3-dev
                nlohmann-json3-dev libminizip-dev zlib1g-dev libprotobuf-dev protobuf-compiler)
test_packages=(libgtest-dev libgmock-dev python3 git graphviz)

apt_get() {
  local sudo=()
  if ((EUID != 0)); then sudo=(sudo); fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y "$@" >&2
}

update_package_lists_once() {
  if [[ -z ${lists_updated-} ]]; then apt_get update; fi
  lists_updated=yes
}

install_missing() {
  if ! command -v apt-get > /dev/null; then
    echo "There is no apt here, so these must be installed already: $*" >&2
    return
  fi
  local missing=() package
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} > 0)); then
    update_package_lists_once
    apt_get install --no-install-recommends "${missing[@]}"
  fi
}

# lit and FileCheck come in llvm-N-tools, where N depends on the release.
install_lit() {
  if compgen -G '/usr/lib/llvm-*/build/utils/lit/lit.py' > /dev/null; then return; fi
  local llvm=llvm
  if command -v apt-get > /dev/null; then
    update_package_lists_once
    llvm=$(apt-cache depends llvm | grep -oE 'llvm-[0-9]+$' | tail -n 1)
  fi
  install_missing "$llvm-tools"
}

configure() {
  # A variable, since -G would clash with a build folder that exists.
  CMAKE_GENERATOR=Ninja cmake -S . -B build -DCMAKE_BUILD_TYPE=Release "$@" >&2
}

run_example() {
  install_missing "${build_packages[@]}"
  configure "$@"
  cmake --build build --parallel "$(nproc)" --target hlo_programs >&2
  set -x
  build/bin/hlo-opt testdata/examples/block.hlo \
    --passes=call-inliner,batchnorm_expander,logistic-expander,batch-dot-simplification,defuser
}

run_tests() {
  install_missing "${build_packages[@]}" "${test_packages[@]}"
  install_lit
  configure "$@"
  cmake --build build --parallel "$(nproc)"
  ctest --test-dir build --parallel "$(nproc)" --output-on-failure
  if command -v micromamba > /dev/null; then
    tools/checks/wheel.sh build/wheel "$@"
  else
    echo "Skipped the tests of the Python package and with JAX: they need micromamba." >&2
  fi
}

case ${1-} in
  test) run_tests "${@:2}" ;;
  packages) install_missing "${@:2}" ;;
  '' | -D*) run_example "$@" ;;
  *)
    sed -n '2,6s/^# \?//p' setup.sh
    [[ $1 == --help || $1 == -h ]]
    ;;
esac
