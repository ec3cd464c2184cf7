/* Filling a stage by TMA. Of the group's last two warps, each serves one factor. */
#include "gemm/tile.cl"

#include "arch/tma.cl"

enum { SERVES_A = GROUP - 64, SERVES_B = GROUP - 32 };

INLINE tma_tensor tma_tensor_of(global const T *data, const matrix_layout *layout, bool k_major,
                                int size, const gemm_problem *problem) {
  bool is_shared = problem->batch == 1 || layout->batch_stride == 0;
  int depth = problem->depth;
  return (tma_tensor){.data = data,
                      .sizes = {k_major ? depth : size, k_major ? size : depth,
                                is_shared ? 1 : (int)problem->batch, 1},
                      .panel_lines = 64,
                      .strides = {k_major ? layout->rows.stride : layout->columns.stride,
                                  is_shared ? 0 : layout->batch_stride, 0}};
}

/* `maps` and `drafts` have room for two. */
INLINE void map_factors(global tensor_map *maps, local tensor_map *drafts, global const T *a,
                        global const T *b, const gemm_problem *problem) {
  bool is_b = LOCAL_ID >= SERVES_B;
  if (LOCAL_ID >= SERVES_A)
    publish_map(maps + is_b, drafts + is_b,
                is_b ? tma_tensor_of(b, &problem->b, B_K_MAJOR, problem->columns, problem)
                     : tma_tensor_of(a, &problem->a, A_K_MAJOR, problem->rows, problem));
}

INLINE void copy_slice(local uchar *slice, global const tensor_map *map, slicing cut, int first,
                       int depth, int batch, local mbarrier *full) {
  UNROLL
  for (int along = 0; along < LARGER(TILE_ROWS, TILE_COLUMNS); along += 64)
    if (along < cut.size)
      copy_panel(slice + byte_in_panels(64, 0, along), map, 64,
                 cut.k_major ? (int4)(depth, first + along, batch, 0)
                             : (int4)(first + along, depth, batch, 0),
                 full);
}

INLINE void fill_by_tma(local uchar *stage, global const tensor_map *maps,
                        const gemm_problem *problem, tile_place tile, int depth,
                        local mbarrier *full) {
  if (LOCAL_ID == SERVES_A)
    copy_slice(stage, maps, A_SLICING, tile.row, depth, problem->a.batch_stride ? tile.batch : 0,
               full);
  else if (LOCAL_ID == SERVES_B)
    copy_slice(stage + A_BYTES, maps + 1, B_SLICING, tile.column, depth,
               problem->b.batch_stride ? tile.batch : 0, full);
}
