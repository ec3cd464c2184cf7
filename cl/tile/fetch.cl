/* Reading a work-item's part of a slice into registers, for loaders that convert it. */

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
