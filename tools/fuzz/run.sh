#!/bin/bash
# Fuzzes reading, verifying, the passes and writing, starting from the project's test files.
#
#   tools/fuzz/run.sh [SECONDS [LIBFUZZER_FLAG...]]
#
# It needs clang and libclang-rt-dev. What it learns, and any input that fails, stays in build-fuzz.

set -euo pipefail
cd "$(dirname "$0")/../.."

cmake -S . -B build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS='-O1 -gline-tables-only' -DHLO_FUZZ=ON -DHLO_BUILD_TESTS=OFF
cmake --build build-fuzz --parallel "$(nproc)" --target hlo-fuzz hlo-opt

# One seed for each module, without its comments.
mkdir -p build-fuzz/corpus
find testdata -name '*.hlo' -print0 | sort -z | xargs -0 awk '
  FNR == 1 || /^\/\/ -----/ { close(seed); seed = "build-fuzz/corpus/seed" ++count }
  !/^ *\/\// { print > seed }'

# Each of them as a proto, if it has one, and the protos that XLA wrote.
build-fuzz/bin/hlo-opt build-fuzz/corpus/seed*[0-9] --emit=pb --output-dir=build-fuzz/corpus \
  2> /dev/null || true
cp testdata/parser/proto/Inputs/*.pb* build-fuzz/corpus

# The words of the format, for the fuzzer to insert.
grep -ohE '"[a-z0-9_-]+"' lib/ir/*.def lib/types/*.def | sort -u > build-fuzz/dictionary

cd build-fuzz
bin/hlo-fuzz corpus -dict=dictionary -max_total_time="${1-900}" -max_len=4096 -timeout=25 "${@:2}"
