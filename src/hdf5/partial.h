/* A file that is written beside its destination, and takes that one's place only when it is complete. */
#ifndef STARSPEC_HDF5_PARTIAL_H
#define STARSPEC_HDF5_PARTIAL_H

struct partial_file {
	int descriptor;
	char *path, *destination;
};

/* Close it after a failure too. */
int partial_open(struct partial_file *partial, const char *destination);
int partial_commit(struct partial_file *partial);
/* Removes a file that was not committed. */
void partial_close(struct partial_file *partial);

#endif
