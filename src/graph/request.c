#include "graph/request.h"

#include "base/lru.h"
#include "base/memory.h"
#include "base/settings.h"

#include <string.h>

enum { MAX_PROGRAMS = 4096, MAX_KEY_BYTES = 64 << 20 };

static struct lru programs;
static size_t key_bytes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int request_reserve(struct request *request, size_t capacity)
{
	size_t bytes = (capacity + 1) * (sizeof(struct binding) + sizeof(struct slot) + 2 * sizeof(double));
	request->bindings = malloc(bytes);
	if (!request->bindings)
		return fail(ENOMEM, "out of host memory for %zu operands", capacity);
	request->slots = (struct slot *)(request->bindings + capacity);
	request->scalars = (double *)(request->slots + capacity);
	return 0;
}

void request_free(struct request *request)
{
	free(request->bindings);
}

void request_bind_view(struct request *request, const char *name, const struct access *view)
{
	request->bindings[request->binding_count++] = (struct binding){.name = name, .is_array = true, .view = *view};
}

void request_bind_array(struct request *request, const char *name, const struct starspec_array *array)
{
	struct storage *storage = array->storage;
	uint32_t slot = 0;
	while (slot < request->slot_count && !storage_same(request->slots[slot].owner, storage))
		slot++;
	if (slot == request->slot_count) {
		request->slots[slot] = (struct slot){.kind = SLOT_DATA, .type = storage->type, .owner = storage};
		memcpy(request->slots[request->slot_count++].shape, storage->shape, sizeof storage->shape);
	}
	struct binding *binding = &request->bindings[request->binding_count];
	request_bind_view(request, name, &array->view);
	binding->view.slot = slot;
	memcpy(binding->room, array->room, sizeof binding->room);
	memcpy(binding->lone_step, array->pitch, sizeof binding->lone_step);
}

int request_bind_scalar(struct request *request, const char *name, double value, double imag, bool is_complex)
{
	if (imag != 0 && !is_complex)
		return fail(EINVAL, "scalar %.64s has imag %g, but is_complex is not set", name, imag);
	size_t number = request->scalar_count++;
	request->bindings[request->binding_count++] =
		(struct binding){.name = name, .scalar = (uint32_t)number, .is_complex = is_complex};
	request->scalars[2 * number] = value;
	request->scalars[2 * number + 1] = imag;
	return 0;
}

static void append_string(struct text *key, const char *string)
{
	text_append(key, string ? string : "", string ? strlen(string) + 1 : 1);
}

/* Only the axes in use: a short key is much of a call's speed. */
static void append_binding(struct text *key, const struct binding *binding)
{
	const struct access *view = &binding->view;
	ptrdiff_t words[2 + 4 * DIMS];
	size_t count = 0;
	words[count++] = (ptrdiff_t)view->slot << 16 | view->mode << 12 | view->ndim << 8 | view->type << 2 |
			 binding->is_array << 1 | binding->is_complex;
	words[count++] = view->layout.offset;
	for (unsigned d = 0; d < view->ndim; d++) {
		words[count++] = (ptrdiff_t)view->layout.shape[d];
		words[count++] = view->layout.shape[d] == 1 ? binding->lone_step[d] : view->layout.stride[d];
		words[count++] = (ptrdiff_t)binding->room[d][0];
		words[count++] = (ptrdiff_t)binding->room[d][1];
	}
	append_string(key, binding->name);
	text_append(key, words, count * sizeof *words);
}

static void append_request(struct text *key, const struct request *request, bool fusion)
{
	const uintptr_t header[] = {(uintptr_t)request->lower, request->detail_size,
				    (uintptr_t)request->binding_count << 1 | fusion};
	text_append(key, header, sizeof header);
	text_append(key, request->detail, request->detail_size);
	append_string(key, request->name);
	for (unsigned i = 0; i < request->binding_count; i++)
		append_binding(key, &request->bindings[i]);
	for (unsigned i = 0; i < request->slot_count; i++)
		text_append(key, &request->slots[i], offsetof(struct slot, owner));
}

static struct program *find(const struct text *key)
{
	pthread_mutex_lock(&lock);
	struct lru_entry *entry = lru_find(&programs, key->data, key->length);
	struct program *program = entry ? program_retain(entry->value) : NULL;
	pthread_mutex_unlock(&lock);
	return program;
}

static void trim(size_t count)
{
	while (programs.count > count || key_bytes > MAX_KEY_BYTES) {
		key_bytes -= programs.oldest->key_size;
		program_release(lru_remove(&programs, programs.oldest));
	}
}

/* Where another thread was quicker, its program is the one that counts. */
static int remember(const struct text *key, struct sequence *sequence, bool fusion, struct program **result)
{
	struct program *program;
	TRY(program_create(sequence, fusion, &program));
	pthread_mutex_lock(&lock);
	struct lru_entry *entry = lru_find(&programs, key->data, key->length);
	int status = entry ? 0 : lru_insert(&programs, key->data, key->length, program);
	if (!status)
		*result = program_retain(entry ? entry->value : program);
	if (entry || status)
		program_release(program);
	else
		key_bytes += key->length;
	trim(MAX_PROGRAMS);
	pthread_mutex_unlock(&lock);
	return status;
}

static int lower(const struct request *request, struct sequence *sequence)
{
	sequence->scalar_count = request->scalar_count;
	for (uint32_t i = 0, index; i < request->slot_count; i++)
		TRY(sequence_add_slot(sequence, &request->slots[i], &index));
	TRY(request->lower(request, sequence));
	for (unsigned i = 0; i < sequence->step_count; i++)
		step_set_name(&sequence->steps[i], request->name);
	return 0;
}

int request_program(const struct request *request, struct program **program)
{
	bool fusion = settings.fusion;
	struct text key = {0};
	append_request(&key, request, fusion);
	int status = text_status(&key);
	if (!status && !(*program = find(&key))) {
		struct sequence sequence = {0};
		status = lower(request, &sequence);
		if (!status)
			status = remember(&key, &sequence, fusion, program);
		sequence_free(&sequence);
	}
	text_free(&key);
	return status;
}

int sequence_program(struct sequence *sequence, struct program **program)
{
	bool fusion = settings.fusion;
	struct text key = {0};
	const uintptr_t header[] = {0, fusion};
	text_append(&key, header, sizeof header);
	sequence_serialize(sequence, &key);
	int status = text_status(&key);
	if (!status && !(*program = find(&key)))
		status = remember(&key, sequence, fusion, program);
	sequence_free(sequence);
	text_free(&key);
	return status;
}

void programs_forget(void)
{
	pthread_mutex_lock(&lock);
	trim(0);
	pthread_mutex_unlock(&lock);
}
