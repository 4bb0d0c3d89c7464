#include "starpufft/plan.h"

#include <stdlib.h>

enum { IN, OUT, MAX_RANK = 3 };

struct registration {
	struct registration *next;
	starpu_data_handle_t handles[2];
};

struct compatible_plan {
	enum starspec_direction direction;
	enum starspec_type real_type;
	size_t real_size;
	unsigned rank;
	struct side {
		enum starspec_type type;
		size_t shape[MAX_RANK], reals;
	} sides[2];
	struct registration *registrations;
};

static bool describe_side(struct compatible_plan *plan, struct side *side, enum starspec_type type, bool halved,
			  const int *lengths)
{
	*side = (struct side){.type = type, .reals = type == plan->real_type ? 1 : 2};
	for (unsigned d = 0; d < plan->rank; d++) {
		int length = lengths[plan->rank - 1 - d];
		side->shape[d] = (size_t)(halved && !d ? length / 2 + 1 : length);
		if (length < 1 || __builtin_mul_overflow(side->reals, side->shape[d], &side->reals))
			return false;
	}
	return side->reals <= UINT32_MAX;
}

struct compatible_plan *compatible_plan_create(enum starspec_type in, enum starspec_type out, unsigned rank,
					       const int *lengths, int sign)
{
	bool single = in == STARSPEC_F32 || in == STARSPEC_C64;
	struct compatible_plan checked = {.direction = (enum starspec_direction)sign,
					  .real_type = single ? STARSPEC_F32 : STARSPEC_F64,
					  .real_size = single ? sizeof(float) : sizeof(double),
					  .rank = rank};
	if ((sign != STARSPEC_FORWARD && sign != STARSPEC_BACKWARD) ||
	    !describe_side(&checked, &checked.sides[IN], in, out == checked.real_type, lengths) ||
	    !describe_side(&checked, &checked.sides[OUT], out, in == checked.real_type, lengths))
		return NULL;
	struct compatible_plan *plan = malloc(sizeof *plan);
	/* These programs know nothing of starspec, so each plan keeps it running. */
	if (!plan || starspec_init()) {
		free(plan);
		return NULL;
	}
	*plan = checked;
	return plan;
}

void compatible_plan_destroy(struct compatible_plan *plan)
{
	if (!plan)
		return;
	compatible_cleanup(plan);
	(void)starspec_shutdown(); /* starpufft has no way to report it */
	free(plan);
}

/* A handle may hold more than the transform needs: a padded real line does. */
static starspec_array_t view_of(const struct compatible_plan *plan, const struct side *side,
				starpu_data_handle_t handle)
{
	starspec_array_t views[4] = {NULL};
	size_t reals = handle ? starpu_data_get_size(handle) / plan->real_size : 0;
	bool failed = starspec_array_wrap(&views[0], handle, plan->real_type, 1, &reals) ||
		      starspec_array_slice(&views[1], views[0], 0, 0, (ptrdiff_t)side->reals, 1) ||
		      starspec_array_reinterpret(&views[2], views[1], side->type) ||
		      starspec_array_reshape(&views[3], views[2], plan->rank, side->shape);
	for (int i = 0; i < 3; i++)
		(void)starspec_array_destroy(views[i]);
	return failed ? NULL : views[3];
}

static void keep_task(struct starpu_task *task, void *kept)
{
	task->detach = 0;
	*(struct starpu_task **)kept = task;
}

struct starpu_task *compatible_start_handles(const struct compatible_plan *plan, starpu_data_handle_t in,
					     starpu_data_handle_t out)
{
	if (!plan)
		return NULL;
	struct starpu_task *task = NULL;
	const struct starspec_options options = {.customize = keep_task, .customize_arg = &task};
	starspec_array_t source = view_of(plan, &plan->sides[IN], in);
	starspec_array_t target = source ? view_of(plan, &plan->sides[OUT], out) : NULL;
	bool failed = !target || (plan->direction == STARSPEC_FORWARD ? starspec_fft_forward : starspec_fft_backward)(
					 target, source, NULL, &options);
	(void)starspec_array_destroy(source);
	(void)starspec_array_destroy(target);
	return failed ? NULL : task;
}

static starpu_data_handle_t register_reals(const struct compatible_plan *plan, void *data, size_t reals)
{
	starpu_data_handle_t handle;
	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)data, (uint32_t)reals, plan->real_size);
	return handle;
}

struct starpu_task *compatible_start(struct compatible_plan *plan, void *in, void *out)
{
	struct registration *registration = plan && in && out ? calloc(1, sizeof *registration) : NULL;
	if (!registration)
		return NULL;
	size_t in_reals = plan->sides[IN].reals;
	size_t out_reals = plan->sides[OUT].reals;
	starpu_data_handle_t *handles = registration->handles;
	handles[IN] = register_reals(plan, in, in == out && out_reals > in_reals ? out_reals : in_reals);
	handles[OUT] = in == out ? handles[IN] : register_reals(plan, out, out_reals);
	registration->next = plan->registrations;
	plan->registrations = registration;
	return compatible_start_handles(plan, handles[IN], handles[OUT]);
}

void compatible_cleanup(struct compatible_plan *plan)
{
	while (plan && plan->registrations) {
		struct registration *registration = plan->registrations;
		plan->registrations = registration->next;
		starpu_data_unregister(registration->handles[IN]);
		if (registration->handles[OUT] != registration->handles[IN])
			starpu_data_unregister(registration->handles[OUT]);
		free(registration);
	}
}

int compatible_finish(struct starpu_task *task)
{
	return !task || starpu_task_wait(task) || starspec_wait() ? -1 : 0;
}
