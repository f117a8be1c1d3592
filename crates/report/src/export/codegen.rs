//! Code generation: the translation of a model into a [`Program`] in one [`Dialect`].

use std::collections::{HashMap, HashSet};

use boolgrow::data::{ColumnSchema, ColumnType, Response};
use boolgrow::logic::{Expr, Gate, Predicate, Rule};
use boolgrow::messages::ReportError;
use boolgrow::model::{Fit, LogicModel, MainEffect, Model};
use boolgrow::poly::{Formula, PolyModel, Term};
use boolgrow::{FamilyKind, Result};

use super::cell_parser::CellParser;
use super::dialect::{Dialect, Operators, format_float, join_operands};
use super::program::{Assignment, Output, Program};
use crate::format::escape_unprintable;
use crate::text::response::describe_response;

/// The maximum magnitude of an argument of `exp`. Some languages raise an error on overflow or underflow.
const MAX_EXPONENT: f64 = 700.0;

/// The stage that reads each input column into `cell_N`.
const READ_STAGE: usize = 0;
/// The stage that imputes each `cell_N` into `value_N`.
const IMPUTATION_STAGE: usize = 1;
/// The stage that evaluates each rule of a logic model.
const RULE_STAGE: usize = 2;
/// The stage that computes the linear predictors of a logic model.
const LINEAR_PREDICTOR_STAGE: usize = 3;
/// The stage that adds the offset to the linear predictor of a model with a log link.
const OFFSET_STAGE: usize = 4;
/// The stage of a network's input layer. Each layer takes two stages: raw values, then standardised ones.
const FIRST_LAYER_STAGE: usize = 2;
/// The number of stages of a softmax: the maximum logit, the exponentials, and their sum.
const SOFTMAX_STAGE_COUNT: usize = 3;

/// The source text, in `dialect`, of a program that predicts as `model` does.
pub(super) fn generate_source(model: &Model, dialect: &dyn Dialect) -> Result<String> {
    let (schemas, used_levels) = (model.get_required_columns(), collect_used_levels(model));
    check_representable(dialect, &schemas, model.response(), &used_levels)?;
    let program =
        Program { header_comments: describe_export(model), stages: Vec::new(), outputs: Vec::new() };
    let mut generator = CodeGenerator { dialect, program, inputs: HashMap::new() };
    for (number, schema) in (1..).zip(schemas) {
        generator.emit_input(number, schema, &used_levels);
    }
    match model {
        Model::Logic(model) => generator.emit_logic_model(model),
        Model::Polynomial(model) => generator.emit_network(model)?,
    }
    generator.program.stages.retain(|stage| !stage.is_empty());
    Ok(dialect.format_program(&generator.program))
}

/// The header comments of the code for `model`.
fn describe_export(model: &Model) -> Vec<String> {
    let model_kind = match model {
        Model::Logic(_) => "logic model",
        Model::Polynomial(_) => "polynomial network",
    };
    let mut lines = vec![
        format!("A {model_kind}, exported by boolgrow. It gives what `boolgrow predict` gives."),
        "In a rule or a network, a missing cell takes its column's training mode or median.".into(),
        format!("Response: {}", escape_unprintable(&describe_response(model.response()))),
    ];
    if let Some(tokens) = model.missing_tokens() {
        let tokens = escape_unprintable(&format!("{tokens:?}")).into_owned();
        lines.push(format!("The training file had {tokens} for missing. Make those cells missing first."));
    }
    lines
}

/// The levels that `model` compares cells with.
fn collect_used_levels(model: &Model) -> HashSet<&str> {
    let mut levels = HashSet::new();
    match model {
        Model::Logic(model) => {
            for fit in model.get_member_fits() {
                for leaf in fit.rules().flat_map(Rule::leaves) {
                    if let Predicate::Level(level) = &leaf.predicate {
                        levels.insert(level.as_str());
                    }
                }
                levels
                    .extend(fit.iter_column_effects().flat_map(|effect| &effect.levels).map(String::as_str));
                levels.extend(fit.covariates.iter().filter_map(|covariate| covariate.level.as_deref()));
            }
        }
        Model::Polynomial(model) => {
            for node in &model.network.nodes {
                if let Formula::Level { level, .. } = &node.formula {
                    levels.insert(level.as_str());
                }
            }
        }
    }
    levels
}

