//! Information for the user that does not stop a call.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::interface::{Interface, Message, NeutralInterface};
use crate::notices::*;

/// Something that a call skipped, imputed or assumed.
///
/// It serialises as its `Display` text, which is the same through every interface, and deserialises as
/// [`Notice::Stored`]. Two notices are equal if their texts are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Notice {
    /// What a reader skipped, filtered or matched.
    Io(IoNotice),
    /// How the covariates and weights were interpreted.
    Preprocessing(PreprocessingNotice),
    /// How new rows were matched to the columns of a model.
    Rule(RuleNotice),
    /// What a polynomial network left out or clamped.
    Polynomial(PolynomialNotice),
    /// What a fit dropped or imputed.
    Training(TrainingNotice),
    /// How a scan treats its response, and where it runs.
    Scan(ScanNotice),
    /// A notice about the contents of a file.
    InFile {
        /// The file's path or description.
        file_name: String,
        /// The notice.
        source: Box<Notice>,
    },
    /// The text of a notice that was deserialised, as from a model file.
    Stored(String),
}

impl Notice {
    /// The message, with options and tasks spelled as in `interface`.
    pub fn render(&self, interface: &dyn Interface) -> String {
        match self {
            Self::Io(notice) => notice.render(interface),
            Self::Preprocessing(notice) => notice.render(interface),
            Self::Rule(notice) => notice.render(interface),
            Self::Polynomial(notice) => notice.render(interface),
            Self::Training(notice) => notice.render(interface),
            Self::Scan(notice) => notice.render(interface),
            Self::InFile { file_name, source } => format!("{file_name}: {}", source.render(interface)),
            Self::Stored(text) => text.clone(),
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(&NeutralInterface))
    }
}

impl PartialEq for Notice {
    fn eq(&self, other: &Self) -> bool {
        self.render(&NeutralInterface) == other.render(&NeutralInterface)
    }
}

impl Eq for Notice {}

impl Serialize for Notice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Notice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Stored)
    }
}

impl JsonSchema for Notice {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

impl_from_variants!(Notice {
    Io(IoNotice),
    Preprocessing(PreprocessingNotice),
    Rule(RuleNotice),
    Polynomial(PolynomialNotice),
    Training(TrainingNotice),
    Scan(ScanNotice),
});
