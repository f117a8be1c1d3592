// What the filter kernels share: one thread for each tuple, and the buffer of candidates.

#include "common.cuh"

// The words of a candidate record before its sums: prefix index, partner, bound and threshold index.
constexpr u32 HEADER_WORDS = 4;

struct Thresholds {
    float values[4];
};

// The device buffers that a filter reads and writes.
struct FilterBuffers {
    const Prefix* prefixes;
    const u32* sums;
    const uint2* prefix_totals;
    const uint2* block_totals;
    const float4* prefix_annotations;
    const float4* block_annotations;
    // The number of candidates, which may exceed `capacity`. Only the first `capacity` are stored.
    u32* candidate_count;
    u32* records;
    size_t capacity;
};

// The tuple of the current thread.
struct Tuple {
    // Indices within the tile.
    u32 row;
    u32 column;
    // Indices among the loaded prefixes, within the block, and among all columns.
    u32 prefix_index;
    u32 block_index;
    u32 partner;

    __device__ Tuple(const Tile& tile)
        : row(blockIdx.y),
          column(blockIdx.x * blockDim.x + threadIdx.x),
          prefix_index(tile.prefix_start + row),
          block_index(tile.block_offset + column),
          partner(tile.partner_start + column) {}

    __device__ bool is_requested(const Tile& tile, const FilterBuffers& buffers) const {
        const Prefix& prefix = buffers.prefixes[prefix_index];
        return column < tile.partner_count && prefix.partner_start <= partner && partner < prefix.partner_end;
    }

    // Appends a record with room for `cell_count` cells and returns those, or null if the buffer is full.
    __device__ uint2* append(const FilterBuffers& buffers, float bound, u32 threshold_index,
                             u32 cell_count) const {
        const u32 index = atomicAdd(buffers.candidate_count, 1);
        if (index >= buffers.capacity) return nullptr;
        uint2* record = reinterpret_cast<uint2*>(buffers.records + index * (HEADER_WORDS + 2 * cell_count));
        record[0] = make_uint2(prefix_index, partner);
        record[1] = make_uint2(__float_as_uint(bound), threshold_index);
        return record + HEADER_WORDS / 2;
    }
};
