#include "first-step.h"

#include <string.h>

enum { COLD_LIMIT_MS = 2000, WARM_LIMIT_MS = 200 };

enum first_step first_step_asked(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "--cold"))
		return FIRST_STEP_COLD;
	return argc > 1 && !strcmp(argv[1], "--warm") ? FIRST_STEP_WARM : FIRST_STEP_NONE;
}

void first_step_report(const char *name, starspec_chain_t step, enum first_step cache)
{
	const bool cold = cache == FIRST_STEP_COLD;
	char row[128];
	(void)snprintf(row, sizeof row, "%s, first step, %s", name, cold ? "cold" : "warm");
	MUST(starspec_wait());
	const double start = bench_now();
	MUST(starspec_chain_submit(step, NULL));
	MUST(starspec_wait());
	bench_report_limit(row, 1e3 * (bench_now() - start), "ms", cold ? COLD_LIMIT_MS : WARM_LIMIT_MS);
}
