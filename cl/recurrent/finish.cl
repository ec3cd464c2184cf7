/* Adds up a product's parts, and a contiguous `addend` or null. A work-item takes an element. */
#include "recurrent/pieces.cl"

KERNEL recurrent_finish(long total, divisor columns, INPUT(REAL, parts), product_parts where,
                        INPUT(REAL, addend), OUTPUT(OUT, out), WALK(3) walk) {
  OPEN(parts), OPEN(addend), OPEN(out);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, row = element;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&row, columns);
  REAL sum = sum_of_parts(parts, where, 0, row, column, 1); /* Large products have few splits. */
  WRITE(OUT, out + OFFSET_OF(walk, element), addend ? sum + addend[element] : sum);
}
