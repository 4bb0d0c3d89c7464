/* What the longer examples share. */
#ifndef STARSPEC_EXAMPLE_H
#define STARSPEC_EXAMPLE_H

#include <starspec.h>
#include <stdlib.h>

/* Ends the program with starspec's message if the call fails. */
#define CHECK(call) check_call(call, #call)

static inline void check_call(int status, const char *call)
{
	if (!status)
		return;
	(void)fprintf(stderr, "%s failed (%d): %s\n", call, status, starspec_last_error());
	(void)fflush(NULL);
	_Exit(EXIT_FAILURE);
}

#endif
