/* Planning convolution/pack. */
#include "engines/convolution/pack.h"

#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(convolution_pack_group, 128, 64, 32, 256);

enum { CHUNK_BYTES = 16, COPY_ALIGNMENT = 64 /* Elements. */ };

int64_t packed_channels(const clops_tensor *view) {
  int64_t channels = view->shape[CHANNEL];
  return round_up(channels, channels > 4 && dtype_in(view->dtype, HALVES) ? 8 : 4);
}

static clops_dtype dtype_of_copy(const source *tensor) {
  return tensor->planes ? CLOPS_BF16 : tensor->view.dtype;
}

static int64_t extent_of(const source *tensor, int a) {
  return tensor->before[a] + tensor->view.shape[FIRST_AXIS + a] + tensor->after[a];
}

double packed_bytes(const source *tensor) {
  if (!tensor->packed)
    return 0;
  const clops_tensor *view = &tensor->view;
  double bytes = (double)(dtype_size(dtype_of_copy(tensor)) * larger(tensor->planes, 1)) *
                 (double)packed_channels(view);
  for (int a = 0; a < CONVOLUTION_AXES; a++)
    bytes *= (double)extent_of(tensor, a);
  return bytes * (double)(view->shape[GROUPS] * view->shape[OUTER]);
}

/* Describes the copy that begins at `offset`, and gives it as a view of all but its padding. */
static pack_job plan_copy(const source *tensor, int64_t offset, clops_tensor *copy) {
  const clops_tensor *from = &tensor->view;
  int chunk = CHUNK_BYTES / (int)dtype_size(dtype_of_copy(tensor));
  clops_tensor channels_last = view_in_order(from, PACKED_ORDER);
  pack_job job = {.channels = from->shape[CHANNEL],
                  .pitch = packed_channels(from),
                  .to_offset = offset,
                  .has_chunks = vector_width(&channels_last, chunk) == chunk,
                  .outers = divisor_of(from->shape[OUTER]),
                  .group_stride = from->stride[GROUPS],
                  .strides = {.outer = from->stride[OUTER], .channel = from->stride[CHANNEL]}};
  job.blocks = divisor_of(divide_up(job.pitch, (int64_t)PACK_CHUNKS * chunk));
  *copy = *from;
  copy->dtype = dtype_of_copy(tensor);
  copy->offset = offset;
  copy->stride[CHANNEL] = 1;
  int64_t stride = job.pitch;
  for (int a = CONVOLUTION_AXES - 1; a >= 0; a--) {
    job.extents[a] = divisor_of(extent_of(tensor, a));
    job.before[a] = tensor->before[a];
    job.sizes[a] = from->shape[FIRST_AXIS + a];
    job.strides.along[a] = from->stride[FIRST_AXIS + a];
    copy->stride[FIRST_AXIS + a] = stride;
    copy->offset += tensor->before[a] * stride;
    stride *= extent_of(tensor, a);
  }
  copy->stride[OUTER] = stride;
  copy->stride[GROUPS] = stride * from->shape[OUTER];
  job.places = copy->stride[GROUPS] / job.pitch * from->shape[GROUPS];
  job.plane_stride = round_up(job.places * job.pitch, COPY_ALIGNMENT);
  return job;
}

clops_status pack_sources(op_call *call, source *sources) {
  int group = group_size(call, TUNED(call, convolution_pack_group));
  pack_job jobs[MOST_PACKS] = {0};
  clops_tensor copies[MOST_PACKS], room = {0};
  int64_t elements = 0, groups = 0;
  int planes = 0; /* The same for all. */
  for (int i = 0; i < MOST_PACKS; i++) {
    if (sources[i].packed) {
      jobs[i] = plan_copy(&sources[i], elements, &copies[i]);
      planes = sources[i].planes;
      elements += jobs[i].plane_stride * larger(planes, 1);
      groups += divide_up(jobs[i].places, group) * jobs[i].blocks.value;
      room.dtype = copies[i].dtype;
    }
    jobs[i].end = groups;
  }
  if (groups == 0)
    return CLOPS_OK;
  TRY(call_scratch(call, room.dtype, elements, &room));

  launch kernel;
  launch_begin(&kernel, call, "convolution/pack", group);
  define_dtype(&kernel, "T", planes ? CLOPS_F32 : view_as_bits(&room).dtype);
  define_number(&kernel, "PLANES", planes);
  launch_index_reaches(&kernel, elements);
  pass_buffer(&kernel, room.buffer);
  for (int i = 0; i < MOST_PACKS; i++) {
    PASS(&kernel, jobs[i]);
    pass_tensor(&kernel, sources[i].packed ? &sources[i].view : NULL);
    if (sources[i].packed) {
      sources[i].view = copies[i];
      sources[i].view.buffer = room.buffer;
      sources[i].plane_stride = planes ? jobs[i].plane_stride : 0;
    }
  }
  return launch_run(&kernel, groups);
}
