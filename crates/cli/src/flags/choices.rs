//! Flags whose value is a variant of one of the library's enums.

use std::marker::PhantomData;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

/// The variants of `T` that a flag accepts, by the names from which they deserialise.
pub(crate) struct Choices<T> {
    names: &'static [&'static str],
    enum_type: PhantomData<T>,
}

impl<T: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static> Choices<T> {
    pub const fn new(names: &'static [&'static str]) -> Self {
        Self { names, enum_type: PhantomData }
    }

    pub fn into_parser(self) -> impl TypedValueParser<Value = T> {
        PossibleValuesParser::new(self.names).try_map(|name| serde_json::from_value(name.into()))
    }

    /// The name of `variant`. Panics if it is not one of the choices.
    pub fn get_name(&self, variant: T) -> &'static str {
        let is_match =
            |name: &&str| serde_json::from_value((*name).into()).is_ok_and(|parsed: T| parsed == variant);
        self.names.iter().copied().find(is_match).expect("a flag's choices include its default")
    }
}
