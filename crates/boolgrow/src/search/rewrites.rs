//! Structural rewrites of an expression that introduce no new feature.

use crate::preprocessing::FeatureExpr;
use crate::rules::{Expr, Gate};

/// Every expression that replaces one gate of `expression` by one of the results of `rewrite_gate`.
fn rewrite_each_gate(
    expression: &FeatureExpr,
    rewrite_gate: &impl Fn(Gate, &[FeatureExpr]) -> Vec<FeatureExpr>,
) -> Vec<FeatureExpr> {
    let Expr::Node(gate, children) = expression else { return Vec::new() };
    let mut results = rewrite_gate(*gate, children);
    for (index, child) in children.iter().enumerate() {
        let replacements = rewrite_each_gate(child, rewrite_gate).into_iter();
        results
            .extend(replacements.map(|replacement| replace_child(*gate, children, index, Some(replacement))));
    }
    results
}

/// `gate` over `children`, with child `index` replaced, or removed if `replacement` is `None`.
fn replace_child(
    gate: Gate,
    children: &[FeatureExpr],
    index: usize,
    replacement: Option<FeatureExpr>,
) -> FeatureExpr {
    Expr::join(
        gate,
        children[..index].iter().cloned().chain(replacement).chain(children[index + 1..].iter().cloned()),
    )
}

/// `expression` without one subtree, for each subtree. A pruned xor is listed with both polarities.
pub(super) fn list_prunings(expression: &FeatureExpr) -> Vec<FeatureExpr> {
    rewrite_each_gate(expression, &|gate, children| {
        let mut prunings =
            Vec::from_iter((0..children.len()).map(|index| replace_child(gate, children, index, None)));
        if gate == Gate::Xor {
            prunings.extend(prunings.clone().into_iter().map(|pruned| !pruned));
        }
        prunings
    })
}

/// The decompositions of `expression` into two: with one gate reduced to one child and to its other
/// children, or into the two branches of a Shannon expansion.
pub(super) fn list_splits(expression: &FeatureExpr) -> Vec<[FeatureExpr; 2]> {
    let halves = rewrite_each_gate(expression, &|gate, children| {
        let indices = 0..if children.len() == 2 { 1 } else { children.len() };
        indices
            .flat_map(|index| [children[index].clone(), replace_child(gate, children, index, None)])
            .collect()
    });
    let mut splits = halves.as_chunks::<2>().0.to_vec();
    for ShannonExpansion { variable, if_false, if_true } in iter_shannon_expansions(expression) {
        splits.push([
            Expr::join(Gate::And, [variable.clone(), if_true.clone()]),
            Expr::join(Gate::And, [!variable.clone(), if_false.clone()]),
        ]);
        splits.push([
            Expr::join(Gate::Or, [!variable.clone(), if_true]),
            Expr::join(Gate::Or, [variable, if_false]),
        ]);
    }
    splits
}

/// The cofactors of an expression with respect to one leaf.
struct ShannonExpansion {
    variable: FeatureExpr,
    if_false: FeatureExpr,
    if_true: FeatureExpr,
}

/// The expansion about each leaf that `expression` repeats. Such an expression acts as a multiplexer, and
/// simpler expressions with nearly the same values can be many edits away.
fn iter_shannon_expansions(expression: &FeatureExpr) -> impl Iterator<Item = ShannonExpansion> {
    let mut leaves = expression.leaves();
    leaves.sort_unstable();
    let repeated_leaves: Vec<u32> =
        leaves.chunk_by(|a, b| a == b).filter(|copies| copies.len() > 1).map(|copies| *copies[0]).collect();
    repeated_leaves.into_iter().map(|leaf| ShannonExpansion {
        variable: Expr::leaf(leaf),
        if_false: compute_cofactor(expression, leaf, false),
        if_true: compute_cofactor(expression, leaf, true),
    })
}

/// `expression` with every occurrence of `feature` set to `value`.
fn compute_cofactor(expression: &FeatureExpr, feature: u32, value: bool) -> FeatureExpr {
    expression.substitute(&mut |&leaf| if leaf == feature { Expr::Constant(value) } else { Expr::leaf(leaf) })
}

/// The expressions that are unate in a repeated leaf: one of its cofactors becomes sufficient, or
/// necessary, for both values of the leaf.
pub(super) fn list_unate_variants(expression: &FeatureExpr) -> Vec<FeatureExpr> {
    let mut variants = Vec::new();
    for ShannonExpansion { variable, if_false, if_true } in iter_shannon_expansions(expression) {
        for (literal, conditional, unconditional) in
            [(variable.clone(), &if_true, &if_false), (!variable, &if_false, &if_true)]
        {
            let conjunction = Expr::join(Gate::And, [literal.clone(), conditional.clone()]);
            variants.push(Expr::join(Gate::Or, [conjunction, unconditional.clone()]));
            let implication = Expr::join(Gate::Or, [!literal, conditional.clone()]);
            variants.push(Expr::join(Gate::And, [implication, unconditional.clone()]));
        }
    }
    variants
}

/// `expression` with one gate changed to another, for each gate.
pub(super) fn list_gate_changes(expression: &FeatureExpr, allows_xor: bool) -> Vec<FeatureExpr> {
    rewrite_each_gate(expression, &|gate, children| match children {
        [left, right] => list_binary_gates(left, right, allows_xor)
            .into_iter()
            .flat_map(|joined| [!joined.clone(), joined])
            .collect(),
        _ => [Gate::And, Gate::Or, Gate::Xor]
            .into_iter()
            .filter(|&other| other != gate && (allows_xor || other != Gate::Xor))
            .map(|other| Expr::join(other, children.to_vec()))
            .collect(),
    })
}

/// Every gate over `left` and `right`, up to complement.
pub(super) fn list_binary_gates(
    left: &FeatureExpr,
    right: &FeatureExpr,
    allows_xor: bool,
) -> Vec<FeatureExpr> {
    let conjoin = |negates_left, negates_right| {
        Expr::join(
            Gate::And,
            [left.clone().negated_if(negates_left), right.clone().negated_if(negates_right)],
        )
    };
    let mut gates =
        vec![conjoin(false, false), conjoin(false, true), conjoin(true, false), conjoin(true, true)];
    gates.extend(allows_xor.then(|| Expr::join(Gate::Xor, [left.clone(), right.clone()])));
    gates
}
