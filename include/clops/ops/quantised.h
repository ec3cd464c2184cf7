/*
 * Products with weights in int8 or int4, and making such weights. As for clops_linear, the weights
 * are [n, k]. The other tensors share one dtype: f16, bf16 or f32. Sums are in f32, and a weight
 * may first be rounded to that dtype.
 */
#ifndef CLOPS_OPS_QUANTISED_H
#define CLOPS_OPS_QUANTISED_H

#include <clops/operator.h>

/**
 * clops.quantize_int8.default: gives i8 `values` [n, k] and `scales` [n]. A row's scale is its
 * largest magnitude over 127, and each weight takes the nearest multiple of it.
 */
CLOPS_API clops_status clops_quantize_int8(clops_context *context, const clops_tensor *weight,
                                           clops_tensor *values, clops_tensor *scales);

/** aten._weight_int8pack_mm.default: `self` [m, k] times such weights, transposed. */
CLOPS_API clops_status clops_weight_int8pack_mm(clops_context *context, const clops_tensor *self,
                                                const clops_tensor *mat2,
                                                const clops_tensor *scales, clops_tensor *out);

/** clops.linear_int8.default: likewise, plus `bias`, which broadcasts to [m, n] or is NULL. */
CLOPS_API clops_status clops_linear_int8(clops_context *context, const clops_tensor *input,
                                         const clops_tensor *values, const clops_tensor *scales,
                                         const clops_tensor *bias, clops_tensor *out);

/**
 * clops.quantize_int4.default: cuts the rows into groups of 32, 64, 128 or 256, and gives each
 * weight the nearest of 16 levels that span its group. A level stands for (level - 8) * scale +
 * zero. `values` is u8 [n, k / 2], with the earlier of two levels in the high bits, and
 * `scales_and_zeros` is [k / group_size, n, 2].
 */
CLOPS_API clops_status clops_quantize_int4(clops_context *context, const clops_tensor *weight,
                                           int64_t group_size, clops_tensor *values,
                                           clops_tensor *scales_and_zeros);

/**
 * aten._convert_weight_to_int4pack.default: packs such values, bit for bit as on CUDA, into i32
 * [n / 8, k / (16 * innerKTiles), 32, innerKTiles / 2]. `innerKTiles` is 2, 4 or 8; the largest
 * that divides k / 16 is fastest. Rows of zeros pad n to a multiple of 8.
 */
CLOPS_API clops_status clops_convert_weight_to_int4pack(clops_context *context,
                                                        const clops_tensor *self,
                                                        int64_t innerKTiles, clops_tensor *out);

/** aten._weight_int4pack_mm.default: `self` [m, k] times packed weights, transposed. */
CLOPS_API clops_status clops_weight_int4pack_mm(clops_context *context, const clops_tensor *self,
                                                const clops_tensor *mat2, int64_t qGroupSize,
                                                const clops_tensor *qScaleAndZeros,
                                                clops_tensor *out);

/** clops.linear_int4.default: likewise, plus `bias`, which broadcasts to [m, n] or is NULL. */
CLOPS_API clops_status clops_linear_int4(clops_context *context, const clops_tensor *input,
                                         const clops_tensor *packed, int64_t group_size,
                                         const clops_tensor *scales_and_zeros,
                                         const clops_tensor *bias, clops_tensor *out);

/** aten._int_mm.default: i8 [m, k] times i8 [k, n], as i32. The sums are exact, or wrap round. */
CLOPS_API clops_status clops_int_mm(clops_context *context, const clops_tensor *self,
                                    const clops_tensor *mat2, clops_tensor *out);

#endif
