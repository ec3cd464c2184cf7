/*
 * The loader of f32 for matrix units. land_slice splits each fetched element into TERMS terms. The
 * operand holds the slice of each term after that of the last, along the depth.
 */

/* The layout repeats every 8 lines, so most targets differ by constants. */
INLINE local uchar *target_of(local uchar *slice, slicing cut, int copy, int term) {
  int down = copy % own_lines(cut) * line_step(cut), across = copy / own_lines(cut) * 64;
  int deeper = term * TILE_DEPTH;
  return slice +
         byte_in_panels(64, line_of(cut, 0) + down % 8,
                        element_of(cut, 0) + (cut.k_major ? deeper : 0)) +
         byte_in_panels(64, down / 8 * 8 + (cut.k_major ? 0 : deeper), across);
}

INLINE void land_slice(local uchar *slice, held_slice held, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    float rests[4];
    UNROLL
    for (int i = 0; i < 4; i++)
      rests[i] = as_float(held[copy][i]);
    UNROLL
    for (int term = 0; term < TERMS; term++) {
      uint words[] = {take_terms(rests, term == TERMS - 1),
                      take_terms(rests + 2, term == TERMS - 1)};
      store_local_words(target_of(slice, cut, copy, term), words, cut.vector * sizeof(bf16));
    }
  }
}
