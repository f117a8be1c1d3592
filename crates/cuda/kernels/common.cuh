// Definitions that all kernels share. Each struct mirrors a `repr(C)` struct in src/cuda/parameters.rs.
//
// A plane is one bit column in run order, `plane_words` 32-bit words long. A step is 256 bits of it.

typedef unsigned int u32;

constexpr u32 FULL_WARP = 0xffffffffu;
constexpr u32 STEP_WORDS = 8;

// The encoding of columns and prefixes as planes.
struct Encoding {
    u32 plane_words;
    // The planes of a column: one for each rare level, then one for missing calls if there are any.
    u32 column_plane_count;
    u32 rare_level_count;
    u32 prefix_length;
    // The planes of a prefix: one for each cell of its table, from `first_prefix_cell` on. Without
    // missing calls, cell 0 follows from the margins and has no plane.
    u32 prefix_plane_count;
    u32 first_prefix_cell;
};

// The columns of a prefix, as indices into a block, and the half-open range of its partner columns.
struct Prefix {
    u32 columns[2];
    u32 partner_start;
    u32 partner_end;
};

// The prefixes and partners of one launch, and the layout of their sums.
struct Tile {
    u32 prefix_start;
    u32 prefix_count;
    u32 partner_start;
    u32 partner_count;
    // The index of column `partner_start` in its block.
    u32 block_offset;
    // Sum `k` of prefix plane `i` and partner plane `j` is at `k * matrix_size + i * row_stride + j`.
    u32 row_stride;
    u32 matrix_size;
};

// The step after the last one of a run, and the bits of its two weights.
struct Run {
    u32 end_step;
    u32 weights[2];
};

// Adds `weight * count` to `sum`. Integers wrap. Floats, given by their bits, round after the
// product and after the sum, as the CPU kernel does.
template <bool IS_FLOAT>
__device__ __forceinline__ u32 add_weighted(u32 sum, u32 count, u32 weight) {
    if (!IS_FLOAT) return sum + count * weight;
    const float term = __fmul_rn(__uint2float_rn(count), __uint_as_float(weight));
    return __float_as_uint(__fadd_rn(__uint_as_float(sum), term));
}

// Whether any prefix with a plane in `[row, row + row_count)` has a partner with a plane in
// `[column, column + column_count)`. The thread block has at least `row_count` threads, and all call it.
__device__ __forceinline__ bool has_tuples(const Encoding& encoding, const Tile& tile, const Prefix* prefixes,
                                           u32 row, u32 row_count, u32 column, u32 column_count) {
    const u32 index = (row + threadIdx.x) / encoding.prefix_plane_count;
    bool overlaps = false;
    if (threadIdx.x < row_count && index < tile.prefix_count) {
        const Prefix prefix = prefixes[tile.prefix_start + index];
        const u32 first = tile.partner_start + column / encoding.column_plane_count;
        const u32 last = tile.partner_start + (column + column_count - 1) / encoding.column_plane_count;
        overlaps = prefix.partner_start <= last && first < prefix.partner_end;
    }
    return __syncthreads_or(overlaps);
}
