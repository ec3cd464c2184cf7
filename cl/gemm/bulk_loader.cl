/* Filling a stage with whole panels. Of the group's last two warps, each serves one factor. */
#include "arch/bulk_copy.cl"
#include "gemm/loader.cl"

enum { SERVES_A = GROUP - 64, SERVES_B = GROUP - 32 };

INLINE lined_batch lines_of(global const T *data, const gemm_layout *layout, bool deep, int size,
                            const gemm_problem *problem) {
  bool is_shared = problem->batch == 1 || layout->batch_stride == 0;
  return (lined_batch){.data = data,
                       .length = deep ? (int)problem->depth : size,
                       .lines = deep ? size : (int)problem->depth,
                       .batch = is_shared ? 1 : (int)problem->batch,
                       .pitch = deep ? layout->rows.stride : layout->columns.stride,
                       .batch_stride = is_shared ? 0 : layout->batch_stride};
}

/* `maps` and `drafts` have room for two. */
INLINE void map_factors(global tensor_map *maps, local tensor_map *drafts, global const T *a,
                        global const T *b, const gemm_problem *problem) {
  bool is_b = LOCAL_ID >= SERVES_B;
  if (LOCAL_ID >= SERVES_A)
    publish_map(maps + is_b, drafts + is_b,
                is_b ? lines_of(b, &problem->b, B_DEEP, problem->columns, problem)
                     : lines_of(a, &problem->a, A_DEEP, problem->rows, problem));
}

INLINE void load_panels(local uchar *slice, global const tensor_map *map, slicing cut, int first,
                        int depth, int batch, local ulong *filled) {
  UNROLL
  for (int along = 0; along < LARGER(TILE_ROWS, TILE_COLUMNS); along += 64)
    if (along < cut.size)
      copy_panel(slice + byte_in_slice(0, along), map, cut.deep ? depth : first + along,
                 cut.deep ? first + along : depth, batch, filled);
}

INLINE void load_in_bulk(local uchar *stage, global const tensor_map *maps,
                         const gemm_problem *problem, tile_place tile, int depth,
                         local ulong *filled) {
  if (LOCAL_ID == SERVES_A)
    load_panels(stage, maps, A_SLICING, tile.row, depth, problem->a.batch_stride ? tile.batch : 0,
                filled);
  else if (LOCAL_ID == SERVES_B)
    load_panels(stage + A_BYTES, maps + 1, B_SLICING, tile.column, depth,
                problem->b.batch_stride ? tile.batch : 0, filled);
}
