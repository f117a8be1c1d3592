// The weighted 1-bit matrix product on tensor cores, for compute capability 8.0 and later.
//
// Sum `k` of prefix plane `i` and partner plane `j` is the sum over runs of `weights[k]` times the
// number of the run's positions that are set in both planes.
//
// A thread block has 2 x 4 warps. It streams 128 bytes of each of its planes at a time through a ring
// of shared-memory stages. The 16-byte chunks of a row are swizzled by the row index, so that neither
// the asynchronous copies nor `ldmatrix` have bank conflicts.

#include "common.cuh"

constexpr u32 THREAD_COUNT = 256;
constexpr u32 STAGE_COUNT = 3;
constexpr u32 ROW_BYTES = 128;
constexpr u32 STAGE_STEP_COUNT = ROW_BYTES / (4 * STEP_WORDS);
constexpr u32 BLOCK_ROW_COUNT = 128;

// A warp has `ROW_FRAGMENTS` fragments of 16 prefix planes, and fragments of 8 partner planes.
constexpr u32 ROW_FRAGMENTS = 4;

// The sums of one thread, in the accumulator layout of the matrix instruction.
template <u32 COLUMN_FRAGMENTS>
struct Fragments {
    u32 values[ROW_FRAGMENTS * COLUMN_FRAGMENTS][4] = {};

    __device__ __forceinline__ void store(u32* sums, u32 row_stride) const {
#pragma unroll
        for (u32 i = 0; i < ROW_FRAGMENTS * COLUMN_FRAGMENTS; i++) {
            u32* first = sums + i / COLUMN_FRAGMENTS * 16 * row_stride + i % COLUMN_FRAGMENTS * 8;
            *reinterpret_cast<uint2*>(first) = make_uint2(values[i][0], values[i][1]);
            *reinterpret_cast<uint2*>(first + 8 * row_stride) = make_uint2(values[i][2], values[i][3]);
        }
    }
};

// Keeps both weighted sums in registers, for any runs.
template <bool IS_FLOAT>
struct WeightedSums {
    static constexpr u32 COLUMN_FRAGMENTS = 4;
    Fragments<COLUMN_FRAGMENTS> counts, totals[2];

    __device__ __forceinline__ void finish_run(const Run& run, u32*, const Tile&) {
#pragma unroll
        for (u32 i = 0; i < ROW_FRAGMENTS * COLUMN_FRAGMENTS * 4; i++) {
            u32& count = counts.values[i / 4][i % 4];
#pragma unroll
            for (u32 k = 0; k < 2; k++) {
                u32& total = totals[k].values[i / 4][i % 4];
                total = add_weighted<IS_FLOAT>(total, count, run.weights[k]);
            }
            count = 0;
        }
    }

    __device__ __forceinline__ void finish(u32* sums, const Tile& tile) const {
        totals[0].store(sums, tile.row_stride);
        totals[1].store(sums + tile.matrix_size, tile.row_stride);
    }
};

// For a run of cases with weights (1, 1) and then one of controls with weights (1, 0). Both sums are
// values of the running count, which frees the registers for a tile that is twice as wide.
struct CaseControlSums {
    static constexpr u32 COLUMN_FRAGMENTS = 8;
    Fragments<COLUMN_FRAGMENTS> counts;

    __device__ __forceinline__ void finish_run(const Run& run, u32* sums, const Tile& tile) const {
        if (run.weights[1] == 1) counts.store(sums + tile.matrix_size, tile.row_stride);
    }

    __device__ __forceinline__ void finish(u32* sums, const Tile& tile) const {
        counts.store(sums, tile.row_stride);
    }
};

__device__ __forceinline__ void load_matrices(u32 (&registers)[4], u32 address) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3])
                 : "r"(address));
}

__device__ __forceinline__ void multiply_fragments(u32 (&counts)[4], const u32 (&left)[4], const u32* right) {
    asm volatile(
        "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
        "%9}, "
        "{%0, %1, %2, %3};"
        : "+r"(counts[0]), "+r"(counts[1]), "+r"(counts[2]), "+r"(counts[3])
        : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[1]));
}

// The offset of a 16-byte chunk of a row within a stage.
__device__ __forceinline__ u32 get_swizzled_offset(u32 row, u32 chunk) {
    return row * ROW_BYTES + (chunk ^ row % 8) * 16;
}

