//! Styled text, in the notation of Pandoc's Markdown: emphasis, code, formulas, bracketed spans and lists.
//!
//! A sign that is not closed on its line stands for itself, so "5 * 3" and "$20" need no escape.

use flyby_base::{Result, fail, quoted};
use glam::Vec4;

use crate::{Font, Inline, Paragraph, Span, Style};

const BULLETS: [&str; 3] = ["•", "◦", "–"];
const COMMANDS_WITH_N: &str = "nabla natural ncong ne nearrow neg negmedspace negthickspace negthinspace neq newcommand \
    newline nexists ngeq ngeqq ngeqslant ngtr ni nleftarrow nLeftarrow nleftrightarrow nLeftrightarrow nleq nleqq \
    nleqslant nless nmid nobreak nobreakspace nolimits nonumber normalsize not notag notin notni nparallel nprec npreceq \
    nrightarrow nRightarrow nshortmid nshortparallel nsim nsubseteq nsubseteqq nsucc nsucceq nsupseteq nsupseteqq \
    ntriangleleft ntrianglelefteq ntriangleright ntrianglerighteq nu nvdash nvDash nVdash nVDash nwarrow";
const MOST_NESTED: usize = 32;

/// Sets a formula, one em high.
pub type MathSetter<'a> = &'a dyn Fn(&str) -> Result<Inline>;

struct Reader<'a> {
    math: MathSetter<'a>,
    font_named: &'a dyn Fn(&str) -> Option<Font>,
    spans: Vec<Span>,
    depth: usize,
}

/// Reads styled text. `\n` outside a formula starts a new line, as a line break does.
pub fn styled(
    text: &str,
    font: &Font,
    math: MathSetter,
    font_named: &dyn Fn(&str) -> Option<Font>,
) -> Result<Vec<Paragraph>> {
    let style = Style::of(font.clone());
    let mut paragraphs = Vec::new();
    for line in text.lines().flat_map(lines_of) {
        let (item, rest) = list_item(line);
        let mut reader = Reader { math, font_named, spans: Vec::new(), depth: 0 };
        reader.read(rest, &style)?;
        let item = item.map(|(marker, depth)| (Span::new(marker, style.clone()), depth));
        paragraphs.push(Paragraph { spans: reader.spans, item });
    }
    Ok(paragraphs)
}

fn lines_of(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    let mut at = 0;
    while at < text.len() {
        if text[at..].starts_with("\\n") {
            lines.push(&text[start..at]);
            start = at + 2;
        }
        at += token_length(&text[at..]);
    }
    lines.push(&text[start..]);
    lines
}

/// The marker and the depth of a line that is an item of a list, and its text.
fn list_item(line: &str) -> (Option<(&str, usize)>, &str) {
    let item = line.trim_start_matches(' ');
    let depth = (line.len() - item.len()) / 2;
    let is_number = |word: &str| {
        word.strip_suffix(['.', ')'])
            .is_some_and(|digits| (1..=3).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit()))
    };
    match item.split_once(' ') {
        Some(("-" | "*" | "•", rest)) => (Some((BULLETS[depth % BULLETS.len()], depth)), rest.trim_start()),
        Some((number, rest)) if is_number(number) => (Some((number, depth)), rest.trim_start()),
        _ => (None, line),
    }
}

/// The formula that a text starts with, and its length with its dollars.
///
/// As in Pandoc, dollars are money if a space lies just inside one or a digit follows them, but not if they plainly hold TeX.
fn formula(text: &str) -> Option<(&str, usize)> {
    let sign = if text.starts_with("$$") { "$$" } else { "$" };
    let inside = text.strip_prefix(sign)?;
    let end = inside.match_indices('$').map(|(at, _)| at).find(|at| !inside[..*at].ends_with('\\'))?;
    let after = inside[end..].strip_prefix(sign)?;
    let tex = &inside[..end];
    let has_command = tex.split('\\').skip(1).any(|rest| rest.starts_with(|next: char| next.is_ascii_alphabetic()));
    let is_closed = match [tex.starts_with(' '), tex.ends_with(' ')] {
        [false, false] => has_command || !after.starts_with(|next: char| next.is_ascii_digit()),
        [true, true] => has_command || tex.trim().find(['=', '^', '_']).is_some_and(|at| at > 0),
        _ => false,
    };
    (is_closed && !tex.is_empty() && !breaks_line(tex)).then(|| (tex.trim(), text.len() - after.len()))
}

/// Whether it has a `\n` that starts no command of TeX.
fn breaks_line(tex: &str) -> bool {
    let commands = tex.split("\\\\").flat_map(|piece| piece.split("\\n").skip(1));
    commands
        .map(|rest| rest.split(|own: char| !own.is_ascii_alphabetic()).next().unwrap_or_default())
        .any(|rest| !COMMANDS_WITH_N.split_whitespace().any(|command| command[1..] == *rest))
}

fn code(text: &str) -> Option<&str> {
    Some(text.strip_prefix('`')?.split_once('`')?.0).filter(|inside| !inside.is_empty())
}

