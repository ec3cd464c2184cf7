/* The primitives in plain loops, so that any device can test the pipeline around them. */

INLINE void multiply_stage(float *sums, local const uchar *stage) {
  for (int i = 0; i < SUMS; i++) {
    uint2 place = run_place(i / 2);
    for (int depth = 0; depth < TILE_DEPTH; depth++) {
      local const uchar *a = stage + byte_of_element(A_DEEP, place.x, depth);
      local const uchar *b = stage + A_BYTES + byte_of_element(B_DEEP, place.y + i % 2, depth);
      sums[i] += READ(T, (local const T *)a) * READ(T, (local const T *)b);
    }
  }
}

#define await_products(sums, pending)
