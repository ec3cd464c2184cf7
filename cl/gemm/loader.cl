/* Filling a stage from strided factors. What lies past a factor's edge becomes zero. */
#include "arch/async_copy.cl"
#include "gemm/stage.cl"

/* A line of a panel. */
#define LINE_PART(size, deep) 64
#include "gemm/factor.cl"

INLINE global const T *source_of(const factor_reader *from, slicing cut, int copy) {
  return displaced(displaced(from->data, part_offset(from, cut, copy)),
                   line_offset(from, cut, copy));
}

/* The layout repeats every 8 lines, so most targets differ by constants. */
INLINE local uchar *target_of(local uchar *slice, slicing cut, int copy) {
  int down = copy % own_lines(cut) * line_step(cut), across = copy / own_lines(cut) * 64;
  return slice + byte_in_slice(line_of(cut, 0) + down % 8, element_of(cut, 0)) +
         byte_in_slice(down / 8 * 8, across);
}

typedef uint held_slice[MOST_COPIES][4];

INLINE void copy_vectors(local uchar *slice, held_slice held, const factor_reader *from,
                         slicing cut, bool ragged) {
  FOR_EACH_COPY(copy, cut) {
    int valid = !is_inside(from, cut, copy) ? 0
                : ragged                    ? valid_elements(from, cut, copy)
                                            : cut.vector;
    copy_elements(target_of(slice, cut, copy), held[copy], source_of(from, cut, copy), cut.vector,
                  !ragged, valid);
  }
}

/* All loads go first, so that they are in flight together. */
INLINE void copy_one_by_one(local uchar *slice, const factor_reader *from, slicing cut) {
  T held[MOST_COPIES];
  FOR_EACH_COPY(copy, cut) {
    held[copy] = is_inside(from, cut, copy) ? *source_of(from, cut, copy) : 0;
  }
  FOR_EACH_COPY(copy, cut) {
    *(local T *)target_of(slice, cut, copy) = held[copy];
  }
}

INLINE void load_slice(local uchar *slice, held_slice held, const factor_reader *from,
                       slicing cut) {
  if (cut.vector == 1)
    copy_one_by_one(slice, from, cut);
  else if (is_ragged(from, cut))
    copy_vectors(slice, held, from, cut, true);
  else
    copy_vectors(slice, held, from, cut, false);
}

/* Stores what load_slice has left in registers, as it does without asynchronous copies. */
INLINE void land_slice(local uchar *slice, held_slice held, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    if (cut.vector > 1)
      land_elements(target_of(slice, cut, copy), held[copy], cut.vector);
  }
}
