#!/usr/bin/env bash
# First use on Debian or Ubuntu: installs what is missing, builds, and replays some dataset cases.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

install_build_packages
make
if ! build/clops devices; then
  echo "No OpenCL device is usable yet. PoCL makes one of the CPU."
  install_missing pocl-opencl-icd
  build/clops devices
fi
build/clops replay testdata/dataset-pages --sample 5 --max-bytes 1000000