/// Fails if `dialect` cannot represent a column name, fill value, class label or used level.
fn check_representable(
    dialect: &dyn Dialect,
    schemas: &[&ColumnSchema],
    response: &Response,
    used_levels: &HashSet<&str>,
) -> Result<(), ReportError> {
    let mut texts: Vec<&str> = used_levels.iter().copied().collect();
    texts.extend(response.labels.iter().map(String::as_str));
    for schema in schemas {
        texts.push(&schema.name);
        if let ColumnType::Text { fill, .. } = &schema.column_type {
            texts.push(fill);
        }
    }
    texts.retain(|text| text.contains(|character| !dialect.can_represent(character)));
    // The minimum does not depend on the iteration order of `used_levels`.
    texts.into_iter().min().map_or(Ok(()), |text| Err(ReportError::UnrepresentableText { text: text.into() }))
}

/// The variables that hold one input column.
struct InputVariables<'a> {
    schema: &'a ColumnSchema,
    /// The parsed cell, which is null if it is missing.
    cell: String,
    /// The cell after imputation.
    value: String,
}

/// A [`Program`] under construction. `emit_*` methods append to it, and `format_*` methods return expressions.
struct CodeGenerator<'a> {
    dialect: &'a dyn Dialect,
    program: Program,
    /// The variables of each input, by column name.
    inputs: HashMap<&'a str, InputVariables<'a>>,
}

impl<'a> CodeGenerator<'a> {
    /// Appends `name = code` to the stage at `stage_index`, and returns `name`.
    fn emit_assignment(
        &mut self,
        stage_index: usize,
        name: String,
        code: String,
        comment: Option<String>,
    ) -> String {
        let stages = &mut self.program.stages;
        stages.resize_with(stages.len().max(stage_index + 1), Vec::new);
        let comment = comment.map(|comment| escape_unprintable(&comment).into_owned());
        stages[stage_index].push(Assignment { name: name.clone(), code, comment });
        name
    }

    fn emit_output(&mut self, name: &str, code: String) {
        self.program.outputs.push(Output { name: name.into(), code });
    }

    /// Reads the column `schema` into `cell_{number}`, and imputes it into `value_{number}`.
    fn emit_input(&mut self, number: usize, schema: &'a ColumnSchema, used_levels: &HashSet<&str>) {
        let dialect = self.dialect;
        let code = dialect.format_cell_read(&schema.name, &CellParser::new(schema, used_levels));
        let alleles = schema.column_type.alleles();
        let comment =
            alleles.map(|alleles| format!("must count allele {}, not {}", alleles.counted, alleles.other));
        let cell = self.emit_assignment(READ_STAGE, format!("cell_{number}"), code, comment);
        let (if_missing, if_present) = match &schema.column_type {
            ColumnType::Text { fill, .. } => (dialect.format_string(fill), cell.clone()),
            ColumnType::Boolean { fill } => {
                (format_float(f64::from(*fill)), dialect.format_indicator(&format!("{cell} > 0")))
            }
            column_type => (format_float(column_type.get_numeric_fill().unwrap_or_default()), cell.clone()),
        };
        let code =
            dialect.format_conditional(&dialect.format_null_test(&cell, false), &if_missing, &if_present);
        let value = self.emit_assignment(IMPUTATION_STAGE, format!("value_{number}"), code, None);
        self.inputs.insert(&schema.name, InputVariables { schema, cell, value });
    }

    fn emit_logic_model(&mut self, model: &LogicModel) {
        let fits = model.get_member_fits();
        let is_ensemble = fits.len() != 1;
        let mut member_predictors = Vec::new();
        for (member_number, fit) in (1..).zip(fits) {
            member_predictors.push(self.emit_linear_predictors(fit, is_ensemble.then_some(member_number)));
        }
        if model.response.has_probabilities() {
            self.emit_class_outputs(&model.response, &member_predictors);
        } else {
            self.emit_numeric_output(&model.response, format_mean(&member_predictors.concat()));
        }
    }

