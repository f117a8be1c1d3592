// Completes the contingency table of each tuple, and keeps those whose bound reaches the threshold.
//
// The bounds are those of the CPU scan, which are derived in crates/boolgrow/src/scan/bound.rs. A
// column's annotation holds the sum of the squared response over its missing calls.

#include "filter.cuh"

constexpr u32 MAX_SLOPE_COUNT = 16;

// Keeps odds finite. Any main effects give a bound, so it needs no tolerance.
constexpr float PSEUDOCOUNT = 0.01f;

constexpr float ABSOLUTE_TOLERANCE = 0.02f;

// Mirrors `TableBound` in src/filter.rs.
struct TableBound {
    u32 is_linear;
    u32 is_interaction;
    float quantization_step;
    float rounding_error;
    float relative_tolerance;
    float sum_of_squares;
    float extremes[2];
    u32 slope_counts[2];
    float slopes[2][MAX_SLOPE_COUNT];
};

struct Cell {
    float rows;
    float sum;

    __device__ void operator+=(Cell other) {
        rows += other.rows;
        sum += other.sum;
    }
};

__device__ __forceinline__ float square(float value) { return value * value; }

// An upper bound on the deviance of a group with `excess` more cases than the `cases` expected.
__device__ __forceinline__ float bound_deviance(float excess, float cases, float controls) {
    const float observed_cases = fmaxf(cases + excess, 0.0f),
                observed_controls = fmaxf(controls - excess, 0.0f);
    const float first = cases * (2.0f * observed_cases + cases),
                second = controls * (2.0f * observed_controls + controls);
    const float numerator =
        (2.0f * cases + observed_cases) * second + (2.0f * controls + observed_controls) * first;
    return excess * excess * __fdividef(numerator, fmaxf(first * second, 1e-30f));
}

template <int ORDER>
struct Table {
    static constexpr int CELL_COUNT = ORDER == 2 ? 9 : 27;
    Cell cells[CELL_COUNT];
    Cell margins[3][3] = {};
    Cell total = {};
    float mean;
    // One minus the mean of a binary response.
    float complement;

    __device__ __forceinline__ void compute_margins() {
#pragma unroll
        for (int cell = 0; cell < CELL_COUNT; cell++) {
            margins[0][cell % 3] += cells[cell];
            margins[1][cell / 3 % 3] += cells[cell];
            margins[2][cell / 9] += cells[cell];
        }
#pragma unroll
        for (int level = 0; level < 3; level++) total += margins[0][level];
        mean = __fdiv_rn(total.sum, fmaxf(total.rows, 1.0f));
        complement = (total.rows - total.sum) / fmaxf(total.rows, 1.0f);
    }

    // The number of columns with three nonempty levels, or -1 if a column has fewer than two.
    __device__ __forceinline__ int count_ternary_columns() const {
        int ternary_count = 0;
        bool is_testable = true;
#pragma unroll
        for (int column = 0; column < ORDER; column++) {
            const Cell* levels = margins[column];
            const int level_count =
                (levels[0].rows > 0.0f) + (levels[1].rows > 0.0f) + (levels[2].rows > 0.0f);
            ternary_count += level_count == 3;
            is_testable &= level_count >= 2;
        }
        return is_testable ? ternary_count : -1;
    }

    // An upper bound on the deviance of the model that multiplies the marginal odds ratios.
    __device__ __forceinline__ float bound_logistic_deviance() const {
        const float inverse_odds = (total.rows - total.sum + PSEUDOCOUNT) / (total.sum + PSEUDOCOUNT);
        float odds[3][3];
#pragma unroll
        for (int i = 0; i < 9; i++) {
            const Cell level = margins[i / 3][i % 3];
            const float level_odds =
                __fdividef(level.sum + PSEUDOCOUNT, level.rows - level.sum + PSEUDOCOUNT);
            odds[i / 3][i % 3] = i / 3 >= ORDER ? 1.0f : i < 3 ? level_odds : level_odds * inverse_odds;
        }
        float deviance = 0.0f;
#pragma unroll
        for (int index = 0; index < CELL_COUNT; index++) {
            const Cell cell = cells[index];
            const float cell_odds = odds[0][index % 3] * (odds[1][index / 3 % 3] * odds[2][index / 9]);
            const float fraction = 1.0f / (cell_odds + 1.0f), controls = fmaxf(cell.rows, 1.0f) * fraction;
            deviance += bound_deviance(((cell.sum - cell.rows) * cell_odds + cell.sum) * fraction,
                                       controls * cell_odds, controls);
        }
        return deviance;
    }

