/*
 * Filling a stage by TMA. Of the group's last two warps, each serves one factor. A factor with
 * A_WINDOWS or B_WINDOWS is read by im2col. With PLANES, the factors are f32 that has been split
 * into so many planes of terms, each with a tensor map and a part of the stage of its own.
 */
#include "gemm/tile.cl"

#include "arch/tma.cl"

#define MAPS_OF_FACTOR (PLANES ? PLANES : 1)

enum { SERVES_A = GROUP - 64, SERVES_B = GROUP - 32 };

typedef struct tma_factor {
  global const OPERAND *data;
  const matrix_layout *layout;
  const image_windows *windows;
  long plane_stride;
  int size;
  slicing cut;
  bool has_windows;
} tma_factor;

INLINE tma_tensor tensor_of_lines(tma_factor given, const gemm_problem *problem) {
  const matrix_layout *layout = given.layout;
  bool is_shared = problem->batch == 1 || layout->batch_stride == 0, k_major = given.cut.k_major;
  int depth = problem->depth;
  return (tma_tensor){.data = given.data,
                      .sizes = {k_major ? depth : given.size, k_major ? given.size : depth,
                                is_shared ? 1 : (int)problem->batch, 1},
                      .panel_lines = 64,
                      .strides = {k_major ? layout->rows.stride : layout->columns.stride,
                                  is_shared ? 0 : layout->batch_stride, 0}};
}

INLINE tma_tensor tensor_of_windows(tma_factor given) {
  const image_windows *windows = given.windows;
  tma_tensor tensor = {
      .data = given.data, .sizes = {windows->channels.value}, .panel_lines = 64, .is_im2col = true};
  UNROLL
  for (int a = 0; a < 4; a++) {
    tensor.sizes[1 + a] = windows->sizes[a];
    tensor.strides[a] = windows->strides[a];
  }
  UNROLL
  for (int a = 0; a < 3; a++) {
    tensor.lower[a] = windows->first_place[a];
    tensor.steps[a] = windows->place_step[a];
    tensor.upper[a] = tensor.lower[a] + ((int)windows->places[a].value - 1) * tensor.steps[a] + 1 -
                      windows->sizes[a];
  }
  return tensor;
}

INLINE tma_tensor tensor_of(tma_factor given, const gemm_problem *problem) {
  return given.has_windows ? tensor_of_windows(given) : tensor_of_lines(given, problem);
}

/* `maps` has room for those of both factors, and `drafts` for two. */
INLINE void map_factors(global tensor_map *maps, local tensor_map *drafts, tma_factor a,
                        tma_factor b, const gemm_problem *problem) {
  bool is_b = LOCAL_ID >= SERVES_B;
  if (LOCAL_ID < SERVES_A)
    return;
  tma_tensor tensor = is_b ? tensor_of(b, problem) : tensor_of(a, problem);
  NO_UNROLL
  for (int plane = 0; plane < MAPS_OF_FACTOR; plane++) {
    publish_map(maps + is_b * MAPS_OF_FACTOR + plane, drafts + is_b, tensor);
    tensor.data += is_b ? b.plane_stride : a.plane_stride;
  }
}

/* The digits of a number, of which the last takes the rest. */
INLINE int4 digits_of(index_t number, const divisor *bases) {
  int x = take_digit(&number, bases[0]), y = take_digit(&number, bases[1]),
      z = take_digit(&number, bases[2]);
  return (int4)(x, y, z, (int)number);
}

INLINE int4 three_of(const int *numbers, int fourth) {
  return (int4)(numbers[0], numbers[1], numbers[2], fourth);
}

INLINE void copy_slice(local uchar *slice, global const tensor_map *maps, tma_factor from,
                       int first, int depth, int batch, local mbarrier *full) {
  UNROLL
  for (int along = 0; along < LARGER(TILE_ROWS, TILE_COLUMNS); along += 64) {
    if (along >= from.cut.size)
      continue;
    index_t line = from.cut.k_major ? first + along : depth;
    index_t element = from.cut.k_major ? depth : first + along;
    int4 place = (int4)((int)element, (int)line, from.layout->batch_stride ? batch : 0, 0), tap = 0;
    if (from.has_windows) {
      const image_windows *windows = from.windows;
      int channel = take_digit(&element, windows->channels);
      place = three_of(windows->first_place, 0) +
              digits_of(line, windows->places) * three_of(windows->place_step, 1);
      tap = three_of(windows->first_tap, channel) +
            digits_of(element, windows->taps) * three_of(windows->tap_step, 0);
    }
    UNROLL
    for (int plane = 0; plane < MAPS_OF_FACTOR; plane++) {
      local uchar *panel = slice + plane * STAGE_BYTES + byte_in_panels(64, 0, along);
      if (from.has_windows)
        copy_windows(panel, maps + plane, 64, place, tap, full);
      else
        copy_panel(panel, maps + plane, 64, place, full);
    }
  }
}

INLINE void fill_by_tma(local uchar *stage, global const tensor_map *maps, tma_factor a,
                        tma_factor b, tile_place tile, int depth, local mbarrier *full) {
  if (LOCAL_ID == SERVES_A)
    copy_slice(stage, maps, a, tile.row, depth, tile.batch, full);
  else if (LOCAL_ID == SERVES_B)
    copy_slice(stage + A_BYTES, maps + MAPS_OF_FACTOR, b, tile.column, depth, tile.batch, full);
}
