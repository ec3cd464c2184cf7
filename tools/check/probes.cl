/* Kernels that find a device's limits. */

kernel void copy_probe(global uint4 *chunks, ulong count) {
  if (get_global_id(0) < count)
    chunks[count + get_global_id(0)] = chunks[get_global_id(0)];
}

/* Two chains of 16 lanes hide the latency of the arithmetic. */
kernel void fma_probe(global float *result, float factor) {
  float16 a =
      (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (float)get_global_id(0);
  float16 b = a + 16;
#pragma unroll 8
  for (int round = 0; round < FMA_ROUNDS; round++) {
    a = mad(a, factor, factor);
    b = mad(b, factor, factor);
  }
  float8 eight = a.lo + a.hi + b.lo + b.hi;
  float total = dot(eight.lo, eight.hi);
  if (total < 0) /* Never, but the compiler must compute it. */
    *result = total;
}
