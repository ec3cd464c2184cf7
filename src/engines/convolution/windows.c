/* The geometry of a convolution's products. */
#include "engines/convolution/windows.h"

product_axis forward_axis(const convolution_axis *along) {
  return (product_axis){.written = {0, along->output, 1},
                        .read = {-along->padding, along->output, along->stride},
                        .taps = {0, along->taps, 1},
                        .reach = {0, along->taps, along->dilation}};
}

static bool spreads(const convolution_axis *along, bool may_spread) {
  return along->padding == 0 &&
         (along->taps == 1 || (may_spread && along->taps <= along->stride && along->dilation == 1));
}

/* Taps this far apart land on the same places. */
static int64_t tap_period(const convolution_axis *along) {
  return along->stride / common_factor(along->stride, along->dilation);
}

int64_t phase_count(const convolution_axis *along, bool may_spread) {
  return spreads(along, may_spread) ? 1 : smaller(along->taps, tap_period(along));
}

product_axis backward_axis(const convolution_axis *along, bool may_spread, int64_t phase) {
  if (spreads(along, may_spread))
    return (product_axis){.written = {0, along->output, along->stride},
                          .read = {0, along->output, 1},
                          .taps = {0, along->taps, 1},
                          .reach = {0, 1, 0},
                          .spreads = true};
  int64_t stride = along->stride, period = tap_period(along);
  int64_t landing = phase * along->dilation - along->padding; /* Of this tap, for output 0. */
  int64_t first = (landing % stride + stride) % stride;
  int64_t places = divide_up(larger(along->input - first, 0), stride);
  int64_t taps = divide_up(along->taps - phase, period);
  return (product_axis){.written = {first, places, stride},
                        .read = {(first - landing) / stride, places, 1},
                        .taps = {phase, taps, period},
                        .reach = {0, taps, -along->dilation * period / stride}};
}

bool phases_cover(const convolution_axis *along, bool may_spread) {
  if (spreads(along, may_spread))
    return along->taps == along->stride && along->input == along->output * along->stride;
  return phase_count(along, may_spread) == along->stride;
}

static matrices corner_of(const clops_tensor *view) {
  return (matrices){.buffer = view->buffer,
                    .offset = view->offset,
                    .dtype = view->dtype,
                    .batch = view->shape[GROUPS],
                    .batch_stride = view->stride[GROUPS]};
}

/* Makes a sweep along axis `a` of a view the next slower dimension of the rows or the columns. */
static void add_sweep(matrices *of, nested_axis *along, const clops_tensor *view, int a, sweep by) {
  int64_t stride = view->stride[FIRST_AXIS + a];
  of->offset += by.first * stride;
  if (by.count > 1)
    add_mode(along, by.count, by.step * stride);
}

/* The rows follow the written tensor's memory. */
static void fold_filters(matrices *of, const clops_tensor *view, int channel_dim,
                         const windows *cut) {
  if (cut->channels_last)
    add_mode(&of->rows, view->shape[channel_dim], view->stride[channel_dim]);
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--)
    if (cut->axes[a].spreads)
      add_sweep(of, &of->rows, view, a, cut->axes[a].taps);
  if (!cut->channels_last)
    add_mode(&of->rows, view->shape[channel_dim], view->stride[channel_dim]);
}

matrices terms_by_places(const clops_tensor *read, const windows *cut) {
  matrices result = corner_of(read);
  add_mode(&result.rows, cut->channels, read->stride[CHANNEL]);
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--) {
    add_sweep(&result, &result.rows, read, a, cut->axes[a].reach);
    add_sweep(&result, &result.columns, read, a, cut->axes[a].read);
  }
  add_mode(&result.columns, read->shape[OUTER], read->stride[OUTER]);
  return result;
}

matrices filters_by_terms(const clops_tensor *weight, const windows *cut) {
  matrices result = corner_of(weight);
  fold_filters(&result, weight, OUTER, cut);
  add_mode(&result.columns, cut->channels, weight->stride[CHANNEL]);
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--)
    if (!cut->axes[a].spreads)
      add_sweep(&result, &result.columns, weight, a, cut->axes[a].taps);
  return result;
}

matrices filters_by_places(const clops_tensor *written, const windows *cut) {
  matrices result = corner_of(written);
  fold_filters(&result, written, CHANNEL, cut);
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--)
    add_sweep(&result, &result.columns, written, a, cut->axes[a].written);
  add_mode(&result.columns, written->shape[OUTER], written->stride[OUTER]);
  return result;
}
