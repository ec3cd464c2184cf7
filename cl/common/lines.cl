/* Tensors that are taken line by line along one dimension. */
#include "common/walk.cl"

/* The kernel parameters that pass_lines fills. `role` is INPUT or OUTPUT. */
#define LINES(role, T, name, rank) role(T, name), WALK(rank) name##_starts, long name##_stride

/* Moves the pointer to a line, whose elements ALONG then finds. */
#define OPEN_LINE(name, line) name += name##_offset + OFFSET_OF(name##_starts, line)
#define ALONG(name, index) name[(index) * (index_t)name##_stride]
