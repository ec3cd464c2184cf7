/* Convolutions as matrix products over their windows: which tensors to pack, and the products. */
#include "engines/convolution_paths.h"
#include "engines/convolution_windows.h"
#include "engines/copy.h"
#include "engines/gemm.h"
#include "runtime/tuning.h"

#include <math.h>

/* Groups whose input channels times output channels are fewer go to the direct kernels. */
SWITCH_TUNABLE(convolution_least_channels, 5, 5, 1, INT32_MAX);
/* An unaligned tensor of one tap is packed from this many elements on. */
TUNABLE(convolution_pack_least, 65536, 65536, 0, INT32_MAX);
/* A larger weight gradient is written channels-last and then copied, rather than scattered. */
TUNABLE(convolution_scatter_most, 262144, INT32_MAX, 0, INT32_MAX);

enum { INPUT, OUTPUT, WEIGHT };
enum { MOST_PHASES = 256, LONGEST_STEP = 1 << 10, LEAST_WORKSPACE = 64 << 20 };

typedef struct plan {
  op_call *call;
  convolution_geometry shape;
  /* The forward pass or the input gradient, and the weight gradient. Either may be NULL. */
  const convolution *data, *gradient;
  bool backward, may_spread;
  convolution_axis forward[CONVOLUTION_AXES]; /* For the input's view, which may skip a stride. */
  source sources[MOST_PACKS];
  double spare_bytes;
} plan;

/* Cuts dimension `dim` of a tensor of rank 5 into groups. */
static clops_tensor grouped(const clops_tensor *tensor, int dim, int64_t groups) {
  clops_tensor view = *tensor;
  view.rank = GROUPED_RANK;
  for (int i = 0; i < CONVOLUTION_RANK; i++) {
    view.shape[1 + i] = tensor->shape[i] / (i == dim ? groups : 1);
    view.stride[1 + i] = tensor->shape[i] > 1 ? tensor->stride[i] : 0;
  }
  view.shape[GROUPS] = groups;
  view.stride[GROUPS] = groups > 1 ? view.shape[1 + dim] * view.stride[1 + dim] : 0;
  return view;
}

static int64_t all_phases(const plan *job) {
  int64_t phases = 1;
  for (int a = 0; a < CONVOLUTION_AXES && job->backward; a++)
    phases *= phase_count(&job->shape.axes[a], job->may_spread);
  return phases;
}

static bool has_one_tap(const windows *cut) {
  return cut->axes[0].reach.count * cut->axes[1].reach.count * cut->axes[2].reach.count == 1;
}

/* The windows of the forward pass and the weight gradient, or of a phase of the input gradient. */
static windows windows_of(const plan *job, bool backward, int64_t phase) {
  windows cut = {.channels_last = backward && job->data->input.stride[1] == 1};
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--) {
    const convolution_axis *along = &job->shape.axes[a];
    int64_t phases = backward ? phase_count(along, job->may_spread) : 1;
    cut.axes[a] = backward ? backward_axis(along, job->may_spread, phase % phases)
                           : forward_axis(&job->forward[a]);
    phase /= phases;
  }
  /* So that each tap begins a vector, the terms of several taps include the zeros of packing. */
  const clops_tensor *read = &job->sources[backward ? OUTPUT : INPUT].view;
  cut.channels = job->call->device->gpu_shapes && !has_one_tap(&cut) ? packed_channels(read)
                                                                     : read->shape[CHANNEL];
  return cut;
}

static bool writes_nothing(const windows *cut) {
  return !cut->axes[0].written.count || !cut->axes[1].written.count || !cut->axes[2].written.count;
}

static void pack_if_unaligned(const plan *job, source *tensor, matrices factor, bool one_tap) {
  if (!job->call->device->gpu_shapes)
    return;
  if (!has_long_rows(&factor))
    factor = matrices_transposed(factor);
  if (row_vector(&factor, 4, dtype_in(factor.dtype, HALVES)) < 4 &&
      (!one_tap || element_count(&tensor->view) >= TUNED(job->call, convolution_pack_least)))
    tensor->packed = true;
}

