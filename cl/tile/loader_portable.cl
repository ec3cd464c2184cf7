/* The portable tier's loader. land_slice widens a fetched slice into local memory, as
 * [depth][size]. */

/* The padding spreads a transposing store over the banks. */
#define PITCH(size) ((size) + 4)

INLINE void land_slice(local accumulator *slice, held_slice held, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    int line = line_of(cut, copy), element = element_of(cut, copy);
    if (line_step(cut) > slice_lines(cut) && line >= slice_lines(cut))
      continue;
    UNROLL
    for (int i = 0; i < 4; i++)
      if (i < cut.vector)
        slice[cut.k_major ? (element + i) * PITCH(cut.size) + line
                          : line * PITCH(cut.size) + element + i] = UNPACK(T, held[copy], i);
  }
}
