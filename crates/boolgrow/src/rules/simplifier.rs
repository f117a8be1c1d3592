//! Heuristic Boolean minimisation: an equivalent expression with as few leaves as can be found quickly.
//!
//! A read-once function always gets its read-once form. For other functions exact minimisation is
//! intractable, and the result is the shorter of a factored form and one synthesised from the truth table.

use super::expr::{Expr, Gate};
use super::truth_table::TruthTable;

/// Truth tables are used for up to this many distinct leaves. With more, only subexpressions use them.
const MAX_TRUTH_TABLE_VARIABLES: usize = 14;

/// Larger expressions are not pruned, since testing every leaf for redundancy takes quadratic time.
const MAX_PRUNED_LEAF_COUNT: usize = 96;

impl<L: Ord + Clone> Expr<L> {
    /// An equivalent expression with no more leaves, and often fewer, in canonical order.
    ///
    /// ```
    /// use boolgrow::logic::{Expr, Gate::{And, Or}};
    ///
    /// let [a, b, c] = ['a', 'b', 'c'].map(Expr::leaf);
    /// let conjunctions = [[a.clone(), b.clone()], [c.clone(), a.clone()]].map(|pair| Expr::join(And, pair));
    /// let expanded = Expr::join(Or, conjunctions);
    /// assert_eq!(expanded.simplified(), Expr::join(And, [a, Expr::join(Or, [b, c])]));
    /// ```
    pub fn simplified(&self) -> Self {
        self.simplify_with_limits(MAX_TRUTH_TABLE_VARIABLES, true)
    }

    /// [`simplified`](Self::simplified) with truth tables of at most `max_table_variables` variables, each of
    /// which doubles the time. It introduces an xor only if `allows_xor`.
    pub(crate) fn simplify_with_limits(&self, max_table_variables: usize, allows_xor: bool) -> Self {
        let variables = self.distinct_leaves();
        if variables.len() == self.leaf_count() {
            return self.clone().into_canonical_order();
        }
        let indexed = self.map(|leaf| variables.partition_point(|variable| *variable < leaf));
        let minimized = minimize_expression(&indexed, variables.len(), max_table_variables, allows_xor);
        minimized.map(|&index| variables[index].clone()).into_canonical_order()
    }

    /// Sorts the children of every gate, and leaves at most one negation in each xor.
    pub(crate) fn into_canonical_order(self) -> Self {
        let Self::Node(gate, children) = self else { return self };
        let mut is_negated = false;
        let canonicalize = |child: Self| {
            let should_negate = gate == Gate::Xor
                && (!child.clone()).into_canonical_order().negation_count() < child.negation_count();
            is_negated ^= should_negate;
            child.negated_if(should_negate).into_canonical_order()
        };
        let mut children: Vec<Self> = children.into_iter().map(canonicalize).collect();
        children.sort_by(|a, b| {
            (a.leaf_count(), find_first_leaf(a), a).cmp(&(b.leaf_count(), find_first_leaf(b), b))
        });
        Self::Node(gate, children).negated_if(is_negated)
    }
}

fn find_first_leaf<L>(expression: &Expr<L>) -> Option<&L> {
    match expression {
        Expr::Leaf(leaf, _) => Some(leaf),
        _ => find_first_leaf(expression.children().first()?),
    }
}

/// [`Expr::simplify_with_limits`] for an `expression` whose leaves are indices below `variable_count`.
fn minimize_expression(
    expression: &Expr<usize>,
    variable_count: usize,
    max_table_variables: usize,
    allows_xor: bool,
) -> Expr<usize> {
    let Expr::Node(gate, children) = expression else { return expression.clone() };
    let children = children.iter().map(|child| child.simplify_with_limits(max_table_variables, allows_xor));
    let factored = factor_expression(*gate, children.collect());
    if variable_count > max_table_variables || factored.leaf_count() == factored.distinct_leaves().len() {
        return factored;
    }
    let table = TruthTable::from_expression(expression, variable_count);
    let synthesized =
        table.to_expression(factored.leaf_count()).filter(|form| allows_xor || form.xor_count() == 0);
    let forms =
        [Some(factored), synthesized].into_iter().flatten().map(|form| remove_redundant_leaves(form, &table));
    forms
        .min_by_key(|form| (form.leaf_count(), form.xor_count(), form.height()))
        .unwrap_or_else(|| expression.clone())
}

/// `gate` over `children`, after unit propagation and with common factors extracted by the distributive law.
fn factor_expression(gate: Gate, children: Vec<Expr<usize>>) -> Expr<usize> {
    let (dual_gate, mut children) = match Expr::join(gate, children) {
        Expr::Node(Gate::And, children) if gate == Gate::And => (Gate::Or, children),
        Expr::Node(Gate::Or, children) if gate == Gate::Or => (Gate::And, children),
        other => return other,
    };
    propagate_literals(gate, &mut children);
    let Some(common_factor) = find_common_factor(&children, dual_gate) else {
        return Expr::join(gate, children);
    };
    let (multiples, mut others): (Vec<_>, Vec<_>) =
        children.into_iter().partition(|child| get_factors(child, dual_gate).contains(&common_factor));
    let quotients = multiples.iter().map(|child| {
        Expr::join(
            dual_gate,
            get_factors(child, dual_gate).iter().filter(|&factor| *factor != common_factor).cloned(),
        )
    });
    let quotient = factor_expression(gate, quotients.collect());
    others.push(Expr::join(dual_gate, [common_factor, quotient]));
    factor_expression(gate, others)
}

