/* Which rank holds each tile of a storage, and the hook through which libstarspec-mpi talks to the other ranks. */
#ifndef STARSPEC_ARRAY_DISTRIBUTION_H
#define STARSPEC_ARRAY_DISTRIBUTION_H

#include "worker/datum.h"

struct distribution;
struct starspec_array;

/* What a rank says before an operation. The ranks go on only if none has failed and all mean the same. */
struct proposal {
	int status;
	uint64_t digest;
	size_t message_count;
};

/* One of an operation's messages. Its two ends give it the same number, which no other message has. */
struct message {
	starpu_data_handle_t handle;
	int peer;
	size_t number;
	void (*done)(void *arg);
};

struct transport {
	/* Collective. 0, or the same failure on every rank. */
	int (*agree)(const struct distribution *distribution, struct proposal proposal);
	int (*send)(const struct distribution *distribution, const struct message *message);
	int (*receive)(const struct distribution *distribution, const struct message *message);
	/* Collective: starspec_array_read(). */
	int (*read)(struct starspec_array *array, void *packed);
};

/* One allocation, freed with its storage. */
struct distribution {
	const struct transport *transport;
	void *channel;	     /* the transport's own */
	const void *group;   /* equal for storages on one communicator */
	size_t memory_bytes; /* the least that any worker of any rank may use */
	bool shares_memory;  /* on every rank, all data stays in host memory */
	int rank, rank_count;
	int owners[]; /* by tile */
};

#endif
