/* Adds up a product's parts into a contiguous matrix. A work-item takes an element. */
#define SPLITS_AT_ONCE 1 /* The large products are not split. */
#include "lstm/parts.cl"

KERNEL lstm_finish(long total, divisor columns, INPUT(REAL, parts), product_parts where,
                   OUTPUT(T, out)) {
  OPEN(parts), OPEN(out);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, row = element;
  if (element >= (index_t)total)
    return;
  index_t column = take_digit(&row, columns);
  WRITE(T, out + element, sum_of_parts(parts, where, row, column));
}
