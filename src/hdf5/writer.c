#include "hdf5/writer.h"

#include "hdf5/error.h"
#include "hdf5/format.h"
#include "hdf5/numbers.h"
#include "hdf5/selection.h"

#include <string.h>

/* The disk's failure is the cause of any that HDF5 has met since. */
static int with_output(const struct writer *writer, int status)
{
	const int error = writer->output.error;
	return error ? fail(error, "cannot write the file: %s", strerror(error)) : status;
}

static int add_attribute(const struct writer *writer, const char *name, enum starspec_type type, const void *value)
{
	const hid_t stored = number_type_open(number_type_of(type)), space = H5Screate(H5S_SCALAR);
	const hid_t naming = H5Pcreate(H5P_ATTRIBUTE_CREATE);
	hid_t attribute = H5I_INVALID_HID;
	int status = 0;
	if (H5Pset_char_encoding(naming, H5T_CSET_UTF8) < 0 ||
	    (attribute = H5Acreate2(writer->file, name, stored, space, naming, H5P_DEFAULT)) < 0 ||
	    H5Awrite(attribute, stored, value) < 0)
		status = hdf5_fail("cannot write the attribute");
	HDF5_CLOSE(attribute, naming, space, stored);
	return with_output(writer, status);
}

int writer_open(struct writer *writer, const char *path)
{
	writer->driver = writer->file = writer->dataset = writer->type = H5I_INVALID_HID;
	TRY(partial_open(&writer->partial, path));
	writer->output = (struct output){.descriptor = writer->partial.descriptor};
	const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
	int status = 0;
	/* The structures of HDF5 1.10 are the first that all have checksums. With no dates, equal saves are equal. */
	if (H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110) < 0 ||
	    H5Pset_obj_track_times(creation, false) < 0 ||
	    (writer->driver = driver_attach(access, &writer->output)) < 0 ||
	    (writer->file = H5Fcreate(writer->partial.path, H5F_ACC_TRUNC, creation, access)) < 0)
		status = hdf5_fail("cannot start the file");
	HDF5_CLOSE(access, creation);
	return status ? status : add_attribute(writer, FORMAT_ATTRIBUTE, STARSPEC_I32, &(int32_t){FORMAT_VERSION});
}

static int check_name_is_free(const struct writer *writer, const char *name)
{
	if (!strcmp(name, FORMAT_ATTRIBUTE))
		return fail(EINVAL, "the name is reserved for the format's version");
	if (H5Lexists(writer->file, name, H5P_DEFAULT) > 0 || H5Aexists(writer->file, name) > 0)
		return fail(EINVAL, "the name is in the list twice");
	return 0;
}

int writer_add_scalar(struct writer *writer, const struct starspec_arg *scalar)
{
	TRY(check_name_is_free(writer, scalar->name));
	return add_attribute(writer, scalar->name, scalar->is_complex ? STARSPEC_C128 : STARSPEC_F64,
			     (double[]){scalar->value, scalar->imag});
}

static bool lay_out(hid_t creation, unsigned ndim, const struct blocks *blocks)
{
	hsize_t chunk[DIMS];
	if (!blocks->bytes)
		return true;
	/* A single element can have no chunk. In the dataset's header, that one's checksum covers it. */
	if (!ndim)
		return H5Pset_layout(creation, H5D_COMPACT) >= 0;
	reverse_axes(chunk, ndim, blocks->block);
	/* A chunk that was wiped to zeros passes Fletcher's checksum. Level 0 adds only zlib's frame, which it fails.
	 */
	return H5Pset_chunk(creation, (int)ndim, chunk) >= 0 && H5Pset_deflate(creation, 0) >= 0 &&
	       H5Pset_fletcher32(creation) >= 0;
}

static void end_array(struct writer *writer)
{
	HDF5_CLOSE(writer->dataset, writer->type);
	writer->dataset = writer->type = H5I_INVALID_HID;
}

int writer_add_array(struct writer *writer, const char *name, const struct starspec_array_info *array,
		     const struct blocks *blocks)
{
	hsize_t shape[DIMS];
	end_array(writer);
	TRY(check_name_is_free(writer, name));
	reverse_axes(shape, array->ndim, array->shape);
	writer->type = number_type_open(number_type_of(array->type));
	const hid_t space = H5Screate_simple((int)array->ndim, shape, NULL), naming = H5Pcreate(H5P_LINK_CREATE);
	const hid_t creation = H5Pcreate(H5P_DATASET_CREATE), access = H5Pcreate(H5P_DATASET_ACCESS);
	int status = 0;
	/* With no cache, a chunk's failure shows in the call that writes it. */
	if (H5Pset_chunk_cache(access, 0, 0, 0) < 0 || H5Pset_char_encoding(naming, H5T_CSET_UTF8) < 0 ||
	    H5Pset_obj_track_times(creation, false) < 0 || !lay_out(creation, array->ndim, blocks) ||
	    (writer->dataset = H5Dcreate2(writer->file, name, writer->type, space, naming, creation, access)) < 0)
		status = hdf5_fail("cannot create the dataset");
	HDF5_CLOSE(access, creation, naming, space);
	return with_output(writer, status);
}

int writer_add_block(struct writer *writer, const struct box *box, const void *packed)
{
	struct selection selection;
	int status = selection_open(&selection, writer->dataset, box);
	if (!status &&
	    H5Dwrite(writer->dataset, writer->type, selection.in_memory, selection.in_file, H5P_DEFAULT, packed) < 0)
		status = hdf5_fail("cannot write the dataset");
	selection_close(&selection);
	return with_output(writer, status);
}

int writer_commit(struct writer *writer)
{
	end_array(writer);
	const herr_t closed = H5Fclose(writer->file);
	writer->file = H5I_INVALID_HID;
	TRY(with_output(writer, closed < 0 ? hdf5_fail("cannot finish the file") : 0));
	return partial_commit(&writer->partial);
}

void writer_close(struct writer *writer)
{
	HDF5_CLOSE(writer->dataset, writer->type, writer->file, writer->driver);
	partial_close(&writer->partial);
}