/* Gives a source the padding and the alignment that a product's windows need. */
static void prepare_windows(const plan *job, source *read, const windows *cut) {
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    sweep places = cut->axes[a].read;
    int64_t reach = (cut->axes[a].reach.count - 1) * cut->axes[a].reach.step;
    int64_t last = places.first + (places.count - 1) * places.step + larger(reach, 0);
    read->before[a] = larger(read->before[a], -places.first - smaller(reach, 0));
    read->after[a] = larger(read->after[a], last + 1 - read->view.shape[FIRST_AXIS + a]);
    read->packed |= read->before[a] > 0 || read->after[a] > 0;
  }
  read->packed |= cut->channels != read->view.shape[CHANNEL];
  if (!read->packed)
    pack_if_unaligned(job, read, terms_by_places(&read->view, cut), has_one_tap(cut));
}

/* A single tap reads only each stride's first element, so no others need be packed. */
static void view_input(plan *job, const clops_tensor *input) {
  clops_tensor *view = &job->sources[INPUT].view;
  *view = grouped(input, 1, job->shape.groups);
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    convolution_axis *along = &job->forward[a];
    if (along->taps == 1 && along->padding == 0) {
      view->shape[FIRST_AXIS + a] = along->output;
      view->stride[FIRST_AXIS + a] *= along->output > 1 ? along->stride : 0;
      along->stride = 1;
    }
  }
}

static void prepare_data_pass(plan *job) {
  source *read = &job->sources[job->backward ? OUTPUT : INPUT], *weight = &job->sources[WEIGHT];
  weight->view = grouped(&job->data->weight, 0, job->shape.groups);
  if (job->backward) {
    job->sources[OUTPUT].view = grouped(&job->data->output, 1, job->shape.groups);
    weight->view = view_in_order(&weight->view, (const int[]){5, 4, 3, OUTER, CHANNEL, GROUPS});
  } else {
    view_input(job, &job->data->input);
  }
  for (int64_t phase = 0; phase < all_phases(job); phase++) {
    windows cut = windows_of(job, job->backward, phase);
    if (writes_nothing(&cut))
      continue;
    prepare_windows(job, read, &cut);
    weight->packed |= cut.channels != weight->view.shape[CHANNEL];
    if (!weight->packed)
      pack_if_unaligned(job, weight, filters_by_terms(&weight->view, &cut),
                        has_one_tap(&cut) && !read->packed);
  }
}

/* Where the weight gradient's product goes if not into the gradient, or else an empty slot. */
static clops_tensor gradient_detour(const plan *job, const windows *cut) {
  clops_tensor view = grouped(&job->gradient->weight, 0, job->shape.groups);
  if (cut->channels == view.shape[CHANNEL] &&
      (has_one_tap(cut) || view.stride[CHANNEL] == 1 ||
       element_count(&view) <= TUNED(job->call, convolution_scatter_most)))
    return (clops_tensor){0};
  view.shape[CHANNEL] = cut->channels;
  return layout_ordered(view.dtype, shape_of(&view),
                        (const int[]){CHANNEL, 5, 4, 3, OUTER, GROUPS});
}

static double bytes_of(const clops_tensor *tensor) {
  return tensor->dtype ? (double)element_count(tensor) * (double)dtype_size(tensor->dtype) : 0;
}

static void prepare_weight_gradient(plan *job) {
  source *output = &job->sources[OUTPUT];
  if (!job->sources[INPUT].view.dtype)
    view_input(job, &job->gradient->input);
  output->view = grouped(&job->gradient->output, 1, job->shape.groups);
  windows cut = windows_of(job, false, 0);
  prepare_windows(job, &job->sources[INPUT], &cut);
  pack_if_unaligned(job, output, filters_by_places(&output->view, &cut), true);
  clops_tensor detour = gradient_detour(job, &cut);
  job->spare_bytes -= bytes_of(&detour);
}

/* False if the geometry is too odd for products, or the copies would take too much memory. */
static bool prepare(plan *job) {
  const convolution_geometry *shape = &job->shape;
  for (int a = 0; a < CONVOLUTION_AXES; a++) {
    job->forward[a] = shape->axes[a];
    if (larger(shape->axes[a].stride, shape->axes[a].dilation) > LONGEST_STEP)
      return false;
  }
  if (shape->input_channels * shape->output_channels <
          TUNED(job->call, convolution_least_channels) ||
      all_phases(job) > MOST_PHASES || !gemm_fits_device(job->call))
    return false;
  const convolution *any = job->data ? job->data : job->gradient;
  double bytes = bytes_of(&any->input) + bytes_of(&any->output) + bytes_of(&any->weight);
  if (job->data && job->gradient)
    bytes += bytes_of(job->backward ? &any->input : &any->output) + bytes_of(&any->weight);
  job->spare_bytes = fmin(fmax(2 * bytes, LEAST_WORKSPACE), (double)(INT64_MAX / 64));
  if (job->data)
    prepare_data_pass(job);
  if (job->gradient)
    prepare_weight_gradient(job);
  double packed = 0;
  for (int i = 0; i < MOST_PACKS; i++)
    packed += packed_bytes(&job->sources[i]);
  job->spare_bytes -= packed;
  return job->spare_bytes >= 0 && packed < (double)job->call->device->info.max_buffer;
}

