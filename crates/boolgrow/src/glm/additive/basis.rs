//! The functions of one column that its main effect combines.

use std::borrow::Cow;

use boolgrow_table::{Values, sum_level_weights};
use nalgebra::DMatrix;

use super::row_nodes::RowNodes;
use crate::glm::family::Family;
use crate::numeric::dot;

/// A numeric column has about the cube root of the observation count in segments, within these limits.
const MIN_SEGMENT_COUNT: usize = 6;
const MAX_SEGMENT_COUNT: usize = 20;

/// The first and the last segment are divided again at this fraction of their rows from the end, so that
/// outliers do not determine the whole segment.
const TAIL_FRACTION: f64 = 0.125;

/// The maximum number of levels with an effect. Rarer levels are treated as missing values.
const MAX_LEVEL_COUNT: usize = 48;

/// A function with less than this fraction of its component's variance is rounding error.
const MIN_RELATIVE_VARIANCE: f64 = 1e-9;

/// The values of a column at which its effect is stored.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Nodes {
    /// Increasing numbers.
    Knots(Vec<f64>),
    /// Labels.
    Levels(Vec<String>),
}

impl Nodes {
    fn len(&self) -> usize {
        match self {
            Self::Knots(knots) => knots.len(),
            Self::Levels(levels) => levels.len(),
        }
    }
}

/// The role of a component. The components of each role share one prior.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ComponentKind {
    /// The slope of a number, or the effects of levels.
    Linear,
    /// The deviation of a numeric column's effect from its slope, which for a variant is dominance.
    Curve,
    /// The indicator of missing values.
    Missing,
}

impl ComponentKind {
    pub(super) const COUNT: usize = 3;
}

/// Functions whose coefficients have one prior variance. They have mean 0, and a total variance of 1.
pub(super) struct Component {
    pub kind: ComponentKind,
    /// The values of each function at the nodes, and last at the node of missing values.
    pub functions: Vec<Vec<f64>>,
    /// The variance of each function. The functions are uncorrelated, or for levels nearly so.
    pub variances: Vec<f64>,
}

/// The components of one column.
pub(crate) struct ColumnBasis<'a> {
    pub nodes: Nodes,
    pub(super) row_nodes: RowNodes<'a>,
    pub(super) components: Vec<Component>,
}

/// The distribution of the rows over the nodes, which defines the inner product of two functions.
struct NodeMeasure {
    /// The fraction of the weight at each node.
    masses: Vec<f64>,
    /// See [`RowNodes::sum_interpolation_weights`].
    interpolation_masses: Vec<f64>,
}

impl NodeMeasure {
    fn new(row_nodes: &RowNodes, node_count: usize, family: &dyn Family) -> Self {
        let mut masses = row_nodes.sum_weights(family.weights(), family.rows(), node_count);
        let mut interpolation_masses = row_nodes.sum_interpolation_weights(family.weights(), node_count);
        let total: f64 = masses.iter().sum();
        masses.iter_mut().chain(&mut interpolation_masses).for_each(|mass| *mass /= total);
        Self { masses, interpolation_masses }
    }

    fn compute_inner_product(&self, left: &[f64], right: &[f64]) -> f64 {
        let at_nodes: f64 = self.masses.iter().zip(left).zip(right).map(|((mass, a), b)| mass * a * b).sum();
        let segments = self.interpolation_masses.iter().zip(left.windows(2)).zip(right.windows(2));
        at_nodes - segments.map(|((mass, a), b)| mass * (a[1] - a[0]) * (b[1] - b[0])).sum::<f64>()
    }

    /// The function with `values` at the nodes, centred on the rows that have a value, and 0 in the others.
    fn center_function(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut function = Vec::with_capacity(self.masses.len());
        function.extend(values);
        let masses = &self.masses[..function.len()];
        let mean = dot(masses, &function) / masses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        function.iter_mut().for_each(|value| *value -= mean);
        function.push(0.0);
        function
    }

    /// The component of `functions`, scaled to a total variance of 1, or `None` if they are constant.
    fn create_component(&self, kind: ComponentKind, mut functions: Vec<Vec<f64>>) -> Option<Component> {
        let mut variances =
            Vec::from_iter(functions.iter().map(|function| self.compute_inner_product(function, function)));
        let total: f64 = variances.iter().sum();
        if total <= MIN_RELATIVE_VARIANCE * MIN_RELATIVE_VARIANCE {
            return None;
        }
        let scale = total.sqrt().recip();
        functions.iter_mut().flatten().for_each(|value| *value *= scale);
        variances.iter_mut().for_each(|variance| *variance /= total);
        Some(Component { kind, functions, variances })
    }

