//! The intermediate representation of generated code: stages of assignments, the same in every language.

/// The statement `name = code`.
pub(super) struct Assignment {
    pub name: String,
    pub code: String,
    /// One line without control characters.
    pub comment: Option<String>,
}

/// One column of a program's result.
pub(super) struct Output {
    pub name: String,
    pub code: String,
}

/// The code that predicts one row.
pub(super) struct Program {
    /// Lines without control characters. The first two contain no user's text, which Python would
    /// otherwise parse for an encoding declaration.
    pub header_comments: Vec<String>,
    /// Each stage uses only the variables of earlier stages. The first reads the input columns.
    pub stages: Vec<Vec<Assignment>>,
    pub outputs: Vec<Output>,
}
