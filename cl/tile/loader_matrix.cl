/*
 * The loader of matrix units. fetch_slice starts to copy a slice into an operand, and land_slice
 * stores what that has left in registers, as it does without asynchronous copies.
 */

INLINE void multiply_stage(float *accumulators, local const uchar *stage, slicing a, slicing b) {
  multiply_operands(accumulators, b.size, (operand){stage, TILE_DEPTH, a.k_major},
                    (operand){stage + A_BYTES, TILE_DEPTH, b.k_major}, TILE_DEPTH, true);
}

INLINE global const T *source_of(const reader *from, slicing cut, int copy) {
  return displaced(displaced(from->data, part_offset(from, cut, copy)),
                   line_offset(from, cut, copy));
}

/* The layout repeats every 8 lines, so most targets differ by constants. */
INLINE local uchar *target_of(local uchar *slice, slicing cut, int copy) {
  int down = copy % own_lines(cut) * line_step(cut), across = copy / own_lines(cut) * 64;
  return slice + byte_in_panels(TILE_DEPTH, line_of(cut, 0) + down % 8, element_of(cut, 0)) +
         byte_in_panels(TILE_DEPTH, down / 8 * 8, across);
}

typedef uint held_slice[MOST_COPIES][4];

INLINE void copy_vectors(local uchar *slice, held_slice held, const reader *from, slicing cut,
                         bool ragged) {
  FOR_EACH_COPY(copy, cut) {
    int valid = !is_inside(from, cut, copy) ? 0
                : ragged                    ? valid_elements(from, cut, copy)
                                            : cut.vector;
    copy_elements(target_of(slice, cut, copy), held[copy], source_of(from, cut, copy), cut.vector,
                  !ragged, valid);
  }
}

/* All loads go first, so that they are in flight together. The whole group must call it. */
INLINE void copy_one_by_one(local uchar *slice, const reader *from, slicing cut) {
  T held[MOST_COPIES];
  FOR_EACH_COPY(copy, cut) {
    held[copy] = is_inside(from, cut, copy) ? *source_of(from, cut, copy) : 0;
  }
  if (SINKS_LOADS)
    barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_COPY(copy, cut) {
    *(local T *)target_of(slice, cut, copy) = held[copy];
  }
}

INLINE void fetch_slice(local uchar *slice, held_slice held, const reader *from, slicing cut) {
  if (cut.vector == 1)
    copy_one_by_one(slice, from, cut);
  else if (is_ragged(from, cut))
    copy_vectors(slice, held, from, cut, true);
  else
    copy_vectors(slice, held, from, cut, false);
}

INLINE void land_slice(local uchar *slice, held_slice held, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    if (cut.vector > 1)
      land_elements(target_of(slice, cut, copy), held[copy], cut.vector);
  }
}
