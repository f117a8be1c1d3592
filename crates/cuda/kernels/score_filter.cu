// Filters for the pair scores of a model search. Every operation rounds as it does on the CPU, so the
// scores are the CPU's. A column's annotation holds its two sums and its own score.

#include "filter.cuh"

// Mirrors `GateScore` in src/filter.rs.
struct GateScore {
    float variance_offset;
    float inverse_total_variance;
    float upper_skew;
    float negated_lower_skew;
    float xor_cost;
    float min_parent_ratio;
    float min_parent_margin;
    u32 gate_mask;
};

struct AccuracyScore {
    float class_totals[2];
};

__device__ __forceinline__ float compute_statistic(const GateScore& score, float sum, float variance) {
    const float outside = __fadd_rn(__fmul_rn(variance, -score.inverse_total_variance), 1.0f);
    const float tilt = __fmul_rn(sum, __fadd_rn(__fadd_rn(outside, outside), -1.0f));
    const float skew = fmaxf(__fmul_rn(tilt, score.upper_skew), __fmul_rn(tilt, score.negated_lower_skew));
    const float adjusted_variance = __fadd_rn(__fmul_rn(variance, outside), skew);
    return __fdiv_rn(__fmul_rn(sum, sum), __fadd_rn(adjusted_variance, score.variance_offset));
}

// The score test of the best gate, or -1 if it is no better than both inputs.
__device__ __forceinline__ float compute_score(const GateScore& score, float4 a, float4 b, float2 joint) {
    const float2 only_a = make_float2(a.x - joint.x, a.y - joint.y),
                 only_b = make_float2(b.x - joint.x, b.y - joint.y);
    const float2 gates[5] = {joint, only_a, only_b, make_float2(only_b.x + a.x, only_b.y + a.y),
                             make_float2(only_a.x + only_b.x, only_a.y + only_b.y)};
    float best = -1.0f;
#pragma unroll
    for (u32 gate = 0; gate < 5; gate++) {
        if (score.gate_mask >> gate & 1) {
            const float statistic = compute_statistic(score, gates[gate].x, gates[gate].y);
            best = fmaxf(best, gate == 4 ? statistic - score.xor_cost : statistic);
        }
    }
    return best > __fadd_rn(__fmul_rn(fmaxf(a.z, b.z), score.min_parent_ratio), score.min_parent_margin)
               ? best
               : -1.0f;
}

// The rows that are classified correctly when each of the four cells predicts its majority class.
__device__ __forceinline__ float compute_score(const AccuracyScore& score, float4 a, float4 b, float2 joint) {
    const float neither = fmaxf((score.class_totals[0] - a.x) - (b.x - joint.x),
                                (score.class_totals[1] - a.y) - (b.y - joint.y));
    return neither + fmaxf(b.x - joint.x, b.y - joint.y) + fmaxf(a.x - joint.x, a.y - joint.y) +
           fmaxf(joint.x, joint.y);
}

template <class Score>
__device__ __forceinline__ void filter_pair(const Tile& tile, const FilterBuffers& buffers, float threshold,
                                            const Score& score) {
    const Tuple tuple(tile);
    if (!tuple.is_requested(tile, buffers)) return;
    const u32* sums = buffers.sums + tuple.row * tile.row_stride + tuple.column;
    const uint2 joint = make_uint2(sums[0], sums[tile.matrix_size]);
    const float value = compute_score(score, buffers.prefix_annotations[tuple.prefix_index],
                                      buffers.block_annotations[tuple.block_index],
                                      make_float2(__uint_as_float(joint.x), __uint_as_float(joint.y)));
    if (value < threshold) return;
    if (uint2* cells = tuple.append(buffers, value, 0, 1)) cells[0] = joint;
}

extern "C" __global__ void filter_by_gate_score(Encoding, Tile tile, FilterBuffers buffers,
                                                Thresholds thresholds, GateScore score) {
    filter_pair(tile, buffers, thresholds.values[0], score);
}

extern "C" __global__ void filter_by_accuracy(Encoding, Tile tile, FilterBuffers buffers,
                                              Thresholds thresholds, AccuracyScore score) {
    filter_pair(tile, buffers, thresholds.values[0], score);
}