/// The length of the formula, the code, the escape or the character that a text starts with.
fn token_length(text: &str) -> usize {
    let mut characters = text.chars();
    let enclosed = formula(text).map(|(_, length)| length).or_else(|| Some(code(text)?.len() + 2));
    match (enclosed, characters.next()) {
        (Some(length), _) => length,
        (_, Some('~')) if text.starts_with("~~") => 2,
        (_, Some('\\')) => 1 + characters.next().map_or(0, char::len_utf8),
        (_, first) => first.map_or(1, char::len_utf8),
    }
}

/// What lies between a sign at the start of a text and the same sign later. No space lies just inside them.
fn between<'a>(text: &'a str, sign: &str) -> Option<&'a str> {
    let inside = text.strip_prefix(sign).filter(|inside| !inside.starts_with(char::is_whitespace))?;
    if text.starts_with("~~") {
        return None;
    }
    let mut at = 0;
    while at < inside.len() {
        let rest = &inside[at..];
        let stars = rest.len() - rest.trim_start_matches('*').len();
        let may_close = at > 0 && rest.starts_with(sign) && !inside[..at].ends_with(char::is_whitespace);
        match sign {
            "*" if stars == 2 => {}
            // Of three stars, the first close what lies inside.
            "*" | "**" if may_close => return Some(&inside[..at + stars - sign.len()]),
            _ if may_close => return Some(&inside[..at]),
            "^" | "~" if rest.starts_with(' ') => return None,
            _ => {}
        }
        at += token_length(rest).max(stars);
    }
    None
}

/// The words and the styles of `[words]{styles}`, if a text starts with that.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let mut depth = 0;
    let mut at = 0;
    while at < inside.len() {
        match inside.as_bytes()[at] {
            b']' if depth == 0 => return Some((&inside[..at], inside[at + 1..].strip_prefix('{')?.split_once('}')?.0)),
            b']' => depth -= 1,
            b'[' => depth += 1,
            _ => {}
        }
        at += token_length(&inside[at..]);
    }
    None
}

impl Reader<'_> {
    fn read(&mut self, mut text: &str, style: &Style) -> Result<()> {
        self.depth += 1;
        if self.depth > MOST_NESTED {
            fail!("styles are nested more than {MOST_NESTED} deep in this text; close some");
        }
        let mut plain = String::new();
        while !text.is_empty() {
            let before = self.spans.len();
            if let Some(length) = self.read_styled(text, style)? {
                self.spans.splice(
                    before..before,
                    (!plain.is_empty()).then(|| Span::new(std::mem::take(&mut plain), style.clone())),
                );
                text = &text[length..];
                continue;
            }
            let (token, rest) = text.split_at(token_length(text));
            plain += token
                .strip_prefix('\\')
                .filter(|sign| sign.starts_with(|c: char| c.is_ascii_punctuation()))
                .unwrap_or(token);
            text = rest;
        }
        self.spans.extend((!plain.is_empty()).then(|| Span::new(plain, style.clone())));
        self.depth -= 1;
        Ok(())
    }

    /// Reads the styled stretch that a text starts with, if it does, and gives its length.
    fn read_styled(&mut self, text: &str, style: &Style) -> Result<Option<usize>> {
        if let Some((tex, length)) = formula(text) {
            self.spans.push(Span { inline: Some((self.math)(tex)?), ..Span::new(tex, style.clone()) });
            return Ok(Some(length));
        }
        if let Some(code) = code(text) {
            self.spans.push(Span::new(code, self.changed(style.clone(), "mono")?));
            return Ok(Some(code.len() + 2));
        }
        if let Some((words, styles)) = bracketed(text) {
            let inner = styles
                .split_whitespace()
                .try_fold(style.clone(), |style, word| self.changed(style, word.trim_start_matches('.')))?;
            return self.read(words, &inner).map(|()| Some(words.len() + styles.len() + 4));
        }
        for (sign, word) in [("**", "bold"), ("*", "italic"), ("^", "superscript"), ("~", "subscript")] {
            if let Some(inside) = between(text, sign) {
                return self
                    .read(inside, &self.changed(style.clone(), word)?)
                    .map(|()| Some(inside.len() + 2 * sign.len()));
            }
        }
        Ok(None)
    }

    fn changed(&self, style: Style, word: &str) -> Result<Style> {
        let percentage = word.strip_suffix('%').and_then(|number| number.parse::<f64>().ok());
        Ok(match word {
            "bold" | "italic" => Style { font: style.font.with_style(word == "bold", word == "italic"), ..style },
            "underline" => Style { underline: true, ..style },
            "superscript" => Style { size: style.size * 0.7, rise: style.rise + style.size * 0.38, ..style },
            "subscript" => Style { size: style.size * 0.7, rise: style.rise - style.size * 0.16, ..style },
            _ if let Some(size) = percentage.filter(|size| (1.0..=10_000.0).contains(size)) => {
                Style { size: style.size * size / 100.0, ..style }
            }
            _ if let Some(font) = (self.font_named)(word) => {
                Style { font: font.with_style(style.font.weight >= crate::BOLD, style.font.italic), ..style }
            }
            _ if let Ok(color) = csscolorparser::parse(word) => {
                Style { color: Some(Vec4::from(color.to_array())), ..style }
            }
            _ => fail!(
                "{} is no style; use a colour, a font, bold, italic, underline or a size such as 150%",
                quoted(word)
            ),
        })
    }
}
