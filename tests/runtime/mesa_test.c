/* A release of Mesa that cuts loops short must compute nothing. */
#include "workload.h"

#include <string.h>

static clops_status prepare_on(const char *name, const char *version) {
  mock.name = name;
  mock.version = version;
  clops_context *context =
      open_context((clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE});
  clops_tensor vector = bare_tensor(CLOPS_F32, CLOPS_INTS(8));
  clops_value argument = clops_tensor_value(&vector);
  clops_status status =
      clops_prepare(context, operator_named("aten.neg.default"), &argument, 1, NULL);
  clops_context_release(context);
  return status;
}

START_TEST(only_an_old_llvmpipe_is_refused) {
  const char *name = mock.name, *version = mock.version;
  ck_assert_int_eq(prepare_on("llvmpipe (LLVM 19.1.4, 256 bits)", "24.3.4"),
                   CLOPS_ERROR_UNSUPPORTED);
  ck_assert_ptr_nonnull(strstr(clops_last_error(), "Mesa 24.3.4 cuts long loops short"));
  ASSERT_OK(prepare_on("llvmpipe (LLVM 19.1.7, 256 bits)", "25.0.7-2"));
  ASSERT_OK(prepare_on("AMD Radeon RX 580 Series (radeonsi, polaris10)", "24.3.4"));
  mock.name = name;
  mock.version = version;
}
END_TEST

SUITE(mesa, only_an_old_llvmpipe_is_refused)
