/* Adds up the groups' partial sums, [part, channel, sum]. `lanes` sums share a group. */
#include "common/walk.cl"
#include "depthwise/gradients.cl"

KERNEL depthwise_finish(long part_count, long sum_count, divisor sums_of_channel, long taps,
                        long taps_x, divisor lanes, INPUT(float, partials), GRADIENT_PARAMETERS) {
  local float scratch[GROUP];
  index_t parts = part_count, sums = sum_count, slice = LOCAL_ID, slices = divide(GROUP, lanes);
  index_t number = GROUP_ID * (index_t)lanes.value + take_digit(&slice, lanes);
  partials += partials_offset + min(number, sums - 1);
  float total = 0;
  NO_UNROLL
  for (index_t part = slice; part < parts; part += BATCH * slices) {
    UNROLL
    for (int i = 0; i < BATCH; i++) {
      float term = partials[min(part + i * slices, parts - 1) * sums];
      total += part + i * slices < parts ? term : 0;
    }
  }
  scratch[LOCAL_ID] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (slice > 0 || number >= sums)
    return;
  for (int i = 1; i < slices; i++)
    total += scratch[LOCAL_ID + i * (int)lanes.value];
  int within = take_digit(&number, sums_of_channel);
  write_sum(GRADIENTS, number, within, taps, taps_x, total);
}
