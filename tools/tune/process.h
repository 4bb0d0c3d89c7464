/* Running one child process, with a time limit, and leaving nothing of it behind. */
#ifndef TUNE_PROCESS_H
#define TUNE_PROCESS_H

#include <stddef.h>

enum { PROCESS_TAIL_BYTES = 1024 };

enum process_end { PROCESS_EXITED, PROCESS_KILLED, PROCESS_TIMED_OUT, PROCESS_INTERRUPTED, PROCESS_NOT_STARTED };

struct process_request {
	char *const *arguments; /* the first is looked up on PATH; no shell sees them */
	char *const *overrides; /* NAME=value, laid over our environment; ends at NULL; may be NULL */
	double timeout;
	void (*on_line)(const char *line, void *context); /* each line of either output stream; may be NULL */
	void *context;
};

struct process_result {
	enum process_end end;
	int code; /* the exit status, the signal, or errno, according to `end` */
	double seconds;
	char tail[PROCESS_TAIL_BYTES + 1]; /* the last output */
};

/* Takes over SIGINT, SIGTERM and SIGHUP, which from now on end the child instead of us. Returns 0 or -errno. */
int process_catch_signals(void);
/* The signal that asked us to stop, or 0. */
int process_interruption(void);
void process_run(const struct process_request *request, struct process_result *result);
/* Why the process did not succeed, as a new string, or NULL if it did. */
char *process_failure(const struct process_result *result);

#endif
