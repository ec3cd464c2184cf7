#!/usr/bin/env bash
# Shows that tools/dev/check_abi.py refuses each kind of change, and lets additions pass.
# Usage, from the repository's root: tests/abi/changes.sh LIBRARY_FOLDER
set -euo pipefail
library=$1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The baseline here is today's ABI, with an inline function in case the headers have none.
mkdir "$scratch/sound"
cp -r include "$scratch/sound"
sed -i 's/^#endif/static inline int clops_twice(int x) { return 2 * x; }\n&/' \
  "$scratch/sound/include/clops/version.h"
tools/dev/check_abi.py "$scratch/sound/include" "$library" "$scratch/sound" --release >/dev/null

# check STATUS WORDS FILE SED_SCRIPT...: after the edits, the report has that status and the words.
# An edit of the baseline stands for the reverse change in the library.
check() {
  local status=0 file=$scratch/edited/$3 script
  rm -rf "$scratch/edited"
  cp -r "$scratch/sound" "$scratch/edited"
  [[ $3 != *.h ]] || file=$scratch/edited/include/clops/$3
  for script in "${@:4}"; do
    sed -i.old -E "$script" "$file"
    if cmp -s "$file" "$file.old"; then
      echo "$script does not change $3" >&2
      exit 1
    fi
  done
  tools/dev/check_abi.py "$scratch/edited/include" "$library" "$scratch/edited" \
    >"$scratch/report" || status=$?
  if ((status != $1)) || ! grep -qF "$2" "$scratch/report"; then
    cat "$scratch/report"
    echo "After ${*:4}: expected the status $1, not $status, and the words: $2" >&2
    exit 1
  fi
}
refused() { check 1 "$@"; }
passes() { check 0 'The ABI holds' "$@"; }

grow='s/^} clops_statistics;/uint64_t last; &/'

# What abidiff sees.
refused "CLOPS_ERROR_INDEX' from value '7'" status.h 's/(CLOPS_ERROR_INDEX) = 7/\1 = 99/'
refused 'enumerator deletion' status.h 's/CLOPS_ERROR_INDEX = 7/CLOPS_ERROR_PLACE = 7/'
refused 'return type changed' buffer.h 's/size_t clops_buffer_size/int clops_buffer_size/'
refused 'Removed function' dtype.h '/clops_dtype_find/d'
refused 'clops_view_transpose' view.h 's/(clops_view_transpose\()const /\1/'
refused 'int64_t[9]' tensor.h 's/CLOPS_MAX_RANK 8/CLOPS_MAX_RANK 9/'
refused 'clops_tensor::start' tensor.h 's/int64_t offset;/int64_t start;/'
refused 'in_padding' value.h 's/^  clops_kind kind;/& int32_t in_padding;/'
refused 'at_end' value.h 's/^} clops_value;/int64_t at_end; &/'
refused 'float real' value.h 's/double real;/float real;/'
refused 'clops_tensors tensors' value.h 's/clops_tensors tensors;/clops_tensors list;/'
refused 'type size changed' value.h 's/double real;/& double three[3];/'
refused 'launches' context.h 's/^  uint64_t launches;/uint64_t first; &/'
refused 'launches' context.h 's/^  uint64_t launches;/double launches;/' "$grow"
refused 'clops_profile_visitor' profile.h 's/(record), void \*user\);/\1);/'
refused 'SONAME' release.abi "s/(soname='[^']*)/\19/"

# What it does not.
refused 'CLOPS_CONTEXT_PORTABLE = 1' context.h 's/(CLOPS_CONTEXT_PORTABLE) = 1/\1 = 1 << 30/'
refused 'macro CLOPS_NO_INTS' value.h 's/(define CLOPS_NO_INTS).*/\1 0/'
refused 'inline int clops_twice' version.h 's/clops_twice\(int/clops_twice(long/'
refused 'header clops/gone.h' promises.txt 's/^(header clops.)version/\1gone/'
refused 'clops_view_transpose' view.h 's/int64_t dim0, int64_t dim1/int64_t dim1, int64_t dim0/'
refused 'parameters clops_buffer_write' buffer.h 's/const void \*/void */'
refused 'clops_statistics ends in padding' context.h 's/^} clops_statistics;/int32_t odd; &/'
refused 'alpha=2' promises.txt 's/^(aten.add.Tensor argument 2: alpha)=1/\1=2/'
refused 'aten.mm.default argument 1' promises.txt 's/^(aten.mm.default argument 1): mat2/\1: other/'
refused 'aten.bmm.default needs' promises.txt 's/^(aten.bmm.default needs .*\|)/\1 31/'
refused 'aten.gone.default' promises.txt 's/^aten.relu.default/aten.gone.default/'
refused 'version lacks the prefix' version.h 's/clops_version\(/version(/'
refused 'libclops.so exports clops_dtype_find' dtype.h '/clops_dtype_find/d'
refused 'libclops.a exports clops_dtype_size' dtype.h '/clops_dtype_size/d'
refused 'does not export clops_absent' dtype.h 's/^#endif/CLOPS_API int clops_absent(void);\n&/'

passes status.h 's/CLOPS_OK = 0,/& CLOPS_ERROR_NEW = 99,/'
passes context.h "$grow" 's/CLOPS_CONTEXT_PORTABLE = 1/CLOPS_CONTEXT_NEW = 1 << 30, &/'
passes value.h 's/double real;/& double pair[2];/'
passes release.abi "/<elf-symbol name='clops_mm'/d" \
  "/<function-decl name='clops_mm'/,/<\/function-decl/d"
passes promises.txt '/^aten.mm.default/d' 's/^(aten.bmm.default needs .*\|) [0-9]+/\1/'
echo "Changes are refused, and additions pass."
