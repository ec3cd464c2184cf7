/* The notation's names for dtypes, layouts and memory formats. */
#include "cases/names.h"

#include "cases/support.h"

#include <string.h>

#define DTYPE(name, which)                                                                         \
  {                                                                                                \
    name, {                                                                                        \
      CLOPS_KIND_DTYPE, {                                                                          \
        .dtype = (which)                                                                           \
      }                                                                                            \
    }                                                                                              \
  }
#define FORMAT(name, which)                                                                        \
  {                                                                                                \
    name, {                                                                                        \
      CLOPS_KIND_MEMORY_FORMAT, {                                                                  \
        .memory_format = (which)                                                                   \
      }                                                                                            \
    }                                                                                              \
  }
#define LAYOUT(name)                                                                               \
  {                                                                                                \
    "torch." name, {                                                                               \
      CLOPS_KIND_STRING, {                                                                         \
        .string = (name)                                                                           \
      }                                                                                            \
    }                                                                                              \
  }

/* A value is written by its first name here. */
static const struct {
  const char *name;
  clops_value value;
} names[] = {
    DTYPE("f16", CLOPS_F16),
    DTYPE("bf16", CLOPS_BF16),
    DTYPE("f32", CLOPS_F32),
    DTYPE("f64", CLOPS_F64),
    DTYPE("i64", CLOPS_I64),
    DTYPE("i32", CLOPS_I32),
    DTYPE("i16", CLOPS_I16),
    DTYPE("i8", CLOPS_I8),
    DTYPE("u8", CLOPS_U8),
    DTYPE("b8", CLOPS_B8),
    DTYPE("c32", CLOPS_C32),
    DTYPE("c64", CLOPS_C64),
    DTYPE("c128", CLOPS_C128),
    DTYPE("torch.float16", CLOPS_F16),
    DTYPE("torch.half", CLOPS_F16),
    DTYPE("torch.bfloat16", CLOPS_BF16),
    DTYPE("torch.float32", CLOPS_F32),
    DTYPE("torch.float", CLOPS_F32),
    DTYPE("torch.float64", CLOPS_F64),
    DTYPE("torch.double", CLOPS_F64),
    DTYPE("torch.int64", CLOPS_I64),
    DTYPE("torch.long", CLOPS_I64),
    DTYPE("torch.int32", CLOPS_I32),
    DTYPE("torch.int", CLOPS_I32),
    DTYPE("torch.int16", CLOPS_I16),
    DTYPE("torch.short", CLOPS_I16),
    DTYPE("torch.int8", CLOPS_I8),
    DTYPE("torch.uint8", CLOPS_U8),
    DTYPE("torch.bool", CLOPS_B8),
    DTYPE("torch.complex32", CLOPS_C32),
    DTYPE("torch.chalf", CLOPS_C32),
    DTYPE("torch.complex64", CLOPS_C64),
    DTYPE("torch.cfloat", CLOPS_C64),
    DTYPE("torch.complex128", CLOPS_C128),
    DTYPE("torch.cdouble", CLOPS_C128),
    FORMAT("torch.preserve_format", CLOPS_PRESERVE_FORMAT),
    FORMAT("torch.contiguous_format", CLOPS_CONTIGUOUS_FORMAT),
    FORMAT("torch.channels_last", CLOPS_CHANNELS_LAST),
    FORMAT("torch.channels_last_3d", CLOPS_CHANNELS_LAST_3D),
    LAYOUT("strided"),
    LAYOUT("sparse_coo"),
};

bool named_value_find(const char *name, size_t length, clops_value *value) {
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (strncmp(names[i].name, name, length) == 0 && !names[i].name[length]) {
      *value = names[i].value;
      return true;
    }
  return false;
}

static bool is_same(const clops_value *named, const clops_value *value) {
  if (named->kind != value->kind)
    return false;
  if (named->kind == CLOPS_KIND_STRING)
    return strcmp(named->as.string, value->as.string) == 0;
  return named->kind == CLOPS_KIND_DTYPE ? named->as.dtype == value->as.dtype
                                         : named->as.memory_format == value->as.memory_format;
}

const char *named_value_name(const clops_value *value) {
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (is_same(&names[i].value, value))
      return names[i].name;
  return NULL;
}
