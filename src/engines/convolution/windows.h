/* A convolution's tensors as matrices, whose rows and columns walk through its windows. */
#ifndef ENGINES_CONVOLUTION_WINDOWS_H
#define ENGINES_CONVOLUTION_WINDOWS_H

#include "engines/convolution/pack.h"
#include "engines/tile/matrices.h"

/* `count` elements of an axis, from `first` on. */
typedef struct sweep {
  int64_t first, count, step;
} sweep;

/*
 * Along one axis, a product writes its `written` places. Each is a sum over the weight's `taps`,
 * times the source's elements at that place of `read` plus that tap of `reach`.
 */
typedef struct product_axis {
  sweep written, read, taps, reach;
  bool spreads; /* Instead, each tap writes a place of its own, after the `written` one. */
} product_axis;

/* The one product of a forward pass or a weight gradient. */
product_axis forward_axis(const convolution_axis *along);

/*
 * An input gradient has a product for each set of taps that land on the same places, so that none
 * multiplies the zeros of a stride. If `may_spread`, windows that do not overlap need only one.
 */
int64_t phase_count(const convolution_axis *along, bool may_spread);
product_axis backward_axis(const convolution_axis *along, bool may_spread, int64_t phase);

/* Whether the phases together write every place of the input. */
bool phases_cover(const convolution_axis *along, bool may_spread);

typedef struct windows {
  product_axis axes[CONVOLUTION_AXES];
  int64_t channels;   /* That are read. They may include a packed view's zeros. */
  bool channels_last; /* Is the written tensor. */
} windows;

/*
 * These take grouped views. A term is a tap of a channel that is read, and a filter is a written
 * channel or, where taps spread, a tap of one. The places run through all images.
 */
matrices terms_by_places(const clops_tensor *read, const windows *cut);
matrices filters_by_terms(const clops_tensor *weight, const windows *cut);
matrices filters_by_places(const clops_tensor *written, const windows *cut);

#endif
