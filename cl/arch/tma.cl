/*
 * Hopper's tensor memory accelerator (TMA), which copies a whole panel of an operand on one
 * instruction. It reads through a tensor map, and gives zeros past the edges. Other tiers emulate
 * it.
 */
#include "arch/mbarrier.cl"

/*
 * Matrices of evenly spaced lines, in a batch of two dimensions. The sizes are those of a line, of
 * a matrix and of the batch, and the strides, multiples of 8, go with the last three.
 */
typedef struct tma_tensor {
  global const T *data;
  int sizes[4], panel_lines;
  long strides[3];
} tma_tensor;

#if HAS_ROLES

typedef struct tensor_map {
  uint opaque[TENSOR_MAP_BYTES / sizeof(uint)];
} tensor_map;

#define SET_FIELD(field, bits, value)                                                              \
  SM90A("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " value ";")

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
          "r"(given.sizes[2]), "r"(given.sizes[3]), "l"(given.strides[0] * sizeof(T)),
          "l"(given.strides[1] * sizeof(T)), "l"(given.strides[2] * sizeof(T)),
          "r"(given.panel_lines)
        : "memory");
  /* clang-format on */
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
  global const T *matrix = map->data + at.z * map->strides[1] + at.w * map->strides[2];
  for (int down = 0; down < map->panel_lines; down++)
    for (int across = 0; across < 64; across++) {
      bool is_inside = at.x + across < map->sizes[0] && at.y + down < map->sizes[1] &&
                       at.z < map->sizes[2] && at.w < map->sizes[3];
      *(local T *)(to + byte_in_panels(lines, down, across)) =
          is_inside ? matrix[(at.y + down) * map->strides[0] + at.x + across] : 0;
    }
}

INLINE void copy_vectors_of_16(local uint4 *to, global const uint4 *from, int count,
                               local mbarrier *full) {
  for (int i = 0; i < count; i++)
    to[i] = from[i];
}

#endif
