/* Planning the resampling kernels, all of which sweep their result in the same way. */
#include "engines/resample/resample.h"

#include "engines/index/index.h"
#include "engines/map/copy.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(resample_group, 128, 64, 32, 256);
/* The most channels that a work-item takes. */
POWER_OF_TWO_TUNABLE(resample_planes, 8, 2, 1, 16);

enum { BATCH, CHANNELS, HEIGHT, WIDTH };

static void pass_image(launch *kernel, const clops_tensor *image) {
  image_layout layout = {.height = image->shape[HEIGHT],
                         .width = image->shape[WIDTH],
                         .batch_stride = image->stride[BATCH],
                         .channel_stride = image->stride[CHANNELS],
                         .row_stride = image->stride[HEIGHT],
                         .column_stride = image->stride[WIDTH]};
  pass_tensor(kernel, image);
  PASS(kernel, layout);
  launch_index_reaches(kernel, larger(layout.height, layout.width)); /* It may have no channels. */
}

/*
 * Begins a kernel whose work-items cover `out` in the order of its memory, and gives it its first
 * arguments: the sweep, `out` and `in`. Returns the number of work-groups.
 */
static int64_t begin_sweep(launch *kernel, op_call *call, const char *name, clops_dtype dtype,
                           int64_t most_planes, const clops_tensor *out, const clops_tensor *in) {
  int64_t channels = out->shape[CHANNELS];
  int64_t planes = clamped(channels, 1, most_planes);
  int64_t shares = divide_up(channels, planes);
  bool channels_last = out->stride[CHANNELS] < out->stride[WIDTH];
  image_sweep sweep = {.lanes = divisor_of(channels_last ? shares : 1),
                       .columns = divisor_of(out->shape[WIDTH]),
                       .rows = divisor_of(out->shape[HEIGHT]),
                       .chunks = divisor_of(channels_last ? 1 : shares),
                       .channels = channels,
                       .items =
                           out->shape[BATCH] * shares * out->shape[HEIGHT] * out->shape[WIDTH]};
  launch_begin(kernel, call, name, group_size(call, TUNED(call, resample_group)));
  define_dtype(kernel, "T", dtype);
  define_number(kernel, "PLANES", planes);
  PASS(kernel, sweep);
  pass_image(kernel, out);
  pass_image(kernel, in);
  return divide_up(sweep.items, kernel->group);
}

/* The cubic filter has loads enough in flight with fewer channels. */
static int64_t planes_for(const op_call *call, filter kind) {
  return divide_up(TUNED(call, resample_planes), kind == FILTER_CUBIC ? 2 : 1);
}

/* Moving bits needs one program for each size of element, and no f64 on the device. */
static clops_dtype filtered_dtype(filter kind, clops_dtype dtype) {
  return kind == FILTER_NEAREST ? dtype_of_bits(dtype) : dtype;
}

/* Defines the filter, and passes where in a pixel its value sits. */
static void add_filter(launch *kernel, filter kind, clops_dtype real, bool align_corners) {
  define_number(kernel, "TAPS", kind);
  define_dtype(kernel, "REAL", real);
  pass_number(kernel, real, clops_float(align_corners ? 0 : 0.5));
}

/* Source pixels for each resized one, or the inverse. A device's division would not be exact. */
static double scale_of(const resizing *how, int side, clops_dtype real, int64_t size,
                       int64_t resized, bool inverse) {
  int64_t above = (inverse ? resized : size) - how->align_corners;
  int64_t below = (inverse ? size : resized) - how->align_corners;
  if (!how->align_corners && how->factors[side] > 0)
    return inverse ? how->factors[side] : 1 / how->factors[side];
  if (below == 0)
    return 0;
  return real == CLOPS_F64 ? (double)above / (double)below : (float)above / (float)below;
}

/* PyTorch places the nearest filter in f32 for every dtype, and by a pixel's corner. */
static void add_scales(launch *kernel, const resizing *how, const clops_tensor *source,
                       const clops_tensor *resized, bool with_inverses) {
  bool nearest = how->filter == FILTER_NEAREST;
  clops_dtype real = nearest ? CLOPS_F32 : dtype_computed_as(source->dtype);
  add_filter(kernel, how->filter, real, nearest || how->align_corners);
  for (int inverse = 0; inverse <= with_inverses; inverse++)
    for (int side = 0; side < 2; side++) {
      int64_t from = source->shape[HEIGHT + side], to = resized->shape[HEIGHT + side];
      pass_number(kernel, real, clops_float(scale_of(how, side, real, from, to, inverse)));
    }
}

clops_status resize(op_call *call, const resizing *how, const clops_tensor *source,
                    const clops_tensor *resized) {
  if (same_shape(source, resized))
    return copy_tensor(call, source, resized);
  launch kernel;
  int64_t groups =
      begin_sweep(&kernel, call, "resample/resize", filtered_dtype(how->filter, source->dtype),
                  planes_for(call, how->filter), resized, source);
  add_scales(&kernel, how, source, resized, false);
  return launch_run(&kernel, groups);
}

clops_status resize_backward(op_call *call, const resizing *how, const clops_tensor *grad_resized,
                             const clops_tensor *grad_source) {
  if (same_shape(grad_resized, grad_source))
    return copy_tensor(call, grad_resized, grad_source);
  launch kernel;
  int64_t groups = begin_sweep(&kernel, call, "resample/resize_backward", grad_source->dtype,
                               planes_for(call, how->filter), grad_source, grad_resized);
  add_scales(&kernel, how, grad_source, grad_resized, true);
  return launch_run(&kernel, groups);
}

/* An image whose channels are x and y. */
static clops_tensor grid_as_image(const clops_tensor *grid) {
  return view_in_order(grid, (const int[]){2, 1, 3, 0});
}

