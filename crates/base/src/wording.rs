//! Pieces of messages.

/// Users' text for a message: quoted, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// A number and a noun that takes an s in the plural.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
