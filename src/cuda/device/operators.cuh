/* The faults of the axis operators, and the sums of scans and scatters. */

/* As struct fault on the host. */
struct op_fault {
	i32 kind;
	u32 axis;
	u64 line, shape[8], origin[8];
};

/* A team is one thread or a warp. Every member gets the sum. */
template <int TEAM, class T>
DEVICE T op_team_sum(T a)
{
	for (u32 bit = 0; 1 << bit < TEAM; bit++)
		a = op_sum::of(a, op_exchange(a, bit));
	return a;
}

/* Gives the carry plus the values of the members before this one, and adds all the values to the carry. */
template <int TEAM, class T>
DEVICE T op_team_scan(T a, T &carry, u32 member)
{
	T before = carry;
	for (u32 bit = 0; 1 << bit < TEAM; bit++) {
		const T other = op_exchange(a, bit);
		if (member >> bit & 1)
			before = op_sum::of(before, other);
		a = op_sum::of(a, other);
	}
	carry = op_sum::of(carry, a);
	return before;
}

OP void op_deposit(char *to, T a)
{
	atomicAdd((T *)to, a);
}

DEVICE void op_deposit(char *to, i64 a)
{
	atomicAdd((u64 *)to, (u64)a);
}

OP void op_deposit(char *to, cx<T> a)
{
	op_deposit(to, a.x);
	op_deposit(to + sizeof(T), a.y);
}

OP T op_from_above(T a, u32 distance)
{
	return __shfl_down_sync(~0U, a, distance);
}

OP cx<T> op_from_above(cx<T> a, u32 distance)
{
	return {op_from_above(a.x, distance), op_from_above(a.y, distance)};
}

/* Gives the first of each run of neighbours with one place their sum, and takes the place from the others. */
OP void op_join_runs(bool &has_place, u32 place, T &a)
{
	const u32 lane = threadIdx.x % 32;
	place = has_place ? place : ~0U;
	const u32 joined = __ballot_sync(~0U, op_from_above(place, 1) == place) & ~0U >> 1;
	/* Bit k of `reaching` says that lane k + distance is in the same run as lane k. */
	u32 reaching = joined;
#pragma unroll
	for (u32 distance = 1; distance < 32 && reaching; distance *= 2) {
		const T other = op_from_above(a, distance);
		if (reaching >> lane & 1)
			a = op_sum::of(a, other);
		reaching &= reaching >> distance;
	}
	has_place &= !(joined << 1 >> lane & 1);
}

/*
 * A whole warp adds to bins in shared memory, where an atomic sum of floats tries again for each rival. So neighbours
 * use different copies of the bins, or where there is only one, first add up among themselves.
 */
template <int COPIES, class T>
DEVICE void op_deposit_in_block(T *bins, bool has_place, u32 place, T a)
{
	if (COPIES == 1)
		op_join_runs(has_place, place, a);
	if (has_place)
		op_deposit((char *)&bins[place * COPIES + threadIdx.x % COPIES], a);
}

/* Adds a block's bins to the result. Each thread starts at another copy, to keep to a bank of its own. */
template <int COPIES, class T>
DEVICE void op_deposit_bins(char *to, i64 pitch, const T *bins, u32 places)
{
	__syncthreads();
	for (u32 place = threadIdx.x; place < places; place += blockDim.x) {
		T total = {};
		for (u32 k = 0; k < COPIES; k++)
			total = op_sum::of(total, bins[place * COPIES + (place + k) % COPIES]);
		if (total != T{})
			op_deposit(to + place * pitch, total);
	}
}
