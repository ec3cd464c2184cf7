/* Adds scaled values of the dtype T to a table of the dtype SUM, atomically if places COLLIDE. */
#include "arch/atomic.cl"
#include "index/selection.cl"

KERNEL index_add(OUTPUT(SUM, table), INPUT(T, values), VALUE(T) scale, LOOP) {
  OPEN(table), OPEN(values);
  VALUE(T) terms[STEPS];
  LOCATE(GROUP_ID);
  EACH_STEP {
    terms[step] = scale * READ(T, values + places[step].dense);
  }
  FOLLOW_INDICES();
  EACH_STEP {
    global SUM *sum = table + places[step].table;
    if (places[step].is_valid)
#if COLLIDE
      ADD_ATOMICALLY(global, SUM, sum, terms[step]);
#else
      WRITE(SUM, sum, READ(SUM, sum) + terms[step]);
#endif
  }
}
