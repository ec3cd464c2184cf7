/* Writes each element's offset in the table, or -1 after a bad index: the key that it sorts by. */
#include "index/selection.cl"

KERNEL index_places(OUTPUT(PLACE, keys), LOOP) {
  OPEN(keys);
  LOCATE(GROUP_ID);
  FOLLOW_INDICES();
  EACH_STEP {
    if (places[step].exists)
      keys[places[step].dense] = places[step].is_valid ? places[step].table : -1;
  }
}
