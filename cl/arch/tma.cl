/*
 * Hopper's tensor memory accelerator (TMA), which copies a whole panel of an operand on one
 * instruction. It reads through a tensor map, and gives zeros past the edges. Other tiers emulate
 * it.
 */
#include "arch/mbarrier.cl"

/*
 * Matrices of evenly spaced lines, in a batch of two dimensions. The sizes are those of a line, of
 * a matrix and of the batch, and the strides, multiples of 8, go with all but the first.
 *
 * Or else, for im2col, images: the sizes are the channels, the three axes and the images. Then a
 * panel's lines are the places of a box, which runs from `lower` to `upper` past an image's last
 * place in `steps`, and on into the next image.
 */
typedef struct tma_tensor {
  global const OPERAND *data;
  long strides[4];
  int sizes[5], panel_lines;
  int lower[3], upper[3], steps[3];
  bool is_im2col;
} tma_tensor;

#if HAS_ROLES

typedef struct tensor_map {
  uint opaque[TENSOR_MAP_BYTES / sizeof(uint)];
} tensor_map;

#define SET_FIELD(field, bits, value)                                                              \
  SM90A("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " value ";")

/*
 * No instruction sets the mode or the box. These are the bits that CUDA's cuTensorMapEncodeIm2col
 * writes for sm_90, which is why im2col has a self-test of its own.
 */
INLINE void turn_to_im2col(local tensor_map *draft, const tma_tensor *given) {
  enum { MODE_WORD = 2, BOX_WORD = 14, LINES_WORD = 15, CORNER_BITS = 5 };
  /* clang-format off */
  __asm__ volatile(
      SET_FIELD("rank", "b32", "4")
      SET_FIELD("global_dim", "b32", "4, %1")
      SET_FIELD("global_stride", "b64", "3, %2")
      SET_FIELD("element_stride", "b32", "1, %3")
      SET_FIELD("element_stride", "b32", "2, %4")
      SET_FIELD("element_stride", "b32", "3, %5")
      SET_FIELD("element_stride", "b32", "4, 1")
      :
      : "r"(local_address(draft)), "r"(given->sizes[4]), "l"(given->strides[3] * sizeof(OPERAND)),
        "r"(given->steps[0]), "r"(given->steps[1]), "r"(given->steps[2])
      : "memory");
  /* clang-format on */
  uint box = 0, mask = (1 << CORNER_BITS) - 1;
  UNROLL
  for (int a = 0; a < 3; a++)
    box |= ((given->lower[a] & mask) | (given->upper[a] & mask) << 16) << a * CORNER_BITS;
  draft->opaque[MODE_WORD] |= 1;
  draft->opaque[BOX_WORD] = box;
  draft->opaque[LINES_WORD] = given->panel_lines - 1;
}

/*
 * The 32 work-items of a warp call this together, and the first of them may then use the map. The
 * host cannot write it, since it does not know a buffer's address. Map and draft are aligned to
 * their size.
 */
INLINE void publish_map(global tensor_map *map, local tensor_map *draft, tma_tensor given) {
  draft->opaque[LOCAL_ID % 32] = 0;
  __asm__ volatile("bar.warp.sync 0xffffffff;" : : : "memory");
  /* clang-format off */
  if (LOCAL_ID % 32 == 0)
    __asm__ volatile(
        SET_FIELD("global_address", "b64", "%1")
        SET_FIELD("rank", "b32", "3")         /* Less one. */
        SET_FIELD("elemtype", "b32", "1")     /* 16 bits. */
        SET_FIELD("swizzle_mode", "b32", "3") /* In lines of 128 bytes. */
        SET_FIELD("global_dim", "b32", "0, %2")
        SET_FIELD("global_dim", "b32", "1, %3")
        SET_FIELD("global_dim", "b32", "2, %4")
        SET_FIELD("global_dim", "b32", "3, %5")
        SET_FIELD("global_stride", "b64", "0, %6")
        SET_FIELD("global_stride", "b64", "1, %7")
        SET_FIELD("global_stride", "b64", "2, %8")
        SET_FIELD("box_dim", "b32", "0, 64")
        SET_FIELD("box_dim", "b32", "1, %9")
        SET_FIELD("box_dim", "b32", "2, 1")
        SET_FIELD("box_dim", "b32", "3, 1")
        SET_FIELD("element_stride", "b32", "0, 1")
        SET_FIELD("element_stride", "b32", "1, 1")
        SET_FIELD("element_stride", "b32", "2, 1")
        SET_FIELD("element_stride", "b32", "3, 1")
        :
        : "r"(local_address(draft)), "l"(given.data), "r"(given.sizes[0]), "r"(given.sizes[1]),
          "r"(given.sizes[2]), "r"(given.sizes[3]), "l"(given.strides[0] * sizeof(OPERAND)),
          "l"(given.strides[1] * sizeof(OPERAND)), "l"(given.strides[2] * sizeof(OPERAND)),
          "r"(given.panel_lines)
        : "memory");
  /* clang-format on */
  if (LOCAL_ID % 32 == 0 && given.is_im2col)
    turn_to_im2col(draft, &given);
  __asm__ volatile("bar.warp.sync 0xffffffff;"
                   "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu."
                   "sync.aligned [%0], [%1], 128;"
                   "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
                   /* Else a copy may overtake the fence, and find an older map at this address. */
                   "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
                   :
                   : "l"(map), "r"(local_address(draft))
                   : "memory");
}

