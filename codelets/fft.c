/* One transform. */
#include "codelets/codelets.h"

static struct starpu_perfmodel model = {
	.type = STARPU_HISTORY_BASED, .symbol = "starspec_fft", .footprint = task_footprint};

struct starpu_codelet starspec_fft_codelet = {CODELET_FUNCTIONS(task_run), .nbuffers = STARPU_VARIABLE_NBUFFERS,
					      .model = &model, .name = "starspec_fft"};
