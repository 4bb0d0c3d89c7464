/* starpufft's plans, for both precisions, on starspec's public interface. */
#ifndef STARSPEC_STARPUFFT_PLAN_H
#define STARSPEC_STARPUFFT_PLAN_H

#include <starspec.h>

struct compatible_plan;

/* lengths lists the slowest axis first. All give NULL, or -1, on failure. */
struct compatible_plan *compatible_plan_create(enum starspec_type in, enum starspec_type out, unsigned rank,
					       const int *lengths, int sign);
void compatible_plan_destroy(struct compatible_plan *plan);

/* The caller waits for the task. */
struct starpu_task *compatible_start_handles(const struct compatible_plan *plan, starpu_data_handle_t in,
					     starpu_data_handle_t out);
/* Registers the memory until compatible_cleanup(). */
struct starpu_task *compatible_start(struct compatible_plan *plan, void *in, void *out);
void compatible_cleanup(struct compatible_plan *plan);
int compatible_finish(struct starpu_task *task);

#endif
