/* Filling a stage from strided factors. What lies past a factor's edge becomes zero. */
#include "arch/async_copy.cl"
#include "gemm/stage.cl"

/* A line of a panel. */
#define LINE_PART(size, deep) 64
#include "gemm/factor.cl"

INLINE local uchar *target_of(local uchar *slice, slicing cut, int copy) {
  return slice + byte_in_slice(line_of(cut, copy), element_of(cut, copy));
}

INLINE void copy_vectors(local uchar *slice, const factor_reader *from, slicing cut, bool whole) {
  FOR_EACH_COPY(copy, cut) {
    copy_elements(target_of(slice, cut, copy), source_of(from, cut, copy), cut.vector, whole,
                  valid_elements(from, cut, copy), cut.folded && KEEP_WINDOWS);
  }
}

/* All loads go first, so that they are in flight together. */
INLINE void copy_one_by_one(local uchar *slice, const factor_reader *from, slicing cut) {
  T held[MOST_COPIES];
  FOR_EACH_COPY(copy, cut) {
    held[copy] = valid_elements(from, cut, copy) ? *source_of(from, cut, copy) : 0;
  }
  FOR_EACH_COPY(copy, cut) {
    *(local T *)target_of(slice, cut, copy) = held[copy];
  }
}

INLINE void load_slice(local uchar *slice, const factor_reader *from, slicing cut) {
  if (cut.vector == 1)
    copy_one_by_one(slice, from, cut);
  else if (cut.vector >= 4 && is_whole(from, cut))
    copy_vectors(slice, from, cut, true);
  else
    copy_vectors(slice, from, cut, false);
}
