/* Writes a checkpoint file. Call these IN_HDF5(). */
#ifndef STARSPEC_HDF5_WRITER_H
#define STARSPEC_HDF5_WRITER_H

#include "hdf5/blocks.h"
#include "hdf5/driver.h"
#include "hdf5/partial.h"

/* It must not move while it is open. */
struct writer {
	struct partial_file partial;
	struct output output;
	hid_t driver, file;
	hid_t dataset, type; /* of the latest array */
};

/* Close it after a failure too. */
int writer_open(struct writer *writer, const char *path);
int writer_add_scalar(struct writer *writer, const struct starspec_arg *scalar);
/* Each of the blocks must follow. */
int writer_add_array(struct writer *writer, const char *name, const struct starspec_array_info *array,
		     const struct blocks *blocks);
int writer_add_block(struct writer *writer, const struct box *box, const void *packed);
/* Puts the file in its place. */
int writer_commit(struct writer *writer);
void writer_close(struct writer *writer);

#endif
