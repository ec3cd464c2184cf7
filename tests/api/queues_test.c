/* Queues and events, with real results. A gate holds a queue up, so that no test depends on time.
 */
#include "fixtures.h"
#include "team.h"

#include <CL/cl.h>

typedef struct two_queues {
  clops_context *context;
  clops_queue *usual, *side;
  cl_event gate;
} two_queues;

/* The kernel of the tests is built here, since a driver may wait for its queues when it builds. */
static two_queues open_queues(void) {
  two_queues all = {.context = open_context((clops_context_options){0})};
  all.usual = clops_context_default_queue(all.context);
  ASSERT_OK(clops_queue_create(all.context, &all.side));
  run_one_kernel(all.context);
  ASSERT_OK(clops_context_trim(all.context));
  return all;
}

static void close_queues(const two_queues *all) {
  clops_queue_release(all->side);
  ck_assert_uint_eq(statistics_of(all->context).bytes_in_use, 0);
  clops_context_release(all->context);
}

static void shut_gate(two_queues *all, const clops_queue *queue) {
  cl_command_queue handle = clops_queue_handle(queue);
  cl_context owner = NULL;
  clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL);
  all->gate = clCreateUserEvent(owner, NULL);
  ck_assert_int_eq(clEnqueueBarrierWithWaitList(handle, 1, &all->gate, NULL), CL_SUCCESS);
}

static void open_gate(const two_queues *all) {
  ck_assert_int_eq(clSetUserEventStatus(all->gate, CL_COMPLETE), CL_SUCCESS);
  clReleaseEvent(all->gate);
}

static clops_tensor squares_on(clops_context *context, clops_queue *queue,
                               const clops_tensor *numbers) {
  clops_tensor squares = {0};
  ASSERT_OK(clops_queue_make_current(queue));
  ASSERT_OK(clops_mul(context, numbers, numbers, &squares));
  return squares;
}

static clops_tensor settled_numbers(clops_context *context) {
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4));
  ASSERT_OK(clops_synchronize(context));
  return numbers;
}

START_TEST(a_queue_runs_beside_another_and_an_event_orders_them) {
  two_queues all = open_queues();
  clops_tensor numbers = settled_numbers(all.context);
  clops_event *squared = NULL;
  bool is_done = true;
  shut_gate(&all, all.usual);
  clops_tensor late = squares_on(all.context, all.usual, &numbers);
  ASSERT_OK(clops_queue_record(all.usual, &squared));

  clops_tensor early = squares_on(all.context, all.side, &numbers);
  ASSERT_HOLDS(&early, 0, 1, 4, 9);
  ASSERT_OK(clops_queue_synchronize(all.side));
  ASSERT_OK(clops_event_query(squared, &is_done));
  ck_assert(!is_done);

  ASSERT_OK(clops_queue_wait(all.side, squared));
  ASSERT_OK(clops_mul(all.context, &late, &late, &early));
  open_gate(&all);
  ASSERT_HOLDS(&early, 0, 1, 16, 81);
  ASSERT_OK(clops_event_synchronize(squared));
  ASSERT_OK(clops_event_query(squared, &is_done));
  ck_assert(is_done);
  clops_event_release(squared);
  clops_tensor_release(&numbers);
  clops_tensor_release(&late);
  clops_tensor_release(&early);
  close_queues(&all);
}
END_TEST

START_TEST(uploads_and_pinned_copies_do_not_wait_for_the_queue) {
  two_queues all = open_queues();
  clops_tensor numbers = settled_numbers(all.context), squares = settled_numbers(all.context);
  float *pinned = NULL, ordinary[] = {5, 6};
  bool is_done = false;
  ASSERT_OK(clops_pinned_create(all.context, sizeof(float[6]), (void **)&pinned));
  ASSERT_OK(clops_queue_query(all.usual, &is_done));
  ck_assert(is_done);
  shut_gate(&all, all.usual);
  ASSERT_OK(clops_buffer_write(numbers.buffer, 0, ordinary, sizeof ordinary));
  memset(ordinary, 0, sizeof ordinary);
  memcpy(pinned, (float[]){7, 8, 0, 0, 0, 0}, sizeof(float[6]));
  ASSERT_OK(clops_buffer_write_async(numbers.buffer, sizeof(float[2]), pinned, sizeof(float[2])));
  ASSERT_OK(clops_mul(all.context, &numbers, &numbers, &squares));
  ASSERT_OK(clops_buffer_read_async(squares.buffer, 0, pinned + 2, sizeof(float[4])));
  ASSERT_OK(clops_queue_query(all.usual, &is_done));
  ck_assert(!is_done && pinned[2] == 0);
  open_gate(&all);
  while (!is_done)
    ASSERT_OK(clops_queue_query(all.usual, &is_done));
  ck_assert(pinned[2] == 25 && pinned[3] == 36 && pinned[4] == 49 && pinned[5] == 64);
  ASSERT_OK(clops_pinned_release(all.context, pinned));
  clops_tensor_release(&numbers);
  clops_tensor_release(&squares);
  close_queues(&all);
}
END_TEST

