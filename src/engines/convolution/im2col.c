/* Which convolutions suit im2col, and their windows as its tensor maps take them. */
#include "engines/convolution/im2col.h"

#include "engines/gemm/gemm.h"
#include "engines/gemm/kernels.h"
#include "runtime/tuning/tuning.h"

SWITCH_TUNABLE(convolution_im2col, 1, 1, 0, 1);

/* What a tensor map can hold: how far its box may lie from the image's edges, and its steps. */
enum { FARTHEST_CORNER = 15, LONGEST_STEP = 8, PANEL_CHANNELS = 64 };

/* A gradient's box ends up to a stride further off than the padding. */
static bool fits_a_map(const convolution_axis *along) {
  int64_t reach = (along->taps - 1) * along->dilation;
  return along->stride <= LONGEST_STEP &&
         larger(reach, along->padding) + along->stride <= FARTHEST_CORNER;
}

int im2col_tier(const convolution_plan *job) {
  const convolution_geometry *shape = &job->shape;
  op_call *call = job->call;
  int64_t taps = 1, places = shape->images;
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    const convolution_axis *along = &shape->axes[a];
    bool spreads = job->backward && backward_axis(along, job->may_spread, 0).spreads;
    if (!fits_a_map(along) || (spreads && along->taps > 1))
      return 0;
    taps *= along->taps;
    places *= along->output;
  }
  const convolution *any = job->data ? job->data : job->gradient;
  if (shape->groups > 1 || shape->input_channels % PANEL_CHANNELS ||
      shape->output_channels % PANEL_CHANNELS || places < PANEL_CHANNELS ||
      larger(element_count(&any->input), element_count(&any->output)) > INT32_MAX / 2 ||
      !TUNED(call, convolution_im2col))
    return 0;
  clops_dtype dtype = any->input.dtype;
  int tier =
      gemm_tier_for(call, dtype, 1, shape->output_channels, places, taps * shape->input_channels);
  bool pays =
      taps > 1 || (dtype == CLOPS_F32 &&
                   gemm_splitting_pays(call, tier, shape->input_channels, shape->output_channels));
  return pays && traits_of_tier(call, tier).tma ? tier : 0;
}

/* Each axis has a sweep of places, and one of taps that are added to them. */
static matrices with_windows(matrices factor, const source *read, const sweep *places,
                             const sweep *taps, image_windows *room) {
  const clops_tensor *view = &read->view;
  *room = (image_windows){.channels = divisor_of(view->shape[CHANNEL]),
                          .sizes[3] = (int32_t)view->shape[OUTER],
                          .strides[3] = view->stride[OUTER]};
  for (int i = 0; i < CONVOLUTION_AXES; i++) {
    int a = CONVOLUTION_AXES - 1 - i;
    int64_t least_tap = taps[a].first + smaller((taps[a].count - 1) * taps[a].step, 0);
    room->sizes[i] = (int32_t)view->shape[FIRST_AXIS + a];
    room->strides[i] = view->stride[FIRST_AXIS + a];
    room->places[i] = divisor_of(places[a].count);
    room->first_place[i] = (int32_t)(places[a].first + least_tap);
    room->place_step[i] = (int32_t)places[a].step;
    room->taps[i] = divisor_of(taps[a].count);
    room->first_tap[i] = (int32_t)(taps[a].first - least_tap);
    room->tap_step[i] = (int32_t)taps[a].step;
  }
  factor.offset = view->offset;
  factor.windows = room;
  return factor;
}

matrices im2col_terms_by_places(const source *read, const windows *cut, image_windows *room) {
  sweep places[CONVOLUTION_AXES], taps[CONVOLUTION_AXES];
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    places[a] = cut->axes[a].read;
    taps[a] = cut->axes[a].reach;
  }
  return with_windows(terms_by_places(&read->view, cut), read, places, taps, room);
}

/* A phase of a strided gradient skips taps. Then each filter is an image with one window. */
matrices im2col_filters_by_terms(const source *weight, const windows *cut, image_windows *room) {
  matrices factor = filters_by_terms(&weight->view, cut);
  if (factor.columns.rank == 1)
    return factor;
  sweep places[CONVOLUTION_AXES], taps[CONVOLUTION_AXES];
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    places[a] = (sweep){0, 1, 1};
    taps[a] = cut->axes[a].taps;
  }
  return with_windows(factor, weight, places, taps, room);
}
