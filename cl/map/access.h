/* How a vector of consecutive elements, in the order of the loop, lies in an input's memory. */
#ifndef MAP_ACCESS_H
#define MAP_ACCESS_H

enum map_access {
  ACCESS_VECTOR,     /* Adjacent and aligned. */
  ACCESS_RUN,        /* Within one row. */
  ACCESS_SPLAT,      /* Within one row, whose stride is 0. */
  ACCESS_TWO_RUNS,   /* Within two rows. */
  ACCESS_TWO_SPLATS, /* Within two rows, whose stride is 0. */
  ACCESS_SCATTERED
};

#endif
