#!/usr/bin/env bash
# Fails on any change to the last release's ABI but an addition. With --release, this ABI becomes
# the baseline.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

build=${BUILD:-build}
install_build_packages
install_missing abigail-tools clang g++ python3
make >/dev/null

tools/dev/check_abi.py include "$build/src" tests/abi "$@"
(($# == 0)) || exit 0
tests/abi/changes.sh "$build/src"

mapfile -t headers < <(find include -name '*.h')
strict=(-Iinclude -fsyntax-only -Wall -Wextra -Wpedantic -Werror)
cc "${strict[@]}" -std=c99 -x c "${headers[@]}"
c++ "${strict[@]}" -std=c++11 -x c++ "${headers[@]}"
clang++ "${strict[@]}" -std=c++20 -x c++ "${headers[@]}"
echo "Each of ${#headers[@]} headers compiles alone as C99 and as C++."
