/* A context's tuning. */
#ifndef RUNTIME_CONTEXT_TUNING_H
#define RUNTIME_CONTEXT_TUNING_H

#include <clops/context.h>

/* Gives a new context its tuning file, and then the options' settings. Close it in any case. */
clops_status context_open_tuning(clops_context *context, const clops_context_options *options);
void context_close_tuning(clops_context *context);

#endif
