/* Kernels that find a device's limits. */

kernel void copy_probe(global uint4 *chunks, ulong count) {
  if (get_global_id(0) < count)
    chunks[count + get_global_id(0)] = chunks[get_global_id(0)];
}

float16 first_links(int chain) {
  return (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) +
         (float)(get_global_id(0) + 16 * chain);
}

void keep_alive(global float *result, float16 sum) {
  float8 eight = sum.lo + sum.hi;
  float total = dot(eight.lo, eight.hi);
  if (total < 0) /* Never, but the compiler must compute it. */
    *result = total;
}

/* On a GPU, two chains of 16 lanes hide the latency of the arithmetic. */
kernel void fma_probe(global float *result, float factor) {
  float16 a = first_links(0), b = first_links(1);
#pragma unroll 8
  for (int round = 0; round < FMA_ROUNDS; round++) {
    a = mad(a, factor, factor);
    b = mad(b, factor, factor);
  }
  keep_alive(result, a + b);
}

/* A CPU holds a chain in one or two registers, and needs more. This does three times the work. */
kernel void wide_fma_probe(global float *result, float factor) {
  float16 a = first_links(0), b = first_links(1), c = first_links(2), d = first_links(3),
          e = first_links(4), f = first_links(5);
  for (int round = 0; round < FMA_ROUNDS; round++) {
    a = a * factor + factor;
    b = b * factor + factor;
    c = c * factor + factor;
    d = d * factor + factor;
    e = e * factor + factor;
    f = f * factor + factor;
  }
  keep_alive(result, a + b + c + d + e + f);
}
