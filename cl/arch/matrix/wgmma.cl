/*
 * NVIDIA's wgmma, on sm_90: each 128 work-items multiply 64 rows straight out of local memory, in
 * the background. The driver refuses these instructions in source, so they are written as marked
 * comments, which src/runtime/compile/retarget.c brings to life.
 */
#define SM90A(instruction) "//SM90A " instruction "\n"

/* clang-format off */
#define REGISTERS_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define REGISTERS_64 REGISTERS_32 \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define REGISTERS_96 REGISTERS_64 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define REGISTERS_128 REGISTERS_96 \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define REGISTERS_160 REGISTERS_128 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define REGISTERS_192 REGISTERS_160 \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define REGISTERS_224 REGISTERS_192 \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"
#define REGISTERS_256 REGISTERS_224 \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

#define OPERANDS_8(s) "+f"((s)[0]), "+f"((s)[1]), "+f"((s)[2]), "+f"((s)[3])
#define OPERANDS_32(s) OPERANDS_8(s), OPERANDS_8(s + 4), OPERANDS_8(s + 8), OPERANDS_8(s + 12)
#define OPERANDS_64(s) OPERANDS_32(s), OPERANDS_32(s + 16)
#define OPERANDS_128(s) OPERANDS_64(s), OPERANDS_64(s + 32)
#define OPERANDS_160(s) OPERANDS_128(s), OPERANDS_32(s + 64)
#define OPERANDS_192(s) OPERANDS_128(s), OPERANDS_64(s + 64)
#define OPERANDS_256(s) OPERANDS_128(s), OPERANDS_128(s + 64)

/* Does `statement(n)`, where n is the literal number that the constant `columns` equals. */
#define WITH_LITERAL(columns, statement) \
  if (columns == 32) { statement(32); } \
  else if (TILE_COLUMNS >= 64 && columns == 64) { statement(64); } \
  else if (TILE_COLUMNS == 160 && columns == 160) { statement(160); } \
  else if (TILE_COLUMNS >= 128 && columns == 128) { statement(128); } \
  else if (TILE_COLUMNS >= 192 && columns == 192) { statement(192); } \
  else if (TILE_COLUMNS >= 256 && columns == 256) { statement(256); }

#define WGMMA(n, rest) \
  SM90A("wgmma.mma_async.sync.aligned.m64n" #n "k16." PTX_TYPES " {" REGISTERS_##n "}, " rest ";")

#define FROM_OPERANDS(n) \
  __asm__ volatile(WGMMA(n, "%[a], %[b], %[adds], 1, 1, %[a_across], %[b_across]") \
                   : OPERANDS_##n(accumulators) \
                   : [a] "l"(describe(a, top, at)), [b] "l"(describe(b, 0, at)), \
                     [adds] "n"((int)(adds || at > 0)), [a_across] "n"((int)!a.k_major), \
                     [b_across] "n"((int)!b.k_major))

#define FROM_REGISTERS(n) \
  __asm__ volatile(WGMMA(n, "{%[a0], %[a1], %[a2], %[a3]}, %[b], 1, 1, 1, %[b_across]") \
                   : OPERANDS_##n(accumulators) \
                   : [a0] "r"(a[at / 4]), [a1] "r"(a[at / 4 + 1]), [a2] "r"(a[at / 4 + 2]), \
                     [a3] "r"(a[at / 4 + 3]), [b] "l"(describe(b, 0, at)), \
                     [b_across] "n"((int)!b.k_major))

/* These name the accumulators, so that the compiler moves no use of them across. */
#define FENCE(n) \
  __asm__ volatile(SM90A("wgmma.fence.sync.aligned;") : OPERANDS_##n(accumulators) : : "memory")
#define WAIT(n) \
  __asm__ volatile(SM90A("wgmma.wait_group.sync.aligned %[pending];") \
                   : OPERANDS_##n(accumulators) : [pending] "n"(pending) : "memory")
#define COMMIT() __asm__ volatile(SM90A("wgmma.commit_group.sync.aligned;") : : : "memory")
/* clang-format on */

/* Taken from one lane, so that the assembler knows that all lanes have the same. */
INLINE uint warpgroup_number(void) {
  uint number = 0;
  __asm__("shfl.sync.idx.b32 %0, %1, 0, 31, 0xffffffff;" : "=r"(number) : "r"(LOCAL_ID / 128));
  return number;
}

/*
 * In units of 16 bytes: the address, from one panel to the next, and from 8 lines to the next.
 * `across` is a multiple of 64.
 */
INLINE ulong describe(operand factor, uint across, int depth) {
  const uint swizzled_128_bytes = 1U << 30;
  uint first = local_address(factor.data) + across / 64 * byte_of(factor, 64, 0);
  uint start = first / 16 + byte_of(factor, 0, factor.first + depth) / 16;
  return upsample(swizzled_128_bytes | 8 * 128 / 16, start + (factor.lines * 128 / 16 << 16));
}

INLINE void multiply_operands(float *accumulators, int columns, operand a, operand b, int depth,
                              bool adds) {
  uint top = warpgroup_number() * 64;
  WITH_LITERAL(columns, FENCE)
  FOR_EACH_16_OF(at, depth){WITH_LITERAL(columns, FROM_OPERANDS)} COMMIT();
}

/* `a` must stay as it is until the product is done. */
INLINE void multiply_registers(float *accumulators, int columns, uint *a, operand b, int depth) {
  FOR_EACH_16_OF(at, depth) { /* It must be complete before the fence. */
    __asm__ volatile(""
                     : "+r"(a[at / 4]), "+r"(a[at / 4 + 1]), "+r"(a[at / 4 + 2]),
                       "+r"(a[at / 4 + 3]));
  }
  WITH_LITERAL(columns, FENCE)
  FOR_EACH_16_OF(at, depth){WITH_LITERAL(columns, FROM_REGISTERS)} COMMIT();
}

INLINE void await_products(float *accumulators, int columns,
                           int pending){WITH_LITERAL(columns, WAIT)}

/* Lets the instruction see what was stored into an operand, beside a barrier. TMA needs none. */
INLINE void expose_operands(void) {
  __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
}