/*
 * One work-item calls these before it arrives at the mbarrier, which then waits for the copy too.
 * A panel has the `lines` that its map was made for, and begins at the coordinates `at`.
 */
INLINE void copy_panel(local uchar *to, global const tensor_map *map, int lines, int4 at,
                       local mbarrier *full) {
  __asm__ volatile("mbarrier.expect_tx.shared.b64 [%6], %7;"
                   "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes "
                   "[%0], [%1, {%2, %3, %4, %5}], [%6];"
                   :
                   : "r"(local_address(to)), "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w),
                     "r"(local_address(full)), "r"(lines * 128)
                   : "memory");
}

/* For im2col. It begins at a `place` of the box, whose last coordinate is the image, and reads each
 * place moved by `tap`. That is not negative, and its last coordinate is the first channel. */
INLINE void copy_windows(local uchar *to, global const tensor_map *map, int lines, int4 place,
                         int4 tap, local mbarrier *full) {
  __asm__ volatile(
      "mbarrier.expect_tx.shared.b64 [%10], %11;"
      "cp.async.bulk.tensor.5d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3, %4, %5, %6}], [%10], {%7, %8, %9};"
      :
      : "r"(local_address(to)), "l"(map), "r"(tap.w), "r"(place.x), "r"(place.y), "r"(place.z),
        "r"(place.w), "h"((ushort)tap.x), "h"((ushort)tap.y), "h"((ushort)tap.z),
        "r"(local_address(full)), "r"(lines * 128)
      : "memory");
}

INLINE void copy_vectors_of_16(local uint4 *to, global const uint4 *from, int count,
                               local mbarrier *full) {
  __asm__ volatile("mbarrier.expect_tx.shared.b64 [%3], %2;"
                   "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                   "[%0], [%1], %2, [%3];"
                   :
                   : "r"(local_address(to)), "l"(from), "r"(16 * count), "r"(local_address(full))
                   : "memory");
}

#else

typedef tma_tensor tensor_map;

INLINE void publish_map(global tensor_map *map, local tensor_map *draft, tma_tensor given) {
  if (LOCAL_ID % 32 == 0)
    *map = given;
}

INLINE void copy_panel(local uchar *to, global const tensor_map *map, int lines, int4 at,
                       local mbarrier *full) {
  global const OPERAND *matrix = map->data + at.z * map->strides[1] + at.w * map->strides[2];
  for (int down = 0; down < map->panel_lines; down++)
    for (int across = 0; across < 64; across++) {
      bool is_inside = at.x + across < map->sizes[0] && at.y + down < map->sizes[1] &&
                       at.z < map->sizes[2] && at.w < map->sizes[3];
      *(local OPERAND *)(to + byte_in_panels(lines, down, across)) =
          is_inside ? matrix[(at.y + down) * map->strides[0] + at.x + across] : 0;
    }
}

INLINE void copy_windows(local uchar *to, global const tensor_map *map, int lines, int4 place,
                         int4 tap, local mbarrier *full) {
  int at[] = {place.x, place.y, place.z, place.w}, moved[] = {tap.x, tap.y, tap.z, 0};
  for (int down = 0; down < map->panel_lines; down++) {
    bool is_inside = true;
    long offset = tap.w;
    for (int a = 0; a < 4; a++) {
      is_inside &= at[a] + moved[a] >= 0 && at[a] + moved[a] < map->sizes[1 + a];
      offset += (at[a] + moved[a]) * map->strides[a];
    }
    for (int across = 0; across < 64; across++)
      *(local OPERAND *)(to + byte_in_panels(lines, down, across)) =
          is_inside && tap.w + across < map->sizes[0] ? map->data[offset + across] : 0;
    int a = 0;
    for (; a < 3 && (at[a] += map->steps[a]) >= map->sizes[1 + a] + map->upper[a]; a++)
      at[a] = map->lower[a];
    at[3] += a == 3;
  }
}

INLINE void copy_vectors_of_16(local uint4 *to, global const uint4 *from, int count,
                               local mbarrier *full) {
  for (int i = 0; i < count; i++)
    to[i] = from[i];
}

#endif
