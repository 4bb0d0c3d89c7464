/* Cleans up after tests that write files. */
#ifndef STARSPEC_TESTS_FOLDER_H
#define STARSPEC_TESTS_FOLDER_H

/* Removes a folder with all that it holds. Not 0 on failure. */
int remove_tree(const char *folder);

#endif
