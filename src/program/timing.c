#include "program/timing.h"

#include <math.h>

/* First runs load code and touch new pages, so the best of a few starts the average. */
enum { FIRST_SAMPLES = 4, AVERAGED_SAMPLES = 8, FADING_CHOICES = 1024 };

void timing_start(struct timing *timing, double guess)
{
	timing->guess = (float)guess;
	timing->seconds = (float)guess;
}

/* Updates that race lose a sample, which does no harm. */
static void set(struct timing *timing, double seconds)
{
	atomic_store_explicit(&timing->seconds, (float)seconds, memory_order_relaxed);
}

void timing_observe(struct timing *timing, double seconds)
{
	const double old = timing_seconds(timing);
	const unsigned earlier = timing->samples < FIRST_SAMPLES ? timing->samples++ : FIRST_SAMPLES;
	if (earlier == 1)
		set(timing, fmin(seconds, 4 * old));
	else if (earlier < FIRST_SAMPLES)
		set(timing, fmin(seconds, old));
	else if (fabs(seconds - old) > old / AVERAGED_SAMPLES)
		set(timing, old + (fmin(seconds, 2 * old) - old) / AVERAGED_SAMPLES);
}

void timing_fade(struct timing *timing)
{
	const double old = timing_seconds(timing);
	if (old > timing->guess)
		set(timing, old - (old - timing->guess) / FADING_CHOICES);
}
