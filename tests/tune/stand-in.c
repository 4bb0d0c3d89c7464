/* Usage: stand-in COUNTER-FILE. Prints the landscape's noisy cost for the environment. The file seeds each run anew. */
#include "landscape.h"

#include <stdio.h>

static const char *variable(const char *name, const char *otherwise)
{
	const char *value = getenv(name);
	return value ? value : otherwise;
}

static int number(const char *name, const char *otherwise)
{
	return (int)strtol(variable(name, otherwise), NULL, 10);
}

int main(int argc, char **argv)
{
	FILE *counter = argc == 2 ? fopen(argv[1], "a") : NULL;
	if (!counter)
		return 2;
	fputc('.', counter);
	long runs = ftell(counter);
	if (fclose(counter))
		return 2;

	unsigned short state[3] = {1, 2, 3};
	double noise = 1;
	while (runs-- > 0)
		noise = landscape_noise(state, 0.02);
	double cost =
		landscape_cost(number("STARPU_NWORKER_PER_CUDA", "1"), number("STARPU_CUDA_THREAD_PER_WORKER", "0"),
			       number("STARPU_CUDA_PIPELINE", "2"), variable("STARPU_SCHED", "lws"));
	printf("first step: 99 ms\nlast step: %.5f ms\n", cost * noise);
	return 0;
}
