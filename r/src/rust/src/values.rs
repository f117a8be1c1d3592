//! R's lists as JSON values, and back, so that options and results pass by name.

use savvy::{NotAvailableValue, OwnedListSexp, Sexp, TypedSexp, savvy_err};
use serde_json::Value;

/// Integers up to this are exact in a double.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

/// A list with names is an object, and a vector of one element is a scalar. The R side has rejected `NA`.
pub(crate) fn convert_from_r(object: Sexp) -> savvy::Result<Value> {
    // R users write 5 for 5L.
    let to_number = |&x: &f64| {
        if x.fract() == 0.0 && x.abs() <= MAX_EXACT_INTEGER { (x as i64).into() } else { x.into() }
    };
    let (is_named, type_name) = (object.get_names().is_some(), object.get_human_readable_type_name());
    let mut elements: Vec<Value> = match object.into_typed() {
        TypedSexp::Null(_) => return Ok(Value::Null),
        TypedSexp::List(list) if is_named => {
            return list.iter().map(|(name, value)| Ok((name, convert_from_r(value)?))).collect();
        }
        TypedSexp::List(list) => return list.values_iter().map(convert_from_r).collect(),
        TypedSexp::Logical(booleans) => booleans.iter().map(Value::from).collect(),
        TypedSexp::Integer(numbers) => numbers.iter().copied().map(Value::from).collect(),
        TypedSexp::Real(numbers) => numbers.iter().map(to_number).collect(),
        TypedSexp::String(texts) => texts.iter().map(Value::from).collect(),
        _ => return Err(savvy_err!("an option cannot be of type {type_name}")),
    };
    Ok(if elements.len() == 1 { elements.remove(0) } else { elements.into() })
}

/// An array of numbers or of strings is a vector, and any other is a list.
///
/// The result is not protected from R's collector: store it before anything else is allocated.
pub(crate) fn convert_to_r(value: &Value) -> savvy::Result<Sexp> {
    match value {
        Value::Null => ().try_into(),
        Value::Bool(boolean) => (*boolean).try_into(),
        Value::Number(_) => to_f64(value).try_into(),
        Value::String(text) => text.as_str().try_into(),
        Value::Array(elements) if elements.iter().any(Value::is_number) => {
            elements.iter().map(to_f64).collect::<Vec<_>>().try_into()
        }
        Value::Array(elements) if elements.iter().any(Value::is_string) => {
            elements.iter().filter_map(Value::as_str).collect::<Vec<_>>().try_into()
        }
        Value::Array(elements) => create_list(elements.iter().map(|value| ("", value)), false),
        Value::Object(fields) => create_list(fields.iter().map(|(name, value)| (name.as_str(), value)), true),
    }
}

fn to_f64(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::na())
}

fn create_list<'a>(
    items: impl ExactSizeIterator<Item = (&'a str, &'a Value)>,
    is_named: bool,
) -> savvy::Result<Sexp> {
    let mut list = OwnedListSexp::new(items.len(), is_named)?;
    for (index, (name, value)) in items.enumerate() {
        list.set_value(index, convert_to_r(value)?)?;
        if is_named {
            list.set_name(index, name)?;
        }
    }
    list.into()
}
