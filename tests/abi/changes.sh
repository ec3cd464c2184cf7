#!/usr/bin/env bash
# Shows that tools/dev/check_abi.py refuses each kind of change, and lets additions pass.
# Usage, from the repository's root: tests/abi/changes.sh LIBRARY_FOLDER
set -euo pipefail
library=$1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
: >"$scratch/now"
tools/dev/check_abi.py include "$library" "$scratch/now" --update

begin() {
  rm -rf "$scratch/include" "$scratch/expected"
  cp -r include "$scratch/include"
  cp "$scratch/now" "$scratch/baseline"
}

# edit FILE SED_SCRIPT [WORDS]: the words must be in the report. An edit of the baseline stands for
# the reverse change in the library.
edit() {
  local file=$scratch/$1
  [[ $1 == baseline ]] || file=$scratch/include/clops/$1
  sed -i.old -E "$2" "$file"
  if cmp -s "$file" "$file.old"; then
    echo "$2 does not change $1" >&2
    exit 1
  fi
  echo "${3-}" >>"$scratch/expected"
}

expect_status() {
  local status=0 words
  tools/dev/check_abi.py "$scratch/include" "$library" "$scratch/baseline" >"$scratch/report" ||
    status=$?
  while read -r words; do
    if ((status != $1)) || ! grep -qF "$words" "$scratch/report"; then
      cat "$scratch/report"
      echo "Expected the status $1, not $status, and the words: $words" >&2
      exit 1
    fi
  done <"$scratch/expected"
}

begin
edit status.h 's/(CLOPS_ERROR_INDEX) = 7/\1 = 99/' 'CLOPS_ERROR_INDEX = 7'
edit context.h 's/(CLOPS_CONTEXT_PORTABLE) = 1/\1 = 1024/' 'CLOPS_CONTEXT_PORTABLE = 1'
edit buffer.h 's/size_t clops_buffer_size/int clops_buffer_size/' 'function clops_buffer_size'
edit view.h 's/int64_t dim0, int64_t dim1/int64_t dim1, int64_t dim0/' 'clops_view_transpose'
edit tensor.h 's/CLOPS_MAX_RANK 8/CLOPS_MAX_RANK 9/' 'struct clops_tensor.stride'
edit value.h 's/^  clops_kind kind;/& int32_t in_padding;/' 'struct clops_value has 2 fields'
edit value.h 's/double real;/float real;/' 'struct clops_value.as.real'
edit context.h 's/^  uint64_t launches;/uint64_t first; &/' 'clops_statistics.launches'
edit context.h 's/^} clops_context_options;/int32_t odd; &/' 'clops_context_options can grow'
edit profile.h 's/(record), void \*user\);/\1);/' 'typedef clops_profile_visitor'
edit baseline 's/^(aten.add.Tensor argument 2: alpha)=1/\1=2/' 'alpha=2'
edit baseline 's/^(aten.mm.default argument 1): mat2/\1: other/' 'aten.mm.default argument 1'
edit baseline 's/^(aten.bmm.default needs .*\|)/\1 1/' 'aten.bmm.default needs'
edit baseline 's/^aten.relu.default/aten.gone.default/' 'aten.gone.default'
edit baseline 's/^soname .*/&9/' 'soname'
expect_status 1

begin
edit version.h 's/clops_version\(/version(/' 'version lacks the prefix'
edit dtype.h '/clops_dtype_find/d' 'libclops.so exports clops_dtype_find'
edit dtype.h '/clops_dtype_size/d' 'libclops.a exports clops_dtype_size'
edit dtype.h 's/^#endif/int clops_absent(void);\n&/' 'does not export clops_absent'
expect_status 1

begin
edit status.h 's/CLOPS_OK = 0,/& CLOPS_ERROR_NEW = 99,/' 'are new'
edit context.h 's/^} clops_statistics;/uint64_t last; &/'
edit value.h 's/double real;/& double pair[2];/'
edit baseline '/^function clops_mm\(/d; /^aten.mm.default/d'
edit baseline 's/^(aten.bmm.default needs .*\|) [0-9]+/\1/'
expect_status 0
echo "Changes are refused, and additions pass."
