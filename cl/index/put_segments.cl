/* Puts the last entry of each segment into the table. A UNIT has the bits of an element. */
#include "index/segments.cl"

KERNEL index_put_segments(SEGMENTS(UNIT), OUTPUT(UNIT, table)) {
  OPEN(places), OPEN(order), OPEN(values), OPEN(table);
  index_t entry, column;
  if (!find_share(shape, &entry, &column))
    return;
  index_t place = places[entry];
  if (place < 0 || (entry + 1 < (index_t)shape.entries && places[entry + 1] == place))
    return;
  values += OFFSET_OF(entries, line_start(shape, entry) + (index_t)order[entry]);
  uint words[WORDS(UNIT, VECTOR)];
  load_words(words, values + OFFSET_OF(values_columns, column), VECTOR * sizeof(UNIT));
  store_words(table + place + OFFSET_OF(table_columns, column), words, VECTOR * sizeof(UNIT));
}
