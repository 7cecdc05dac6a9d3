//! Timed texts, as files of subtitles hold them.

/// A stretch of a subtitle in one style.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase {
    pub text: String,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Subtitle {
    /// Its times are seconds of its file.
    pub start: f64,
    pub end: f64,
    pub lines: Vec<Vec<Phrase>>,
    pub is_at_top: bool,
}
