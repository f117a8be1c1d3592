//! Boolean expression trees, generic over the type of leaf.

use crate::Bits;

/// An operator that joins two or more expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gate {
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
}

impl Gate {
    /// Replaces `left` by the bitwise result of this gate on `left` and `right`.
    pub fn apply(self, left: &mut Bits, right: &Bits) {
        match self {
            Self::And => *left &= right,
            Self::Or => *left |= right,
            Self::Xor => *left ^= right,
        }
    }

    /// The operator of this gate in the text of a rule.
    pub fn symbol(self) -> char {
        match self {
            Self::And => '&',
            Self::Or => '|',
            Self::Xor => '^',
        }
    }
}

/// A Boolean expression in negation normal form: only leaves are negated.
///
/// [`Expr::join`] and `!` keep it flat: no gate has a constant child, a child with the same gate,
/// or fewer than two children.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr<L> {
    /// Always false or always true.
    Constant(bool),
    /// A leaf, and whether it is negated.
    Leaf(L, bool),
    /// A gate over its children.
    Node(Gate, Vec<Expr<L>>),
}

impl<L> Expr<L> {
    /// The expression of `leaf`, not negated.
    pub fn leaf(leaf: L) -> Self {
        Self::Leaf(leaf, false)
    }

    /// `gate` over `children`, flattened and with constants folded.
    pub fn join(gate: Gate, children: impl IntoIterator<Item = Self>) -> Self {
        let identity = gate == Gate::And;
        let (mut operands, mut is_negated) = (Vec::new(), false);
        for child in children {
            match child {
                Self::Constant(value) if value == identity => {}
                Self::Constant(_) if gate == Gate::Xor => is_negated ^= true,
                Self::Constant(value) => return Self::Constant(value),
                Self::Node(child_gate, grandchildren) if child_gate == gate => operands.extend(grandchildren),
                child => operands.push(child),
            }
        }
        let joined = match operands.len() {
            0 => Self::Constant(identity),
            1 => operands.remove(0),
            _ => Self::Node(gate, operands),
        };
        joined.negated_if(is_negated)
    }

    /// The complement if `should_negate` is true, and otherwise the expression itself.
    pub fn negated_if(mut self, should_negate: bool) -> Self {
        if should_negate {
            self.negate();
        }
        self
    }

    fn negate(&mut self) {
        match self {
            Self::Constant(value) | Self::Leaf(_, value) => *value ^= true,
            Self::Node(Gate::Xor, children) => children.iter_mut().take(1).for_each(Self::negate),
            Self::Node(gate, children) => {
                *gate = if *gate == Gate::And { Gate::Or } else { Gate::And };
                children.iter_mut().for_each(Self::negate);
            }
        }
    }

    /// The children of a gate. Leaves and constants have none.
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Node(_, children) => children,
            _ => &[],
        }
    }

    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        usize::from(matches!(self, Self::Leaf(..)))
            + self.children().iter().map(Self::leaf_count).sum::<usize>()
    }

    /// The maximum number of gates on a path from the root to a leaf.
    pub fn height(&self) -> usize {
        self.children().iter().map(|child| 1 + child.height()).max().unwrap_or(0)
    }

    /// The number of binary `^` operators.
    pub fn xor_count(&self) -> usize {
        let root_count = if let Self::Node(Gate::Xor, children) = self { children.len() - 1 } else { 0 };
        root_count + self.children().iter().map(Self::xor_count).sum::<usize>()
    }

    /// The number of negated leaves.
    pub fn negation_count(&self) -> usize {
        usize::from(matches!(self, Self::Leaf(_, true)))
            + self.children().iter().map(Self::negation_count).sum::<usize>()
    }

    /// The leaves from left to right, including duplicates.
    pub fn leaves(&self) -> Vec<&L> {
        let mut leaves = Vec::with_capacity(self.leaf_count());
        self.collect_leaves(&mut leaves);
        leaves
    }

    /// The leaves, sorted and without duplicates.
    pub fn distinct_leaves(&self) -> Vec<&L>
    where
        L: Ord,
    {
        let mut leaves = self.leaves();
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    fn collect_leaves<'a>(&'a self, leaves: &mut Vec<&'a L>) {
        if let Self::Leaf(leaf, _) = self {
            leaves.push(leaf);
        }
        self.children().iter().for_each(|child| child.collect_leaves(leaves));
    }

    /// The expression with `replacement` for the leaf at `leaf_index`, counted from the left. A negation of
    /// that leaf applies to `replacement`.
    pub fn replace_leaf(&self, leaf_index: usize, replacement: &Self) -> Self
    where
        L: Clone,
    {
        let mut indices = 0..;
        self.substitute(&mut |leaf| {
            if indices.next() == Some(leaf_index) { replacement.clone() } else { Self::leaf(leaf.clone()) }
        })
    }

    /// The expression with `replace(leaf)` for every leaf, in order from left to right.
    pub fn substitute<M>(&self, replace: &mut impl FnMut(&L) -> Expr<M>) -> Expr<M> {
        match self {
            Self::Constant(value) => Expr::Constant(*value),
            Self::Leaf(leaf, is_negated) => replace(leaf).negated_if(*is_negated),
            Self::Node(gate, children) => {
                Expr::join(*gate, children.iter().map(|child| child.substitute(replace)))
            }
        }
    }

    /// The expression with the same structure, and `convert(leaf)` for every leaf.
    pub fn map<M>(&self, mut convert: impl FnMut(&L) -> M) -> Expr<M> {
        self.substitute(&mut |leaf| Expr::leaf(convert(leaf)))
    }

    /// The value of the expression in each of `row_count` rows, given those of its leaves by `evaluate_leaf`.
    pub fn evaluate(&self, row_count: usize, evaluate_leaf: &mut impl FnMut(&L) -> Bits) -> Bits {
        match self {
            Self::Constant(value) => Bits::filled(row_count, *value),
            Self::Leaf(leaf, false) => evaluate_leaf(leaf),
            Self::Leaf(leaf, true) => !evaluate_leaf(leaf),
            Self::Node(gate, children) => {
                let operands = children.iter().map(|child| child.evaluate(row_count, evaluate_leaf));
                let result = operands.reduce(|mut result, operand| {
                    gate.apply(&mut result, &operand);
                    result
                });
                result.unwrap_or_else(|| Bits::filled(row_count, *gate == Gate::And))
            }
        }
    }
}

impl<L> std::ops::Not for Expr<L> {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}
