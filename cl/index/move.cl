/*
 * Takes bits from a table, or PUTS them there, a UNIT of 1 to 16 bytes at a time. What a bad index
 * takes has the bits of `blank` throughout.
 */
#if !PUTS
#define AT_BAD_INDEX(place) (to[(place).dense] = (UNIT)blank)
#endif
#include "index/selection.cl"

KERNEL index_move(OUTPUT(UNIT, to), INPUT(UNIT, from), int blank, LOOP) {
  OPEN(to), OPEN(from);
  UNIT moved[STEPS];
  LOCATE(GROUP_ID);
  if (!PUTS)
    FOLLOW_INDICES();
  EACH_STEP {
    moved[step] = from[PUTS ? places[step].dense : places[step].table];
  }
  if (PUTS)
    FOLLOW_INDICES();
  EACH_STEP {
    if (places[step].is_valid)
      to[PUTS ? places[step].table : places[step].dense] = moved[step];
  }
}