template <class Sums>
__device__ __forceinline__ void multiply(const Encoding& encoding, const Tile& tile, const Prefix* prefixes,
                                         const char* prefix_planes, const char* block_planes, const Run* runs,
                                         u32* sums) {
    constexpr u32 COLUMN_FRAGMENTS = Sums::COLUMN_FRAGMENTS, BLOCK_COLUMN_COUNT = 4 * 8 * COLUMN_FRAGMENTS;
    constexpr u32 STAGE_BYTES = (BLOCK_ROW_COUNT + BLOCK_COLUMN_COUNT) * ROW_BYTES;
    constexpr u32 COPY_ROW_COUNT = THREAD_COUNT / 8;
    extern __shared__ __align__(128) char stages[];

    // Blocks that run together cover a compact rectangle, so that they share planes in the L2 cache.
    const u32 row = (blockIdx.z * gridDim.x + blockIdx.x) * BLOCK_ROW_COUNT,
              column = blockIdx.y * BLOCK_COLUMN_COUNT;
    if (!has_tuples(encoding, tile, prefixes, row, BLOCK_ROW_COUNT, column, BLOCK_COLUMN_COUNT)) return;

    const u32 shared = u32(__cvta_generic_to_shared(stages)), lane = threadIdx.x % 32,
              warp = threadIdx.x / 32;
    const u32 plane_bytes = 4 * encoding.plane_words, stage_count = plane_bytes / ROW_BYTES;
    const u32 copy_row = threadIdx.x / 8, copy_chunk = threadIdx.x % 8;
    const size_t left_plane = size_t(tile.prefix_start) * encoding.prefix_plane_count + row + copy_row;
    const size_t right_plane = size_t(tile.block_offset) * encoding.column_plane_count + column + copy_row;
    const char* left = prefix_planes + left_plane * plane_bytes + copy_chunk * 16;
    const char* right = block_planes + right_plane * plane_bytes + copy_chunk * 16;
    const u32 copy_address = shared + get_swizzled_offset(copy_row, copy_chunk);

    // Starts one of the `STAGE_STEP_COUNT` parts of the copy of `stage` into `slot`.
    const auto copy_part = [&](u32 stage, u32 slot, u32 part) {
        if (stage < stage_count) {
#pragma unroll
            for (u32 first = part * COPY_ROW_COUNT; first < STAGE_BYTES / ROW_BYTES;
                 first += STAGE_STEP_COUNT * COPY_ROW_COUNT) {
                const char* source = first < BLOCK_ROW_COUNT
                                         ? left + size_t(first) * plane_bytes
                                         : right + size_t(first - BLOCK_ROW_COUNT) * plane_bytes;
                asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                             :
                             : "r"(copy_address + slot * STAGE_BYTES + first * ROW_BYTES),
                               "l"(source + stage * ROW_BYTES));
            }
        }
        if (part == STAGE_STEP_COUNT - 1) asm volatile("cp.async.commit_group;");
    };
#pragma unroll
    for (u32 i = 0; i < (STAGE_COUNT - 1) * STAGE_STEP_COUNT; i++) {
        copy_part(i / STAGE_STEP_COUNT, i / STAGE_STEP_COUNT, i % STAGE_STEP_COUNT);
    }

    const u32 warp_row = warp / 4 * 16 * ROW_FRAGMENTS, warp_column = warp % 4 * 8 * COLUMN_FRAGMENTS;
    const u32 left_offset = get_swizzled_offset(warp_row + lane % 16, lane / 16);
    const u32 right_offset =
        get_swizzled_offset(BLOCK_ROW_COUNT + warp_column + lane % 8 + lane / 16 * 8, lane / 8 % 2);
    sums += (row + warp_row + lane / 4) * tile.row_stride + column + warp_column + lane % 4 * 2;

    Sums accumulator;
    u32 end_step = runs->end_step, slot = 0, free_slot = STAGE_COUNT - 1;
    for (u32 stage = 0; stage < stage_count; stage++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGE_COUNT - 2));
        __syncthreads();
#pragma unroll
        for (u32 step = 0; step < STAGE_STEP_COUNT; step++) {
            u32 left_fragments[ROW_FRAGMENTS][4], right_fragments[COLUMN_FRAGMENTS / 2][4];
            const u32 base = shared + slot * STAGE_BYTES;
#pragma unroll
            for (u32 j = 0; j < COLUMN_FRAGMENTS / 2; j++) {
                load_matrices(right_fragments[j], base + (right_offset ^ step * 32) + j * 16 * ROW_BYTES);
            }
#pragma unroll
            for (u32 i = 0; i < ROW_FRAGMENTS; i++) {
                load_matrices(left_fragments[i], base + (left_offset ^ step * 32) + i * 16 * ROW_BYTES);
            }
            copy_part(stage + STAGE_COUNT - 1, free_slot, step);
#pragma unroll
            for (u32 i = 0; i < ROW_FRAGMENTS * COLUMN_FRAGMENTS; i++) {
                const u32 j = i % COLUMN_FRAGMENTS;
                multiply_fragments(accumulator.counts.values[i], left_fragments[i / COLUMN_FRAGMENTS],
                                   right_fragments[j / 2] + j % 2 * 2);
            }
            if (stage * STAGE_STEP_COUNT + step + 1 == end_step) {
                accumulator.finish_run(*runs, sums, tile);
                end_step = (++runs)->end_step;
            }
        }
        free_slot = slot;
        slot = slot + 1 == STAGE_COUNT ? 0 : slot + 1;
    }
    accumulator.finish(sums, tile);
}

#define PRODUCT_KERNEL(name, Sums)                                                            \
    extern "C" __global__ void __launch_bounds__(THREAD_COUNT, 1)                             \
        name(Encoding encoding, Tile tile, const Prefix* prefixes, const char* prefix_planes, \
             const char* block_planes, const Run* __restrict__ runs, u32* sums) {             \
        multiply<Sums>(encoding, tile, prefixes, prefix_planes, block_planes, runs, sums);    \
    }

PRODUCT_KERNEL(multiply_integer, WeightedSums<false>)
PRODUCT_KERNEL(multiply_float, WeightedSums<true>)
PRODUCT_KERNEL(multiply_case_control, CaseControlSums)
