/* The preprocessor's loop over the parameters of an OPERATOR. */
#ifndef DISPATCH_EACH_H
#define DISPATCH_EACH_H

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* For each (KIND, name[, default]): USE(position, name, default, the columns of PARAMETER_KIND). */
#define EACH_PARAMETER(USE, ...) EACH_OF(COUNT_PARAMETERS(__VA_ARGS__), USE, __VA_ARGS__)
#define EACH_OF(count, ...) EACH_PASTED(count, __VA_ARGS__)
#define EACH_PASTED(count, USE, ...) EACH_##count(USE, 0, __VA_ARGS__)

#define ONE(USE, at, p) ONE_OPENED(USE, at, WITHOUT_PARENTHESES p, REQUIRED, ~)
#define WITHOUT_PARENTHESES(...) __VA_ARGS__
#define ONE_OPENED(...) ONE_NAMED(__VA_ARGS__)
#define ONE_NAMED(USE, at, kind, name, fallback, ...)                                              \
  ONE_USED(USE, at, name, fallback, PARAMETER_##kind)
#define ONE_USED(USE, ...) USE(__VA_ARGS__)

#define COUNT_PARAMETERS(...)                                                                      \
  TWENTY_NINTH(__VA_ARGS__, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12,    \
               11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define TWENTY_NINTH(p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16, p17,   \
                     p18, p19, p20, p21, p22, p23, p24, p25, p26, p27, p28, count, ...)            \
  count

#define EACH_1(USE, at, p) ONE(USE, at, p)
#define EACH_2(USE, at, p, ...) ONE(USE, at, p) EACH_1(USE, at + 1, __VA_ARGS__)
#define EACH_3(USE, at, p, ...) ONE(USE, at, p) EACH_2(USE, at + 1, __VA_ARGS__)
#define EACH_4(USE, at, p, ...) ONE(USE, at, p) EACH_3(USE, at + 1, __VA_ARGS__)
#define EACH_5(USE, at, p, ...) ONE(USE, at, p) EACH_4(USE, at + 1, __VA_ARGS__)
#define EACH_6(USE, at, p, ...) ONE(USE, at, p) EACH_5(USE, at + 1, __VA_ARGS__)
#define EACH_7(USE, at, p, ...) ONE(USE, at, p) EACH_6(USE, at + 1, __VA_ARGS__)
#define EACH_8(USE, at, p, ...) ONE(USE, at, p) EACH_7(USE, at + 1, __VA_ARGS__)
#define EACH_9(USE, at, p, ...) ONE(USE, at, p) EACH_8(USE, at + 1, __VA_ARGS__)
#define EACH_10(USE, at, p, ...) ONE(USE, at, p) EACH_9(USE, at + 1, __VA_ARGS__)
#define EACH_11(USE, at, p, ...) ONE(USE, at, p) EACH_10(USE, at + 1, __VA_ARGS__)
#define EACH_12(USE, at, p, ...) ONE(USE, at, p) EACH_11(USE, at + 1, __VA_ARGS__)
#define EACH_13(USE, at, p, ...) ONE(USE, at, p) EACH_12(USE, at + 1, __VA_ARGS__)
#define EACH_14(USE, at, p, ...) ONE(USE, at, p) EACH_13(USE, at + 1, __VA_ARGS__)
#define EACH_15(USE, at, p, ...) ONE(USE, at, p) EACH_14(USE, at + 1, __VA_ARGS__)
#define EACH_16(USE, at, p, ...) ONE(USE, at, p) EACH_15(USE, at + 1, __VA_ARGS__)
#define EACH_17(USE, at, p, ...) ONE(USE, at, p) EACH_16(USE, at + 1, __VA_ARGS__)
#define EACH_18(USE, at, p, ...) ONE(USE, at, p) EACH_17(USE, at + 1, __VA_ARGS__)
#define EACH_19(USE, at, p, ...) ONE(USE, at, p) EACH_18(USE, at + 1, __VA_ARGS__)
#define EACH_20(USE, at, p, ...) ONE(USE, at, p) EACH_19(USE, at + 1, __VA_ARGS__)
#define EACH_21(USE, at, p, ...) ONE(USE, at, p) EACH_20(USE, at + 1, __VA_ARGS__)
#define EACH_22(USE, at, p, ...) ONE(USE, at, p) EACH_21(USE, at + 1, __VA_ARGS__)
#define EACH_23(USE, at, p, ...) ONE(USE, at, p) EACH_22(USE, at + 1, __VA_ARGS__)
#define EACH_24(USE, at, p, ...) ONE(USE, at, p) EACH_23(USE, at + 1, __VA_ARGS__)
#define EACH_25(USE, at, p, ...) ONE(USE, at, p) EACH_24(USE, at + 1, __VA_ARGS__)
#define EACH_26(USE, at, p, ...) ONE(USE, at, p) EACH_25(USE, at + 1, __VA_ARGS__)
#define EACH_27(USE, at, p, ...) ONE(USE, at, p) EACH_26(USE, at + 1, __VA_ARGS__)
#define EACH_28(USE, at, p, ...) ONE(USE, at, p) EACH_27(USE, at + 1, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
