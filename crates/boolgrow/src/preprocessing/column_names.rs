//! Heuristics on the words in column names.

/// The final words of the names of identifier columns.
const IDENTIFIER_WORDS: &[&str] = &[
    "id",
    "iid",
    "fid",
    "eid",
    "mrn",
    "ptid",
    "patid",
    "subjid",
    "usubjid",
    "patientid",
    "sampleid",
    "subjectid",
];

/// Whether a `name` such as `OS_time`, `vitalStatus` or `follow.up` contains one of the lower-case `words`.
pub(super) fn contains_word(name: &str, words: &[&str]) -> bool {
    let mut separated = String::new();
    for (character, previous) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        if character.is_uppercase() && previous.is_lowercase() {
            separated.push(' ');
        }
        separated.push(character.to_ascii_lowercase());
    }
    separated.split(|character: char| !character.is_alphabetic()).any(|word| words.contains(&word))
}

/// Whether `name` is a conventional name for an identifier column.
pub(crate) fn is_identifier_name(name: &str) -> bool {
    let last_word = name.rsplit(|character: char| !character.is_alphanumeric()).next().unwrap_or("");
    // The suffix must follow a lower-case letter: `caseID` is an identifier, and `URIC_ACID` is not.
    let stem = last_word.strip_suffix("ID").or(last_word.strip_suffix("Id"));
    IDENTIFIER_WORDS.contains(&last_word.to_lowercase().as_str())
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || name.eq_ignore_ascii_case("index")
}
