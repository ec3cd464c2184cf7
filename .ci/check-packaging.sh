#!/usr/bin/env bash
# Installs the library, and builds and runs the README's example in each way that users may.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/prefix
libdir=$prefix/lib
export CFLAGS="-Wall -Wextra -Wpedantic -Werror"
read -ra cflags <<<"-std=c11 $CFLAGS"

# Prints the README's fenced block in the given language.
readme_block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" README.md; }

expect_readme_output() {
  "$@" >"$scratch/output"
  diff <(readme_block text) "$scratch/output"
  echo "ok: ${*: -1}"
}

build_example() {
  local folder=$scratch/$1
  shift
  cmake -S examples -B "$folder" --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" >/dev/null
  expect_readme_output "$folder/example"
  expect_readme_output "$folder/example_static"
}

diff <(readme_block c) examples/example.c

make install PREFIX="$prefix" >/dev/null
"$prefix/bin/clops" devices

build_example find_package -DCMAKE_PREFIX_PATH="$prefix"

export PKG_CONFIG_PATH=$libdir/pkgconfig
read -ra flags < <(pkg-config --cflags --libs clops)
cc "${cflags[@]}" examples/example.c "${flags[@]}" -o "$scratch/pkg-config-shared"
expect_readme_output env LD_LIBRARY_PATH="$libdir" "$scratch/pkg-config-shared"
rm "$libdir"/libclops.so*
read -ra flags < <(pkg-config --cflags --libs --static clops)
cc "${cflags[@]}" examples/example.c "${flags[@]}" -o "$scratch/pkg-config-static"
expect_readme_output "$scratch/pkg-config-static"

# This build also shows that the library does without CLBlast.
build_example fetch_content -DCLOPS_WITH_CLBLAST=OFF \
  -DCLOPS_GIT_URL="file://$PWD" -DCLOPS_GIT_TAG="$(git rev-parse HEAD)"
if grep -iE '^(cjson|check)_' "$scratch/fetch_content/CMakeCache.txt"; then
  echo "A project that fetches libclops must need neither cJSON nor Check." >&2
  exit 1
fi
