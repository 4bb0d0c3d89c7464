#define NAME(name) starpufft_##name
#define REAL_TYPE STARSPEC_F64
#define COMPLEX_TYPE STARSPEC_C128
#include "starpufft/precision.h"