    // The sum of squares about the model that adds the marginal effects.
    __device__ __forceinline__ float bound_linear_residual() const {
        float effects[3][3];
#pragma unroll
        for (int i = 0; i < 9; i++) {
            const Cell level = margins[i / 3][i % 3];
            const float level_mean = level.sum / fmaxf(level.rows, 1.0f);
            effects[i / 3][i % 3] = i / 3 >= ORDER ? 0.0f : i < 3 ? level_mean : level_mean - mean;
        }
        float sum_of_squares = 0.0f;
#pragma unroll
        for (int index = 0; index < CELL_COUNT; index++) {
            const Cell cell = cells[index];
            const float fitted = effects[0][index % 3] + (effects[1][index / 3 % 3] + effects[2][index / 9]);
            sum_of_squares += __fdividef(square(cell.sum - cell.rows * fitted), fmaxf(cell.rows, 1.0f));
        }
        return sum_of_squares;
    }

    // A lower bound on the fit of the best single column.
    template <bool IS_LINEAR>
    __device__ __forceinline__ float bound_best_column_fit() const {
        float best = 0.0f;
#pragma unroll
        for (int column = 0; column < ORDER; column++) {
            float fit = 0.0f;
#pragma unroll
            for (int index = 0; index < 3; index++) {
                const Cell level = margins[column][index];
                const float excess = level.sum - mean * level.rows,
                            cases = 2.0f * mean * level.rows + level.sum;
                fit += IS_LINEAR ? __fdividef(square(excess), fmaxf(level.rows, 1.0f))
                                 : __fdividef(square(excess) * 9.0f * level.rows,
                                              fmaxf(cases * (3.0f * level.rows - cases), 1e-3f));
            }
            best = fmaxf(best, fit);
        }
        return best;
    }

    // An upper bound on the fit of the saturated model, and so on that of every rule.
    template <bool IS_LINEAR>
    __device__ __forceinline__ float bound_saturated_fit() const {
        float fit = 0.0f;
#pragma unroll
        for (int index = 0; index < CELL_COUNT; index++) {
            const Cell cell = cells[index];
            const float excess = cell.sum - mean * cell.rows;
            fit += IS_LINEAR ? __fdividef(square(excess), fmaxf(cell.rows, 1.0f))
                             : bound_deviance(excess, cell.rows * mean, cell.rows * complement);
        }
        return fit;
    }

    // An upper bound on the fit of every rule: the best fit at a vertex of the enclosing polygon.
    template <bool IS_LINEAR>
    __device__ __forceinline__ float bound_best_rule_fit(const TableBound& bound) const {
        const float case_rate = fmaxf(mean, 1e-9f), control_rate = fmaxf(complement, 1e-9f);
        float best = 0.0f;
#pragma unroll 1
        for (int side = 0; side < 2; side++) {
            const float sign = side == 0 ? -1.0f : 1.0f;
            const float max_slope = fmaxf((bound.extremes[side] - mean) * sign, 1e-9f);
            float previous_slope = max_slope, previous_intercept = 0.0f;
#pragma unroll 1
            for (u32 step = 0; step < bound.slope_counts[side]; step++) {
                const float slope = max_slope * bound.slopes[side][step];
                float intercept = 0.0f;
#pragma unroll
                for (int index = 0; index < CELL_COUNT; index++) {
                    const Cell cell = cells[index];
                    intercept += fmaxf((cell.sum - mean * cell.rows) * sign - cell.rows * slope, 0.0f);
                }
                const float rows = fmaxf((intercept - previous_intercept) / (previous_slope - slope), 0.0f);
                const float excess = (rows * previous_slope + previous_intercept) * sign;
                const float inside = fmaxf(rows, 1e-3f), outside = fmaxf(total.rows - rows, 1e-3f);
                best = fmaxf(best,
                             IS_LINEAR
                                 ? square(excess) * total.rows / (inside * outside)
                                 : bound_deviance(excess, inside * case_rate, inside * control_rate) +
                                       bound_deviance(-excess, outside * case_rate, outside * control_rate));
                previous_slope = slope;
                previous_intercept = intercept;
            }
        }
        return best;
    }

    // The bound for a binary response. The polygon is evaluated only if the saturated model reaches
    // `threshold`.
    __device__ __forceinline__ float bound_binary_statistic(const TableBound& bound, float threshold) const {
        const float scale = 1.0f + bound.relative_tolerance;
        if (bound.is_interaction) return bound_logistic_deviance() * scale + ABSOLUTE_TOLERANCE;
        const float offset =
            ABSOLUTE_TOLERANCE - bound_best_column_fit<false>() * (1.0f - bound.relative_tolerance);
        const float coarse = bound_saturated_fit<false>() * scale + offset;
        return coarse < threshold ? coarse : bound_best_rule_fit<false>(bound) * scale + offset;
    }

    // The same for a linear response, whose squares sum to at least `sum_of_squares` in this table.
    __device__ __forceinline__ float bound_linear_statistic(const TableBound& bound, float sum_of_squares,
                                                            float threshold) const {
        const float error = bound.rounding_error + bound.relative_tolerance,
                    scale = 1.0f + bound.relative_tolerance;
        const auto inflate = [=](float fit) { return square(sqrtf(fit) * scale + error); };
        const float saturated = bound_saturated_fit<true>();
        const float factor =
            total.rows / fmaxf(sum_of_squares - inflate(saturated + mean * total.sum), 1e-12f);
        const auto to_statistic = [=](float explained) {
            return factor * fmaxf(explained, 0.0f) + ABSOLUTE_TOLERANCE;
        };
        if (bound.is_interaction) return to_statistic(inflate(bound_linear_residual()));
        const float single = square(fmaxf(sqrtf(bound_best_column_fit<true>()) / scale - error, 0.0f));
        const float coarse = to_statistic(inflate(saturated) - single);
        return coarse < threshold ? coarse : to_statistic(inflate(bound_best_rule_fit<true>(bound)) - single);
    }
};

