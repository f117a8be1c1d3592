//! Conversion to disjunctive normal form.

use super::expr::{Expr, Gate};

/// Literals: leaves, each with whether it is negated.
type Conjunction<'a, L> = Vec<(&'a L, bool)>;

/// A disjunction of conjunctions, or `None` if it has exceeded the maximum number of them.
type NormalForm<'a, L> = Option<Vec<Conjunction<'a, L>>>;

impl<L: Clone + PartialEq> Expr<L> {
    /// The conjunctions of the disjunctive normal form, or `None` if it needs more than `max_count`. No
    /// conjunction contains a leaf and its negation, or all the literals of another conjunction.
    ///
    /// ```
    /// use boolgrow::logic::Rule;
    ///
    /// let rule: Rule = "a & (b | !c)".parse()?;
    /// let conjunctions: Vec<String> = rule.conjunctions(8).unwrap().iter().map(Rule::to_string).collect();
    /// assert_eq!(conjunctions, ["a & b", "a & !c"]);
    /// # Ok::<(), boolgrow::Error>(())
    /// ```
    pub fn conjunctions(&self, max_count: usize) -> Option<Vec<Self>> {
        let to_leaf = |(leaf, is_negated): (&L, bool)| Self::Leaf(leaf.clone(), is_negated);
        let to_expression =
            |literals: Conjunction<L>| Self::join(Gate::And, literals.into_iter().map(to_leaf));
        let [form, _complement] = compute_normal_forms(self, max_count);
        Some(form?.into_iter().map(to_expression).collect())
    }
}

/// The normal forms of `expression` and of its complement. An xor needs both for each child.
fn compute_normal_forms<L: PartialEq>(expression: &Expr<L>, max_count: usize) -> [NormalForm<'_, L>; 2] {
    let (gate, children) = match expression {
        Expr::Constant(value) => return create_constant_forms(*value),
        Expr::Leaf(leaf, is_negated) => {
            return [*is_negated, !is_negated].map(|is_negated| Some(vec![vec![(leaf, is_negated)]]));
        }
        Expr::Node(gate, children) => (*gate, children),
    };
    let and = |a: &_, b: &_| conjoin_forms(a, b, max_count);
    let or = |a, b| disjoin_forms(a, b, max_count);
    children.iter().fold(create_constant_forms(gate == Gate::And), |[a, not_a], child| {
        let [b, not_b] = compute_normal_forms(child, max_count);
        match gate {
            Gate::And => [and(&a, &b), or(not_a, not_b)],
            Gate::Or => [or(a, b), and(&not_a, &not_b)],
            Gate::Xor => [or(and(&a, &not_b), and(&not_a, &b)), or(and(&a, &b), and(&not_a, &not_b))],
        }
    })
}

/// The normal forms of `value` and of its complement. True is one empty conjunction, and false is none.
fn create_constant_forms<'a, L>(value: bool) -> [NormalForm<'a, L>; 2] {
    [value, !value].map(|value| Some(vec![Vec::new(); usize::from(value)]))
}

fn disjoin_forms<'a, L: PartialEq>(
    a: NormalForm<'a, L>,
    b: NormalForm<'a, L>,
    max_count: usize,
) -> NormalForm<'a, L> {
    remove_absorbed_conjunctions(a?.into_iter().chain(b?), max_count)
}

fn conjoin_forms<'a, L: PartialEq>(
    a: &NormalForm<'a, L>,
    b: &NormalForm<'a, L>,
    max_count: usize,
) -> NormalForm<'a, L> {
    let (a, b) = (a.as_ref()?, b.as_ref()?);
    let products =
        a.iter().flat_map(|left| b.iter().filter_map(move |right| merge_conjunctions(left, right)));
    remove_absorbed_conjunctions(products, max_count)
}

/// The union of the literals of `left` and `right`, unless it is a contradiction.
fn merge_conjunctions<'a, L: PartialEq>(
    left: &Conjunction<'a, L>,
    right: &Conjunction<'a, L>,
) -> Option<Conjunction<'a, L>> {
    if right.iter().any(|&(leaf, is_negated)| left.contains(&(leaf, !is_negated))) {
        return None;
    }
    Some(left.iter().chain(right.iter().filter(|literal| !left.contains(literal))).copied().collect())
}

/// Those of `conjunctions` that the absorption law does not remove.
fn remove_absorbed_conjunctions<'a, L: PartialEq>(
    conjunctions: impl Iterator<Item = Conjunction<'a, L>>,
    max_count: usize,
) -> NormalForm<'a, L> {
    let is_subset = |a: &Conjunction<L>, b: &Conjunction<L>| a.iter().all(|literal| b.contains(literal));
    let mut minimal: Vec<Conjunction<L>> = Vec::new();
    for conjunction in conjunctions {
        if !minimal.iter().any(|other| is_subset(other, &conjunction)) {
            minimal.retain(|other| !is_subset(&conjunction, other));
            minimal.push(conjunction);
        }
        if minimal.len() > max_count {
            return None;
        }
    }
    Some(minimal)
}
