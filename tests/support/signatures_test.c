/*
 * Holds every launch of this program to its kernel's signature: the count of its arguments, their
 * sizes, and which are pointers. PoCL checks no struct's size, and no driver tells a long from a
 * pointer. So the compiler is made to check, in the one build that a program gets anyway: a macro
 * with the kernel's name catches its parameters, and asserts what the launch passes for each.
 */
#include "core/text.h"
#include "fixtures.h"
#include "runtime/call/launch.h"
#include "runtime/queue/state.h"
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>

#define MARK "SIGNATURE" /* The check's macro and its file, one of which each error names. */

static bool is_buffer(const command *work, int argument) {
  int word = 0;
  for (int i = 0; i < argument; i++)
    word += words_for(work->sizes[i]);
  return memchr(work->buffer_words, word, (size_t)work->buffer_count);
}

static void add_check(text *source, const launch *kernel, const char *function) {
  text parameters = {0};
  for (int i = 0; i < kernel->work.argument_count; i++)
    text_add(&parameters, "%sp%d", i ? ", " : "", i);
  text_add(source, "#line 1 \"" MARK "\"\n");
  /* With the right count, `end` is the X. The padding keeps any count from being a bad macro call.
   */
  text_add(source, "#define %s(...) " MARK "(__VA_ARGS__, X, %s)\n", function, parameters.data);
  text_add(source, "#define " MARK "(%s, end, ...) %s(%s); static void was_checked(void) { \\\n",
           parameters.data, function, parameters.data);
  text_add(source, "_Static_assert(sizeof #end == sizeof \"X\", \"%d arguments are passed\"); \\\n",
           kernel->work.argument_count);
  /* Only a pointer can be made from the first sample, and only a value from the second. */
  for (int i = 0; i < kernel->work.argument_count; i++)
    text_add(source, "_Static_assert(sizeof((struct { p%d; }){%s}) == %zu, \"argument %d\"); \\\n",
             i, is_buffer(&kernel->work, i) ? "(global void *)0" : "0.5f",
             (size_t)kernel->work.sizes[i], i);
  text_add(source, "} kernel void %s(%s)\n", function, parameters.data);
  free(parameters.data);
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
clops_status __real_launch_run(launch *kernel, int64_t groups);

static clops_status run_checked(launch kernel, int64_t groups) {
  const char *name = kernel.program.head.name, *generated = recipe_source(&kernel.program);
  char function[128];
  kernel_function_name(name, function, sizeof function);
  text source = {0};
  add_check(&source, &kernel, function);
  if (generated)
    text_add(&source, "#line 1 \"%s\"\n%s\n", name, generated);
  else
    text_add(&source, "#include \"%s.cl\"\n", name);
  text_add(&source, "static void require_check(void) { (void)sizeof(was_checked(), 0); }\n");
  launch_source(&kernel, source.data);
  clops_status status = __real_launch_run(&kernel, groups);
  free(source.data);
  return status;
}

/*
 * The check needs variadic macros, which the compilers for CPUs take, and NVIDIA's does not. A test
 * with a cache of its own may expect the programs that the command builds, so it is left out.
 */
static bool can_check(const op_call *call) {
  if (call->device->info.type != CLOPS_DEVICE_CPU || !call->context)
    return false;
  const char *folder = call->context->programs.target.cache.folder;
  return !strstr(folder, SCRATCH_PREFIX);
}

/* The linker sends the engines' launches here. A failed build might only send one to another tier.
 */
clops_status __wrap_launch_run(launch *kernel, int64_t groups) {
  if (!can_check(kernel->call))
    return __real_launch_run(kernel, groups);
  clops_status status = run_checked(*kernel, groups);
  if (status == CLOPS_ERROR_BUILD && strstr(clops_last_error(), MARK)) {
    fprintf(stderr, "%s passes the wrong arguments: %s\n", kernel->call->name, clops_last_error());
    abort(); /* Any thread may come here, so it cannot assert. */
  }
  return status;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

enum { RIGHT, TOO_FEW, TOO_MANY, SMALL_STRUCT, VALUE_FOR_POINTER, POINTER_FOR_VALUE, MISTAKES };

static clops_status launch_with(op_call *call, int mistake) {
  launch kernel;
  launch_begin(&kernel, call, "test/signature", 1);
  launch_source(&kernel, "#include \"common/walk.cl\"\n"
                         "KERNEL test_signature(global long *out, WALK(2) walk, long last) {}\n");
  if (mistake == VALUE_FOR_POINTER)
    pass_long(&kernel, 0);
  else
    pass_buffer(&kernel, NULL);
  pass_walk(&kernel, &(clops_tensor){.rank = mistake == SMALL_STRUCT ? 1 : 2});
  if (mistake == POINTER_FOR_VALUE)
    pass_buffer(&kernel, NULL);
  else if (mistake != TOO_FEW)
    pass_long(&kernel, 0);
  if (mistake == TOO_MANY)
    pass_long(&kernel, 0);
  return run_checked(kernel, 1);
}

START_TEST(each_kind_of_wrong_argument_is_caught) {
  op_call call;
  call_begin(&call, "a test", test_context(), CALL_PREPARE);
  SKIP_UNLESS(can_check(&call), "only the compilers for CPUs can check signatures");
  ASSERT_OK(launch_with(&call, RIGHT));
  for (int mistake = TOO_FEW; mistake < MISTAKES; mistake++)
    ck_assert_msg(launch_with(&call, mistake) == CLOPS_ERROR_BUILD &&
                      strstr(clops_last_error(), MARK),
                  "mistake %d gave: %s", mistake, clops_last_error());
}
END_TEST

SUITE(signatures, each_kind_of_wrong_argument_is_caught)
