/* Tiled plans, kept by what they depend on. */
#ifndef STARSPEC_GRAPH_TILING_CACHE_H
#define STARSPEC_GRAPH_TILING_CACHE_H

#include "graph/tiling/plan.h"

/* A new reference. */
int tiled_plan_find(const struct sequence *source, const struct setting *setting, const char *name,
		    struct tiled_plan **plan);
void tiled_plans_forget(void);

#endif