    /// Assigns the linear predictors of `fit`, and returns their variables.
    ///
    /// `member_number` identifies `fit` in an ensemble. Only a single fit has a variable for each rule.
    fn emit_linear_predictors(&mut self, fit: &Fit, member_number: Option<usize>) -> Vec<String> {
        let mut regressors = Vec::new();
        for (rule_number, term) in (1..).zip(&fit.terms) {
            let mut code = self.dialect.format_indicator(&self.format_rule(&term.expression));
            if member_number.is_none() {
                let comment = Some(term.expression.to_string());
                code = self.emit_assignment(RULE_STAGE, format!("rule_{rule_number}"), code, comment);
            }
            regressors.push((&term.coefficient, code));
        }
        for covariate in &fit.covariates {
            let code = match &covariate.level {
                Some(level) => {
                    self.format_predicate_indicator(&covariate.column, &Predicate::Level(level.clone()))
                }
                None => format_centered(self.get_value_variable(&covariate.column), covariate.center),
            };
            regressors.push((&covariate.coefficient, code));
        }
        let mut variables = Vec::new();
        for (index, &intercept) in fit.intercept.iter().enumerate() {
            let mut summands = vec![format_float(intercept)];
            for (coefficients, code) in &regressors {
                summands.push(format!("{} * {code}", format_float(coefficients[index])));
            }
            summands.extend(fit.iter_column_effects().map(|effect| self.format_main_effect(effect, index)));
            let name = match member_number {
                Some(member_number) => format!("eta_{member_number}_{}", index + 1),
                None if fit.intercept.len() == 1 => "eta".into(),
                None => format!("eta_{}", index + 1),
            };
            variables.push(self.emit_assignment(
                LINEAR_PREDICTOR_STAGE,
                name,
                join_operands(&summands, "+"),
                None,
            ));
        }
        variables
    }

    /// Outputs the inverse link of the linear predictor `eta`, with the offset and exposure of `response`.
    fn emit_numeric_output(&mut self, response: &Response, eta: String) {
        let mut code = eta;
        if response.family != FamilyKind::Linear {
            if let Some(offset) = &response.offset {
                code = format!("{code} + {}", self.get_value_variable(offset));
            }
            let exponent = self.emit_assignment(OFFSET_STAGE, "power".into(), code, None);
            code = self.format_clamped_exp(&exponent);
        }
        if let (FamilyKind::Poisson, Some(time)) = (response.family, &response.time) {
            code = format!("{code} * {}", self.get_value_variable(time));
        }
        self.emit_output("prediction", code);
    }

    /// Outputs the most probable class, and each class's probability as a mean over the members.
    ///
    /// `member_predictors` holds the variables of each member's linear predictors.
    fn emit_class_outputs(&mut self, response: &Response, member_predictors: &[Vec<String>]) {
        let first_stage = self.program.stages.len();
        let mut probabilities_by_class = vec![Vec::new(); response.labels.len()];
        for (member_number, predictors) in (1..).zip(member_predictors) {
            let probabilities = match &predictors[..] {
                [eta] => vec![
                    self.format_logistic_complement(eta),
                    self.format_logistic_complement(&format!("-{eta}")),
                ],
                _ => self.emit_softmax(first_stage, member_number, predictors),
            };
            for (class_probabilities, probability) in probabilities_by_class.iter_mut().zip(probabilities) {
                class_probabilities.push(probability);
            }
        }
        let mean_stage = first_stage + SOFTMAX_STAGE_COUNT;
        let mut variables = Vec::new();
        for (class, probabilities) in probabilities_by_class.iter().enumerate() {
            variables.push(self.emit_assignment(
                mean_stage,
                format!("chance_{class}"),
                format_mean(probabilities),
                None,
            ));
        }
        self.emit_output("prediction", self.dialect.format_argmax_label(&variables, &response.labels));
        for (label, variable) in response.labels.iter().zip(variables) {
            self.emit_output(&format!("p_{label}"), variable);
        }
    }

