/*
 * Convolutions whose windows TMA gathers, in its mode im2col. It supplies the zeros round an image,
 * so channels-last tensors are read in place.
 */
#ifndef ENGINES_CONVOLUTION_IM2COL_H
#define ENGINES_CONVOLUTION_IM2COL_H

#include "engines/convolution/plan.h"

/* For a job that is not yet planned: the tier whose TMA suits it, or 0. */
int im2col_tier(const convolution_plan *job);

/* Each gives a factor of windows.h as TMA reads it. It points to `room`. */
matrices im2col_terms_by_places(const source *read, const windows *cut, image_windows *room);
matrices im2col_filters_by_terms(const source *weight, const windows *cut, image_windows *room);

#endif
