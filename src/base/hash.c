#include "base/hash.h"

#include <string.h>

static uint64_t mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15U;
	return state ^ (state >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t count, uint64_t seed)
{
	/* Four lanes, since one multiplication's latency would set the pace. */
	enum { LANES = 4 };
	uint64_t lane[LANES] = {seed, count, 1, 2};
	for (const char *next = bytes; count;) {
		uint64_t word[LANES] = {0};
		size_t taken = count < sizeof word ? count : sizeof word;
		if (taken == sizeof word)
			memcpy(word, next, sizeof word);
		else
			memcpy(word, next, taken);
		for (unsigned i = 0; i < LANES; i++)
			lane[i] = mix(lane[i], word[i]);
		next += taken;
		count -= taken;
	}
	uint64_t state = 0;
	for (unsigned i = 0; i < LANES; i++)
		state = mix(mix(state, lane[i]), i);
	return state;
}
