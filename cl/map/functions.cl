/* What expressions can use beside OpenCL's own functions. `real` is the type of the arithmetic. */
#include "common/dtypes.cl"

typedef VALUE(COMMON) real;
