/* The primitives in plain loops, so that any device can test the pipelines around them. */

INLINE void multiply_operands(float *accumulators, int columns, operand a, operand b, int depth,
                              bool adds) {
  for (int i = 0; i < ACCUMULATORS(columns); i++) {
    uint2 place = place_of(columns, i);
    float sum = adds ? accumulators[i] : 0;
    for (int at = 0; at < depth; at++)
      sum += READ(OPERAND, (local const OPERAND *)(a.data + byte_of(a, place.x, a.first + at))) *
             READ(OPERAND, (local const OPERAND *)(b.data + byte_of(b, place.y, b.first + at)));
    accumulators[i] = sum;
  }
}
