/*
 * NVIDIA's wgmma, on sm_90: each 128 work-items multiply 64 rows straight out of local memory, in
 * the background. The driver refuses these instructions in source, so they are written as marked
 * comments, which src/runtime/compile/retarget.c brings to life.
 */
#define SM90A(instruction) "//SM90A " instruction "\n"

/* clang-format off */
#define REGISTERS_64 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15" \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define REGISTERS_128 REGISTERS_64 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define REGISTERS_192 REGISTERS_128 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define REGISTERS_256 REGISTERS_192 \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define DESCRIPTORS_64 "%32, %33"
#define DESCRIPTORS_128 "%64, %65"
#define DESCRIPTORS_192 "%96, %97"
#define DESCRIPTORS_256 "%128, %129"

#define OPERANDS_8(s) "+f"((s)[0]), "+f"((s)[1]), "+f"((s)[2]), "+f"((s)[3])
#define OPERANDS_32(s) OPERANDS_8(s), OPERANDS_8(s + 4), OPERANDS_8(s + 8), OPERANDS_8(s + 12)
#define OPERANDS_64(s) OPERANDS_32(s), OPERANDS_32(s + 16)
#define OPERANDS_128(s) OPERANDS_64(s), OPERANDS_64(s + 32)
#define OPERANDS_192(s) OPERANDS_128(s), OPERANDS_64(s + 64)
#define OPERANDS_256(s) OPERANDS_128(s), OPERANDS_128(s + 64)
#define ALL_SUMS JOIN(OPERANDS_, TILE_COLUMNS)(sums)

#define TRANSPOSED_IF_DEEP_IS_0 "1"
#define TRANSPOSED_IF_DEEP_IS_1 "0"
#define TRANSPOSED(deep) JOIN(TRANSPOSED_IF_DEEP_IS_, deep)

#define WGMMA \
  SM90A("wgmma.mma_async.sync.aligned.m64n" TEXT_OF(TILE_COLUMNS) "k16." PTX_TYPES \
        " {" JOIN(REGISTERS_, TILE_COLUMNS) "}, " JOIN(DESCRIPTORS_, TILE_COLUMNS) \
        ", 1, 1, 1, " TRANSPOSED(A_DEEP) ", " TRANSPOSED(B_DEEP) ";")
/* clang-format on */

/* In units of 16 bytes: the address, from one panel to the next, and from 8 lines to the next. */
INLINE ulong describe_slice(uint address, bool deep, int depth) {
  const uint swizzled_128_bytes = 1U << 30;
  uint start = (address + depth * (deep ? 2 : 128)) / 16;
  return upsample(swizzled_128_bytes | 8 * 128 / 16, start + (PANEL_BYTES / 16 << 16));
}

INLINE void multiply_stage(float *sums, local const uchar *stage) {
  uint warpgroup = 0;
  /* Taken from one lane, so that the assembler knows that the descriptors are uniform. */
  __asm__("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;" : "=r"(warpgroup) : "r"(LOCAL_ID / 128));
  uint a = local_address(stage) + warpgroup * PANEL_BYTES, b = local_address(stage) + A_BYTES;
  __asm__ volatile(SM90A("wgmma.fence.sync.aligned;") : ALL_SUMS : : "memory");
  UNROLL
  for (int depth = 0; depth < TILE_DEPTH; depth += 16)
    __asm__ volatile(WGMMA:ALL_SUMS
                     : "l"(describe_slice(a, A_DEEP, depth)),
                       "l"(describe_slice(b, B_DEEP, depth)));
  __asm__ volatile(SM90A("wgmma.commit_group.sync.aligned;") : : : "memory");
}

#define await_products(sums, pending)                                                              \
  __asm__ volatile(SM90A("wgmma.wait_group.sync.aligned " TEXT_OF(pending) ";")                    \
                   : ALL_SUMS                                                                      \
                   :                                                                               \
                   : "memory")
