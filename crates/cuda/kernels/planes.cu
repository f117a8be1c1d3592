// Kernels that build the operands of the matrix product.

#include "common.cuh"

// The planes that share each load of `row_by_position`.
constexpr u32 PERMUTE_PLANE_COUNT = 8;

// Copies `plane_count` planes of `source_words` words from row order to run order. A position whose
// row is 0xffffffff is padding. Each warp writes 32 words of `PERMUTE_PLANE_COUNT` planes.
extern "C" __global__ void permute_planes(const u32* __restrict__ source, u32 source_words, u32 plane_count,
                                          const u32* __restrict__ row_by_position, u32* __restrict__ planes,
                                          u32 plane_words) {
    const u32 lane = threadIdx.x % 32;
    const u32 first_word = blockIdx.y * blockDim.x + threadIdx.x - lane;
    const u32 first_plane = blockIdx.x * PERMUTE_PLANE_COUNT;
    if (first_word >= plane_words) return;
    u32 words[PERMUTE_PLANE_COUNT] = {};
#pragma unroll 1
    for (u32 offset = 0; offset < 32; offset++) {
        const u32 row = row_by_position[32 * (first_word + offset) + lane];
#pragma unroll
        for (u32 i = 0; i < PERMUTE_PLANE_COUNT; i++) {
            const u32* plane = source + size_t(min(first_plane + i, plane_count - 1)) * source_words;
            const u32 word =
                __ballot_sync(FULL_WARP, row != 0xffffffffu && (plane[row / 32] >> row % 32 & 1));
            if (lane == offset) words[i] = word;
        }
    }
#pragma unroll
    for (u32 i = 0; i < PERMUTE_PLANE_COUNT; i++) {
        if (first_plane + i < plane_count)
            planes[size_t(first_plane + i) * plane_words + first_word + lane] = words[i];
    }
}

// Writes the planes and the annotation of each prefix. Thread block `i` writes plane `i`.
extern "C" __global__ void build_prefix_planes(Encoding encoding, const Prefix* __restrict__ prefixes,
                                               const uint4* __restrict__ block_planes,
                                               const float4* __restrict__ block_annotations,
                                               const uint4* __restrict__ occupancy,
                                               uint4* __restrict__ planes, float4* __restrict__ annotations) {
    const u32 index = blockIdx.x / encoding.prefix_plane_count,
              slot = blockIdx.x % encoding.prefix_plane_count;
    const u32 cell = slot + encoding.first_prefix_cell, level_count = encoding.rare_level_count + 1;
    const u32 levels[2] = {cell % level_count, cell / level_count};
    const Prefix prefix = prefixes[index];
    const u32 vector_count = encoding.plane_words / 4;
    for (u32 vector = threadIdx.x; vector < vector_count; vector += blockDim.x) {
        uint4 mask = occupancy[vector];
#pragma unroll
        for (u32 member = 0; member < 2; member++) {
            if (member == encoding.prefix_length) break;
            // Level 0 has the positions that are in none of the column's planes.
            const u32 level = levels[member], flip = level == 0 ? ~0u : 0u;
            const u32 end = level == 0 ? encoding.column_plane_count : level;
            const size_t first_plane = size_t(prefix.columns[member]) * encoding.column_plane_count;
#pragma unroll 1
            for (u32 plane = level == 0 ? 0 : level - 1; plane < end; plane++) {
                const uint4 bits = block_planes[(first_plane + plane) * vector_count + vector];
                mask = make_uint4(mask.x & (bits.x ^ flip), mask.y & (bits.y ^ flip),
                                  mask.z & (bits.z ^ flip), mask.w & (bits.w ^ flip));
            }
        }
        planes[size_t(blockIdx.x) * vector_count + vector] = mask;
    }
    if (slot == 0 && threadIdx.x == 0) {
        float4 sum = block_annotations[prefix.columns[0]];
        if (encoding.prefix_length == 2) {
            const float4 other = block_annotations[prefix.columns[1]];
            sum = make_float4(sum.x + other.x, sum.y + other.y, sum.z + other.z, sum.w + other.w);
        }
        annotations[index] = sum;
    }
}

// Sums both integer weights over each plane. Each warp sums one plane.
extern "C" __global__ void sum_planes(const uint4* __restrict__ planes, u32 plane_words, u32 plane_count,
                                      const uint2* __restrict__ step_weights, uint2* __restrict__ totals) {
    const u32 plane = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (plane >= plane_count) return;
    const u32 vector_count = plane_words / 4;
    uint2 sums = make_uint2(0, 0);
    for (u32 vector = lane; vector < vector_count; vector += 32) {
        const uint4 bits = planes[size_t(plane) * vector_count + vector];
        const uint2 weights = step_weights[vector / (STEP_WORDS / 4)];
        const u32 count = __popc(bits.x) + __popc(bits.y) + __popc(bits.z) + __popc(bits.w);
        sums = make_uint2(sums.x + count * weights.x, sums.y + count * weights.y);
    }
    for (u32 distance = 16; distance > 0; distance /= 2) {
        sums.x += __shfl_xor_sync(FULL_WARP, sums.x, distance);
        sums.y += __shfl_xor_sync(FULL_WARP, sums.y, distance);
    }
    if (lane == 0) totals[plane] = sums;
}
