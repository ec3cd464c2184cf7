#!/usr/bin/env bash
# Compiles a sample of the programs that AMD's and Intel's GPUs would get; with --all, every one.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

if [[ $# -gt 1 || ${1---all} != --all ]]; then
  echo "usage: $0 [--all]" >&2
  exit 2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

install_build_packages
install_missing pocl-opencl-icd python3 clang-19 intel-opencl-icd
# Debian's ROCm libraries are older than gfx942 and gfx1200.
micromamba create --yes --quiet --prefix "$scratch/rocm" --channel conda-forge --no-deps \
  rocm-device-libs=6.4.3

make configure
cmake --build "${BUILD:-build}" --target clops_gpu_programs --parallel "$(nproc)"

compile() {
  tools/dev/compile_offline.py --build "${BUILD:-build}" \
    --device-libs "$scratch/rocm/lib/amdgcn/bitcode" "$@"
}

if (($#)); then
  compile
else
  compile --kernel 'gemm_p*' --sample 2
  compile --kernel 'attention_*' testdata/large-products.tsv
  compile --gpu gfx1100 --gpu dg2 --sample 1
  compile --gpu dg2 --kernel 'rows_softmax*' # Their longest rows come close to spilling.
  compile --gpu gfx1100 --gpu dg2 --kernel rows_fused
fi
