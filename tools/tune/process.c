#include "process.h"

#include "util.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 2, LINE_BYTES = 4096, READ_BYTES = 65536, MAX_READS_AFTER_EXIT = 16 };

/* Launchers such as mpirun need a moment after SIGTERM to stop their ranks. */
static const double GRACE_SECONDS = 2;

struct stream {
	int descriptor;
	size_t length;
	char line[LINE_BYTES + 1];
};

struct child {
	pid_t pid;
	struct stream streams[STREAMS];
	const struct process_request *request;
	struct process_result *result;
};

static int signal_descriptor = -1;
static sigset_t inherited_mask;
static int interruption;

int process_catch_signals(void)
{
	static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
	sigset_t caught;
	sigemptyset(&caught);
	sigaddset(&caught, SIGCHLD);
	/* With SIGCHLD ignored, the kernel would discard the children's exit statuses. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(stopping); i++) {
		struct sigaction action;
		/* What nohup told us to ignore stays ignored. */
		if (sigaction(stopping[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&caught, stopping[i]);
	}
	if (sigprocmask(SIG_BLOCK, &caught, &inherited_mask))
		return -errno;
	signal_descriptor = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	return signal_descriptor < 0 ? -errno : 0;
}

int process_interruption(void)
{
	struct signalfd_siginfo info;
	while (read(signal_descriptor, &info, sizeof info) == sizeof info)
		if (info.ssi_signo != SIGCHLD)
			interruption = (int)info.ssi_signo;
	return interruption;
}

static size_t count_strings(char *const *list)
{
	size_t count = 0;
	while (list && list[count])
		count++;
	return count;
}

static bool is_overridden(const char *entry, char *const *overrides)
{
	for (; overrides && *overrides; overrides++)
		if (!strncmp(entry, *overrides, strcspn(*overrides, "=") + 1))
			return true;
	return false;
}

static char **merge_environment(char *const *overrides)
{
	size_t inherited = count_strings(environ), count = count_strings(overrides);
	char **merged = resize(NULL, inherited + count + 1, sizeof *merged);
	for (size_t i = 0; i < count; i++)
		merged[i] = overrides[i];
	for (size_t i = 0; i < inherited; i++)
		if (!is_overridden(environ[i], overrides))
			merged[count++] = environ[i];
	merged[count] = NULL;
	return merged;
}

/* The child leads a process group of its own, so that one signal reaches all that it starts. Returns 0 or errno. */
static int spawn(struct child *child, const int outputs[STREAMS])
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	if (posix_spawn_file_actions_init(&actions) || posix_spawnattr_init(&attributes))
		return ENOMEM;
	int error = ENOMEM;
	if (!posix_spawn_file_actions_adddup2(&actions, outputs[0], STDOUT_FILENO) &&
	    !posix_spawn_file_actions_adddup2(&actions, outputs[1], STDERR_FILENO) &&
	    !posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) &&
	    !posix_spawnattr_setsigmask(&attributes, &inherited_mask) &&
	    !posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK)) {
		char *const *arguments = child->request->arguments;
		char **environment = merge_environment(child->request->overrides);
		error = posix_spawnp(&child->pid, arguments[0], &actions, &attributes, arguments, environment);
		free(environment);
	}
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

static int start(struct child *child)
{
	int outputs[STREAMS], error = 0;
	for (int i = 0; i < STREAMS; i++) {
		int ends[2] = {-1, -1};
		if (pipe2(ends, O_CLOEXEC) || fcntl(ends[0], F_SETFL, O_NONBLOCK))
			error = errno;
		child->streams[i].descriptor = ends[0];
		outputs[i] = ends[1];
	}
	if (!error)
		error = spawn(child, outputs);
	for (int i = 0; i < STREAMS; i++)
		if (outputs[i] >= 0)
			close(outputs[i]);
	return error;
}

static void keep_tail(char *tail, const char *bytes, size_t count)
{
	if (count > PROCESS_TAIL_BYTES) {
		bytes += count - PROCESS_TAIL_BYTES;
		count = PROCESS_TAIL_BYTES;
	}
	size_t length = strlen(tail), kept = length + count > PROCESS_TAIL_BYTES ? PROCESS_TAIL_BYTES - count : length;
	memmove(tail, tail + length - kept, kept);
	memcpy(tail + kept, bytes, count);
	tail[kept + count] = '\0';
}