static void add_grid(launch *kernel, const grid_sampling *how) {
  clops_tensor grid = grid_as_image(how->grid);
  int32_t padding = how->padding;
  pass_image(kernel, &grid);
  add_filter(kernel, how->filter, dtype_computed_as(grid.dtype), how->align_corners);
  PASS(kernel, padding);
}

clops_status grid_sample(op_call *call, const grid_sampling *how, const clops_tensor *out) {
  launch kernel;
  int64_t groups = begin_sweep(&kernel, call, "resample/grid_sample", out->dtype,
                               planes_for(call, how->filter), out, how->input);
  add_grid(&kernel, how);
  return launch_run(&kernel, groups);
}

/* `targets` and `terms` are as cl/resample/grid_sample_backward.cl takes them, or NULL. */
static clops_status differentiate(op_call *call, const grid_sampling *how,
                                  const clops_tensor *grad_output, const clops_tensor *grad_grid,
                                  const clops_tensor *terms, const clops_tensor *targets) {
  const clops_tensor none = {0};
  clops_tensor pairs = grid_as_image(grad_grid);
  launch kernel; /* With both coordinates in one share, there is a work-item for each pixel. */
  int64_t groups = begin_sweep(&kernel, call, "resample/grid_sample_backward", pairs.dtype,
                               pairs.shape[CHANNELS], &pairs, how->input);
  add_grid(&kernel, how);
  define_number(&kernel, "SCATTERS", terms && !targets);
  define_number(&kernel, "LISTS", targets != NULL);
  pass_image(&kernel, grad_output);
  pass_image(&kernel, terms ? terms : &none);
  pass_image(&kernel, targets ? targets : &none);
  pass_long(&kernel, grad_output->shape[CHANNELS]);
  return launch_run(&kernel, groups);
}

/* Lists each tap's term and the pixel that it belongs to, for the index engine to add in order. */
static clops_status differentiate_in_order(op_call *call, const grid_sampling *how,
                                           const clops_tensor *grad_output,
                                           const clops_tensor *grad_grid,
                                           const clops_tensor *sums) {
  const int64_t *shape = grad_output->shape;
  selection chosen = {.rank = 4,
                      .shape = {shape[BATCH], shape[CHANNELS], (int64_t)how->filter * how->filter,
                                shape[HEIGHT] * shape[WIDTH]},
                      .along = {BATCH, CHANNELS, NO_DIMENSION, NO_DIMENSION},
                      .lookup_count = 2};
  clops_tensor terms, targets;
  TRY(call_temporary(call, layout_contiguous(sums->dtype, selected_shape(&chosen)), &terms));
  clops_ints pairs = CLOPS_INTS(shape[BATCH], 2, terms.shape[HEIGHT], terms.shape[WIDTH]);
  TRY(call_temporary(call, layout_contiguous(CLOPS_I64, pairs), &targets));
  TRY(differentiate(call, how, grad_output, grad_grid, &terms, &targets));
  for (int side = 0; side < 2; side++) {
    clops_tensor indices = targets;
    indices.offset += side * targets.stride[CHANNELS];
    indices.shape[CHANNELS] = shape[CHANNELS], indices.stride[CHANNELS] = 0;
    chosen.lookups[side] = (struct lookup){HEIGHT + side, indices};
  }
  return index_add(call, &chosen, sums, &terms, clops_int(1), sums);
}

clops_status grid_sample_backward(op_call *call, const grid_sampling *how,
                                  const clops_tensor *grad_output, const clops_tensor *grad_input,
                                  const clops_tensor *grad_grid) {
  if (!grad_input)
    return differentiate(call, how, grad_output, grad_grid, NULL, NULL);
  clops_tensor sums = *grad_input;
  bool widened = dtype_in(sums.dtype, HALVES);
  if (widened)
    TRY(call_temporary(call, layout_like(CLOPS_F32, grad_input), &sums));
  TRY(fill_tensor(call, &sums, clops_int(0)));
  TRY(may_add_atomically(call, sums.dtype)
          ? differentiate(call, how, grad_output, grad_grid, &sums, NULL)
          : differentiate_in_order(call, how, grad_output, grad_grid, &sums));
  return widened ? copy_tensor(call, &sums, grad_input) : CLOPS_OK;
}

static void add_windows(launch *kernel, const sliding *axes, const clops_tensor *image) {
  for (int side = 0; side < 2; side++) {
    sliding along = axes[side];
    sliding_axis prepared = {.count = divisor_of(along.count),
                             .taps = divisor_of(along.taps),
                             .stride = divisor_of(along.stride),
                             .dilation = divisor_of(along.dilation),
                             .padding = along.padding,
                             .extent = (along.taps - 1) * along.dilation + 1};
    PASS(kernel, prepared);
    launch_index_reaches(kernel, image->shape[HEIGHT + side] + 2 * along.padding);
  }
}

clops_status unfold_image(op_call *call, const sliding *axes, const clops_tensor *image,
                          const clops_tensor *patches) {
  launch kernel;
  int64_t groups = begin_sweep(&kernel, call, "resample/unfold", dtype_of_bits(image->dtype),
                               TUNED(call, resample_planes), patches, image);
  add_windows(&kernel, axes, image);
  return launch_run(&kernel, groups);
}

clops_status fold_patches(op_call *call, const sliding *axes, const clops_tensor *patches,
                          const clops_tensor *image) {
  launch kernel;
  int64_t groups = begin_sweep(&kernel, call, "resample/fold", image->dtype,
                               TUNED(call, resample_planes), image, patches);
  add_windows(&kernel, axes, image);
  return launch_run(&kernel, groups);
}
