/**
 * @file
 * The types of starspec's interface that need nothing from StarPU. Programs include starspec.h.
 */
#ifndef STARSPEC_TYPES_H
#define STARSPEC_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * @defgroup types Types and constants
 * @{
 */

/** The first number of the headers' version. starspec_version() gives the library's. */
#define STARSPEC_VERSION_MAJOR 0
/** The second number of the headers' version. */
#define STARSPEC_VERSION_MINOR 1
/** The third number of the headers' version. */
#define STARSPEC_VERSION_PATCH 0

/** The most axes that an array can have. */
#define STARSPEC_MAX_DIMS 8

/** The type of an array's elements. A complex number has its real part first. */
enum starspec_type {
	STARSPEC_F32,  /**< A float. */
	STARSPEC_F64,  /**< A double. */
	STARSPEC_C64,  /**< A complex number of two floats. */
	STARSPEC_C128, /**< A complex number of two doubles. */
	STARSPEC_I32,  /**< An int32_t. */
	STARSPEC_I64   /**< An int64_t. */
};

/** Divides the result of the call that is given it, in either direction. */
enum starspec_norm {
	STARSPEC_NORM_NONE,  /**< Does not scale, as in FFTW and cuFFT. */
	STARSPEC_NORM_N,     /**< Divides by N, the transform's logical size. */
	STARSPEC_NORM_SQRT_N /**< Divides by the square root of N. */
};

/** The sign of the exponent. */
enum starspec_direction {
	STARSPEC_FORWARD = -1, /**< Goes from data to its spectrum. */
	STARSPEC_BACKWARD = 1  /**< Goes from a spectrum to its data. */
};

/** SciPy's cosine and sine transforms of types 1 to 4. */
enum starspec_r2r_kind {
	STARSPEC_R2R_NONE, /**< Leaves the axis as a batch. */
	STARSPEC_DCT1,	   /**< FFTW's REDFT00. */
	STARSPEC_DCT2,	   /**< FFTW's REDFT10. */
	STARSPEC_DCT3,	   /**< FFTW's REDFT01. */
	STARSPEC_DCT4,	   /**< FFTW's REDFT11. */
	STARSPEC_DST1,	   /**< FFTW's RODFT00. */
	STARSPEC_DST2,	   /**< FFTW's RODFT10. */
	STARSPEC_DST3,	   /**< FFTW's RODFT01. */
	STARSPEC_DST4,	   /**< FFTW's RODFT11. */
};

/** How hard FFTW looks for a fast plan, and how many ways to run a large transform a GPU times. */
enum starspec_planner {
	STARSPEC_PLANNER_ESTIMATE, /**< `FFTW_ESTIMATE`, the default, times nothing. */
	STARSPEC_PLANNER_MEASURE,  /**< `FFTW_MEASURE` times some plans, on scratch arrays. A GPU times up to four. */
	STARSPEC_PLANNER_PATIENT   /**< `FFTW_PATIENT` times many more. A GPU times all that it has. */
};

/** How elements lie in memory. Axis 0 comes first. */
struct starspec_layout {
	enum starspec_type type;	     /**< The element type. */
	unsigned ndim;			     /**< The number of axes. */
	size_t shape[STARSPEC_MAX_DIMS];     /**< The extent on each axis. */
	ptrdiff_t stride[STARSPEC_MAX_DIMS]; /**< The step on each axis, in elements. All 0 means packed. */
	uint64_t reserved[2];		     /**< Leave this zero. */
};

/** One tile of an array, as the application's own function sees it. */
struct starspec_tile {
	void *data;			  /**< The tile's first element, in the worker's memory. */
	struct starspec_layout layout;	  /**< Its type and shape. Its strides are always filled in. */
	size_t origin[STARSPEC_MAX_DIMS]; /**< The index, in the whole view, of the element at data. */
	uint64_t reserved[4];		  /**< This is kept for later fields. */
};

/**
 * The application's own code, which starspec_apply() calls once a tile. Several workers may run it at once.
 * @param tiles One tile of each operand, in their order.
 * @param arg The copy of starspec_function.arg.
 * @param stream The worker's cudaStream_t, or NULL on a CPU.
 * @return 0, or a negative errno value to fail the task.
 */
typedef int (*starspec_tile_function)(const struct starspec_tile *tiles, const void *arg, void *stream);

/** @} */

#endif
