/*
 * Weights in the safetensors format. A file that is missing, damaged or past a limit is
 * CLOPS_ERROR_FILE. docs/safetensors.md has the limits.
 */
#ifndef CLOPS_SAFETENSORS_H
#define CLOPS_SAFETENSORS_H

#include <clops/tensor.h>

/** An open file, or the shards of a model. Several threads may load from it at once. */
typedef struct clops_safetensors clops_safetensors;

/**
 * Reads and checks the headers. `path` is a file, an index of shards whose name ends in .json, or a
 * model's folder as transformers or diffusers saves it.
 */
CLOPS_API clops_status clops_safetensors_open(const char *path, clops_safetensors **file);

/** NULL is allowed. Tensors that were loaded stay valid. */
CLOPS_API void clops_safetensors_close(clops_safetensors *file);

/** The tensors' names, in the order of strcmp. NULL past the last. */
CLOPS_API const char *clops_safetensors_name(const clops_safetensors *file, size_t index);

/** Whether there is a tensor of this name. */
CLOPS_API bool clops_safetensors_has(const clops_safetensors *file, const char *name);

/**
 * Loads a tensor. An empty slot gets a row-major one in the file's dtype. A filled one must have
 * the shape, and is written through its strides and in its own dtype: so weights can be cast and
 * joined as they load. With a NULL context an empty slot gets the layout alone.
 *
 * A dtype or a rank that the library lacks is CLOPS_ERROR_UNSUPPORTED for that tensor alone.
 */
CLOPS_API clops_status clops_safetensors_load(clops_context *context, const clops_safetensors *file,
                                              const char *name, clops_tensor *slot);

/**
 * Saves tensors of any strides, each under its own name in UTF-8. It waits for the current queue.
 * An older file is replaced in one step, and after a failure is as it was.
 */
CLOPS_API clops_status clops_safetensors_save(const char *path, const char *const *names,
                                              clops_tensors tensors);

#endif