/// For each of `children` that is a literal, substitutes into its siblings the value at which that literal
/// does not determine `gate`.
fn propagate_literals(gate: Gate, children: &mut [Expr<usize>]) {
    for index in 0..children.len() {
        let Expr::Leaf(variable, is_negated) = children[index] else { continue };
        let value = is_negated ^ (gate == Gate::And);
        let mut replace =
            |&leaf: &usize| if leaf == variable { Expr::Constant(value) } else { Expr::leaf(leaf) };
        for (_, sibling) in children.iter_mut().enumerate().filter(|&(other_index, _)| other_index != index) {
            *sibling = sibling.substitute(&mut replace);
        }
    }
}

/// The operands of `expression` under `gate`: its children if it has that gate, and otherwise itself.
fn get_factors(expression: &Expr<usize>, gate: Gate) -> &[Expr<usize>] {
    match expression {
        Expr::Node(root_gate, children) if *root_gate == gate => children,
        _ => std::slice::from_ref(expression),
    }
}

/// The factor under `gate` of several `expressions` whose extraction saves the most leaves.
fn find_common_factor(expressions: &[Expr<usize>], gate: Gate) -> Option<Expr<usize>> {
    let factors = expressions.iter().flat_map(|expression| get_factors(expression, gate));
    let mut factors = Vec::from_iter(factors.filter(|factor| factor.leaf_count() > 0));
    factors.sort_unstable();
    let duplicates = factors.chunk_by(|a, b| a == b).filter(|copies| copies.len() > 1);
    duplicates
        .max_by_key(|copies| (copies.len() - 1) * copies[0].leaf_count())
        .map(|copies| copies[0].clone())
}

/// Removes from `expression`, whose function is `table`, every leaf that a constant can replace.
fn remove_redundant_leaves(mut expression: Expr<usize>, table: &TruthTable) -> Expr<usize> {
    let prunable_sizes = table.find_support().len() + 1..=MAX_PRUNED_LEAF_COUNT;
    let mut leaf_index = 0;
    while leaf_index < expression.leaf_count() && prunable_sizes.contains(&expression.leaf_count()) {
        match [false, true].into_iter().find(|&value| table.is_leaf_redundant(&expression, leaf_index, value))
        {
            Some(value) => {
                expression = expression.replace_leaf(leaf_index, &Expr::Constant(value));
                leaf_index = 0;
            }
            None => leaf_index += 1,
        }
    }
    expression
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The value of `expression` where variable `v` is bit `v` of `assignment`.
    fn evaluate_naively(expression: &Expr<usize>, assignment: u32) -> bool {
        let mut operands = expression.children().iter().map(|child| evaluate_naively(child, assignment));
        match expression {
            Expr::Constant(value) => *value,
            Expr::Leaf(variable, is_negated) => (assignment >> variable & 1 == 1) != *is_negated,
            Expr::Node(Gate::And, _) => operands.all(|value| value),
            Expr::Node(Gate::Or, _) => operands.any(|value| value),
            Expr::Node(Gate::Xor, _) => operands.filter(|&value| value).count() % 2 == 1,
        }
    }

    fn generate_expression(variable_count: usize) -> impl Strategy<Value = Expr<usize>> {
        let gate = prop::sample::select(vec![Gate::And, Gate::Or, Gate::And, Gate::Or, Gate::Xor]);
        let leaf = (0..variable_count, any::<bool>())
            .prop_map(|(variable, is_negated)| Expr::Leaf(variable, is_negated));
        leaf.prop_recursive(4, 30, 3, move |child| {
            (gate.clone(), prop::collection::vec(child, 2..4))
                .prop_map(|(gate, children)| Expr::join(gate, children))
        })
    }

    /// The disjunction of one conjunction for each assignment that satisfies `expression`.
    fn expand_to_minterms(expression: &Expr<usize>, variable_count: usize) -> Expr<usize> {
        let build_minterm = |assignment: u32| {
            let literals =
                (0..variable_count).map(|variable| Expr::Leaf(variable, assignment >> variable & 1 == 0));
            Expr::join(Gate::And, literals)
        };
        let assignments =
            (0..1 << variable_count).filter(|&assignment| evaluate_naively(expression, assignment));
        Expr::join(Gate::Or, assignments.map(build_minterm))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

        #[test]
        fn preserves_function_without_adding_leaves(
            expression in prop_oneof![generate_expression(3), generate_expression(8), generate_expression(20)],
            assignments: [u32; 32],
        ) {
            let simplified = expression.simplified();
            prop_assert!(simplified.leaf_count() <= expression.leaf_count());
            for assignment in (0..256).chain(assignments) {
                prop_assert_eq!(evaluate_naively(&simplified, assignment), evaluate_naively(&expression, assignment));
            }
        }

        #[test]
        fn finds_read_once_form(shape in generate_expression(1)) {
            let mut variables = 0..;
            let read_once = shape.map(|_| variables.next().unwrap());
            let leaf_count = read_once.leaf_count();
            if leaf_count <= 7 {
                prop_assert_eq!(expand_to_minterms(&read_once, leaf_count).simplified().leaf_count(), leaf_count);
            }
        }
    }

    #[test]
    fn simplifies_four_way_multiplexer_to_ten_leaves() {
        let select_input = |address: usize| {
            Expr::join(
                Gate::And,
                [Expr::Leaf(0, address & 1 == 0), Expr::Leaf(1, address & 2 == 0), Expr::leaf(2 + address)],
            )
        };
        assert_eq!(Expr::join(Gate::Or, (0..4).map(select_input)).simplified().leaf_count(), 10);
    }

    #[test]
    fn cancels_negations_across_xor() {
        let expression = Expr::join(Gate::Xor, [Expr::Leaf(1, true), Expr::Leaf(0, true)]);
        assert_eq!(expression.simplified(), Expr::join(Gate::Xor, [Expr::leaf(0), Expr::leaf(1)]));
    }
}
