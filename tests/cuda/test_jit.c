/* Compiling and keeping kernels: names, the dump, and the caches in memory and on disk. No GPU is needed. */
#include "tests/folder.h"
#include "tests/ir/loop_model.h"

#include "base/memory.h"
#include "base/settings.h"
#include "cuda/jit/compile.h"
#include "cuda/jit/disk_cache.h"
#include "cuda/jit/embedded.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/kernel.h"

#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define SOURCE(statement) "extern \"C\" __global__ void " KERNEL_ENTRY "(int *p) { " statement "; }\n"
#define TEXT(string) (&(struct text){.data = (char *)(string), .length = strlen(string)})

enum { THREADS = 4 };

static char folder[64];

static int make_folder(void **state)
{
	(void)state;
	(void)snprintf(folder, sizeof folder, "kernel-test-XXXXXX");
	if (!mkdtemp(folder))
		return -1;
	(void)snprintf(settings.kernel_cache_dir, PATH_MAX, "%s/new/cache", folder);
	settings.kernel_dump_dir[0] = '\0';
	return 0;
}

static int remove_folder(void **state)
{
	(void)state;
	return remove_tree(folder);
}

struct listing {
	size_t count, bytes;
	char first[PATH_MAX];
};

static struct listing list(const char *path, const char *pattern)
{
	struct listing listing = {0};
	struct text search = {0};
	text_printf(&search, "%s/%s", path, pattern);
	glob_t found;
	if (!glob(search.data, 0, NULL, &found)) {
		(void)snprintf(listing.first, sizeof listing.first, "%s", found.gl_pathv[0]);
		for (struct stat about; listing.count < found.gl_pathc; listing.bytes += (size_t)about.st_size)
			assert_int_equal(stat(found.gl_pathv[listing.count++], &about), 0);
	}
	globfree(&found);
	text_free(&search);
	return listing;
}

static struct text read_whole(const char *path)
{
	struct text content = {0};
	FILE *file = fopen(path, "rb");
	assert_non_null(file);
	for (int byte; (byte = fgetc(file)) != EOF;)
		text_append(&content, &(char){(char)byte}, 1);
	assert_int_equal(fclose(file), 0);
	return content;
}

static void write_whole(const char *path, const char *bytes, size_t count)
{
	FILE *file = fopen(path, "wb");
	assert_non_null(file);
	assert_int_equal(fwrite(bytes, 1, count, file), count);
	assert_int_equal(fclose(file), 0);
}

/* How often NVRTC had to run. */
static unsigned long compilations_for(const char *source, const char *name, int architecture)
{
	struct image image = {0};
	unsigned long before = compile_count();
	assert_int_equal(compile_kernel(source, name, architecture, &image), 0);
	assert_non_null(memmem(image.code.data, image.code.length, image.entry, strlen(image.entry)));
	text_free(&image.code);
	return compile_count() - before;
}

static bool is_cached(const char *key)
{
	struct text value = {0};
	bool found = disk_cache_load(settings.kernel_cache_dir, TEXT(key), &value);
	text_free(&value);
	return found;
}

static void test_disk_cache_tells_kernels_apart(void **state)
{
	(void)state;
	for (int round = 0; round < 2; round++) {
		assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), !round);
		assert_int_equal(compilations_for(SOURCE("*p = 2"), "one", 90), !round);
		assert_int_equal(compilations_for(SOURCE("*p = 1"), "two", 90), !round);
		assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 80), !round);
	}
	assert_int_equal(list(settings.kernel_cache_dir, "*").count, 4);
	settings.kernel_cache_dir[0] = '\0';
	assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), 1);
}

static void test_any_damage_is_a_miss(void **state)
{
	(void)state;
	disk_cache_store(settings.kernel_cache_dir, TEXT("key"), TEXT("some machine code"), DISK_CACHE_BYTES);
	struct listing entry = list(settings.kernel_cache_dir, "*");
	struct text good = read_whole(entry.first);
	for (size_t at = 0; at < good.length; at++) {
		write_whole(entry.first, good.data, at);
		assert_false(is_cached("key"));
		good.data[at] ^= 0x10;
		write_whole(entry.first, good.data, good.length);
		assert_false(is_cached("key"));
		good.data[at] ^= 0x10;
	}
	write_whole(entry.first, good.data, good.length);
	assert_true(is_cached("key"));

	/* A sound entry under another key's name, as if the two hashes were equal. */
	assert_int_equal(unlink(entry.first), 0);
	disk_cache_store(settings.kernel_cache_dir, TEXT("kez"), TEXT("other code"), DISK_CACHE_BYTES);
	write_whole(list(settings.kernel_cache_dir, "*").first, good.data, good.length);
	assert_false(is_cached("kez"));
	text_free(&good);
}

