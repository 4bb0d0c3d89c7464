#include "passes/arena.h"

#include "base/error.h"
#include "base/memory.h"

static void find_lifetimes(const struct sequence *sequence, struct region *regions)
{
	for (unsigned s = 0; s < sequence->step_count; s++) {
		struct region *work = &regions[sequence->slot_count + s];
		work->first_step = work->last_step = s;
		const struct access *access;
		for (unsigned i = 0; (access = step_access(&sequence->steps[s], i)); i++) {
			struct region *region = &regions[access->slot];
			if (sequence->slots[access->slot].kind != SLOT_TEMPORARY)
				continue;
			if (!region->bytes)
				region->first_step = s;
			region->bytes = slot_bytes(&sequence->slots[access->slot]);
			region->last_step = s;
		}
	}
}

static int larger_first(const void *a, const void *b)
{
	const struct region *first = *(struct region *const *)a;
	const struct region *second = *(struct region *const *)b;
	if (first->bytes != second->bytes)
		return first->bytes > second->bytes ? -1 : 1;
	return (first > second) - (first < second);
}

/* placed[0..count) ascend in offset; placed[count] takes the first gap among those alive with it. */
static void place(struct region **placed, size_t count)
{
	struct region *region = placed[count];
	for (size_t i = 0; i < count; i++) {
		const struct region *other = placed[i];
		if (other->last_step < region->first_step || region->last_step < other->first_step)
			continue;
		if (region->offset + region->bytes <= other->offset)
			break;
		region->offset = max_size(region->offset, round_up(other->offset + other->bytes, ARENA_ALIGNMENT));
	}
	for (; count && placed[count - 1]->offset > region->offset; count--)
		placed[count] = placed[count - 1];
	placed[count] = region;
}

int arena_lay_out(const struct sequence *sequence, struct region *regions, size_t *arena_bytes)
{
	size_t total = (size_t)sequence->slot_count + sequence->step_count;
	struct region **used = allocate(total, sizeof(struct region *));
	if (!used)
		return -ENOMEM;
	find_lifetimes(sequence, regions);
	size_t count = 0;
	for (size_t i = 0; i < total; i++)
		if (regions[i].bytes)
			used[count++] = &regions[i];
	qsort(used, count, sizeof(struct region *), larger_first);
	*arena_bytes = 0;
	for (size_t i = 0; i < count && *arena_bytes <= PTRDIFF_MAX / 2; i++) {
		const struct region *region = used[i];
		place(used, i);
		*arena_bytes = max_size(*arena_bytes, round_up(region->offset + region->bytes, ARENA_ALIGNMENT));
	}
	free(used);
	return *arena_bytes > PTRDIFF_MAX / 2 ? fail(EOVERFLOW, "the temporaries are too large to address") : 0;
}

int arena_count_temporaries(const struct sequence *sequence, size_t *bytes)
{
	struct region *regions = allocate((size_t)sequence->slot_count + sequence->step_count, sizeof *regions);
	const int status = regions ? arena_lay_out(sequence, regions, bytes) : -ENOMEM;
	free(regions);
	return status;
}
