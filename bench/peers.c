#include "peers.h"

#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double peer_seconds(const char *name, const char *peer, double checksum)
{
	const char *path = getenv("STARSPEC_BENCH_PEERS");
	if (!path)
		return 0;
	char key[128], line[256], *rest;
	double seconds = 0;
	(void)snprintf(key, sizeof key, "%s\t%s\t", name, peer);
	FILE *file = fopen(path, "r");
	MUST(!file);
	while (fgets(line, sizeof line, file)) {
		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		seconds = strtod(line + strlen(key), &rest);
		const double theirs = strtod(rest, NULL);
		const bool agree = fabs(theirs / checksum - 1) < 1e-9;
		if (!agree)
			(void)fprintf(stderr, "%s has the checksum %.15g, but %.15g in %s\n", name, checksum, theirs,
				      peer);
		MUST(!agree);
	}
	MUST(fclose(file));
	return seconds;
}

void peers_report(const char *name, double seconds, double checksum, double target)
{
	const double jax = peer_seconds(name, "jax.jit", checksum), cupy = peer_seconds(name, "cupy", checksum);
	const bool jax_leads = jax > 0 && (cupy == 0 || jax < cupy);
	if (jax > 0)
		bench_report(name, seconds, "jax.jit", jax, jax_leads ? target : 0);
	if (cupy > 0)
		bench_report(name, seconds, "cupy", cupy, jax_leads ? 0 : target);
}