static void test_a_damaged_kernel_is_replaced(void **state)
{
	(void)state;
	assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), 1);
	assert_int_equal(truncate(list(settings.kernel_cache_dir, "*").first, 500), 0);
	assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), 1);
	assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), 0);
}

static void test_an_unwritable_cache_is_harmless(void **state)
{
	(void)state;
	struct rlimit usual;
	assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
	assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 20, .rlim_max = usual.rlim_max}), 0);
	disk_cache_store(settings.kernel_cache_dir, TEXT("key"), TEXT("more than the disk takes"), DISK_CACHE_BYTES);
	assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
	assert_int_equal(list(settings.kernel_cache_dir, "*").count, 0);

	/* Not even root can make a folder inside a file. */
	assert_int_equal(file_publish(folder, "file", TEXT("x")), 0);
	(void)snprintf(settings.kernel_cache_dir, PATH_MAX, "%s/file/cache", folder);
	assert_int_equal(compilations_for(SOURCE("*p = 1"), "one", 90), 1);
}

static void test_disk_cache_is_bounded(void **state)
{
	(void)state;
	enum { LIMIT = 4096 };
	assert_int_equal(file_publish(settings.kernel_cache_dir, "0123456789abcdef.txt", TEXT("the user's")), 0);
	for (int i = 0; i < 500; i++) {
		char key[16];
		(void)snprintf(key, sizeof key, "%d", i);
		disk_cache_store(settings.kernel_cache_dir, TEXT(key), TEXT("some machine code"), LIMIT);
		assert_true(is_cached(key));
	}
	assert_in_range(list(settings.kernel_cache_dir, "*.kernel").bytes, LIMIT / 2, LIMIT);
	assert_int_equal(list(settings.kernel_cache_dir, "*.txt").count, 1);
}

static void on_threads(void *(*function)(void *), void *results[THREADS])
{
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, function, &results[i]), 0);
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static void *rewrite_and_read(void *result)
{
	for (int i = 0; i < 200; i++) {
		disk_cache_store(settings.kernel_cache_dir, TEXT("key"), TEXT("some machine code"), DISK_CACHE_BYTES);
		if (!is_cached("key"))
			return NULL;
	}
	return *(void **)result = result;
}

static void test_writers_never_show_half_a_file(void **state)
{
	(void)state;
	void *finished[THREADS] = {0};
	on_threads(rewrite_and_read, finished);
	for (int i = 0; i < THREADS; i++)
		assert_non_null(finished[i]);
	assert_int_equal(list(settings.kernel_cache_dir, "*").count, 1);
}

static void test_processes_share_a_cache(void **state)
{
	(void)state;
	pid_t children[THREADS];
	for (int i = 0; i < THREADS; i++) {
		void *finished;
		children[i] = fork();
		if (!children[i])
			_exit(!rewrite_and_read(&finished));
		assert_true(children[i] > 0);
	}
	for (int i = 0; i < THREADS; i++) {
		int status;
		assert_int_equal(waitpid(children[i], &status, 0), children[i]);
		assert_int_equal(status, 0);
	}
	assert_int_equal(list(settings.kernel_cache_dir, "*").count, 1);
}

static void *acquire_shared(void *result)
{
	struct kernel *kernel;
	return *(void **)result = kernel_acquire(SOURCE("*p = 3"), "wanted_by_all", 0, &kernel) ? NULL : kernel;
}

static void test_a_process_compiles_once(void **state)
{
	(void)state;
	settings.kernel_cache_dir[0] = '\0';
	unsigned long before = compile_count();
	for (int round = 0; round < 2; round++) {
		void *kernels[THREADS] = {0};
		on_threads(acquire_shared, kernels);
		for (int i = 0; i < THREADS; i++) {
			assert_non_null(kernels[i]);
			assert_ptr_equal(kernels[i], kernels[0]);
			kernel_release(kernels[i]);
		}
	}
	assert_int_equal(compile_count(), before + 1);
}

