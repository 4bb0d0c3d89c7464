#include "tests/folder.h"

#include <ftw.h>
#include <stdio.h>

static int remove_item(const char *path, const struct stat *about, int kind, struct FTW *place)
{
	(void)about, (void)kind, (void)place;
	return remove(path);
}

int remove_tree(const char *folder)
{
	return nftw(folder, remove_item, 8, FTW_DEPTH | FTW_PHYS);
}