static clops_status multiply(const plan *job, folded_gemm product) {
  product.alpha = product.beta = 1;
  product.spare_bytes = (int64_t)job->spare_bytes;
  int mark = call_mark(job->call);
  TRY(gemm_run_folded(job->call, &product));
  call_release_since(job->call, mark);
  return CLOPS_OK;
}

/* Places that no tap reaches get the bias alone. */
static clops_status fill_gaps(const plan *job) {
  const convolution *pass = job->data;
  bool covered = true;
  for (int a = 0; a < CONVOLUTION_AXES && job->backward; a++)
    covered = covered && phases_cover(&job->shape.axes[a], job->may_spread);
  if (covered)
    return CLOPS_OK;
  if (!pass->bias)
    return fill_tensor(job->call, &pass->input, clops_int(0));
  clops_tensor channels_last = view_in_order(&pass->input, (const int[]){1, 4, 3, 2, 0});
  return copy_tensor(job->call, pass->bias, &channels_last);
}

static clops_status run_data_pass(const plan *job) {
  const convolution *pass = job->data;
  const source *read = &job->sources[job->backward ? OUTPUT : INPUT];
  clops_tensor written =
      grouped(job->backward ? &pass->input : &pass->output, 1, job->shape.groups);
  folded_gemm product = {0};
  if (pass->bias) {
    int64_t channels = written.shape[CHANNEL],
            stride = pass->bias->shape[0] > 1 ? pass->bias->stride[0] : 0;
    product.bias = (clops_tensor){.buffer = pass->bias->buffer,
                                  .offset = pass->bias->offset,
                                  .dtype = written.dtype,
                                  .rank = 3,
                                  .shape = {job->shape.groups, channels, 1},
                                  .stride = {channels * stride, stride, 0}};
  }
  TRY(fill_gaps(job));
  for (int64_t phase = 0; phase < all_phases(job); phase++) {
    windows cut = windows_of(job, job->backward, phase);
    if (writes_nothing(&cut))
      continue;
    product.a = filters_by_terms(&job->sources[WEIGHT].view, &cut);
    product.b = terms_by_places(&read->view, &cut);
    product.out = filters_by_places(&written, &cut);
    TRY(multiply(job, product));
  }
  return CLOPS_OK;
}

/* One product sums over all images, so that nothing is rounded to 16 bits on the way. */
static clops_status run_weight_gradient(const plan *job) {
  const source *input = &job->sources[INPUT];
  windows cut = windows_of(job, false, 0);
  clops_tensor result = grouped(&job->gradient->weight, 0, job->shape.groups),
               detour = gradient_detour(job, &cut);
  if (detour.dtype)
    TRY(call_temporary(job->call, detour, &detour));
  TRY(multiply(job,
               (folded_gemm){.a = filters_by_places(&job->sources[OUTPUT].view, &cut),
                             .b = matrices_transposed(terms_by_places(&input->view, &cut)),
                             .out = filters_by_terms(detour.dtype ? &detour : &result, &cut)}));
  if (!detour.dtype)
    return CLOPS_OK;
  detour.shape[CHANNEL] = result.shape[CHANNEL];
  return copy_tensor(job->call, &detour, &result);
}

clops_status convolution_implicit(op_call *call, const convolution *const *passes, bool *done) {
  plan job = {.call = call,
              .gradient = passes[CONVOLUTION_WEIGHT_GRADIENT],
              .backward = passes[CONVOLUTION_INPUT_GRADIENT]};
  job.data = passes[job.backward ? CONVOLUTION_INPUT_GRADIENT : CONVOLUTION_FORWARD];
  job.shape = (job.data ? job.data : job.gradient)->shape;
  job.may_spread = job.backward && !job.data->bias; /* A bias must follow the rows. */
  *done = prepare(&job);
  if (!*done)
    return CLOPS_OK;
  TRY(pack_sources(call, job.sources));
  if (job.data)
    TRY(run_data_pass(&job));
  return job.gradient ? run_weight_gradient(&job) : CLOPS_OK;
}
