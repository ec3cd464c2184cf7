/* The thread that submits for the caller. The mock aborts if it is given a buffer that is gone. */
#include "os/cards.h"
#include "os/clock.h"
#include "runtime/device/classes.h"
#include "team.h"
#include "workload.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20, PATIENCE_MS = 20000 };

#define AWAIT(condition)                                                                           \
  for (int waited = 0; !(condition); waited++, os_sleep_ms(1))                                     \
  ck_assert_int_lt(waited, PATIENCE_MS)

static clops_context *context;
static clops_tensor small;

static clops_tensor floats(int64_t bytes) {
  clops_tensor made;
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(bytes / 4), &made));
  return made;
}

/* Launches a kernel, and tells whether this thread left the driver alone. */
static bool is_deferred(clops_tensor *tensor) {
  mock_take_launches();
  ASSERT_OK(clops_relu(context, tensor, tensor));
  return mock_take_launches() == 0;
}

/* The thread never sleeps again, and has nothing to do. */
static void start_listening(void) {
  context = open_context(
      (clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE,
                              .tuning = "submit_spin=100000000,flush_interval=100000"});
  small = floats(1024);
  AWAIT(is_deferred(&small));
  ASSERT_OK(clops_synchronize(context));
}

static void end(void) {
  clops_tensor_release(&small);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}

/* Returns the driver's count of commands once it has them all. */
static int64_t pile_up(clops_tensor *tensor, int count) {
  int64_t queued = mock.queued;
  mock.launch_ms = 1;
  for (int i = 0; i < count; i++)
    ck_assert(is_deferred(tensor));
  return queued + count;
}

static void use_mesa(void) {
  PLUG_IN({"rusticl", "Vega 8", "", "OpenCL C 1.2 ", VENDOR_AMD, 0, 8, 8});
}

START_TEST(work_reaches_the_driver_and_is_flushed_without_a_wait) {
  use_mesa();
  start_listening();
  int64_t all = pile_up(&small, 20);
  AWAIT(mock.flushed == all);
  end();
}
END_TEST

START_TEST(so_it_does_while_the_thread_keeps_falling_asleep) {
  use_mesa();
  context = open_context(
      (clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = "submit_spin=2"});
  small = floats(1024);
  for (int round = 0, all = 0; round < 100; round++) {
    for (int i = 0; i <= round % 30; i++, all++)
      is_deferred(&small);
    AWAIT(mock.flushed == all);
  }
  end();
}
END_TEST

START_TEST(nvidias_driver_gets_no_flush_that_it_can_do_without) {
  context = open_context(
      (clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = ON_ONE_THREAD});
  small = floats(1024);
  ck_assert(!is_deferred(&small));
  ck_assert_int_eq(mock.flushes, OS_BATCHES_COMMANDS);
  end();
}
END_TEST

START_TEST(a_full_backlog_loses_nothing) {
  start_listening();
  int64_t all = mock.queued + 3000;
  mock.launch_ms = 200; /* The first holds up the rest. */
  for (int i = 0; i < 3000; i++) {
    is_deferred(&small);
    if (i == 0)
      os_sleep_ms(20);
    mock.launch_ms = 0;
  }
  ASSERT_OK(clops_synchronize(context));
  ck_assert_int_eq(mock.queued, all);
  end();
}
END_TEST

enum { SYNCHRONIZE, READ, RECORD, TRIM, NEW_BUFFER, NEW_KERNEL, HANDLE, RELEASE, FOLLOWERS };

START_TEST(whatever_must_follow_the_backlog_does) {
  for (int follower = 0; follower < FOLLOWERS; follower++) {
    start_listening();
    clops_tensor passing = floats(MIB);
    clops_event *event = NULL;
    ck_assert(!is_deferred(&passing));
    int64_t all = pile_up(&passing, 10);
    clops_tensor_release(&passing);
    switch (follower) {
    case SYNCHRONIZE: ASSERT_OK(clops_synchronize(context)); break;
    case READ: ASSERT_OK(clops_buffer_read(small.buffer, 0, &(char){0}, 1)); break;
    case RECORD: ASSERT_OK(clops_queue_record(clops_context_default_queue(context), &event)); break;
    case TRIM: ASSERT_OK(clops_context_trim(context)); break;
    case NEW_BUFFER: passing = floats(8 * MIB); break;
    case NEW_KERNEL: ASSERT_OK(clops_neg(context, &small, &small)); break;
    case HANDLE: clops_context_queue(context); break;
    default: end();
    }
    ck_assert_msg(mock.queued >= all, "follower %d came early", follower);
    clops_event_release(event);
    clops_tensor_release(&passing);
    if (follower != RELEASE)
      end();
  }
}
END_TEST

