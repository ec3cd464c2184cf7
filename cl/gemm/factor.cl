/*
 * Which elements of a factor's slices a work-item copies, and where they lie. A slice is TILE_DEPTH
 * deep. It is read in lines, which run along the depth if the factor is deep, else across it. The
 * LOADERS last work-items take LINE_PART(size, deep) elements of several lines at a time, a vector
 * for each work-item.
 */
#include "gemm/tile.cl"

#ifndef LOADERS
#define LOADERS GROUP
#endif

/* Constants, so that all that depends on them folds away. */
typedef struct slicing {
  int size, vector;
  bool deep;
  bool folded; /* Its lines are not evenly spaced. */
} slicing;

#define A_SLICING ((slicing){TILE_ROWS, A_VECTOR, A_DEEP, A_FOLDED})
#define B_SLICING ((slicing){TILE_COLUMNS, B_VECTOR, B_DEEP, B_FOLDED})

#define COPIES(size, vector) (((size)*TILE_DEPTH / (vector) + LOADERS - 1) / LOADERS)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MOST_COPIES LARGER(COPIES(TILE_ROWS, A_VECTOR), COPIES(TILE_COLUMNS, B_VECTOR))
#define MOST_PARTS 4

#define FOR_EACH_COPY(copy, cut)                                                                   \
  UNROLL                                                                                           \
  for (int copy = 0; copy < MOST_COPIES; copy++)                                                   \
    if (copy < COPIES(cut.size, cut.vector))

INLINE int slice_lines(slicing cut) {
  return cut.deep ? cut.size : TILE_DEPTH;
}
INLINE int part_length(slicing cut) {
  return LINE_PART(cut.size, cut.deep);
}
INLINE int line_step(slicing cut) {
  return LOADERS * cut.vector / part_length(cut);
}
INLINE int own_lines(slicing cut) {
  return (slice_lines(cut) + line_step(cut) - 1) / line_step(cut);
}

/* Where in the slice this work-item's `copy`th vector begins. */
INLINE int line_of(slicing cut, int copy) {
  return (uint)LOCAL_ID % LOADERS * cut.vector / part_length(cut) +
         copy % own_lines(cut) * line_step(cut);
}
INLINE int element_of(slicing cut, int copy) {
  return (uint)LOCAL_ID % LOADERS * cut.vector % part_length(cut) +
         copy / own_lines(cut) * part_length(cut);
}

typedef struct factor_reader {
  global const T *data;
  index_t lines[MOST_COPIES], parts[MOST_PARTS]; /* The offsets of this work-item's. */
  index_t lines_left, elements_left;             /* From its first vector on. */
} factor_reader;

/* Aims at the lines, or else at the elements, from `first` to `end` of an axis. */
INLINE void aim(factor_reader *reader, slicing cut, bool at_lines, const gemm_axis *along,
                index_t first, index_t end) {
  if (at_lines) {
    reader->lines_left = end - first - line_of(cut, 0);
    FOR_EACH_COPY(i, cut) {
      index_t line = first + line_of(cut, 0), stride = along->stride;
      if (i < own_lines(cut))
        reader->lines[i] = cut.folded ? offset_on(along, line + i * line_step(cut))
                                      : line * stride + i * line_step(cut) * stride;
    }
  } else {
    reader->elements_left = end - first - element_of(cut, 0);
    UNROLL
    for (int i = 0; i < MOST_PARTS; i++)
      if (i * own_lines(cut) < COPIES(cut.size, cut.vector))
        reader->parts[i] = offset_on(along, first + element_of(cut, i * own_lines(cut)));
  }
}

/* Declares readers for the tile's rows of a and columns of b. */
#define OPEN_FACTORS(from_a, from_b)                                                               \
  factor_reader from_a, from_b;                                                                    \
  from_a.data = a + a_offset + tile.batch * (index_t)problem.a.batch_stride;                       \
  from_b.data = b + b_offset + tile.batch * (index_t)problem.b.batch_stride;                       \
  aim(&from_a, A_SLICING, A_DEEP, &problem.a.rows, tile.row, problem.rows);                        \
  aim(&from_b, B_SLICING, B_DEEP, &problem.b.rows, tile.column, problem.columns)

/* Moves them to the slices that begin at `depth`. */
INLINE void seek_factors(factor_reader *from_a, factor_reader *from_b, const gemm_problem *problem,
                         index_t depth, index_t depth_end) {
  aim(from_a, A_SLICING, !A_DEEP, &problem->a.columns, depth, depth_end);
  aim(from_b, B_SLICING, !B_DEEP, &problem->b.columns, depth, depth_end);
}

/* A vector lies at the sum of these two. */
INLINE index_t line_offset(const factor_reader *from, slicing cut, int copy) {
  return from->lines[copy % own_lines(cut)];
}
INLINE index_t part_offset(const factor_reader *from, slicing cut, int copy) {
  return from->parts[copy / own_lines(cut)];
}

/* Whether a vector begins within the factor, and how many of its elements lie there if so. */
INLINE bool is_inside(const factor_reader *from, slicing cut, int copy) {
  return (copy % own_lines(cut) * line_step(cut) < from->lines_left) &
         (copy / own_lines(cut) * part_length(cut) < from->elements_left);
}
INLINE int valid_elements(const factor_reader *from, slicing cut, int copy) {
  return min(from->elements_left - copy / own_lines(cut) * part_length(cut), (index_t)cut.vector);
}

/* Whether the factor may end within one of the slice's vectors. The same for the whole group. */
INLINE bool is_ragged(const factor_reader *from, slicing cut) {
  index_t left = from->elements_left + element_of(cut, 0);
  return left < (cut.deep ? TILE_DEPTH : cut.size) && left & (cut.vector - 1);
}