    /// A random walk over the knots, less its projection on `slope`, as uncorrelated functions.
    fn create_curve(&self, slope: &[f64]) -> Option<Component> {
        let knot_count = slope.len() - 1;
        let create_ramp = |segment: usize| {
            let mut ramp = self.center_function((0..knot_count).map(|knot| f64::from(knot >= segment)));
            let projection = self.compute_inner_product(&ramp, slope);
            ramp.iter_mut().zip(slope).for_each(|(value, slope)| *value -= projection * slope);
            ramp
        };
        let ramps = Vec::from_iter((1..knot_count).map(create_ramp));
        let gram = DMatrix::from_fn(ramps.len(), ramps.len(), |i, j| {
            self.compute_inner_product(&ramps[i], &ramps[j])
        });
        let eigen = gram.symmetric_eigen();
        let min_eigenvalue = MIN_RELATIVE_VARIANCE * eigen.eigenvalues.sum().max(MIN_RELATIVE_VARIANCE);
        let functions = (eigen.eigenvectors.column_iter().zip(&eigen.eigenvalues))
            .filter(|&(_, &eigenvalue)| eigenvalue > min_eigenvalue)
            .map(|(weights, _)| combine_functions(&ramps, weights.as_slice()));
        self.create_component(ComponentKind::Curve, functions.collect())
    }

    fn create_numeric_components(&self, knots: &[f64]) -> Vec<Component> {
        // Halving first keeps the range finite.
        let half_range = knots[knots.len() - 1] / 2.0 - knots[0] / 2.0;
        let line = self.center_function(knots.iter().map(|knot| (knot / 2.0 - knots[0] / 2.0) / half_range));
        let Some(slope) = self.create_component(ComponentKind::Linear, vec![line]) else { return Vec::new() };
        let curve = if knots.len() > 2 { self.create_curve(&slope.functions[0]) } else { None };
        [slope].into_iter().chain(curve).collect()
    }

    fn create_level_component(&self, level_count: usize) -> Option<Component> {
        let create_indicator =
            |level| self.center_function((0..level_count).map(|node| f64::from(node == level)));
        // The two indicators of two levels are one contrast.
        let function_count = if level_count == 2 { 1 } else { level_count };
        self.create_component(ComponentKind::Linear, (0..function_count).map(create_indicator).collect())
    }

    fn create_missing_component(&self) -> Option<Component> {
        let missing_node = self.masses.len() - 1;
        let indicator =
            (0..=missing_node).map(|node| f64::from(node == missing_node) - self.masses[missing_node]);
        self.create_component(ComponentKind::Missing, vec![indicator.collect()])
    }
}

/// The sum of `functions`, each multiplied by its coefficient.
pub(super) fn combine_functions(functions: &[Vec<f64>], coefficients: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; functions[0].len()];
    for (function, coefficient) in functions.iter().zip(coefficients) {
        sum.iter_mut().zip(function).for_each(|(sum, value)| *sum += coefficient * value);
    }
    sum
}

impl<'a> ColumnBasis<'a> {
    /// The basis of `values` under the row weights of `family`, or `None` if the column is constant.
    ///
    /// A missing value has the mean effect. If `models_missingness`, it may also have an effect of its own.
    pub fn new(values: &'a Values, family: &dyn Family, models_missingness: bool) -> Option<Self> {
        let (nodes, row_nodes) = match values {
            Values::Boolean { truth, missing, .. } => {
                let masks = vec![Some(Cow::Borrowed(truth)), missing.as_ref().map(Cow::Borrowed)];
                (Nodes::Knots(vec![0.0, 1.0]), RowNodes::Masks(masks))
            }
            Values::Dosage { low, high, .. } => {
                let masks = match values.get_missing_mask() {
                    None => vec![Some(Cow::Borrowed(low)), Some(Cow::Borrowed(high)), None],
                    Some(missing) => {
                        [low ^ &missing, high ^ &missing, missing].map(|mask| Some(Cow::Owned(mask))).into()
                    }
                };
                (Nodes::Knots(vec![0.0, 1.0, 2.0]), RowNodes::Masks(masks))
            }
            Values::Numeric(numbers) => map_numbers_to_nodes(numbers, select_knots(numbers, family))?,
            Values::Text { codes, levels } => map_frequent_levels_to_nodes(codes, levels, family)?,
        };
        let measure = NodeMeasure::new(&row_nodes, nodes.len() + 1, family);
        let mut components = match &nodes {
            Nodes::Knots(knots) => measure.create_numeric_components(knots),
            Nodes::Levels(levels) => Vec::from_iter(measure.create_level_component(levels.len())),
        };
        if models_missingness && measure.masses[nodes.len()] > 0.0 {
            components.extend(measure.create_missing_component());
        }
        (!components.is_empty()).then_some(Self { nodes, row_nodes, components })
    }

