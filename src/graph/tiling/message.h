/* Exchange buffers on their way between ranks. A failure's mark goes with the data, in a trailer. */
#ifndef STARSPEC_GRAPH_TILING_MESSAGE_H
#define STARSPEC_GRAPH_TILING_MESSAGE_H

#include "array/distribution.h"

enum { EXCHANGE_UNIT = 16, MESSAGE_TRAILER_BYTES = 256 };

/* The size of the buffer in which this much data travels. */
size_t message_buffer_bytes(size_t data_bytes);
/* How many messages carry such a buffer. They take consecutive numbers. */
size_t message_count(size_t buffer_bytes);

/* Both only submit. The message counts as a task in flight until it has gone, or arrived. */
int message_send(const struct distribution *distribution, struct datum *buffer, int peer, size_t number);
int message_receive(const struct distribution *distribution, struct datum *buffer, int peer, size_t number);

#endif
