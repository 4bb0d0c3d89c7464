/* A fast 64-bit hash for tables and footprints. It does not resist an adversary. */
#ifndef STARSPEC_BASE_HASH_H
#define STARSPEC_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t count, uint64_t seed);

#endif