    /// Returns the softmax of 0 and `predictors`, whose intermediate values it assigns from `first_stage` on.
    fn emit_softmax(
        &mut self,
        first_stage: usize,
        member_number: usize,
        predictors: &[String],
    ) -> Vec<String> {
        let logits = [&[format_float(0.0)], predictors].concat();
        let max_logit = self.dialect.format_max(&logits);
        let max_logit = self.emit_assignment(first_stage, format!("top_{member_number}"), max_logit, None);
        let mut numerators = Vec::new();
        for (class, logit) in logits.iter().enumerate() {
            let code = self.format_clamped_exp(&format!("{logit} - {max_logit}"));
            numerators.push(self.emit_assignment(
                first_stage + 1,
                format!("odds_{member_number}_{class}"),
                code,
                None,
            ));
        }
        let sum = join_operands(&numerators, "+");
        let denominator = self.emit_assignment(first_stage + 2, format!("total_{member_number}"), sum, None);
        numerators.iter().map(|numerator| format!("{numerator} / {denominator}")).collect()
    }

    fn emit_network(&mut self, model: &PolyModel) -> Result<(), ReportError> {
        if model.series.is_some() {
            return Err(ReportError::TimeSeriesExport);
        }
        let nodes = &model.network.nodes;
        let mut clamped = String::new();
        for (index, (node, layer)) in nodes.iter().zip(model.network.compute_layer_indices()).enumerate() {
            let stage_index = FIRST_LAYER_STAGE + 2 * layer;
            let code = self.format_formula(&node.formula, &model.inputs)?;
            let raw = self.emit_assignment(stage_index, format!("raw_{index}"), code, None);
            clamped = self.dialect.format_clamp(&raw, &format_float(node.low), &format_float(node.high));
            if index + 1 < nodes.len() {
                let code =
                    format!("{} / {}", format_centered(&clamped, node.centre), format_float(node.scale));
                self.emit_assignment(stage_index + 1, format!("node_{index}"), code, None);
            }
        }
        if model.response.has_probabilities() {
            let eta = self.emit_assignment(self.program.stages.len(), "eta".into(), clamped, None);
            self.emit_class_outputs(&model.response, &[vec![eta]]);
        } else {
            self.emit_output("prediction", clamped);
        }
        Ok(())
    }

    /// The variable that holds the imputed value of `column`.
    fn get_value_variable(&self, column: &str) -> &str {
        &self.inputs[column].value
    }

    /// The unclamped value of a node with `formula`, in a network whose inputs are `schemas`.
    fn format_formula(&self, formula: &Formula, schemas: &[ColumnSchema]) -> Result<String, ReportError> {
        Ok(match formula {
            Formula::Column { input } => self.get_value_variable(&schemas[*input].name).into(),
            Formula::Level { input, level } => {
                self.format_predicate_indicator(&schemas[*input].name, &Predicate::Level(level.clone()))
            }
            Formula::Missing { input } => {
                self.format_predicate_indicator(&schemas[*input].name, &Predicate::Missing)
            }
            Formula::Polynomial { intercept, terms } => {
                let summands =
                    [format_float(*intercept)].into_iter().chain(terms.iter().map(format_monomial));
                join_operands(&summands.collect::<Vec<_>>(), "+")
            }
            Formula::Lag { .. } | Formula::LaggedDifference { .. } => {
                return Err(ReportError::TimeSeriesExport);
            }
        })
    }

    /// The value of `effect` in the linear predictor at index `predictor`.
    fn format_main_effect(&self, effect: &MainEffect, predictor: usize) -> String {
        let (dialect, input) = (self.dialect, &self.inputs[effect.column.as_str()]);
        let missing_value = effect.missing[predictor];
        let values = Vec::from_iter(effect.values.iter().map(|values| values[predictor]));
        let mut summands =
            vec![format_float(if effect.levels.is_empty() { values[0] } else { missing_value })];
        for (level, value) in effect.levels.iter().zip(&values) {
            let indicator = self.format_predicate_indicator(&effect.column, &Predicate::Level(level.clone()));
            summands.push(format!("{} * {indicator}", format_float(value - missing_value)));
        }
        for (knots, values) in effect.knots.windows(2).zip(values.windows(2)) {
            let slope = (values[1] - values[0]) / (knots[1] - knots[0]);
            let clamped =
                dialect.format_clamp(&input.value, &format_float(knots[0]), &format_float(knots[1]));
            summands.push(format!("{} * {}", format_float(slope), format_centered(&clamped, knots[0])));
        }
        let is_missing = dialect.format_null_test(&input.cell, false);
        let sum = join_operands(&summands, "+");
        format!("({})", dialect.format_conditional(&is_missing, &format_float(missing_value), &sum))
    }

