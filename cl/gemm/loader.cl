/* Filling a stage from strided factors. What lies past a factor's edge becomes zero. */
#include "arch/async_copy.cl"
#include "gemm/stage.cl"
#include "gemm/tile.cl"

/*
 * Defines name(slice, lines). A work-item keeps to one place in the lines, and moves down by
 * multiples of 8 lines where it can, so that its addresses differ by constants.
 */
#define DEFINE_LOADER(name, size, deep, vector)                                                    \
  enum {                                                                                           \
    name##_lines = deep ? size : TILE_DEPTH,                                                       \
    name##_elements = deep ? TILE_DEPTH : size,                                                    \
    name##_step = GROUP / (64 / vector),                                                           \
    name##_copies = size / name##_step                                                             \
  };                                                                                               \
  INLINE void name##_part(local uchar *slice, factor_lines from, bool whole) {                     \
    uint first_line = (uint)LOCAL_ID / (64 / vector),                                              \
         first = (uint)LOCAL_ID % (64 / vector) * vector;                                          \
    global const IN *source = from.corner + (index_t)first_line * from.line_stride;                \
    IN held[name##_copies];                                                                        \
    UNROLL                                                                                         \
    for (int i = 0; i < name##_copies; i++) {                                                      \
      int down = i * name##_step % name##_lines,                                                   \
          element = first + i * name##_step / name##_lines * 64;                                   \
      int line = first_line + down;                                                                \
      int valid =                                                                                  \
          line < from.lines ? clamp(from.elements - element, (index_t)0, (index_t)vector) : 0;     \
      if (vector > 1)                                                                              \
        copy_elements(slice + byte_in_slice(line, element),                                        \
                      source + down * from.line_stride + element, vector, whole, valid);           \
      else                                                                                         \
        held[i] = valid ? source[down * from.line_stride + element * from.element_stride] : 0;     \
    }                                                                                              \
    UNROLL                                                                                         \
    for (int i = 0; i < name##_copies; i++)                                                        \
      if (vector == 1)                                                                             \
        *(local IN *)(slice + byte_in_slice(first_line + i * name##_step % name##_lines,           \
                                            first + i * name##_step / name##_lines * 64)) =        \
            held[i];                                                                               \
  }                                                                                                \
  INLINE void name(local uchar *slice, factor_lines from) {                                        \
    if (vector == 8 && from.lines >= name##_lines && from.elements >= name##_elements)             \
      name##_part(slice, from, true);                                                              \
    else                                                                                           \
      name##_part(slice, from, false);                                                             \
  }

DEFINE_LOADER(load_a, TILE_ROWS, A_DEEP, A_VECTOR)
DEFINE_LOADER(load_b, TILE_COLUMNS, B_DEEP, B_VECTOR)
