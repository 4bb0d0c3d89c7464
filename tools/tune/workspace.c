#include "workspace.h"

#include "util.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE_VARIABLE "XDG_CACHE_HOME"

/* Makes folder/name a link to the target, if that exists. */
static void link_into(const char *folder, const char *name, const char *target)
{
	char *absolute = realpath(target, NULL), *path = format_text("%s/%s", folder, name);
	if (absolute && symlink(absolute, path))
		complain("cannot make the link %s: %s", path, strerror(errno));
	free(path);
	free(absolute);
}

/* StarPU takes the cache folder for its home when there is one. The program keeps all that is in it but StarPU's part.
 */
static void mirror_cache(const char *home)
{
	const char *cache = getenv(CACHE_VARIABLE);
	DIR *folder = cache ? opendir(cache) : NULL;
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") || !strcmp(entry->d_name, ".starpu"))
			continue;
		char *target = format_text("%s/%s", cache, entry->d_name);
		link_into(home, entry->d_name, target);
		free(target);
	}
	closedir(folder);
}

char *workspace_create(void)
{
	/* Absolute, since the program may change its directory. */
	const char *chosen = getenv("TMPDIR");
	char *parent = realpath(chosen && *chosen ? chosen : "/tmp", NULL);
	if (!parent)
		return NULL;
	char *workspace = format_text("%s/starspec-tune-XXXXXX", parent);
	free(parent);
	if (!mkdtemp(workspace)) {
		free(workspace);
		return NULL;
	}
	char *home = format_text("%s/home", workspace);
	if (!mkdir(home, S_IRWXU))
		mirror_cache(home);
	free(home);
	return workspace;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
	(void)status, (void)type, (void)position;
	if (remove(path))
		complain("cannot remove %s: %s", path, strerror(errno));
	return 0;
}

void workspace_remove(char *workspace)
{
	/* FTW_PHYS: the links lead to the user's files. */
	nftw(workspace, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	free(workspace);
}

char *workspace_models(const char *workspace, int candidate, const char *bus_folder)
{
	char *models = format_text("%s/models-%d", workspace, candidate);
	if (!mkdir(models, S_IRWXU)) {
		/* The bus is the same for every setting, and measuring it takes StarPU many seconds. */
		link_into(models, "bus", bus_folder);
	} else if (errno != EEXIST) {
		free(models);
		return NULL;
	}
	return models;
}

char *workspace_home(const char *workspace)
{
	return format_text("%s=%s/home", getenv(CACHE_VARIABLE) ? CACHE_VARIABLE : "STARPU_HOME", workspace);
}
