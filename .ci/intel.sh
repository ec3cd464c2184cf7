# shellcheck shell=bash
# Sourced by scripts that use Intel's CPU runtime, which builds kernels five times as fast as PoCL.
# INTEL_OPENCL is a conda prefix, which is filled if it is missing.

fetch_intel() {
  [[ -d $INTEL_OPENCL ]] ||
    micromamba create --yes --quiet --prefix "$INTEL_OPENCL" --channel conda-forge intel-opencl-rt=2026.2
}

# The runtime disappears if the system's older libstdc++ is loaded first.
with_intel() {
  CLOPS_DEVICE="Intel(R) OpenCL" OCL_ICD_VENDORS=$INTEL_OPENCL/etc/OpenCL/vendors \
    LD_PRELOAD=$INTEL_OPENCL/lib/libstdc++.so.6 "$@"
}
