/* Any mix of steps: a chain, a group, or one tile's share of either. */
#include "codelets/codelets.h"

static struct starpu_perfmodel model = {
	.type = STARPU_HISTORY_BASED, .symbol = "starspec_chain", .footprint = task_footprint};

struct starpu_codelet chain_codelet = {CODELET_FUNCTIONS(task_run), .nbuffers = STARPU_VARIABLE_NBUFFERS,
				       .model = &model, .name = "starspec_chain"};
