/*
 * Work shapes as data, and the file that keeps a device's best ones. A new context loads that file,
 * which `clops tune` makes with the functions below. Tunables come and go between releases.
 */
#ifndef CLOPS_TUNING_H
#define CLOPS_TUNING_H

#include <clops/context.h>

/** Bits of clops_tunable.flags. */
enum { CLOPS_TUNABLE_POWER_OF_TWO = 1 /**< Only powers of two are allowed. */ };

/** A tile size, work-group size or threshold. It changes speed, and at most the order of sums. */
typedef struct clops_tunable {
  size_t size;      /**< Set by the caller to sizeof(clops_tunable). */
  const char *name; /**< The string never goes away. */
  uint64_t flags;   /**< CLOPS_TUNABLE_ bits. */
  int64_t least;
  int64_t most;
  int64_t built_in; /**< What the context's device has without any tuning. */
  int64_t value;    /**< What the context has now. */
  uint64_t reads;   /**< How often calls have read it. 0 without CLOPS_CONTEXT_TUNING. */
} clops_tunable;

CLOPS_API size_t clops_tunable_count(void);

CLOPS_API clops_status clops_tunable_describe(const clops_context *context, size_t index,
                                              clops_tunable *info);

/**
 * Changes a tunable for the later calls of a context that has CLOPS_CONTEXT_TUNING. No other thread
 * may be using the context meanwhile.
 */
CLOPS_API clops_status clops_tunable_set(clops_context *context, const char *name, int64_t value);

/**
 * The device's tuning file, which need not exist. NULL with CLOPS_CONTEXT_NO_TUNING_FILE, or if
 * there is no folder for it. Valid as long as the context.
 */
CLOPS_API const char *clops_tuning_path(const clops_context *context);

/**
 * Why the context passed over its tuning file, or over values in it; NULL if it did not. A file
 * never stops a context from being made. Valid as long as the context.
 */
CLOPS_API const char *clops_tuning_notice(const clops_context *context);

/**
 * Stores what clops_tunable_set has changed in the tuning file, atomically, and keeps all else that
 * the file holds. If the file is damaged or of a later format, this fails and leaves it as it is.
 */
CLOPS_API clops_status clops_tuning_save(const clops_context *context);

/** Fails as clops_tuning_save would now, but changes no file. It may make the folder. */
CLOPS_API clops_status clops_tuning_check_save(const clops_context *context);

#endif