static void end_line(const struct child *child, struct stream *stream)
{
	stream->line[stream->length] = '\0';
	if (stream->length && child->request->on_line)
		child->request->on_line(stream->line, child->request->context);
	stream->length = 0;
}

static void close_stream(const struct child *child, struct stream *stream)
{
	end_line(child, stream);
	if (stream->descriptor >= 0)
		close(stream->descriptor);
	stream->descriptor = -1;
}

/* Returns whether there was anything to read. */
static bool read_stream(const struct child *child, struct stream *stream)
{
	if (stream->descriptor < 0)
		return false;
	char bytes[READ_BYTES];
	ssize_t count = read(stream->descriptor, bytes, sizeof bytes);
	if (count == 0)
		close_stream(child, stream);
	if (count <= 0)
		return false;
	for (ssize_t i = 0; i < count; i++) {
		if (bytes[i] == '\0')
			bytes[i] = ' ';
		if (bytes[i] == '\n' || bytes[i] == '\r') {
			end_line(child, stream);
			continue;
		}
		if (stream->length == LINE_BYTES) {
			/* Overlapping pieces, so that a figure in an endless line is whole in the last that has it. */
			end_line(child, stream);
			stream->length = LINE_BYTES / 2;
			memcpy(stream->line, stream->line + stream->length, stream->length);
		}
		stream->line[stream->length++] = bytes[i];
	}
	keep_tail(child->result->tail, bytes, (size_t)count);
	return true;
}

/* Leaves the child unreaped, which keeps its number from going to another process group before we signal it. */
static bool has_ended(const struct child *child)
{
	siginfo_t info = {0};
	return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* Collects output until the child ends, which is the result, or the deadline passes. */
static bool follow(struct child *child, double deadline, bool interruptible)
{
	for (;;) {
		if (process_interruption() && interruptible)
			return false;
		if (has_ended(child))
			return true;
		double left = deadline - clock_seconds();
		if (left <= 0)
			return false;
		struct pollfd watched[STREAMS + 1] = {[STREAMS] = {.fd = signal_descriptor, .events = POLLIN}};
		for (int i = 0; i < STREAMS; i++)
			watched[i] = (struct pollfd){.fd = child->streams[i].descriptor, .events = POLLIN};
		poll(watched, STREAMS + 1, (int)ceil(1e3 * fmin(left, 1)));
		for (int i = 0; i < STREAMS; i++)
			read_stream(child, &child->streams[i]);
	}
}

static void supervise(struct child *child, double started)
{
	struct process_result *result = child->result;
	bool ended = follow(child, started + child->request->timeout, true);
	result->seconds = clock_seconds() - started;
	if (!ended) {
		result->end = interruption ? PROCESS_INTERRUPTED : PROCESS_TIMED_OUT;
		kill(-child->pid, SIGTERM);
		follow(child, clock_seconds() + GRACE_SECONDS, false);
	}
	/* Stragglers would compete with the next trial. The second call is for a child that left its group. */
	kill(-child->pid, SIGKILL);
	kill(child->pid, SIGKILL);
	int status = 0;
	waitpid(child->pid, &status, 0);
	if (ended) {
		result->end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_KILLED;
		result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
	}
	for (int i = 0; i < STREAMS; i++)
		for (int reads = 0; reads < MAX_READS_AFTER_EXIT && read_stream(child, &child->streams[i]); reads++)
			continue;
}

void process_run(const struct process_request *request, struct process_result *result)
{
	struct child child = {.request = request, .result = result};
	double started = clock_seconds();
	*result = (struct process_result){.end = PROCESS_NOT_STARTED};
	result->code = start(&child);
	if (!result->code)
		supervise(&child, started);
	for (int i = 0; i < STREAMS; i++)
		close_stream(&child, &child.streams[i]);
}

char *process_failure(const struct process_result *result)
{
	switch (result->end) {
	case PROCESS_EXITED:
		return result->code ? format_text("exit status %d", result->code) : NULL;
	case PROCESS_KILLED:
		return format_text("killed by signal %d (%s)", result->code, strsignal(result->code));
	case PROCESS_TIMED_OUT:
		return format_text("timed out after %.1f s", result->seconds);
	case PROCESS_INTERRUPTED:
		return format_text("interrupted");
	default:
		return format_text("cannot be started: %s", strerror(result->code));
	}
}
