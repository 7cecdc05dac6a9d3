//! The places where a line may end.

use flyby_base::{Error, Result};
use icu_segmenter::options::{LineBreakOptions, LineBreakStrictness};
use icu_segmenter::{LineSegmenter, LineSegmenterBorrowed};

use crate::host;

fn options() -> LineBreakOptions<'static> {
    let mut options = LineBreakOptions::default();
    options.strictness = Some(LineBreakStrictness::Normal);
    options
}

fn segments(segmenter: LineSegmenterBorrowed, text: &str) -> Vec<u32> {
    segmenter.segment_str(text).map(|offset| offset as u32).collect()
}

/// The breaks of a text that has Thai, Lao, Khmer or Burmese, which put no spaces between their words. The
/// dictionaries are large, so in the browser only the module of readers calls this.
pub fn breaks_by_dictionary(text: &str) -> Vec<u32> {
    segments(LineSegmenter::new_dictionary(options()), text)
}

/// The offsets before which a line may end, in order. The last is the end of the text.
#[inline(never)]
pub(crate) fn opportunities(text: &str) -> Result<Vec<usize>> {
    let needs_dictionary =
        |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
    let offsets = match text.contains(needs_dictionary) {
        true => host::dictionary_breaks(text).ok_or_else(|| {
            Error::new(
                "the dictionary that wraps this text could not be fetched; check the connection, and edit to try again",
            )
        })?,
        false => segments(LineSegmenter::new_for_non_complex_scripts(options()), text),
    };
    // Browsers keep "km/s" whole, and part "1981-08", against Unicode's rules.
    let bytes = text.as_bytes();
    let is_allowed = |&at: &usize| match (at.checked_sub(1).map(|before| bytes[before]), bytes.get(at)) {
        (Some(before), Some(after)) if before.is_ascii_graphic() && after.is_ascii_graphic() => b"-?".contains(&before),
        (before, _) => before.is_some(),
    };
    let mut allowed = vec![false; text.len() + 1];
    offsets.into_iter().map(|offset| offset as usize).filter(is_allowed).for_each(|offset| allowed[offset] = true);
    for (at, [before, hyphen, after]) in bytes.array_windows().enumerate() {
        allowed[at + 2] |= before.is_ascii_alphanumeric() && *hyphen == b'-' && after.is_ascii_digit();
    }
    Ok((0..=text.len()).filter(|offset| allowed[*offset]).collect())
}
