/* Checks that operators on lists of tensors share. */
#include "ops/list_checks.h"

clops_status check_has_entries(clops_tensors self) {
  REQUIRE(self.count > 0, "self is an empty list");
  return CLOPS_OK;
}

clops_status check_entries(const char *name, clops_tensors list, clops_tensors self) {
  REQUIRE(list.count == self.count, "%s has %zu tensors, but self has %zu", name, list.count,
          self.count);
  for (size_t i = 0; i < list.count; i++) {
    const clops_tensor *tensor = &list.data[i], *own = &self.data[i];
    if (tensor->dtype != own->dtype || !same_shape(tensor, own))
      return FAILURE(
          CLOPS_ERROR_UNSUPPORTED,
          "%s[%zu] is %s %s and self[%zu] %s %s, but lists are neither promoted nor broadcast",
          name, i, clops_dtype_name(tensor->dtype), SHAPE_TEXT(tensor), i,
          clops_dtype_name(own->dtype), SHAPE_TEXT(own));
  }
  return CLOPS_OK;
}

clops_status lone_element(const char *name, const clops_tensor *tensor, clops_dtype dtype,
                          clops_tensor *element) {
  REQUIRE(tensor, "%s is None, but must be a tensor", name);
  REQUIRE(element_count(tensor) == 1, "%s has the shape %s, but must have one element", name,
          SHAPE_TEXT(tensor));
  *element = *tensor;
  element->rank = 0;
  return check_dtype(name, tensor, dtype);
}
