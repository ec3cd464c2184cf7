/*
 * Hopper's tensor memory accelerator, which copies a whole panel of a stage on one instruction. It
 * reads the matrices through a map, and gives zeros past their edges. Other tiers emulate it.
 */
#include "arch/relay.cl"

/* Evenly spaced lines of `length` elements. The strides are multiples of 8. */
typedef struct lined_batch {
  global const T *data;
  int length, lines, batch;
  long pitch, batch_stride;
} lined_batch;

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
INLINE void publish_map(global tensor_map *map, local tensor_map *draft, lined_batch given) {
  draft->opaque[LOCAL_ID % 32] = 0;
  __asm__ volatile("bar.warp.sync 0xffffffff;" : : : "memory");
  /* clang-format off */
  if (LOCAL_ID % 32 == 0)
    __asm__ volatile(
        SET_FIELD("global_address", "b64", "%1")
        SET_FIELD("rank", "b32", "2")         /* Less one. */
        SET_FIELD("elemtype", "b32", "1")     /* 16 bits. */
        SET_FIELD("swizzle_mode", "b32", "3") /* In lines of 128 bytes. */
        SET_FIELD("global_dim", "b32", "0, %2")
        SET_FIELD("global_dim", "b32", "1, %3")
        SET_FIELD("global_dim", "b32", "2, %4")
        SET_FIELD("global_stride", "b64", "0, %5")
        SET_FIELD("global_stride", "b64", "1, %6")
        SET_FIELD("box_dim", "b32", "0, 64")
        SET_FIELD("box_dim", "b32", "1, 64")
        SET_FIELD("box_dim", "b32", "2, 1")
        SET_FIELD("element_stride", "b32", "0, 1")
        SET_FIELD("element_stride", "b32", "1, 1")
        SET_FIELD("element_stride", "b32", "2, 1")
        :
        : "r"(local_address(draft)), "l"(given.data), "r"(given.length), "r"(given.lines),
          "r"(given.batch), "l"(given.pitch * sizeof(T)), "l"(given.batch_stride * sizeof(T))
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

/* One work-item calls this, before it raises the signal. That then waits for the panel too. */
INLINE void copy_panel(local uchar *to, global const tensor_map *map, int element, int line,
                       int batch, local ulong *filled) {
  __asm__ volatile("mbarrier.expect_tx.shared.b64 [%5], %6;"
                   "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                   "[%0], [%1, {%2, %3, %4}], [%5];"
                   :
                   : "r"(local_address(to)), "l"(map), "r"(element), "r"(line), "r"(batch),
                     "r"(local_address(filled)), "n"(PANEL_BYTES)
                   : "memory");
}

#else

typedef lined_batch tensor_map;

INLINE void publish_map(global tensor_map *map, local tensor_map *draft, lined_batch given) {
  if (LOCAL_ID % 32 == 0)
    *map = given;
}

INLINE void copy_panel(local uchar *to, global const tensor_map *map, int element, int line,
                       int batch, local ulong *filled) {
  global const T *matrix = map->data + batch * map->batch_stride;
  for (int down = 0; down < 64; down++)
    for (int across = 0; across < 64; across++) {
      bool is_inside =
          batch < map->batch && line + down < map->lines && element + across < map->length;
      *(local T *)(to + byte_in_slice(down, across)) =
          is_inside ? matrix[(line + down) * map->pitch + element + across] : 0;
    }
}

#endif
