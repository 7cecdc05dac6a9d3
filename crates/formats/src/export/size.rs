//! Frame sizes by name.

pub const PRESET_WORDS: &[&str] = &["720p", "1080p", "1440p", "4k", "square", "upright"];

/// A definition, a shape, or the one and then the other.
pub fn preset(words: &[&str]) -> Option<(u32, u32)> {
    let (short, shape) = match words.split_first()? {
        (&"720p", shape) => (720, shape),
        (&"1080p", shape) => (1080, shape),
        (&"1440p", shape) => (1440, shape),
        (&"4k", shape) => (2160, shape),
        _ => (1080, words),
    };
    match shape {
        [] => Some((short * 16 / 9, short)),
        ["square"] => Some((short, short)),
        ["upright"] => Some((short, short * 16 / 9)),
        _ => None,
    }
}