static unsigned long compilations_to_borrow(const char *name)
{
	struct kernel *kernel;
	unsigned long before = compile_count();
	assert_int_equal(kernel_acquire(SOURCE("*p = 4"), name, 0, &kernel), 0);
	kernel_release(kernel);
	return compile_count() - before;
}

static void test_only_old_idle_kernels_are_dropped(void **state)
{
	(void)state;
	static const char *const names[] = {"first", "second", "third", "fourth"};
	size_t usual = kernels_max_idle;
	struct kernel *held;
	settings.kernel_cache_dir[0] = '\0';
	kernels_max_idle = 2;
	assert_int_equal(kernel_acquire(SOURCE("*p = 4"), "held", 0, &held), 0);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		assert_int_equal(compilations_to_borrow(names[i]), 1);
	assert_int_equal(compilations_to_borrow("held"), 0);
	assert_int_equal(compilations_to_borrow("fourth"), 0);
	assert_int_equal(compilations_to_borrow("first"), 1);
	kernel_release(held);
	kernels_max_idle = usual;
}

static void test_names(void **state)
{
	(void)state;
	static const char *const names[][2] = {
		{"advect", "advect"},	   {"float", "starspec_float"},		{"sin", "starspec_sin"},
		{"c128", "starspec_c128"}, {"threadIdx", "starspec_threadIdx"}, {"__CUDACC__", "starspec___CUDACC__"},
		{"", "starspec_kernel"},
	};
	struct text source = {0};
	text_printf(&source, "%s%s", types_cuh, nodes_cuh);
	text_printf(&source, SOURCE("*p = op_sin(to_c128(threadIdx.x)).x"));
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct image image = {0};
		assert_int_equal(compile_kernel(source.data, names[i][0], 90, &image), 0);
		assert_string_equal(image.entry, names[i][1]);
		text_free(&image.code);
	}
	assert_int_equal(compile_kernel(source.data, "f(){} void g", 90, &(struct image){0}), -EINVAL);
	text_free(&source);
}

static void test_an_unknown_chip_gets_ptx(void **state)
{
	(void)state;
	struct image image = {0};
	assert_int_equal(compile_kernel(SOURCE("*p = 1"), "ahead", 990, &image), 0);
	assert_non_null(strstr(image.code.data, ".entry ahead"));
	text_free(&image.code);
	assert_int_equal(compile_kernel(SOURCE("*p = 1"), "behind", 20, &(struct image){0}), -ENOTSUP);
}

static void test_dump(void **state)
{
	(void)state;
	assert_int_equal(compilations_for(SOURCE("*p = 42"), "cached", 90), 1);
	(void)snprintf(settings.kernel_dump_dir, PATH_MAX, "%s/dump", folder);
	assert_int_equal(compilations_for(SOURCE("*p = 42"), "cached", 90), 0);
	struct text dumped = read_whole(list(settings.kernel_dump_dir, "cached-*.cu").first);
	assert_string_equal(dumped.data, "#define " KERNEL_ENTRY " cached\n" SOURCE("*p = 42"));
	text_free(&dumped);

	assert_int_equal(compile_kernel(SOURCE("nonsense"), "broken", 90, &(struct image){0}), -ENOEXEC);
	assert_int_equal(list(settings.kernel_dump_dir, "*broken-*.cu").count, 1);
}

int main(void)
{
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)
	const struct CMUnitTest tests[] = {
		IN_FOLDER(test_disk_cache_tells_kernels_apart),
		IN_FOLDER(test_any_damage_is_a_miss),
		IN_FOLDER(test_a_damaged_kernel_is_replaced),
		IN_FOLDER(test_an_unwritable_cache_is_harmless),
		IN_FOLDER(test_disk_cache_is_bounded),
		IN_FOLDER(test_writers_never_show_half_a_file),
		IN_FOLDER(test_processes_share_a_cache),
		IN_FOLDER(test_a_process_compiles_once),
		IN_FOLDER(test_only_old_idle_kernels_are_dropped),
		IN_FOLDER(test_names),
		IN_FOLDER(test_an_unknown_chip_gets_ptx),
		IN_FOLDER(test_dump),
	};
	(void)model_open_gpu();
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	kernels_unload();
	return failures;
}
