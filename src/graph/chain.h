/* A recording that the application keeps, with its temporaries. */
#ifndef STARSPEC_GRAPH_CHAIN_H
#define STARSPEC_GRAPH_CHAIN_H

#include "graph/recording.h"

struct starspec_chain {
	pthread_mutex_t lock; /* recursive, since `customize` may call back */
	uint64_t id;
	struct recording recording;
	struct starspec_array **temporaries;
	size_t temporary_count;
};

int chain_create(struct starspec_chain **result);
int chain_add_temporary(struct starspec_chain *chain, enum starspec_type type, unsigned ndim, const size_t shape[DIMS],
			const size_t tile[DIMS], struct starspec_array **result);
/* All of the requests, or none. */
int chain_add_requests(struct starspec_chain *chain, const struct request *requests, size_t count,
		       const struct starspec_options *options);
int chain_add_chain(struct starspec_chain *chain, struct starspec_chain *other, const struct starspec_options *options);
void chain_destroy(struct starspec_chain *chain);

#endif
