/* Choosing a program's build options, which decide how cl/arch/divide_sqrt.cl rounds. */
#include "runtime/compile/options.h"

#include "runtime/device/driver.h"
#include "runtime/tuning/tuning.h"

/*
 * Rounds quotients and roots in software, from estimates that are spoiled by up to so many ulp.
 * Past 8 the correction fails, which lets a test see that an operator takes this way.
 */
SWITCH_TUNABLE(division_error, 0, 0, 0, 1 << 16);

/* The option slows every division, and PTX can round just those that need it. */
static bool driver_rounds(const device *target) {
  return target->fp_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT &&
         !(target->info.features & CLOPS_FEATURE_PTX) &&
         !tuned_value(target, &tunable_division_error);
}

/* -w, because some drivers print their warnings. */
const char *build_options(const device *target) {
  return driver_rounds(target) ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                               : "-cl-std=CL1.2 -w";
}

void define_options(text *source, const device *target) {
  text_add(source, "#define HAS_EXACT_DIVISION %d\n#define DIVISION_ERROR %d\n",
           driver_rounds(target), (int)tuned_value(target, &tunable_division_error));
}
