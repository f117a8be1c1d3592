//! The detection of dates and times in text cells.

/// The maximum length in bytes of a date with a time.
const MAX_DATE_LENGTH: usize = 48;

const MONTH_NAMES: &str =
    "january february march april may june july august september october november december";

/// Whether `label` is a date, a time of day or both, with its fields in any common order.
pub(crate) fn is_date(label: &str) -> bool {
    if label.len() > MAX_DATE_LENGTH {
        return false;
    }
    let pattern = compute_pattern(label);
    // A word before a date that names its month is the weekday.
    let pattern = pattern.strip_prefix("w ").filter(|rest| rest.contains('M')).unwrap_or(&pattern);
    let (date, time) = pattern.find(" n:n").map_or((pattern, ""), |index| pattern.split_at(index));
    let fields = date.replace(['-', '/', '.', ' '], "");
    // A month and a day need a separator, because SEPT2 and MARCH1 are genes.
    let is_month_and_day = ["Mn", "nM"].contains(&&*fields) && fields != date;
    ["Ynn", "nnY", "nMY", "MnY", "YMn", "nMn", "MY"].contains(&&*fields)
        || is_month_and_day
        || ["n/n/n", "n-n-n", "Y-n", "n/Y"].contains(&date)
        || date == "n.n.n" && (label.len() == "31.12.99".len() || !time.is_empty())
        || ["n:n:n", "n:n w", "n:nw"].iter().any(|time_pattern| pattern.starts_with(time_pattern))
}

/// `label` with each run of digits, of letters or of other characters replaced by its [`classify_run`].
fn compute_pattern(label: &str) -> String {
    let get_class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = label.as_bytes().chunk_by(|a, b| get_class(a) == get_class(b));
    runs.filter_map(|run| classify_run(&String::from_utf8_lossy(run).to_ascii_lowercase())).collect()
}

/// The symbol of a lower-case `run`: `n` for one or two digits, `Y` for a year, `x` for other digits,
/// `M` for a month's name, `w` for another word, none for an ordinal suffix, a space for ISO 8601's `T`
/// or a comma, and otherwise its first character.
fn classify_run(run: &str) -> Option<char> {
    Some(match run.chars().next()? {
        '0'..='9' if run.len() <= 2 => 'n',
        '0'..='9' if run.len() == 4 && ("1500".."2200").contains(&run) => 'Y',
        '0'..='9' => 'x',
        'a'..='z' if run.len() >= 3 && MONTH_NAMES.split(' ').any(|month| month.starts_with(run)) => 'M',
        'a'..='z' if ["st", "nd", "rd", "th"].contains(&run) => return None,
        'a'..='z' if run == "t" => ' ',
        'a'..='z' => 'w',
        ',' => ' ',
        separator => separator,
    })
}
