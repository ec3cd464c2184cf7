/* The pinned memory that users hold. Each block holds a reference to its context. */
#include "runtime/queue/pinned.h"

clops_status clops_pinned_create(clops_context *context, size_t size, void **data) {
  REQUIRE_POINTER(context);
  REQUIRE_POINTER(data);
  TRY(check_buffer_size(&context->pool, size));
  pinned_block *block = NULL;
  os_lock(&context->lock);
  clops_status status = pinned_take(context, size, &block);
  os_unlock(&context->lock);
  TRY(status);
  atomic_fetch_add(&context->references, 1);
  *data = block->data;
  return CLOPS_OK;
}

clops_status clops_pinned_release(clops_context *context, void *data) {
  REQUIRE_POINTER(context);
  if (!data)
    return CLOPS_OK;
  os_lock(&context->lock);
  pinned_block *block = pinned_find(context, data, 0);
  bool is_held = block && block->data == data;
  if (is_held)
    pinned_let_go(context, block);
  os_unlock(&context->lock);
  REQUIRE(is_held, "data is not from this context's clops_pinned_create, or was released before");
  clops_context_release(context);
  return CLOPS_OK;
}

bool clops_is_pinned(clops_context *context, const void *data) {
  if (!context)
    return false;
  os_lock(&context->lock);
  bool is_pinned = pinned_find(context, data, 0);
  os_unlock(&context->lock);
  return is_pinned;
}
