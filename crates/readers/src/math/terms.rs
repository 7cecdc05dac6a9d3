//! The terms that `\term{NAME}{…}` marks. The formula is laid out twice: as it looks, and with a colour for each term.

use ratex_types::{Color, DisplayItem};

const COMMAND: &str = "\\term";
/// A term is known by its colour, which has this red and its number as blue.
const MARKER_RED: u8 = 2;

/// A formula without its marks.
pub struct Unmarked {
    pub plain: String,
    /// The same, with no colours but those of its terms.
    pub colored: String,
    pub names: Vec<String>,
}

/// What lies in the braces at the start of some notation, and what follows them.
fn argument(tex: &str) -> Option<(&str, &str)> {
    let rest = tex.trim_start().strip_prefix('{')?;
    let mut depth = 1;
    let mut characters = rest.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '{' => depth += 1,
            '}' if depth == 1 => return Some((&rest[..at], &rest[at + 1..])),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Where the next use of a command starts, and what follows its name.
fn next<'a>(tex: &'a str, command: &str) -> Option<(&'a str, &'a str)> {
    let split = |(at, _): (usize, &str)| (&tex[..at], &tex[at + command.len()..]);
    tex.match_indices(command).map(split).find(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
}

fn recolored(tex: &str, color: &str) -> String {
    ["\\textcolor", "\\color"].into_iter().fold(tex.to_owned(), |tex, command| {
        let mut done = String::new();
        let mut rest = &*tex;
        while let Some((before, (_, after))) =
            next(rest, command).and_then(|(before, after)| Some((before, argument(after)?)))
        {
            done += &format!("{before}{command}{{{color}}}");
            rest = after;
        }
        done + rest
    })
}

pub fn unmarked(mut tex: &str) -> Result<Unmarked, String> {
    let mut found = Unmarked { plain: String::new(), colored: String::new(), names: Vec::new() };
    // A formula that defines the command itself keeps it.
    let is_own = ["\\def\\term", "command{\\term}", "command\\term"].iter().any(|definition| tex.contains(definition));
    while let Some((before, rest)) = next(tex, COMMAND).filter(|_| !is_own) {
        let parts = argument(rest).and_then(|(name, rest)| Some((name.trim(), argument(rest)?)));
        let (name, (body, after)) = parts.ok_or("a term is marked like \\term{mass}{m}")?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
            return Err("the name of a term has only letters, digits and hyphens".into());
        }
        if next(body, COMMAND).is_some() || found.names.len() > usize::from(u8::MAX) {
            return Err("a formula has at most 256 terms, and none inside another".into());
        }
        let color = format!("#{MARKER_RED:02x}00{:02x}", found.names.len());
        // After ^ or _, or before them, a term must be one group.
        let is_grouped = before.trim_end().ends_with(['^', '_']) || after.trim_start().starts_with(['^', '_']);
        let [open, close] = if is_grouped { ["{", "}"] } else { [" ", " "] };
        found.plain += &format!("{before}{open}{body}{close}");
        found.colored += &format!(
            "{}{open}\\textcolor{{{color}}}{{{}}}{close}",
            recolored(before, "black"),
            recolored(body, &color)
        );
        found.names.push(name.into());
        tex = after;
    }
    found.plain += tex;
    found.colored += &recolored(tex, "black");
    Ok(found)
}

/// The number of the term that an item of the coloured layout lies in.
pub fn number(item: &DisplayItem) -> Option<usize> {
    let (DisplayItem::GlyphPath { color, .. }
    | DisplayItem::Line { color, .. }
    | DisplayItem::Rect { color, .. }
    | DisplayItem::Path { color, .. }) = item;
    let Color { r, b, .. } = color;
    ((r * 255.0).round() as u8 == MARKER_RED).then_some((b * 255.0).round() as usize)
}
