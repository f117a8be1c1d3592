//! The sites at which local search edits an expression, and the rows that each site controls.
//!
//! A site's care set is the rows in which flipping its value flips the whole expression.

use boolgrow_bits::Panel;

use super::parameters::PARAMETERS;
use super::sorted_features::SortedFeatures;
use crate::Bits;
use crate::preprocessing::{FeatureExpr, FeatureSet};
use crate::rules::{Expr, Gate};

/// The address of a node, or of a subset of two or more of its children.
#[derive(Clone, Copy, Debug)]
pub(super) struct SiteAddress {
    /// The node's index in preorder.
    node_index: usize,
    /// One bit for each child in the subset, or `None` for the whole node.
    child_mask: Option<u32>,
}

impl SiteAddress {
    /// `expression` with the subtree at this address replaced by the result of `edit`.
    pub fn apply_edit(
        self,
        expression: &FeatureExpr,
        edit: &impl Fn(FeatureExpr) -> FeatureExpr,
    ) -> FeatureExpr {
        self.edit_subtree(expression, &mut 0, edit)
    }

    /// `next_index` is the preorder index of `subtree`, and is advanced past the nodes that are visited.
    fn edit_subtree(
        self,
        subtree: &FeatureExpr,
        next_index: &mut usize,
        edit: &impl Fn(FeatureExpr) -> FeatureExpr,
    ) -> FeatureExpr {
        let is_target = *next_index == self.node_index;
        *next_index += 1;
        match (subtree, self.child_mask) {
            (_, None) if is_target => edit(subtree.clone()),
            (Expr::Node(gate, children), Some(child_mask)) if is_target => {
                let select_children =
                    |mask: u32| iter_set_bits(mask, children.len()).map(|index| children[index].clone());
                let edited = edit(Expr::join(*gate, select_children(child_mask)));
                Expr::join(*gate, select_children(!child_mask).chain([edited]))
            }
            (Expr::Node(gate, children), _) if *next_index <= self.node_index => {
                // `join` can stop early at a constant, so every child is visited first.
                let children =
                    Vec::from_iter(children.iter().map(|child| self.edit_subtree(child, next_index, edit)));
                Expr::join(*gate, children)
            }
            _ => subtree.clone(),
        }
    }
}

/// The indices below `bit_count` at which `mask` is set.
fn iter_set_bits(mask: u32, bit_count: usize) -> impl Iterator<Item = usize> + Clone {
    (0..bit_count).filter(move |index| mask >> index & 1 == 1)
}

/// The value of a node and of each of its descendants, in sorted row order.
pub(super) struct NodeValues {
    pub bits: Bits,
    children: Vec<NodeValues>,
}

impl NodeValues {
    pub fn new(expression: &FeatureExpr, features: &FeatureSet, sorted_features: &SortedFeatures) -> Self {
        let Expr::Node(gate, children) = expression else {
            return Self {
                bits: sorted_features.evaluate_expression(features, expression),
                children: Vec::new(),
            };
        };
        let children =
            Vec::from_iter(children.iter().map(|child| Self::new(child, features, sorted_features)));
        Self { bits: evaluate_gate(*gate, children.iter(), &sorted_features.occupancy_mask), children }
    }

    /// The care set of the children for which `is_member` holds, given this node's `gate` and `care_set`.
    fn restrict_care_set(&self, gate: Gate, care_set: &Bits, is_member: impl Fn(usize) -> bool) -> Bits {
        let mut care_set = care_set.clone();
        for (_, sibling) in self.children.iter().enumerate().filter(|&(index, _)| !is_member(index)) {
            match gate {
                Gate::And => care_set &= &sibling.bits,
                Gate::Or => care_set = care_set.zip_with(&sibling.bits, |care, sibling| care & !sibling),
                Gate::Xor => {}
            }
        }
        care_set
    }
}

fn evaluate_gate<'v>(
    gate: Gate,
    operands: impl Iterator<Item = &'v NodeValues>,
    occupancy_mask: &Bits,
) -> Bits {
    let identity =
        if gate == Gate::And { occupancy_mask.clone() } else { Bits::filled(occupancy_mask.len(), false) };
    operands.fold(identity, |mut result, operand| {
        gate.apply(&mut result, &operand.bits);
        result
    })
}

/// The rows of a care set in which the site has one given value, as indices into [`EditSites::masks`].
/// An empty set is `None`. Both are present only under an xor.
#[derive(Clone, Copy)]
pub(super) struct FlipMasks {
    /// The rows in which a flip of the site makes the expression true.
    pub entering: Option<usize>,
    /// The rows in which it makes the expression false.
    pub leaving: Option<usize>,
}

/// A subtree that can be replaced, removed or joined to a feature.
pub(super) struct EditSite {
    pub address: SiteAddress,
    /// `None` at the root.
    pub parent_gate: Option<Gate>,
    pub leaf_count: usize,
    /// Whether joining a feature by an or, or by an and, keeps the expression within the height limit.
    pub allows_or: bool,
    pub allows_and: bool,
    /// The rows of the care set in which the subtree is false, and true.
    pub false_rows: FlipMasks,
    pub true_rows: FlipMasks,
}

