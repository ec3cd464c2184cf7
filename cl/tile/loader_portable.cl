/*
 * The portable tier's loader. fetch_slice reads a work-item's part of a slice into registers, and
 * land_slice widens it into local memory, as [depth][size].
 */

/* The padding spreads a transposing store over the banks. */
#define PITCH(size) ((size) + 4)

typedef uint held_slice[MOST_COPIES][WORDS(T, 4)];

INLINE void fetch_slice(local accumulator *slice, held_slice held, const reader *from,
                        slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    UNROLL
    for (int word = 0; word < WORDS(T, 4); word++)
      held[copy][word] = 0;
    if (is_inside(from, cut, copy))
      load_words(held[copy],
                 from->data + (line_offset(from, cut, copy) + part_offset(from, cut, copy)),
                 cut.vector * sizeof(T));
  }
}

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
