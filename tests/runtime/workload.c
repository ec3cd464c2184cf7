/* A small program's use of the library, and what must hold after it. */
#include "workload.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>

enum { SIDE = 64 };

typedef struct tensors {
  clops_tensor matrix, index, wrapped, rows, product;
  clops_queue *side;
  clops_event *selected;
  void *pinned;
} tensors;

clops_status workload_open(const char *cache_dir, const char *tuning, clops_context **context) {
  clops_context_options options = {.size = sizeof options,
                                   .flags = CLOPS_CONTEXT_PROFILING |
                                            (cache_dir ? 0 : CLOPS_CONTEXT_NO_DISK_CACHE),
                                   .cache_dir = cache_dir,
                                   .tuning = tuning};
  return clops_context_create(&options, context);
}

static clops_status compute(clops_context *context, clops_dtype dtype, tensors *all) {
  char data[SIDE * SIDE * sizeof(double)] = {0};
  size_t bytes = SIDE * SIDE * clops_dtype_size(dtype);
  clops_tensor turned;
  TRY(clops_tensor_create(context, dtype, CLOPS_INTS(SIDE, SIDE), &all->matrix));
  TRY(clops_view_transpose(&all->matrix, 0, 1, &turned));
  TRY(clops_tensor_upload(&turned, data, bytes));
  TRY(clops_tensor_create(context, CLOPS_I64, CLOPS_INTS(SIDE), &all->index));
  all->wrapped = all->index;
  all->wrapped.buffer = NULL;
  TRY(clops_buffer_wrap(context, clops_buffer_memory(all->index.buffer), &all->wrapped.buffer));
  TRY(clops_index_select(context, &all->matrix, 0, &all->wrapped, &all->rows));

  TRY(clops_queue_create(context, &all->side));
  TRY(clops_queue_record(clops_context_current_queue(context), &all->selected));
  TRY(clops_queue_make_current(all->side));
  /* This memory staged the upload, so the pool has to order the queues. */
  TRY(clops_buffer_write(all->rows.buffer, 0, data, 1));
  TRY(clops_queue_wait(all->side, all->selected));
  TRY(clops_mm(context, &all->rows, &all->matrix, &all->product));
  TRY(clops_tensor_download(&all->product, data, bytes));
  TRY(clops_pinned_create(context, bytes, &all->pinned));
  TRY(clops_buffer_read_async(all->product.buffer, 0, all->pinned, bytes));
  TRY(clops_buffer_write_async(all->rows.buffer, 0, all->pinned, bytes));
  TRY(clops_queue_query(all->side, &(bool){false}));
  TRY(clops_event_query(all->selected, &(bool){false}));
  TRY(clops_event_synchronize(all->selected));
  TRY(clops_queue_synchronize(all->side));
  return clops_synchronize(context);
}

static void ignore_record(const clops_profile_record *record, void *user) {}

clops_status workload_run(clops_context *context, clops_dtype dtype) {
  tensors all = {0};
  TRY(clops_profile_start(context));
  clops_status status = compute(context, dtype, &all);
  clops_tensor *each[] = {&all.matrix, &all.index, &all.wrapped, &all.rows, &all.product};
  for (size_t i = 0; i < COUNT_OF(each); i++)
    clops_tensor_release(each[i]);
  clops_pinned_release(context, all.pinned);
  clops_event_release(all.selected);
  clops_queue_release(all.side);
  TRY(status);
  /* Another thread may have stopped the profile already. */
  status = clops_profile_stop(context, ignore_record, NULL);
  return status == CLOPS_ERROR_ARGUMENT ? CLOPS_OK : status;
}

clops_status workload_round(const char *cache_dir, uint64_t *launches) {
  clops_context *context = NULL;
  TRY(workload_open(cache_dir, ON_ONE_THREAD, &context));
  clops_status status = workload_run(context, CLOPS_F16);
  mock_take_launches();
  if (status == CLOPS_OK)
    status = workload_run(context, CLOPS_F16);
  *launches = mock_take_launches();
  clops_context_release(context);
  return status;
}

/* A fault that passes may be mended by a retry; only a lasting one shows the way out. */
const fault faults[FAULT_KINDS] = {{FAULT_HEAP, ENOMEM, false},
                                   {FAULT_HEAP, ENOMEM, true},
                                   {FAULT_DRIVER, CL_OUT_OF_HOST_MEMORY, false},
                                   {FAULT_DRIVER, CL_OUT_OF_HOST_MEMORY, true},
                                   {FAULT_DRIVER, CL_INVALID_OPERATION, false},
                                   {FAULT_FILES, ENOSPC, false},
                                   {FAULT_FILES, ENOSPC, true}};

void assert_fits(fault planned, clops_status status) {
  clops_status expected =
      planned.code == CL_INVALID_OPERATION ? CLOPS_ERROR_DRIVER : CLOPS_ERROR_OUT_OF_MEMORY;
  ck_assert_msg(status == CLOPS_OK || (status == expected && planned.source != FAULT_FILES),
                "code %d gave \"%s\": %s", planned.code, clops_status_name(status),
                clops_last_error());
  if (status != CLOPS_OK)
    ck_assert_ptr_nonnull(
        strstr(clops_last_error(), planned.source == FAULT_HEAP ? "host memory" : "OpenCL error"));
}

holdings holdings_now(void) {
  holdings now = {heap_bytes(), mock.device_bytes, mock.objects, 0};
  for (int file = 0; file < 32; file++)
    now.files += fcntl(file, F_GETFD) >= 0;
  return now;
}

void assert_holdings(holdings expected) {
  holdings now = holdings_now();
  ck_assert_int_eq(now.heap_bytes, expected.heap_bytes);
  ck_assert_int_eq(now.device_bytes, expected.device_bytes);
  ck_assert_int_eq(now.objects, expected.objects);
  ck_assert_int_eq(now.files, expected.files);
}
