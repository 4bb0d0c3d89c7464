/* How long cuFFT takes. This needs no CUDA. */
#ifndef STARSPEC_CUDA_CUFFT_COST_H
#define STARSPEC_CUDA_CUFFT_COST_H

#include "ir/sequence.h"

/* For a transform that it accepts. */
double cufft_seconds(const struct step *step, const struct slot *slots);

#endif