__device__ __forceinline__ void operator-=(uint2& a, uint2 b) { a = make_uint2(a.x - b.x, a.y - b.y); }

// Writes the integer sums of each cell of the tuple's table. The level of the partner changes slowest.
template <int PREFIX_CELL_COUNT>
__device__ __forceinline__ void complete_table(const Encoding& encoding, const Tile& tile,
                                               const FilterBuffers& buffers, const Tuple& tuple,
                                               uint2 grand_total, uint2* cells) {
    const u32 level_count = encoding.rare_level_count + 1, plane_count = encoding.column_plane_count;
    const uint2* prefix_totals = buffers.prefix_totals + tuple.prefix_index * encoding.prefix_plane_count;
    const u32* sums =
        buffers.sums + tuple.row * encoding.prefix_plane_count * tile.row_stride + tuple.column * plane_count;

    // The sums of prefix cell 0 if it has no plane: over all positions, then over each partner plane.
    uint2 remainder[3] = {grand_total, {}, {}};
#pragma unroll
    for (u32 plane = 0; plane < 2; plane++) {
        if (plane < plane_count)
            remainder[plane + 1] = buffers.block_totals[size_t(tuple.block_index) * plane_count + plane];
    }
#pragma unroll
    for (int cell = PREFIX_CELL_COUNT - 1; cell >= 0; cell--) {
        uint2 line[4] = {};
        if (cell == 0 && encoding.first_prefix_cell == 1) {
#pragma unroll
            for (int i = 0; i < 3; i++) line[i] = remainder[i];
        } else if (cell % 3 < level_count && cell / 3 < level_count) {
            const u32 slot = cell % 3 + cell / 3 * level_count - encoding.first_prefix_cell;
            line[0] = prefix_totals[slot];
#pragma unroll
            for (u32 plane = 0; plane < 3; plane++) {
                const u32* sum = sums + slot * tile.row_stride + plane;
                if (plane < plane_count) line[plane + 1] = make_uint2(sum[0], sum[tile.matrix_size]);
            }
#pragma unroll
            for (int i = 0; i < 3; i++) remainder[i] -= line[i];
        }
#pragma unroll
        for (int i = 1; i < 4; i++) line[0] -= line[i];
        cells[cell] = line[0];
        cells[cell + PREFIX_CELL_COUNT] = line[1];
        cells[cell + 2 * PREFIX_CELL_COUNT] = level_count == 3 ? line[2] : make_uint2(0, 0);
    }
}

template <int ORDER>
__device__ __forceinline__ void filter_table(const Encoding& encoding, const Tile& tile,
                                             const FilterBuffers& buffers, const Thresholds& thresholds,
                                             const TableBound& bound, uint2 grand_total) {
    constexpr int CELL_COUNT = Table<ORDER>::CELL_COUNT;
    const Tuple tuple(tile);
    if (!tuple.is_requested(tile, buffers)) return;
    uint2 cells[CELL_COUNT];
    complete_table<CELL_COUNT / 3>(encoding, tile, buffers, tuple, grand_total, cells);
    Table<ORDER> table;
#pragma unroll
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        table.cells[cell] = {float(int(cells[cell].x)), float(int(cells[cell].y)) * bound.quantization_step};
    }
    table.compute_margins();

    const int ternary_count = table.count_ternary_columns();
    const u32 threshold_index = max(ternary_count, 0);
    float threshold = thresholds.values[0];
#pragma unroll
    for (u32 index = 1; index <= ORDER; index++) {
        if (index == threshold_index) threshold = thresholds.values[index];
    }
    // A table with nothing to test passes only a threshold of minus infinity.
    float value = -3e38f;
    if (ternary_count >= 0) {
        const float missing =
            buffers.prefix_annotations[tuple.prefix_index].x + buffers.block_annotations[tuple.block_index].x;
        value = bound.is_linear
                    ? table.bound_linear_statistic(bound, bound.sum_of_squares - missing, threshold)
                    : table.bound_binary_statistic(bound, threshold);
        // No statistic is negative, and a bound that is not a number passes.
        if (value < 0.0f) value = 0.0f;
    }
    if (value < threshold) return;
    if (uint2* record = tuple.append(buffers, value, threshold_index, CELL_COUNT)) {
        // Completing the table again keeps the integer sums out of registers on the common path.
        asm volatile("" ::: "memory");
        complete_table<CELL_COUNT / 3>(encoding, tile, buffers, tuple, grand_total, record);
    }
}
