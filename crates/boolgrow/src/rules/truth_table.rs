//! Truth tables, and the synthesis of short expressions from them.

use super::expr::{Expr, Gate};

/// The number of variables that select a bit within one word of a table.
const WORD_VARIABLE_COUNT: usize = 6;

/// The values of those variables across one word.
const VARIABLE_PATTERNS: [u64; WORD_VARIABLE_COUNT] = [
    0xaaaa_aaaa_aaaa_aaaa,
    0xcccc_cccc_cccc_cccc,
    0xf0f0_f0f0_f0f0_f0f0,
    0xff00_ff00_ff00_ff00,
    0xffff_0000_ffff_0000,
    0xffff_ffff_0000_0000,
];

/// An odd multiplier, which therefore permutes the word indices of a table.
const WORD_PERMUTATION_MULTIPLIER: usize = 0x9e37_79b9;

/// Shannon expansion repeats leaves that pruning later removes, so synthesis may exceed its target size by
/// this factor.
const LEAF_BUDGET_FACTOR: usize = 2;

/// A Boolean function of indexed variables. Variable `v` is bit `v` of the row index.
#[derive(Clone, PartialEq)]
pub(super) struct TruthTable {
    words: Vec<u64>,
}

/// A stuck-at fault: one leaf of an expression that has the constant `value`.
#[derive(Clone, Copy)]
struct StuckLeaf {
    /// The number of leaves that an evaluation visits before that leaf. It wraps around after it.
    countdown: usize,
    value: bool,
}

impl StuckLeaf {
    /// No leaf is stuck.
    const NONE: Self = Self { countdown: usize::MAX, value: false };
}

/// One operand of a disjoint decomposition.
struct Factor {
    function: TruthTable,
    variables: Vec<usize>,
}

/// The word at `word_index` of the truth table of `expression`, with the fault `stuck_leaf`.
fn evaluate_word(expression: &Expr<usize>, word_index: usize, stuck_leaf: &mut StuckLeaf) -> u64 {
    let broadcast = |value: bool| u64::from(value).wrapping_neg();
    match expression {
        Expr::Constant(value) => broadcast(*value),
        Expr::Leaf(variable, is_negated) => {
            let variable_word = match VARIABLE_PATTERNS.get(*variable) {
                Some(&pattern) => pattern,
                None => broadcast(word_index >> (variable - WORD_VARIABLE_COUNT) & 1 == 1),
            };
            let word = if stuck_leaf.countdown == 0 { broadcast(stuck_leaf.value) } else { variable_word };
            stuck_leaf.countdown = stuck_leaf.countdown.wrapping_sub(1);
            word ^ broadcast(*is_negated)
        }
        Expr::Node(Gate::And, children) => {
            children.iter().fold(u64::MAX, |word, child| word & evaluate_word(child, word_index, stuck_leaf))
        }
        Expr::Node(Gate::Or, children) => {
            children.iter().fold(0, |word, child| word | evaluate_word(child, word_index, stuck_leaf))
        }
        Expr::Node(Gate::Xor, children) => {
            children.iter().fold(0, |word, child| word ^ evaluate_word(child, word_index, stuck_leaf))
        }
    }
}

/// The word at `word_index` of the table that `get_word` reads, with `variable` fixed at `value`.
#[inline(always)]
fn get_cofactor_word(
    get_word: impl Fn(usize) -> u64,
    word_index: usize,
    variable: usize,
    value: bool,
) -> u64 {
    match VARIABLE_PATTERNS.get(variable) {
        Some(&pattern) => {
            let (word, shift) = (get_word(word_index), 1 << variable);
            let half = if value { (word & pattern) >> shift } else { word & !pattern };
            half | half << shift
        }
        None => {
            let index_bit = variable - WORD_VARIABLE_COUNT;
            get_word(word_index & !(1 << index_bit) | usize::from(value) << index_bit)
        }
    }
}

impl TruthTable {
    /// The table of `expression`, whose leaves are indices below `variable_count`.
    pub fn from_expression(expression: &Expr<usize>, variable_count: usize) -> Self {
        let word_count = 1 << variable_count.saturating_sub(WORD_VARIABLE_COUNT);
        Self::from_fn(word_count, |index| evaluate_word(expression, index, &mut { StuckLeaf::NONE }))
    }

    fn from_fn(word_count: usize, get_word: impl FnMut(usize) -> u64) -> Self {
        Self { words: (0..word_count).map(get_word).collect() }
    }

    /// Whether `expression` equals this function even with its leaf at `leaf_index` fixed at `value`.
    pub fn is_leaf_redundant(&self, expression: &Expr<usize>, leaf_index: usize, value: bool) -> bool {
        // A scattered order of words finds a difference sooner.
        let word_count = self.words.len();
        (0..word_count).map(|step| step.wrapping_mul(WORD_PERMUTATION_MULTIPLIER) % word_count).all(|index| {
            evaluate_word(expression, index, &mut StuckLeaf { countdown: leaf_index, value })
                == self.words[index]
        })
    }

    /// The variables on which the function depends.
    pub fn find_support(&self) -> Vec<usize> {
        let variable_count = WORD_VARIABLE_COUNT + self.words.len().ilog2() as usize;
        (0..variable_count).filter(|&variable| self.depends_on(variable)).collect()
    }

    fn depends_on(&self, variable: usize) -> bool {
        (0..self.words.len()).any(|index| self.get_cofactor_word(index, variable, false) != self.words[index])
    }

