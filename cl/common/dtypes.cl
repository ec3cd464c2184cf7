/*
 * The dtypes. A dtype T, such as f16, names the type in memory, and VALUE(T) the type that it is
 * computed in: int, long, float or double.
 */
#include "arch/half.cl"

#define VALUE(T) JOIN(T, _value)

/* For #if and for constant conditions. The numbers are those of clops_dtype. */
#define SAME_DTYPE(T, U) (JOIN(T, _number) == JOIN(U, _number))
#define IS_FLOAT(T) (JOIN(T, _number) >= f16_number)
#define b8_number 1
#define u8_number 2
#define i8_number 3
#define i16_number 4
#define i32_number 5
#define i64_number 6
#define f16_number 7
#define bf16_number 8
#define f32_number 9
#define f64_number 10

/* From T to VALUE(T), and from any number to T, as PyTorch casts. */
#define WIDEN(T, stored) JOIN(T, _widen)(stored)
#define NARROW(T, x) JOIN(T, _narrow)(TO_VALUE(T, x))

/* From any number to VALUE(T). ROUND also gives it the precision and range of T. */
#define TO_VALUE(T, x) ((VALUE(T))JOIN(T, _cast)(x))
#define ROUND(T, x) WIDEN(T, NARROW(T, x))

#define b8_cast(x) ((x) != 0)
#define u8_cast(x) ((uchar)(long)(x))
#define i8_cast(x) ((char)(int)(x))
#define i16_cast(x) ((short)(int)(x))
#define i32_cast(x) (x)
#define i64_cast(x) (x)
#define f16_cast(x) (x)
#define bf16_cast(x) (x)
#define f32_cast(x) (x)
#define f64_cast(x) (x)

#define DEFINE_NATIVE_DTYPE(T, stored, computed)                                                   \
  typedef stored T;                                                                                \
  typedef computed T##_value;                                                                      \
  INLINE computed T##_widen(stored x) {                                                            \
    return x;                                                                                      \
  }                                                                                                \
  INLINE stored T##_narrow(computed x) {                                                           \
    return x;                                                                                      \
  }

DEFINE_NATIVE_DTYPE(u8, uchar, int)
DEFINE_NATIVE_DTYPE(i8, char, int)
DEFINE_NATIVE_DTYPE(i16, short, int)
DEFINE_NATIVE_DTYPE(i32, int, int)
DEFINE_NATIVE_DTYPE(i64, long, long)
DEFINE_NATIVE_DTYPE(f32, float, float)
#if HAS_FP64
DEFINE_NATIVE_DTYPE(f64, double, double)
#endif

/* Any byte but 0 is true, as in a view of other data. */
typedef uchar b8;
typedef int b8_value;
#define b8_widen(stored) ((int)((b8)(stored) != 0))
#define b8_narrow(x) ((b8)(x))

typedef ushort f16, bf16;
typedef float f16_value, bf16_value;

/* One element, in any address space. */
#define READ(T, pointer) WIDEN(T, *(pointer))
#define WRITE(T, pointer, x) (*(pointer) = NARROW(T, x))
