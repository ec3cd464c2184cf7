#!/usr/bin/env bash
# Runs the fuzz targets under libFuzzer, ASan and UBSan.
#
#   .ci/fuzz.sh                          a short run of each, with a fixed seed
#   .ci/fuzz.sh TARGET [FLAG...]         one of them, with libFuzzer's flags: -max_total_time=600
#
# The build, the corpora and any finding go to build-fuzz/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
folder=build-fuzz
declare -A short_runs=([call]=40000 [cases]=40000 [cache]=20000 [tuning]=20000 [safetensors]=40000
  [results]=3000)

build() {
  install_build_packages
  install_missing clang libclang-rt-dev llvm python3-venv
  CC=clang cmake -S . -B "$folder" --log-level=WARNING -DCLOPS_FUZZ=ON -DCLOPS_WITH_CLBLAST=OFF \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="-O1 -gline-tables-only -fno-omit-frame-pointer \
-fsanitize=fuzzer-no-link,address,undefined" >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" >/dev/null
  [[ -x $folder/venv/bin/pip ]] || python3 -m venv "$folder/venv"
  "$folder/venv/bin/pip" install --quiet atheris==3.0.0 # libFuzzer for Python.
}

# Fills a folder with the target's first inputs.
write_seeds() {
  rm -rf "$2" && mkdir -p "$2"
  case $1 in
  call) grep -h '^aten' testdata/{answers,paths,huge,fuzz/call}/*.tsv | split -l 1 -a 4 - "$2/" ;;
  cases) cat testdata/dataset-pages/*.txt testdata/edge-cases/*.tsv | split -l 6 -a 4 - "$2/" ;;&
  *) cp "testdata/fuzz/$1"/* "$2" ;;
  esac
}

fuzz() {
  local target=$1 corpus=$2 program=("$folder/$1_fuzzer")
  shift 2
  [[ $target != results ]] || program=("$folder/venv/bin/python" tests/fuzz/results_fuzzer.py)
  write_seeds "$target" "$folder/seeds/$target"
  mkdir -p "$corpus"
  # With so many counters, the entropic schedule would take two thirds of the time.
  "${program[@]}" -entropic=0 -max_len=4096 -timeout=30 -artifact_prefix="$folder/$target-" "$@" \
    "$corpus" "$folder/seeds/$target"
}

build
if (($#)); then
  fuzz "$1" "$folder/corpus/$1" "${@:2}"
  exit
fi
rm -rf "$folder/short"
for target in "${!short_runs[@]}"; do
  if ! fuzz "$target" "$folder/short/$target" -seed=1 -runs="${short_runs[$target]}" \
    2>"$folder/$target.log"; then
    tail -n 80 "$folder/$target.log"
    exit 1
  fi
  echo "$target: $(tail -n 1 "$folder/$target.log")"
done