    /// The number of nodes, including that of missing values.
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len() + 1
    }

    /// The number of functions in all components.
    pub(super) fn function_count(&self) -> usize {
        self.components.iter().map(|component| component.functions.len()).sum()
    }

    /// The standard deviation over the rows of `family` of the function that has `node_values`.
    pub(super) fn compute_standard_deviation(&self, node_values: &[f64], family: &dyn Family) -> f64 {
        let measure = NodeMeasure::new(&self.row_nodes, self.node_count(), family);
        measure.compute_inner_product(node_values, node_values).max(0.0).sqrt()
    }
}

/// The distinct values of `numbers` if there are few, and otherwise their extremes and weighted quantiles.
fn select_knots(numbers: &[f64], family: &dyn Family) -> Vec<f64> {
    let get_weight = |row: usize| family.weights().map_or(1.0, |weights| weights[row]);
    let mut sorted = Vec::from_iter(
        (0..numbers.len()).filter(|&row| !numbers[row].is_nan()).map(|row| (numbers[row], get_weight(row))),
    );
    sorted.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let mut total_weight = 0.0;
    let accumulate = |ties: &[(f64, f64)]| {
        total_weight += ties.iter().map(|(_, weight)| weight).sum::<f64>();
        (ties[0].0, total_weight)
    };
    let cumulative = Vec::from_iter(sorted.chunk_by(|left, right| left.0 == right.0).map(accumulate));
    let segment_count =
        (family.observation_count().cbrt() as usize).clamp(MIN_SEGMENT_COUNT, MAX_SEGMENT_COUNT);
    if cumulative.len() <= segment_count + 1 {
        return cumulative.into_iter().map(|(value, _)| value).collect();
    }
    let find_quantile = |segments: f64| {
        let weight = total_weight * segments / segment_count as f64;
        cumulative[cumulative.partition_point(|&(_, sum)| sum < weight).min(cumulative.len() - 1)].0
    };
    let inner_edges = (1..segment_count).map(|edge| edge as f64);
    let edges = [0.0, TAIL_FRACTION]
        .into_iter()
        .chain(inner_edges)
        .chain([segment_count as f64 - TAIL_FRACTION, f64::INFINITY]);
    let mut knots = Vec::from_iter(edges.map(find_quantile));
    knots.dedup();
    knots
}

fn map_numbers_to_nodes(numbers: &[f64], knots: Vec<f64>) -> Option<(Nodes, RowNodes<'static>)> {
    let inner_knots = knots.get(1..knots.len().checked_sub(1)?)?;
    let locate = |&number: &f64| {
        if number.is_nan() {
            return knots.len() as f32;
        }
        let index = inner_knots.iter().filter(|&&knot| knot <= number).count();
        let (lower, upper) = (knots[index] / 2.0, knots[index + 1] / 2.0);
        (index as f64 + (number / 2.0 - lower) / (upper - lower).max(f64::MIN_POSITIVE)) as f32
    };
    let positions = numbers.iter().map(locate).collect();
    Some((Nodes::Knots(knots), RowNodes::Positions(positions)))
}

/// The most frequent of `levels` in sorted order, or `None` if fewer than two occur.
fn map_frequent_levels_to_nodes(
    codes: &[u32],
    levels: &[String],
    family: &dyn Family,
) -> Option<(Nodes, RowNodes<'static>)> {
    let weights = sum_level_weights(codes, levels.len(), family.weights());
    let mut kept_codes = Vec::from_iter((0..levels.len()).filter(|&code| weights[code] > 0.0));
    kept_codes.sort_by(|&left, &right| {
        weights[right].total_cmp(&weights[left]).then(levels[left].cmp(&levels[right]))
    });
    kept_codes.truncate(MAX_LEVEL_COUNT);
    kept_codes.sort_by_key(|&code| &levels[code]);
    let missing_node = kept_codes.len() as f32;
    let mut nodes_by_code = vec![missing_node; levels.len()];
    kept_codes.iter().enumerate().for_each(|(node, &code)| nodes_by_code[code] = node as f32);
    let positions =
        codes.iter().map(|&code| nodes_by_code.get(code as usize).copied().unwrap_or(missing_node));
    let nodes = Nodes::Levels(kept_codes.iter().map(|&code| levels[code].clone()).collect());
    (kept_codes.len() > 1).then(|| (nodes, RowNodes::Positions(positions.collect())))
}
