#!/bin/bash
# Times hlo-opt beside the real XLA. See docs/performance.md.
#
#   tools/benchmark/run.sh JOB FILE_OR_FOLDER... [FLAG...]    --help lists the jobs and flags
#
# The first run has micromamba install conda-forge's jaxlib into build-xla. It must be this very
# build, for Linux on x86-64, since xla.py calls into its C++ code.

set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
environment=${HLO_XLA_ENVIRONMENT:-$here/../../build-xla}

if [[ ! -x $environment/bin/python ]]; then
  if ! command -v micromamba > /dev/null; then
    echo "This needs micromamba: https://mamba.readthedocs.io" >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$environment" --channel conda-forge python=3.12 \
    'jaxlib=0.10.2=cpu_py312h02fec33_1' 'libabseil=20260107' >&2
fi
"$here/../../setup.sh" packages binutils time
exec "$environment/bin/python" -B "$here/compare.py" "$@"
