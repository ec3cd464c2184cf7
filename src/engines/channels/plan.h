/* How the channels engine spreads a job over the device. cl/channels/tiling.h has the terms. */
#ifndef ENGINES_CHANNELS_PLAN_H
#define ENGINES_CHANNELS_PLAN_H

#include "engines/channels/channels.h"

typedef struct channels_plan {
  tiling tiles;
  int vector, strip_channels, group, steps;
  bool serial; /* See cl/channels/serial.cl. */
  bool sums;
  int summary_size; /* The numbers in a partial sum. */
} channels_plan;

channels_plan channels_plan_for(const op_call *call, const channels_job *job);

#endif
