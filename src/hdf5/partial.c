#include "hdf5/partial.h"

#include "hdf5/error.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Leaves room for the suffix in a file name of 255 bytes. */
enum { MAX_STEM = 200 };
/* stat() has refused a longer chain or a circle, unless the links change meanwhile. */
enum { MAX_LINKS = 64 };

/* Not mkstemp(), which would ignore the umask. */
static int create(struct partial_file *partial)
{
	const char *slash = strrchr(partial->destination, '/');
	const char *name = slash ? slash + 1 : partial->destination;
	const int kept = (int)(name - partial->destination) + (int)strnlen(name, MAX_STEM);
	uint64_t suffix;
	char *path;
	if (getentropy(&suffix, sizeof suffix) ||
	    asprintf(&path, "%.*s.partial-%016" PRIx64, kept, partial->destination, suffix) < 0)
		return system_fail("cannot name a temporary file");
	partial->descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (partial->descriptor >= 0) {
		partial->path = path;
		return 0;
	}
	const int status = system_fail("cannot create a file in its folder");
	free(path);
	return status;
}

/* Unlike realpath(), it also follows a link whose target is yet to be made. NULL after a failure. */
static char *follow_links(const char *start)
{
	char *path = strdup(start), target[PATH_MAX];
	ssize_t length;
	for (unsigned links = 0; path && links < MAX_LINKS && (length = readlink(path, target, sizeof target)) > 0;
	     links++) {
		const char *slash = strrchr(path, '/');
		const int folder = slash && *target != '/' ? (int)(slash + 1 - path) : 0;
		char *next;
		const bool joined = asprintf(&next, "%.*s%.*s", folder, path, (int)length, target) >= 0;
		free(path);
		path = joined ? next : NULL;
	}
	return path;
}

int partial_open(struct partial_file *partial, const char *destination)
{
	struct stat old;
	*partial = (struct partial_file){.descriptor = -1};
	const bool exists = !stat(destination, &old);
	if (!exists && errno != ENOENT)
		return system_fail("cannot reach the file");
	if (exists && !S_ISREG(old.st_mode))
		return fail(S_ISDIR(old.st_mode) ? EISDIR : EINVAL, "it is not a regular file");
	if (exists && access(destination, W_OK))
		return system_fail("cannot replace the file");
	/* A symbolic link stays, and its target is replaced. */
	partial->destination = follow_links(destination);
	if (!partial->destination)
		return system_fail("cannot reach the file");
	TRY(create(partial));
	if (exists && fchmod(partial->descriptor, old.st_mode & 0777))
		return system_fail("cannot keep the file's permissions");
	return 0;
}

/* The new file is in place by now, so a folder that cannot be synchronised is no reason to fail. */
static void sync_folder(char *path)
{
	const int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return;
	(void)fsync(folder);
	(void)close(folder);
}

int partial_commit(struct partial_file *partial)
{
	if (fsync(partial->descriptor))
		return system_fail("cannot write the file");
	if (rename(partial->path, partial->destination))
		return system_fail("cannot replace the file");
	sync_folder(partial->path);
	free(partial->path);
	partial->path = NULL;
	return 0;
}

void partial_close(struct partial_file *partial)
{
	if (partial->descriptor >= 0)
		(void)close(partial->descriptor);
	if (partial->path)
		(void)unlink(partial->path);
	free(partial->path);
	free(partial->destination);
}