    #[inline(always)]
    fn get_cofactor_word(&self, word_index: usize, variable: usize, value: bool) -> u64 {
        get_cofactor_word(|index| self.words[index], word_index, variable, value)
    }

    /// The function with `variable` fixed at `value`.
    fn compute_cofactor(&self, variable: usize, value: bool) -> Self {
        Self::from_fn(self.words.len(), |index| self.get_cofactor_word(index, variable, value))
    }

    /// An expression for the function, unless it would have far more than `target_leaf_count` leaves.
    pub fn to_expression(&self, target_leaf_count: usize) -> Option<Expr<usize>> {
        self.build_expression(&self.find_support(), &mut (LEAF_BUDGET_FACTOR * target_leaf_count))
    }

    /// An expression by disjoint decomposition where possible, and by Shannon expansion elsewhere. Its leaves
    /// are deducted from `leaf_budget`. The function must depend on no variable outside `candidates`.
    fn build_expression(&self, candidates: &[usize], leaf_budget: &mut usize) -> Option<Expr<usize>> {
        let support =
            Vec::from_iter(candidates.iter().copied().filter(|&variable| self.depends_on(variable)));
        let value_at_zero = self.words[0] & 1 == 1;
        match support[..] {
            [] => return Some(Expr::Constant(value_at_zero)),
            [variable] => {
                *leaf_budget = leaf_budget.checked_sub(1)?;
                return Some(Expr::Leaf(variable, value_at_zero));
            }
            _ if support.len() > *leaf_budget => return None,
            _ => {}
        }
        // A disjunction is a conjunction of the complement.
        for (gate, is_negated) in [(Gate::And, false), (Gate::And, true), (Gate::Xor, false)] {
            let function = Self {
                words: self.words.iter().map(|&word| if is_negated { !word } else { word }).collect(),
            };
            if let Some(factors) = function.find_disjoint_decomposition(gate, &support) {
                let [a, b] =
                    factors.map(|factor| factor.function.build_expression(&factor.variables, leaf_budget));
                return Some(Expr::join(gate, [a?, b?]).negated_if(is_negated));
            }
        }
        self.build_shannon_expansion(&support, leaf_budget)
    }

    /// The Shannon expansion on the variable of `support` whose cofactors depend on the fewest variables.
    fn build_shannon_expansion(&self, support: &[usize], leaf_budget: &mut usize) -> Option<Expr<usize>> {
        let count_cofactor_support = |variable: usize, value: bool| {
            let cofactor = self.compute_cofactor(variable, value);
            support.iter().filter(|&&other| cofactor.depends_on(other)).count()
        };
        let variable = *support.iter().min_by_key(|&&variable| {
            count_cofactor_support(variable, false) + count_cofactor_support(variable, true)
        })?;
        *leaf_budget = leaf_budget.checked_sub(2)?;
        let mut build_branch = |value: bool| {
            let cofactor = self.compute_cofactor(variable, value).build_expression(support, leaf_budget)?;
            Some(Expr::join(Gate::And, [Expr::Leaf(variable, !value), cofactor]))
        };
        Some(Expr::join(Gate::Or, [build_branch(false)?, build_branch(true)?]))
    }

    /// Two functions of disjoint subsets of `support` that `gate`, which is and or xor, joins into this one.
    fn find_disjoint_decomposition(&self, gate: Gate, support: &[usize]) -> Option<[Factor; 2]> {
        // The first factor has the connected component of the first variable.
        let (mut component, mut remainder) = (support[..1].to_vec(), support[1..].to_vec());
        let mut visited_count = 0;
        while let Some(&member) = component.get(visited_count) {
            component.extend(remainder.extract_if(.., |&mut other| self.are_coupled(gate, member, other)));
            visited_count += 1;
        }
        if remainder.is_empty() {
            return None;
        }

        // Fixing the other variables as in any true row isolates each factor of a conjunction.
        let word_index = self.words.iter().position(|&word| word != 0)?;
        let true_row = (word_index << WORD_VARIABLE_COUNT) + self.words[word_index].trailing_zeros() as usize;
        let first = self.fix_variables(&remainder, true_row);
        let second = match gate {
            Gate::And => self.fix_variables(&component, true_row),
            _ => Self::from_fn(self.words.len(), |index| first.words[index] ^ self.words[index]),
        };
        let is_exact = gate == Gate::Xor
            || (0..self.words.len())
                .all(|index| first.words[index] & second.words[index] == self.words[index]);
        is_exact.then_some([
            Factor { function: first, variables: component },
            Factor { function: second, variables: remainder },
        ])
    }

    /// Whether variables `a` and `b` must be in the same factor under `gate`. Variables in different factors
    /// have a 2 × 2 table of rank one for every value of the other variables.
    fn are_coupled(&self, gate: Gate, a: usize, b: usize) -> bool {
        (0..self.words.len()).any(|index| {
            let [ff, ft, tf, tt] =
                [(false, false), (false, true), (true, false), (true, true)].map(|(a_value, b_value)| {
                    get_cofactor_word(|index| self.get_cofactor_word(index, a, a_value), index, b, b_value)
                });
            if gate == Gate::And { ff & tt != ft & tf } else { ff ^ tt != ft ^ tf }
        })
    }

    /// The function with each of `variables` fixed at its value in `row`.
    fn fix_variables(&self, variables: &[usize], row: usize) -> Self {
        variables
            .iter()
            .fold(self.clone(), |table, &variable| table.compute_cofactor(variable, row >> variable & 1 == 1))
    }
}
