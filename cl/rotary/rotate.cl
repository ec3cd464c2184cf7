/*
 * Turns the pairs of each head by the angles of its token. A work-item takes VECTOR pairs, whose
 * members are neighbours if INTERLEAVED, and else lie in the two halves. A kernel that LOOKS_UP
 * finds the angles by the token's position, and a bad one gives NaN.
 */
#include "common/fault.cl"
#include "common/vectors.cl"
#include "common/walk.cl"

#include "rotary/shape.h"

#define PLACE(by, at_token, at_column)                                                             \
  (batch * (index_t)(by).batch + (at_token) * (index_t)(by).token + head * (index_t)(by).head +    \
   (at_column) * (index_t)(by).column)

KERNEL rotary_rotate(INPUT(T, x), INPUT(T, cosines), INPUT(T, sines), INPUT(INDEX, positions),
                     OUTPUT(T, out), rotary_shape shape, FAULT) {
  OPEN(x), OPEN(cosines), OPEN(sines), OPEN(positions), OPEN(out);
  index_t batch = GROUP_ID * GROUP + LOCAL_ID;
  if (batch >= (index_t)shape.total)
    return;
  index_t pair = take_digit(&batch, shape.vectors) * VECTOR;
  index_t head = take_digit(&batch, shape.heads), token = take_digit(&batch, shape.tokens);
  index_t first = INTERLEAVED ? 2 * pair : pair;
  index_t second = first + (INTERLEAVED ? VECTOR : (index_t)shape.pairs);
  VALUE(T) values[2 * VECTOR], cosine[VECTOR], sine[VECTOR];
  long position = LOOKS_UP ? positions[PLACE(shape.positions, token, 0)] : token;
  LOAD(T, values, x + PLACE(shape.x, token, first), VECTOR);
  LOAD(T, values + VECTOR, x + PLACE(shape.x, token, second), VECTOR);

  if (LOOKS_UP && position < 0 && position >= -shape.rows)
    position += shape.rows;
  bool is_sound = !LOOKS_UP || IN_RANGE(position, shape.rows);
  index_t row = is_sound ? position : 0;
  LOAD(T, cosine, cosines + PLACE(shape.cosines, row, pair), VECTOR);
  LOAD(T, sine, sines + PLACE(shape.sines, row, pair), VECTOR);
  UNROLL
  for (int i = 0; i < VECTOR; i++) {
    int left = INTERLEAVED ? 2 * i : i, right = left + (INTERLEAVED ? 1 : VECTOR);
    VALUE(T) a = values[left], b = values[right], c = is_sound ? cosine[i] : NAN;
    values[left] = c * a - sine[i] * b;
    values[right] = sine[i] * a + c * b;
  }
  STORE(T, out + PLACE(shape.out, token, first), values, VECTOR);
  STORE(T, out + PLACE(shape.out, token, second), values + VECTOR, VECTOR);
}
