#include "graph/tiling/message.h"

#include "graph/flight.h"
#include "worker/buffer.h"

#include <string.h>

struct trailer {
	int status;
	char reason[MESSAGE_TRAILER_BYTES - sizeof(int)];
};

static struct trailer *trailer_of(starpu_data_handle_t handle)
{
	char *data = starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM);
	return (struct trailer *)(data + starpu_data_get_size(handle)) - 1;
}

static void finish_visit(struct datum *buffer)
{
	starpu_data_release_on_node(buffer->handle, STARPU_MAIN_RAM);
	datum_release(buffer);
	flight_land();
}

static void write_trailer(void *arg)
{
	struct datum *buffer = arg;
	struct trailer *trailer = trailer_of(buffer->handle);
	*trailer = (struct trailer){.status = datum_check(buffer)};
	if (trailer->status)
		memcpy(trailer->reason, error_message(), strnlen(error_message(), sizeof trailer->reason - 1));
	finish_visit(buffer);
}

static void read_trailer(void *arg)
{
	struct datum *buffer = arg;
	const struct trailer *trailer = trailer_of(buffer->handle);
	if (trailer->status)
		datum_mark(buffer, trailer->status, trailer->reason);
	else
		datum_unmark(buffer);
	finish_visit(buffer);
}

/* In write mode, so that it comes between the message and the tasks. */
static int visit(struct datum *buffer, void (*callback)(void *arg))
{
	flight_depart();
	int status = starpu_data_acquire_on_node_cb(buffer->handle, STARPU_MAIN_RAM, STARPU_RW, callback,
						    datum_retain(buffer));
	if (!status)
		return 0;
	datum_release(buffer);
	flight_land();
	return fail(-status, "StarPU refused to acquire an exchange buffer: %s", strerror(-status));
}

static void land(void *arg)
{
	(void)arg;
	flight_land();
}

static int post(const struct distribution *distribution, struct message message)
{
	message.done = land;
	flight_depart();
	int status = distribution->transport->post(distribution, &message);
	if (status)
		flight_land();
	return status;
}

int message_send(const struct distribution *distribution, struct datum *buffer, int peer, size_t number)
{
	TRY(visit(buffer, write_trailer));
	return post(distribution,
		    (struct message){.sends = true, .handle = buffer->handle, .peer = peer, .number = number});
}

int message_receive(const struct distribution *distribution, struct datum *buffer, int peer, size_t number)
{
	TRY(post(distribution, (struct message){.handle = buffer->handle, .peer = peer, .number = number}));
	return visit(buffer, read_trailer);
}
