/* How the lines of a graph are numbered, so that neighbouring threads touch neighbouring memory. */
#ifndef STARSPEC_CUDA_FUSED_BATCH_H
#define STARSPEC_CUDA_FUSED_BATCH_H

#include "cuda/fused/graph.h"

enum { SECTOR = 32 }; /* the bytes that device memory moves at a time */

struct line_batch {
	size_t lines;
	unsigned rows;	 /* of each, if they are planes; else 1 */
	bool transposed; /* a plane's rows are closer in memory than the elements of one */
	bool strided;	 /* consecutive lines are closer in memory than consecutive elements of one */
	bool aligned;	 /* strided, and every row of the lines starts on a sector of memory */
	unsigned count;
	/* Fastest first. An entry stands for several axes where they follow on from each other in every access. */
	unsigned axis[DIMS];
	size_t extent[DIMS];
};

void line_batch_build(struct line_batch *batch, const struct line_graph *graph);
/* The bytes of an access that one line moves to or from device memory, on average. */
double line_access_traffic(const struct line_access *access, const struct line_batch *batch);

#endif
