/* Operations on tiled and distributed arrays. */
#ifndef STARSPEC_GRAPH_TILING_TILED_H
#define STARSPEC_GRAPH_TILING_TILED_H

#include "graph/recording.h"

/* As recording_perform(), on the kinds of worker in `where`. */
int tiled_perform(const struct recording *recording, enum action action, uint32_t where,
		  const struct starspec_options *options, struct text *description);
/* Drops the plans and the exchange buffers. */
void tiled_forget(void);

#endif
