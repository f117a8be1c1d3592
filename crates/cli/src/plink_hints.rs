//! Suggestions for users who pass one of PLINK's flags.

use clap::error::{ContextKind, ContextValue};

/// If the invalid argument in `error` is a PLINK flag, replaces clap's suggestion of a similar flag with
/// the equivalent usage.
pub(crate) fn add_plink_suggestion(error: &mut clap::Error) {
    let Some(ContextValue::String(argument)) = error.get(ContextKind::InvalidArg) else { return };
    let suggestion = match argument.split([' ', '=']).next().unwrap_or_default() {
        "--bfile" | "--vcf" => "name the file with no flag, as in `boolgrow fit study.bed`".to_owned(),
        "--covar-name" => "--adjust selects covariates".to_owned(),
        "--pheno-name" => "--target selects the phenotype".to_owned(),
        flag @ ("--hwe" | "--mind" | "--keep" | "--remove" | "--chr" | "--autosome") => {
            format!(
                "for PLINK's filter, first run `plink --bfile STUDY {flag} ... --make-bed --out FILTERED`"
            )
        }
        _ => return,
    };
    error.remove(ContextKind::SuggestedArg);
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![suggestion.into()]));
}
