//! The equations of a polynomial network, in the original units of its columns.

use boolgrow::poly::{Formula, Network, PolyModel, Term};

use super::grid::Grid;
use crate::format::format_trimmed;
use crate::node_names::NodeNames;

/// The maximum number of terms of a network that a summary prints, and of an expanded polynomial.
pub(super) const MAX_TERM_COUNT: usize = 40;

/// The name of the constant in a list of terms.
const INTERCEPT_NAME: &str = "(Intercept)";

/// The minimum number of significant digits of a coefficient.
const MIN_DIGIT_COUNT: usize = 6;

/// The number of decimals that a large number keeps, since it may be subtracted from a column.
const LARGE_NUMBER_DECIMAL_COUNT: usize = 3;

/// The width at which an equation is wrapped.
const MAX_LINE_LENGTH: usize = 100;

/// The name and coefficient of each term of `model`, expanded into one polynomial, if that has at most 40.
pub fn get_expanded_terms(model: &PolyModel) -> Option<Vec<(String, f64)>> {
    let (names, polynomial) = (NodeNames::new(model), model.expanded(MAX_TERM_COUNT)?);
    let formatter = PolynomialFormatter { names: &names, origins: &polynomial.origins };
    Some(formatter.list_terms(polynomial.intercept, &polynomial.terms))
}

/// The name and coefficient of each term of the output node of `model`, whose factors may be other nodes.
pub fn get_output_terms(model: &PolyModel) -> Vec<(String, f64)> {
    let (names, network) = (NodeNames::new(model), model.network.to_original_units());
    let Some(Formula::Polynomial { intercept, terms }) = network.nodes.last().map(|node| &node.formula)
    else {
        return Vec::new();
    };
    PolynomialFormatter { names: &names, origins: &collect_centers(&network) }.list_terms(*intercept, terms)
}

/// The equation and clamping range of each polynomial node of `network`.
pub(super) fn format_equations(network: &Network, names: &NodeNames) -> String {
    let centers = collect_centers(network);
    let formatter = PolynomialFormatter { names, origins: &centers };
    let mut text = String::from("Equations, each clamped to the range that follows it:\n");
    for (node, name) in network.nodes.iter().zip(&names.nodes) {
        let Formula::Polynomial { intercept, terms } = &node.formula else { continue };
        let mut fragments = match &terms[..] {
            [Term { coefficient: 1.0, factors, .. }] if factors.len() == 1 => {
                vec![format_difference(&names.nodes[factors[0]], centers[factors[0]] - intercept)]
            }
            _ => formatter.format_summands(*intercept, terms),
        };
        fragments.push(format!("  in [{}, {}]", format_constant(node.low), format_constant(node.high)));
        text += &wrap_equation(name, &fragments);
    }
    text
}

/// The clamping range of each numeric input of `network`. It is empty if there is no such input.
pub(super) fn format_input_ranges(network: &Network, names: &NodeNames) -> String {
    let mut grid = Grid::new(&[">From", ">To", "Variable"]);
    for (node, name) in network.nodes.iter().zip(&names.nodes) {
        if matches!(
            node.formula,
            Formula::Column { .. } | Formula::Lag { .. } | Formula::LaggedDifference { .. }
        ) {
            grid.push([format_constant(node.low), format_constant(node.high), name.clone()]);
        }
    }
    if grid.rows.is_empty() { String::new() } else { format!("The variables are clamped first:\n{grid}") }
}

/// `model` as one polynomial in its inputs, unless that is constant or has over [`MAX_TERM_COUNT`] terms.
pub(super) fn format_expanded_equation(model: &PolyModel, names: &NodeNames) -> Option<String> {
    let polynomial = model.expanded(MAX_TERM_COUNT).filter(|polynomial| !polynomial.terms.is_empty())?;
    let formatter = PolynomialFormatter { names, origins: &polynomial.origins };
    let summands = formatter.format_summands(polynomial.intercept, &polynomial.terms);
    Some(format!("Multiplied out, where nothing is clamped:\n{}", wrap_equation(&names.output, &summands)))
}

fn collect_centers(network: &Network) -> Vec<f64> {
    network.nodes.iter().map(|node| node.centre).collect()
}

/// Formats polynomials in which factor `i` is the value of node `i` minus `origins[i]`.
struct PolynomialFormatter<'a> {
    names: &'a NodeNames,
    origins: &'a [f64],
}

impl PolynomialFormatter<'_> {
    /// The name and coefficient of `intercept` and of each of `terms`.
    fn list_terms(&self, intercept: f64, terms: &[Term]) -> Vec<(String, f64)> {
        let terms = terms.iter().map(|term| (self.format_product(term), term.coefficient));
        [(INTERCEPT_NAME.to_owned(), intercept)].into_iter().chain(terms).collect()
    }

    /// `intercept` and each of `terms`, with its sign. A zero intercept and unit coefficients are omitted.
    fn format_summands(&self, intercept: f64, terms: &[Term]) -> Vec<String> {
        let mut summands = Vec::new();
        if intercept != 0.0 || terms.is_empty() {
            summands.push(format_constant(intercept));
        }
        for term in terms {
            let sign = match (summands.is_empty(), term.coefficient < 0.0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => "+ ",
                (false, true) => "- ",
            };
            let product = self.format_product(term);
            summands.push(match format_constant(term.coefficient.abs()).as_str() {
                "1" => format!("{sign}{product}"),
                magnitude => format!("{sign}{magnitude}*{product}"),
            });
        }
        summands
    }

    /// The product of the factors of `term`, with each repeated factor as a power.
    fn format_product(&self, term: &Term) -> String {
        let powers = term.factors.chunk_by(|a, b| a == b).map(|run| self.format_power(run[0], run.len()));
        powers.collect::<Vec<_>>().join("*")
    }

    fn format_power(&self, node_index: usize, exponent: usize) -> String {
        let origin = self.origins[node_index];
        let difference = format_difference(&self.names.nodes[node_index], origin);
        let base = if origin == 0.0 { difference } else { format!("({difference})") };
        if exponent > 1 { format!("{base}^{exponent}") } else { base }
    }
}

/// `name` minus `origin`.
fn format_difference(name: &str, origin: f64) -> String {
    match origin {
        0.0 => name.into(),
        _ => format!("{name} {} {}", if origin < 0.0 { '+' } else { '-' }, format_constant(origin.abs())),
    }
}

/// `number` as a coefficient, origin or bound, without trailing zeros.
fn format_constant(number: f64) -> String {
    let integer_digit_count =
        if (100.0..1e13).contains(&number.abs()) { number.abs().log10() as usize + 1 } else { 0 };
    format_trimmed(number, MIN_DIGIT_COUNT.max(integer_digit_count + LARGE_NUMBER_DECIMAL_COUNT))
}

/// `name =` followed by `fragments`, with line breaks between fragments at [`MAX_LINE_LENGTH`].
fn wrap_equation(name: &str, fragments: &[String]) -> String {
    let mut lines = vec![format!("  {name} =")];
    for (index, fragment) in fragments.iter().enumerate() {
        match lines.last_mut() {
            Some(line) if index == 0 || line.chars().count() + fragment.chars().count() < MAX_LINE_LENGTH => {
                *line += &format!(" {fragment}");
            }
            _ => lines.push(format!("      {}", fragment.trim_start())),
        }
    }
    lines.join("\n") + "\n"
}
