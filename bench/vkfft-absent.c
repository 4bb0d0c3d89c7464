#include "vkfft-baseline.h"

void vkfft_report(const char *name, double seconds, const struct vkfft_case *test)
{
	(void)name;
	(void)seconds;
	(void)test;
}