START_TEST(what_the_user_can_reach_is_never_deferred) {
  start_listening();
  clops_tensor wrapped = small;
  ASSERT_OK(clops_buffer_wrap(context, clops_buffer_memory(small.buffer), &wrapped.buffer));
  ck_assert(!is_deferred(&wrapped) && !is_deferred(&wrapped) && is_deferred(&small));
  clops_tensor_release(&wrapped);
  cl_command_queue queue = clops_context_queue(context);
  ck_assert(!is_deferred(&small));

  clops_context *lender = context;
  clops_context_options options = {
      .size = sizeof options, .flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = "submit_spin=100000"};
  ASSERT_OK(clops_context_adopt(queue, &options, &context));
  clops_tensor_release(&small);
  clops_context_release(lender);
  small = floats(1024);
  for (double start = seconds_now(); seconds_now() < start + 0.05;)
    ck_assert(!is_deferred(&small));
  end();
}
END_TEST

START_TEST(a_buffer_that_gets_no_memory_fails_its_own_call) {
  mock.allocates_late = true;
  mock.free_memory = 64 * MIB;
  start_listening();
  clops_tensor large = floats(65 * MIB);
  ASSERT_FAILS(clops_relu(context, &large, &large), CLOPS_ERROR_OUT_OF_MEMORY, "aten.relu");
  ASSERT_OK(clops_synchronize(context));
  clops_tensor_release(&large);
  end();
}
END_TEST

START_TEST(a_deferred_launch_is_tried_again_after_room_is_made) {
  mock.free_memory = 64 * MIB;
  start_listening();
  clops_tensor idle = floats(48 * MIB), passing = floats(MIB);
  ck_assert(!is_deferred(&passing));
  clops_tensor_release(&idle);
  mock.launch_bytes = 32 * MIB;
  int64_t all = pile_up(&passing, 1);
  clops_tensor_release(&passing); /* Making room must spare this. */
  ASSERT_OK(clops_synchronize(context));
  ck_assert_int_eq(mock.queued, all);
  end();
}
END_TEST

static bool hear_of_it_once(teammate *self) {
  if (self->number > 0)
    return true;
  clops_status first = clops_synchronize(context), second = clops_synchronize(context);
  return first == CLOPS_ERROR_OUT_OF_MEMORY && second == CLOPS_OK;
}

START_TEST(a_lost_launch_fails_the_first_wait_and_its_own_threads) {
  mock.free_memory = 64 * MIB;
  start_listening();
  mock.launch_bytes = 65 * MIB;
  pile_up(&small, 1);
  run_team(hear_of_it_once, NULL);
  mock.launch_bytes = 0;
  ASSERT_FAILS(clops_buffer_read(small.buffer, 0, &(char){0}, 1), CLOPS_ERROR_OUT_OF_MEMORY,
               "did not run, so its results are undefined: aten.relu");
  AWAIT(is_deferred(&small));
  ASSERT_OK(clops_synchronize(context));
  end();
}
END_TEST

/* Stands for a driver's own handler, which is older than the library's and so runs later. */
static void expect_silence(void) {
  int64_t queued = mock.queued;
  os_sleep_ms(20);
  _exit(mock.queued != queued);
}

static void assert_succeeds(pid_t child) {
  int outcome = 0;
  ck_assert_int_eq(waitpid(child, &outcome, 0), child);
  ck_assert_int_eq(outcome, 0);
}

START_TEST(the_thread_stops_before_the_driver_does_at_exit) {
  pid_t child = fork();
  if (child == 0) {
    ck_assert_int_eq(atexit(expect_silence), 0);
    start_listening();
    pile_up(&small, 100);
    exit(0);
  }
  assert_succeeds(child);
}
END_TEST

START_TEST(a_forked_child_can_release_buffers_and_exit) {
  start_listening();
  pile_up(&small, 20);
  pid_t child = fork();
  if (child == 0) {
    clops_tensor_release(&small);
    exit(0);
  }
  assert_succeeds(child);
  end();
}
END_TEST

SUITE(backlog, work_reaches_the_driver_and_is_flushed_without_a_wait,
      so_it_does_while_the_thread_keeps_falling_asleep,
      nvidias_driver_gets_no_flush_that_it_can_do_without, a_full_backlog_loses_nothing,
      whatever_must_follow_the_backlog_does, what_the_user_can_reach_is_never_deferred,
      a_buffer_that_gets_no_memory_fails_its_own_call,
      a_deferred_launch_is_tried_again_after_room_is_made,
      a_lost_launch_fails_the_first_wait_and_its_own_threads,
      the_thread_stops_before_the_driver_does_at_exit, a_forked_child_can_release_buffers_and_exit)