/// All sites of one expression, in preorder.
pub(super) struct EditSites {
    pub sites: Vec<EditSite>,
    /// The row sets of `sites`. Mask 0 is the value of the expression.
    pub masks: Panel,
}

impl EditSites {
    /// The sites of `expression`, whose nodes have `values` and whose height may grow to `max_height`.
    pub fn new(
        expression: &FeatureExpr,
        values: &NodeValues,
        sorted_features: &SortedFeatures,
        max_height: usize,
    ) -> Self {
        let occupancy_mask = &sorted_features.occupancy_mask;
        let masks = Panel::from_columns(sorted_features.runs.position_count(), [&values.bits]);
        let mut collector = SiteCollector {
            root_bits: &values.bits,
            occupancy_mask,
            node_count: 0,
            sites: Vec::new(),
            masks,
        };
        collector.visit_node(expression, values, None, max_height, occupancy_mask);
        Self { sites: collector.sites, masks: collector.masks }
    }
}

/// The state of the traversal that builds [`EditSites`].
struct SiteCollector<'a> {
    root_bits: &'a Bits,
    occupancy_mask: &'a Bits,
    node_count: usize,
    sites: Vec<EditSite>,
    masks: Panel,
}

impl SiteCollector<'_> {
    /// Adds the sites at and below `node`, whose height may grow to `max_height`.
    fn visit_node(
        &mut self,
        node: &FeatureExpr,
        values: &NodeValues,
        parent_gate: Option<Gate>,
        max_height: usize,
        care_set: &Bits,
    ) {
        let node_index = self.node_count;
        self.node_count += 1;
        let allows_gate = |gate| {
            node.height() < max_height || matches!(node, Expr::Node(node_gate, _) if *node_gate == gate)
        };
        let [false_rows, true_rows] = self.add_masks(&values.bits, care_set);
        self.sites.push(EditSite {
            address: SiteAddress { node_index, child_mask: None },
            parent_gate,
            leaf_count: node.leaf_count(),
            allows_or: allows_gate(Gate::Or),
            allows_and: allows_gate(Gate::And),
            false_rows,
            true_rows,
        });
        let Expr::Node(gate, children) = node else { return };
        // An insertion at a subset adds two levels: the subset's gate, and the inserted one.
        if children.len() <= PARAMETERS.local_search.max_subset_child_count && max_height > 2 {
            self.add_subset_sites(node_index, *gate, children, values, care_set);
        }
        for (index, (child, child_values)) in children.iter().zip(&values.children).enumerate() {
            let child_care_set = values.restrict_care_set(*gate, care_set, |other| other == index);
            self.visit_node(child, child_values, Some(*gate), max_height.saturating_sub(1), &child_care_set);
        }
    }

    /// Adds a site for each proper subset of two or more `children` of node `node_index`.
    fn add_subset_sites(
        &mut self,
        node_index: usize,
        gate: Gate,
        children: &[FeatureExpr],
        values: &NodeValues,
        care_set: &Bits,
    ) {
        for child_mask in (1..(1u32 << children.len()) - 1).filter(|mask| mask.count_ones() > 1) {
            let members = iter_set_bits(child_mask, children.len());
            let bits = evaluate_gate(
                gate,
                members.clone().map(|index| &values.children[index]),
                self.occupancy_mask,
            );
            let subset_care_set =
                values.restrict_care_set(gate, care_set, |index| child_mask >> index & 1 == 1);
            let [false_rows, true_rows] = self.add_masks(&bits, &subset_care_set);
            self.sites.push(EditSite {
                address: SiteAddress { node_index, child_mask: Some(child_mask) },
                parent_gate: Some(gate),
                leaf_count: members.map(|index| children[index].leaf_count()).sum(),
                allows_or: true,
                allows_and: true,
                false_rows,
                true_rows,
            });
        }
    }

    /// Stores the masks of the rows of `care_set` in which `site_bits` is false, and then true.
    fn add_masks(&mut self, site_bits: &Bits, care_set: &Bits) -> [FlipMasks; 2] {
        [false, true].map(|site_value| {
            let rows = filter_rows(care_set, site_bits, site_value);
            let leaving_count = rows.count_and(self.root_bits);
            FlipMasks {
                entering: (rows.count() > leaving_count).then(|| self.add_mask(&rows, false)),
                leaving: (leaving_count > 0).then(|| self.add_mask(&rows, true)),
            }
        })
    }

    /// Stores the mask of those `rows` in which the expression has `root_value`, and returns its index.
    fn add_mask(&mut self, rows: &Bits, root_value: bool) -> usize {
        self.masks.push(&filter_rows(rows, self.root_bits, root_value));
        self.masks.column_count() - 1
    }
}

/// Those `rows` in which `column` has `value`.
fn filter_rows(rows: &Bits, column: &Bits, value: bool) -> Bits {
    rows.zip_with(column, |rows, column| rows & (column ^ u64::from(!value).wrapping_neg()))
}
