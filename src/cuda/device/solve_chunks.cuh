/*
 * Takes a tridiagonal solve through its lines in chunks of ROWS rows. A block is one warp, with a line for each thread.
 * While it works on one chunk, the next is on its way into another buffer of shared memory.
 */

enum { OP_WARP = 32 };

/* Where the GPU can, the thread does not wait for the copy. AHEAD asks for the rest of the cache line too. */
template <class T, int A, bool AHEAD = false>
DEVICE void op_start_copy(T *to, const char *from)
{
#if __CUDA_ARCH__ >= 800
	for (u32 k = 0; k < sizeof(T); k += A) {
		const u32 place = (u32)__cvta_generic_to_shared(to) + k;
		if (AHEAD)
			asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %2;" ::"r"(place), "l"(from + k),
				     "n"(A));
		else if (A == 16)
			asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(place), "l"(from + k));
		else
			asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(place), "l"(from + k), "n"(A));
	}
#else
	*to = op_load<T, A>(from);
#endif
}

/* Afterwards each thread sees the whole warp's copies, and none still reads the buffer before. */
DEVICE void op_finish_copies()
{
#if __CUDA_ARCH__ >= 800
	asm volatile("cp.async.wait_all;" ::: "memory");
#endif
	__syncwarp();
}

/*
 * Three ways in which an array's lines may lie. In each, the thread's own line is `start` bytes from the base, elements
 * are aligned to A bytes, and a chunk lies AT bytes into its buffer.
 */

/* Lines that are all the same one. */
template <class T, int A, int ROWS, int AT, class O>
struct op_common_lines {
	char *base;
	O start, stride;

	DEVICE T &at(char *buffer, u32 row) const
	{
		return ((T *)(buffer + AT))[row];
	}

	DEVICE void fetch(char *buffer, O first, u32 rows) const
	{
		if (threadIdx.x < rows)
			op_start_copy<T, A>(&at(buffer, threadIdx.x),
					    base + (start + (first + (O)threadIdx.x) * stride));
	}
};

/* Lines that lie side by side, so that each thread moves its own. */
template <class T, int A, int ROWS, int AT, class O>
struct op_parallel_lines {
	char *base;
	O start, stride;

	DEVICE T &at(char *buffer, u32 row) const
	{
		return ((T *)(buffer + AT))[row * OP_WARP + threadIdx.x];
	}

	DEVICE void fetch(char *buffer, O first, u32 rows) const
	{
		const char *from = base + (start + first * stride);
#pragma unroll
		for (u32 row = 0; row < ROWS; row++, from += stride)
			if (row < rows)
				op_start_copy<T, A>(&at(buffer, row), from);
	}

	DEVICE void store(char *, O first, u32 rows, u32 lines, const T (&x)[ROWS]) const
	{
		char *to = base + (start + first * stride);
#pragma unroll
		for (u32 row = 0; row < ROWS; row++, to += stride)
			if (row < rows && threadIdx.x < lines)
				op_store<T, A>(to, x[row]);
	}
};

/* Lines that run along memory, so that ROWS threads move each together. A spare element keeps the banks apart. */
template <class T, int A, int ROWS, int AT, class O>
struct op_serial_lines {
	char *base;
	O start, stride;

	DEVICE T &at(char *buffer, u32 row, u32 line = threadIdx.x) const
	{
		return ((T *)(buffer + AT))[line * (ROWS + 1) + row];
	}

	DEVICE void fetch(char *buffer, O first, u32 rows) const
	{
		const u32 row = threadIdx.x % ROWS;
		const char *from = base + (first + (O)row) * stride;
#pragma unroll
		for (u32 k = 0; k < ROWS; k++) {
			const u32 line = k * (OP_WARP / ROWS) + threadIdx.x / ROWS;
			const O offset = __shfl_sync(~0U, start, line);
			if (row < rows)
				op_start_copy<T, A, (ROWS * sizeof(T) < 128)>(&at(buffer, row, line), from + offset);
		}
	}

