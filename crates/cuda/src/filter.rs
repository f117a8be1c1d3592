//! The parameters of the filter kernels. The `repr(C)` structs mirror those in `kernels/`.

/// The most slopes on each side of the polygon of a [`TableBound`].
pub const MAX_SLOPE_COUNT: usize = 16;

/// How the device decides which tuples are candidates.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    /// An upper bound on a test of the tuple's contingency table, for integer weights whose first
    /// sum counts rows. A candidate has the 9 or 27 cells of its table, with the level of the first
    /// column changing fastest. Its threshold index is the number of columns with three levels.
    ///
    /// A column's annotation starts with the sum of the squared response over its missing calls.
    Table(TableBound),
    /// The score test of the best gate over two Boolean columns, for float weights. A candidate has
    /// one cell: the rows in both columns. A column's annotation is its two sums and its own score.
    Gate(GateScore),
    /// The accuracy of the best Boolean function of two columns. Weights, candidates and annotations
    /// are as for [`Filter::Gate`].
    Accuracy(AccuracyScore),
}

/// The constants of the bound on a table's statistic.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct TableBound {
    /// 1 for a linear response, 0 for a binary one.
    pub is_linear: u32,
    /// 1 for the interaction test, 0 for the logic test.
    pub is_interaction: u32,
    /// The response value of one unit of the second weight.
    pub quantization_step: f32,
    /// The Euclidean norm of a linear response's quantization errors.
    pub rounding_error: f32,
    /// The allowance for single precision.
    pub relative_tolerance: f32,
    /// A lower bound on the sum of a linear response's squares over all rows.
    pub sum_of_squares: f32,
    /// The minimum and the maximum of the response.
    pub extremes: [f32; 2],
    /// The number of `slopes` on each side of the mean.
    pub slope_counts: [u32; 2],
    /// The polygon's slopes on each side, as decreasing fractions of the steepest.
    pub slopes: [[f32; MAX_SLOPE_COUNT]; 2],
}

/// The constants of the score test of a gate.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct GateScore {
    /// What is added to the denominator of every statistic.
    pub variance_offset: f32,
    /// The reciprocal of the second weight's sum over all rows.
    pub inverse_total_variance: f32,
    /// The skew correction of positive sums.
    pub upper_skew: f32,
    /// The skew correction of negative sums, negated.
    pub negated_lower_skew: f32,
    /// The penalty on the score of an xor.
    pub xor_cost: f32,
    /// A gate must score more than its better input times this ratio, plus the margin.
    pub min_parent_ratio: f32,
    /// See `min_parent_ratio`.
    pub min_parent_margin: f32,
    /// The gates to try. Bits 0 to 4 are `a & b`, `a & !b`, `!a & b`, `a | b` and `a ^ b`.
    pub gate_mask: u32,
}

/// The constants of the accuracy score, whose two weights count controls and cases.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct AccuracyScore {
    /// The numbers of controls and of cases.
    pub class_totals: [f32; 2],
}
