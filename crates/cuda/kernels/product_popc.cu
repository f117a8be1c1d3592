// The weighted 1-bit matrix product with population counts, for cards that have no 1-bit AND product.

#include "common.cuh"

// A thread block of 256 threads computes `SIDE` x `SIDE` sums, and each thread 4 x 4 of them.
constexpr u32 SIDE = 64;

// The words of each plane that are staged in shared memory at a time.
constexpr u32 STAGE_WORDS = 32;

template <bool IS_FLOAT>
__device__ __forceinline__ void multiply(const Encoding& encoding, const Tile& tile, const Prefix* prefixes,
                                         const u32* prefix_planes, const u32* block_planes, const Run* runs,
                                         u32* sums) {
    // The extra word of each row avoids bank conflicts.
    __shared__ u32 stage[2][SIDE][STAGE_WORDS + 1];
    const u32 row = (blockIdx.z * gridDim.x + blockIdx.x) * SIDE, column = blockIdx.y * SIDE;
    if (!has_tuples(encoding, tile, prefixes, row, SIDE, column, SIDE)) return;
    const size_t stride = encoding.plane_words;
    const u32* left =
        prefix_planes + (size_t(tile.prefix_start) * encoding.prefix_plane_count + row) * stride;
    const u32* right =
        block_planes + (size_t(tile.block_offset) * encoding.column_plane_count + column) * stride;
    const u32 x = threadIdx.x % 16, y = threadIdx.x / 16;

    u32 counts[16] = {}, totals[2][16] = {};
    Run run = *runs;
    for (u32 first_word = 0; first_word < encoding.plane_words; first_word += STAGE_WORDS) {
        __syncthreads();
        for (u32 plane = threadIdx.x / STAGE_WORDS; plane < SIDE; plane += 256 / STAGE_WORDS) {
            const u32 word = threadIdx.x % STAGE_WORDS;
            stage[0][plane][word] = left[plane * stride + first_word + word];
            stage[1][plane][word] = right[plane * stride + first_word + word];
        }
        __syncthreads();
#pragma unroll 1
        for (u32 start = 0; start < STAGE_WORDS; start += STEP_WORDS) {
#pragma unroll 2
            for (u32 offset = 0; offset < STEP_WORDS; offset++) {
#pragma unroll
                for (u32 i = 0; i < 16; i++) {
                    counts[i] += __popc(stage[0][y + i / 4 * 16][start + offset] &
                                        stage[1][x + i % 4 * 16][start + offset]);
                }
            }
            if ((first_word + start) / STEP_WORDS + 1 != run.end_step) continue;
#pragma unroll
            for (u32 i = 0; i < 16; i++) {
                totals[0][i] = add_weighted<IS_FLOAT>(totals[0][i], counts[i], run.weights[0]);
                totals[1][i] = add_weighted<IS_FLOAT>(totals[1][i], counts[i], run.weights[1]);
                counts[i] = 0;
            }
            run = *++runs;
        }
    }
#pragma unroll
    for (u32 i = 0; i < 16; i++) {
        const u32 offset = (row + y + i / 4 * 16) * tile.row_stride + column + x + i % 4 * 16;
        sums[offset] = totals[0][i];
        sums[tile.matrix_size + offset] = totals[1][i];
    }
}

extern "C" __global__ void multiply_integer(Encoding encoding, Tile tile, const Prefix* prefixes,
                                            const u32* prefix_planes, const u32* block_planes,
                                            const Run* runs, u32* sums) {
    multiply<false>(encoding, tile, prefixes, prefix_planes, block_planes, runs, sums);
}

extern "C" __global__ void multiply_float(Encoding encoding, Tile tile, const Prefix* prefixes,
                                          const u32* prefix_planes, const u32* block_planes, const Run* runs,
                                          u32* sums) {
    multiply<true>(encoding, tile, prefixes, prefix_planes, block_planes, runs, sums);
}
