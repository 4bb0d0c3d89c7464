#define NAME(name) starpufftf_##name
#define REAL_TYPE STARSPEC_F32
#define COMPLEX_TYPE STARSPEC_C64
#include "starpufft/precision.h"