	DEVICE void store(char *buffer, O first, u32 rows, u32 lines, const T (&x)[ROWS]) const
	{
		__syncwarp();
#pragma unroll
		for (u32 k = 0; k < ROWS; k++)
			at(buffer, k) = x[k];
		__syncwarp();
		const u32 row = threadIdx.x % ROWS;
		char *to = base + (first + (O)row) * stride;
#pragma unroll
		for (u32 k = 0; k < ROWS; k++) {
			const u32 line = k * (OP_WARP / ROWS) + threadIdx.x / ROWS;
			const O offset = __shfl_sync(~0U, start, line);
			const T value = at(buffer, row, line);
			if (row < rows && line < lines)
				op_store<T, A>(to + offset, value);
		}
	}
};

/* The eliminated row before each chunk of a line, in the work area, with each part in an array of its own. */
template <class S>
struct op_checkpoints {
	u64 line, lines;
	typename S::unknown *value;
	typename S::coefficient *ratio, *fill;

	DEVICE void put(u64 chunk, typename S::eliminated row) const
	{
		const u64 at = chunk * lines + line;
		value[at] = row.value;
		ratio[at] = row.ratio;
		if (S::periodic)
			fill[at] = row.fill;
	}

	DEVICE typename S::eliminated get(u64 chunk) const
	{
		const u64 at = chunk * lines + line;
		return {value[at], ratio[at], S::periodic ? fill[at] : typename S::coefficient{}};
	}
};

/*
 * The way down keeps only a checkpoint for each chunk, and the way back eliminates the chunk again in registers. That
 * reads the operands twice, but stores few rows. Only the first `lines` threads have a line of their own, of `end`
 * rows. Returns whether a pivot was 0.
 */
template <class S, int ROWS, int BUFFER_BYTES, class I, class Fetch, class Equation, class Result>
DEVICE bool op_solve(I end, u32 lines, op_checkpoints<S> saved, Fetch fetch, Equation equation, Result result)
{
	__shared__ uint4 buffers[2][BUFFER_BYTES / sizeof(uint4)];
	const bool has_line = threadIdx.x < lines;
	const I last_chunk = (end - 1) / ROWS;
	const auto buffer_of = [&](I chunk) { return (char *)buffers[chunk % 2]; };
	const auto rows_of = [&](I chunk) { return (u32)op_clamp(end - chunk * ROWS, (I)ROWS); };
	S sweep;

	fetch(buffer_of(0), 0, rows_of(0));
	for (I chunk = 0; chunk < last_chunk; chunk++) {
		op_finish_copies();
		fetch(buffer_of(chunk + 1), (chunk + 1) * ROWS, rows_of(chunk + 1));
		if (has_line)
			saved.put(chunk, sweep.row);
#pragma unroll
		for (u32 row = 0; row < ROWS; row++)
			sweep.advance(equation(buffer_of(chunk), chunk * ROWS, row), !row && !chunk);
	}

	typename S::eliminated before = sweep.row;
	if (S::periodic) {
		const u32 last_row = rows_of(last_chunk) - 1;
		op_finish_copies();
#pragma unroll 1
		for (u32 row = 0; row < last_row; row++)
			sweep.advance(equation(buffer_of(last_chunk), last_chunk * ROWS, row), false);
		sweep.close(equation(buffer_of(last_chunk), last_chunk * ROWS, last_row));
	}

	typename S::unknown next = {};
	for (I chunk = last_chunk + 1; chunk--;) {
		const I first = chunk * ROWS, left = end - first;
		sweep.row = before;
		op_finish_copies();
		if (chunk)
			fetch(buffer_of(chunk - 1), first - ROWS, ROWS);
		if (chunk && has_line)
			before = saved.get(chunk - 1);
		typename S::eliminated rows[ROWS];
		typename S::unknown x[ROWS];
#pragma unroll
		for (u32 row = 0; row < ROWS; row++) {
			sweep.eliminate(equation(buffer_of(chunk), first, row), !row && !chunk,
					row + S::periodic < left);
			rows[row] = sweep.row;
		}
#pragma unroll
		for (int row = ROWS - 1; row >= 0; row--)
			x[row] = next = sweep.substitute(rows[row], next, row + 1 < left);
		result.store(buffer_of(chunk), first, rows_of(chunk), lines, x);
	}
	return has_line && sweep.failed;
}