/* Whether this queue gets that memory before the pool has to ask the driver for more. */
static bool gets_memory(clops_context *context, clops_queue *queue, cl_mem memory) {
  uint64_t allocations = statistics_of(context).device_allocations;
  clops_buffer *taken = NULL;
  ASSERT_OK(clops_queue_make_current(queue));
  ASSERT_OK(clops_buffer_create(context, sizeof(float[4]), &taken));
  bool is_found = statistics_of(context).device_allocations == allocations &&
                  (clops_buffer_memory(taken) == memory || gets_memory(context, queue, memory));
  clops_buffer_release(taken);
  return is_found;
}

START_TEST(memory_that_another_queue_still_reads_is_held_back) {
  for (int by_event = 0; by_event < 2; by_event++) {
    two_queues all = open_queues();
    clops_tensor numbers = settled_numbers(all.context);
    cl_mem memory = clops_buffer_memory(numbers.buffer);
    shut_gate(&all, all.side);
    clops_tensor late = squares_on(all.context, all.side, &numbers);
    clops_tensor early = squares_on(all.context, all.usual, &numbers); /* The last to use it. */
    clops_tensor_release(&numbers);
    ck_assert(!gets_memory(all.context, all.usual, memory));

    clops_event *read = NULL;
    ASSERT_OK(clops_queue_record(all.side, &read));
    open_gate(&all);
    ASSERT_OK(by_event ? clops_queue_wait(all.usual, read) : clops_queue_synchronize(all.side));
    ck_assert(gets_memory(all.context, all.usual, memory));
    ASSERT_HOLDS(&late, 0, 1, 4, 9);
    clops_event_release(read);
    clops_tensor_release(&late);
    clops_tensor_release(&early);
    close_queues(&all);
  }
}
END_TEST

START_TEST(a_buffer_that_changes_queue_waits_for_its_former_user) {
  two_queues all = open_queues();
  clops_tensor numbers = settled_numbers(all.context), other = settled_numbers(all.context), reused;
  cl_mem memory = clops_buffer_memory(numbers.buffer);
  shut_gate(&all, all.usual);
  clops_tensor late = squares_on(all.context, all.usual, &numbers);
  clops_tensor_release(&numbers);
  ASSERT_OK(clops_tensor_create(all.context, CLOPS_F32, CLOPS_INTS(4), &reused));
  ck_assert_ptr_eq(clops_buffer_memory(reused.buffer), memory);

  clops_event *overwritten = NULL;
  ASSERT_OK(clops_queue_make_current(all.side));
  ASSERT_OK(clops_mul(all.context, &other, &other, &reused));
  ASSERT_OK(clops_queue_record(all.side, &overwritten));
  clops_queue *third = NULL; /* A round trip, in which the side queue could have overtaken. */
  ASSERT_OK(clops_queue_create(all.context, &third));
  clops_tensor meanwhile = squares_on(all.context, third, &other);
  clops_queue_release(third);
  open_gate(&all);
  ASSERT_OK(clops_event_synchronize(overwritten));
  ASSERT_HOLDS(&late, 0, 1, 4, 9);
  clops_event_release(overwritten);
  clops_tensor *each[] = {&other, &reused, &late, &meanwhile};
  for (size_t i = 0; i < COUNT_OF(each); i++)
    clops_tensor_release(each[i]);
  close_queues(&all);
}
END_TEST

static bool choose_own_queue(teammate *self) {
  clops_context *context = self->shared;
  clops_queue *own = NULL, *first = clops_context_current_queue(context);
  bool failed = clops_queue_create(context, &own) || clops_queue_make_current(own);
  pthread_barrier_wait(self->together);
  bool is_right =
      first == clops_context_default_queue(context) && clops_context_current_queue(context) == own;
  clops_queue_release(own);
  return (!failed && is_right) || problem_set(&self->why, "a thread has another's queue");
}

START_TEST(the_current_queue_is_one_threads_on_one_context) {
  two_queues all = open_queues(), other = open_queues();
  ASSERT_OK(clops_queue_make_current(all.side));
  run_team(choose_own_queue, all.context);
  ck_assert_ptr_eq(clops_context_current_queue(all.context), all.side);
  ck_assert_ptr_eq(clops_context_current_queue(other.context), other.usual);

  clops_queue_release(all.side);
  ASSERT_OK(clops_queue_create(all.context, &all.side)); /* It takes the old one's place. */
  ck_assert_ptr_eq(clops_context_current_queue(all.context), all.usual);

  clops_event *foreign = NULL;
  ASSERT_OK(clops_queue_record(other.side, &foreign));
  ASSERT_REFUSED(clops_queue_wait(all.side, foreign), "another context");
  close_queues(&other);
  ASSERT_OK(clops_event_synchronize(foreign)); /* It outlives its queue and its context. */
  clops_event_release(foreign);
  close_queues(&all);
}
END_TEST

SUITE(queues, uploads_and_pinned_copies_do_not_wait_for_the_queue,
      a_queue_runs_beside_another_and_an_event_orders_them,
      memory_that_another_queue_still_reads_is_held_back,
      a_buffer_that_changes_queue_waits_for_its_former_user,
      the_current_queue_is_one_threads_on_one_context)
