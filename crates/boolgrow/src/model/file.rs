//! The envelope of a model file: JSON with a format marker and a version.

use boolgrow_messages::ModelError;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const FORMAT_NAME: &str = "boolgrow-model";
pub(super) const FORMAT_VERSION: u64 = 3;
pub(super) const MAX_FILE_BYTES: usize = 256 << 20;

/// A model fitted by boolgrow.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "boolgrow model file")]
struct ModelFile<'a, M> {
    /// Marks the file as a boolgrow model.
    #[schemars(extend("const" = FORMAT_NAME))]
    #[serde(rename = "format")]
    format: &'a str,
    /// The version of the format.
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    #[serde(rename = "version")]
    version: u64,
    #[serde(flatten)]
    model: &'a M,
}

/// The fields that every version of the format has.
#[derive(Deserialize)]
struct FileHeader {
    #[serde(rename = "format")]
    format: Option<String>,
    #[serde(rename = "version")]
    version: Option<u64>,
}

/// The contents of a file of the given format `version` that holds `model`.
pub(super) fn serialize_model<M: Serialize>(model: &M, version: u64) -> String {
    let file = ModelFile { format: FORMAT_NAME, version, model };
    serde_json::to_string_pretty(&file).expect("a model has only string keys, so it serialises") + "\n"
}

/// Checks the size, format marker and version of `json`, and deserialises its model without validating it.
pub(super) fn deserialize_model<M: DeserializeOwned>(json: &[u8]) -> Result<M, ModelError> {
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(ModelError::NotAModelFile);
    }
    if json.len() > MAX_FILE_BYTES {
        return Err(ModelError::FileTooLarge { byte_count: json.len(), max_byte_count: MAX_FILE_BYTES });
    }
    let header: FileHeader = parse_json(json)?;
    if header.format.as_deref() != Some(FORMAT_NAME) {
        return Err(ModelError::NotAModelFile);
    }
    match header.version {
        None | Some(0) => Err(ModelError::MissingVersion),
        Some(version) if version > FORMAT_VERSION => {
            Err(ModelError::UnsupportedVersion { version, max_version: FORMAT_VERSION })
        }
        Some(_) => parse_json(json),
    }
}

fn parse_json<T: DeserializeOwned>(json: &[u8]) -> Result<T, ModelError> {
    serde_json::from_slice(json)
        .map_err(|error| ModelError::MalformedJson { parser_error: error.to_string() })
}

/// The JSON Schema of a file that holds an `M`.
pub(super) fn generate_schema<M: JsonSchema>() -> String {
    format!("{:#}\n", schemars::schema_for!(ModelFile<M>).as_value())
}
