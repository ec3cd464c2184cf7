/* Up to PARTS sources, one after the other along AXIS. Axis 0 is the fastest. */
#include "assemble/units.cl"

/* OpenCL 1.2 has no array of buffers: each is a parameter. */
#define EACH_PART(X) JOIN(PARTS_, PARTS)(X, source_)
#define PARTS_2(X, name) X(name##0) X(name##1)
#define PARTS_4(X, name) PARTS_2(X, name##0) PARTS_2(X, name##1)
#define PARTS_8(X, name) PARTS_4(X, name##0) PARTS_4(X, name##1)
#define PARTS_16(X, name) PARTS_8(X, name##0) PARTS_8(X, name##1)
#define PARTS_32(X, name) PARTS_16(X, name##0) PARTS_16(X, name##1)
#define AS_PARAMETER(name) , global const unit *name
#define AS_ELEMENT(name) name,

typedef struct {
  divisor sizes[RANK];
} join_shape;

typedef struct {
  index_t begins[PARTS]; /* Unused parts begin at the end. */
  struct {
    index_t offset, strides[RANK];
  } parts[PARTS];
} join_table;

INLINE index_t offset_in_part(const join_table *table, int part, const index_t *position) {
  index_t offset = table->parts[part].offset;
  UNROLL
  for (int i = 0; i < RANK; i++)
    offset += (position[i] - (i == AXIS ? table->begins[part] : 0)) * table->parts[part].strides[i];
  return offset;
}

INLINE global const unit *locate(index_t number, const join_shape *shape, const join_table *table,
                                 global const unit *const *sources) {
  index_t position[RANK];
  UNROLL
  for (int i = 0; i < RANK; i++)
    position[i] = i < RANK - 1 ? take_digit(&number, shape->sizes[i]) : number;
  UNROLL
  for (int part = 0; part < PARTS - 1; part++)
    if (position[AXIS] < table->begins[part + 1])
      return sources[part] + offset_in_part(table, part, position);
  return sources[PARTS - 1] + offset_in_part(table, PARTS - 1, position);
}

KERNEL assemble_join(RESULT, join_shape shape, join_table table EACH_PART(AS_PARAMETER)) {
  global const unit *const sources[PARTS] = {EACH_PART(AS_ELEMENT)};
  unit vectors[STEPS][LANES];
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
      vectors[step][lane] =
          *locate(first_unit_to_load(step, total) + lane, &shape, &table, sources);
  }
  store_vectors(out, out_offset, out_walk, total, vectors);
}
