//! The expansion of a network into one polynomial in its input nodes.

use std::collections::BTreeMap;

use boolgrow_table::{ColumnSchema, ColumnType};

use crate::gmdh::{Formula, Network, Node, Term};

/// The expansion is abandoned if an intermediate polynomial has more terms than this.
const MAX_INTERMEDIATE_TERM_COUNT: usize = 200;

/// It is also abandoned if a term has a higher degree than this.
const MAX_TERM_DEGREE: usize = 64;

/// A term that changes a node by less than this fraction of the node's scale is rounding error.
const NEGLIGIBLE_FRACTION: f64 = 1e-8;

/// A node has a non-zero origin if its centre is more than this many widths of its range from 0.
const MAX_UNSHIFTED_CENTRE_RATIO: f64 = 10.0;

/// A network expanded into one polynomial: the Ivakhnenko polynomial. It equals the network's output wherever no
/// node is clamped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExpandedPolynomial {
    /// The constant term.
    pub intercept: f64,
    /// The other terms, in ascending order of degree. Each factor is the value of an input node minus its origin.
    pub terms: Vec<Term>,
    /// The origin of each node. It is 0, unless the node's range is so far from 0 that the terms would suffer
    /// catastrophic cancellation.
    pub origins: Vec<f64>,
}

/// Maps a monomial, as ascending node indices, to its coefficient. The empty monomial is the constant.
type SparsePolynomial = BTreeMap<Vec<usize>, f64>;

/// The state of an expansion.
///
/// Each input node is shifted by its origin and divided by its maximum distance from that origin, so that a
/// coefficient is the maximum magnitude of its term.
struct Expansion<'a> {
    nodes: &'a [Node],
    inputs: &'a [ColumnSchema],
    origins: Vec<f64>,
    /// The standardised value of each node that has been expanded.
    node_factors: Vec<SparsePolynomial>,
}

/// The output of `network`, which reads `inputs`, as one polynomial. Returns `None` if that has more than
/// `max_term_count` terms or a coefficient that overflows or underflows, or if an inner node is a hinge.
pub(super) fn expand_network(
    network: &Network,
    inputs: &[ColumnSchema],
    max_term_count: usize,
) -> Option<ExpandedPolynomial> {
    let nodes = &network.nodes[..];
    let (output_node, inner_nodes) = nodes.split_last()?;
    let origins = nodes.iter().map(choose_origin).collect();
    let mut expansion = Expansion { nodes, inputs, origins, node_factors: Vec::with_capacity(nodes.len()) };
    for (index, node) in inner_nodes.iter().enumerate() {
        if node.is_hinge {
            return None;
        }
        let mut factor = expansion.expand_node(index)?;
        *factor.entry(Vec::new()).or_default() -= node.centre;
        factor.values_mut().for_each(|coefficient| *coefficient /= node.scale);
        expansion.node_factors.push(factor);
    }
    let mut output = expansion.expand_node(inner_nodes.len())?;
    let intercept =
        output.remove(&Vec::new()).filter(|value| value.abs() > NEGLIGIBLE_FRACTION * output_node.scale);
    let mut terms: Vec<Term> = output
        .into_iter()
        .map(|(factors, coefficient)| expansion.to_unscaled_term(factors, coefficient))
        .collect();
    terms.sort_by_key(|term| term.factors.len());
    let is_printable = terms.len() <= max_term_count && terms.iter().all(|term| term.coefficient.is_normal());
    is_printable.then_some(ExpandedPolynomial {
        intercept: intercept.unwrap_or(0.0),
        terms,
        origins: expansion.origins,
    })
}

impl Expansion<'_> {
    /// The maximum distance of node `index` from its origin.
    fn get_max_distance(&self, index: usize) -> f64 {
        let (node, origin) = (&self.nodes[index], self.origins[index]);
        (node.low - origin).abs().max((node.high - origin).abs())
    }

    /// The term of `factors` in the units of the columns, given its `coefficient` in scaled units.
    fn to_unscaled_term(&self, factors: Vec<usize>, coefficient: f64) -> Term {
        let coefficient =
            factors.iter().fold(coefficient, |scaled, &factor| scaled / self.get_max_distance(factor));
        Term { coefficient, factors }
    }

    /// The value of node `index` without its negligible terms. All earlier nodes must have been expanded.
    fn expand_node(&self, index: usize) -> Option<SparsePolynomial> {
        let node = &self.nodes[index];
        let mut polynomial = match &node.formula {
            Formula::Polynomial { intercept, terms } => self.expand_terms(*intercept, terms)?,
            _ => SparsePolynomial::from([
                (Vec::new(), self.origins[index]),
                (vec![index], self.get_max_distance(index)),
            ]),
        };
        polynomial.retain(|monomial, coefficient| {
            monomial.is_empty() || coefficient.abs() > NEGLIGIBLE_FRACTION * node.scale
        });
        Some(polynomial)
    }

    /// The expansion of `intercept` plus `terms`, unless it exceeds the limits.
    fn expand_terms(&self, intercept: f64, terms: &[Term]) -> Option<SparsePolynomial> {
        let mut sum = SparsePolynomial::from([(Vec::new(), intercept)]);
        for term in terms {
            let mut product = SparsePolynomial::from([(Vec::new(), term.coefficient)]);
            for &factor in &term.factors {
                product = self.multiply_polynomials(&product, &self.node_factors[factor])?;
            }
            product
                .into_iter()
                .for_each(|(monomial, coefficient)| *sum.entry(monomial).or_default() += coefficient);
        }
        (sum.len() <= MAX_INTERMEDIATE_TERM_COUNT).then_some(sum)
    }

    /// The product of `left` and `right`, unless it exceeds the limits.
    fn multiply_polynomials(
        &self,
        left: &SparsePolynomial,
        right: &SparsePolynomial,
    ) -> Option<SparsePolynomial> {
        let mut product = SparsePolynomial::new();
        for (left_monomial, left_coefficient) in left {
            for (right_monomial, right_coefficient) in right {
                let mut monomial = [&left_monomial[..], right_monomial].concat();
                monomial.sort_unstable();
                monomial.dedup_by(|a, b| a == b && self.is_indicator(*a));
                if monomial.len() > MAX_TERM_DEGREE || product.len() > MAX_INTERMEDIATE_TERM_COUNT {
                    return None;
                }
                *product.entry(monomial).or_default() += left_coefficient * right_coefficient;
            }
        }
        Some(product)
    }

    /// Whether node `index` is always 0 or 1, and so equals its square.
    fn is_indicator(&self, index: usize) -> bool {
        match self.nodes[index].formula {
            Formula::Column { input } => matches!(self.inputs[input].column_type, ColumnType::Boolean { .. }),
            Formula::Level { .. } | Formula::Missing { .. } => true,
            _ => false,
        }
    }
}

/// 0, or a round number near the centre of `node` if its range is far from 0.
fn choose_origin(node: &Node) -> f64 {
    let width = node.high - node.low;
    if node.centre.abs() <= MAX_UNSHIFTED_CENTRE_RATIO * width || width <= 0.0 {
        return 0.0;
    }
    let precision = 10f64.powi(width.log10().floor() as i32);
    (node.centre / precision).round() * precision
}