    fn format_rule(&self, rule: &Rule) -> String {
        let Operators { and, or, equal, remainder } = self.dialect.operators();
        match rule {
            Expr::Constant(value) => format!("1 {equal} {}", u8::from(*value)),
            Expr::Leaf(leaf, is_negated) => {
                let column_type = &self.inputs[leaf.column.as_str()].schema.column_type;
                let (predicate, is_flipped) = leaf.to_counted_allele(column_type);
                self.format_predicate(&leaf.column, &predicate, is_negated ^ is_flipped)
            }
            Expr::Node(Gate::Xor, children) => {
                let indicators: Vec<_> = children
                    .iter()
                    .map(|child| self.dialect.format_indicator(&self.format_rule(child)))
                    .collect();
                format!("({}) {remainder} 2 {equal} 1", join_operands(&indicators, "+"))
            }
            Expr::Node(gate, children) => {
                let operands: Vec<_> = children.iter().map(|child| self.format_operand(child)).collect();
                join_operands(&operands, if *gate == Gate::And { and } else { or })
            }
        }
    }

    /// The code of `rule`, in parentheses if it is a gate.
    fn format_operand(&self, rule: &Rule) -> String {
        match rule {
            Expr::Node(..) => format!("({})", self.format_rule(rule)),
            _ => self.format_rule(rule),
        }
    }

    fn format_predicate(&self, column: &str, predicate: &Predicate, is_negated: bool) -> String {
        let (input, equal) = (&self.inputs[column], self.dialect.operators().equal);
        let (operator, negated_operator, operand) = match predicate {
            Predicate::Missing => return self.dialect.format_null_test(&input.cell, is_negated),
            Predicate::True => ("!=", equal, "0".into()),
            Predicate::Level(level) => (equal, "!=", self.dialect.format_string(level)),
            Predicate::Equals(number) => (equal, "!=", format_float(*number)),
            Predicate::AtLeast(threshold) => (">=", "<", format_float(*threshold)),
            Predicate::Above(threshold) => (">", "<=", format_float(*threshold)),
        };
        format!("{} {} {operand}", input.value, if is_negated { negated_operator } else { operator })
    }

    fn format_predicate_indicator(&self, column: &str, predicate: &Predicate) -> String {
        self.dialect.format_indicator(&self.format_predicate(column, predicate, false))
    }

    fn format_clamped_exp(&self, exponent: &str) -> String {
        let (min, max) = (format_float(-MAX_EXPONENT), format_float(MAX_EXPONENT));
        self.dialect.format_exp(&self.dialect.format_clamp(exponent, &min, &max))
    }

    /// One minus the logistic function of `eta`.
    fn format_logistic_complement(&self, eta: &str) -> String {
        format!("1.0 / (1.0 + {})", self.format_clamped_exp(eta))
    }
}

/// The coefficient of `term`, multiplied by the standardised value of each of its factors.
fn format_monomial(term: &Term) -> String {
    let factors = term.factors.iter().map(|factor| format!(" * node_{factor}"));
    [format_float(term.coefficient)].into_iter().chain(factors).collect()
}

fn format_centered(value: &str, center: f64) -> String {
    if center == 0.0 { value.into() } else { format!("({value} - {})", format_float(center)) }
}

fn format_mean(values: &[String]) -> String {
    match values {
        [value] => value.clone(),
        _ => format!("({}) / {}", join_operands(values, "+"), format_float(values.len() as f64)),
    }
}
