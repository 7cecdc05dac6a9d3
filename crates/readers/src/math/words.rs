//! The words of a formula that KaTeX's fonts lack. The text engine sets them, and a rule of their size holds their place.

use flyby_art::Mark;
use flyby_text::{Align, Block, Font};
use ratex_types::Color;

/// TeX's math unit, which shrinks in a subscript as letters do.
const UNITS_IN_EM: f64 = 18.0;
/// A rule is known by its colour, which has this red and its number as green and blue.
const MARKER_RED: u8 = 1;
/// The commands whose argument is text, each with whether that is bold and whether it is italic.
const TEXT_COMMANDS: [(&str, bool, bool); 6] = [
    ("\\text{", false, false),
    ("\\textrm{", false, false),
    ("\\textbf{", true, false),
    ("\\textit{", false, true),
    ("\\mathrm{", false, false),
    ("\\mbox{", false, false),
];

/// Words that have been set, with their origin at the left end of their baseline.
pub struct Words {
    pub text: String,
    pub marks: Vec<Mark>,
    pub width: f64,
}

/// How far a rule reaches above and below its baseline.
pub const HEIGHT: f64 = 0.78;
pub const DEPTH: f64 = 0.16;

/// The words that a rule of this colour stands for.
pub fn of_rule<'a>(color: &Color, all: &'a [Words]) -> Option<&'a Words> {
    let [red, green, blue] = [color.r, color.g, color.b].map(|part| (part * 255.0).round() as usize);
    all.get(green << 8 | blue).filter(|_| red == usize::from(MARKER_RED))
}

/// Gives the formula with a rule for each stretch of words that needs the engine. `is_known` tells whether KaTeX can
/// draw some notation. Unless they are marked, the rules take the colour around them.
pub fn replaced(
    mut tex: &str,
    is_known: &dyn Fn(&str) -> bool,
    is_marked: bool,
) -> Result<(String, Vec<Words>), String> {
    let mut plain = String::new();
    let mut all = Vec::new();
    while let Some(first) = tex.chars().next() {
        let command = TEXT_COMMANDS.iter().find_map(|(name, bold, italic)| {
            let inside = tex.strip_prefix(name)?.split_once('}')?.0;
            (!inside.contains(['\\', '{', '$'])).then_some((name.len() + inside.len() + 1, inside, *bold, *italic))
        });
        let foreign = tex.find(|own: char| own.is_ascii() || is_known(&own.to_string())).unwrap_or(tex.len());
        let length = match command {
            Some((length, inside, ..)) if inside.is_ascii() || is_known(&tex[..length]) => {
                plain += &tex[..length];
                length
            }
            Some((length, inside, bold, italic)) => {
                plain += &rule(inside, bold, italic, is_marked, &mut all)?;
                length
            }
            None if foreign > 0 => {
                plain += &rule(&tex[..foreign], false, false, is_marked, &mut all)?;
                foreign
            }
            None => {
                plain.push(first);
                first.len_utf8()
            }
        };
        tex = &tex[length..];
    }
    Ok((plain, all))
}

fn rule(text: &str, bold: bool, italic: bool, is_marked: bool, all: &mut Vec<Words>) -> Result<String, String> {
    let font = Font { weight: 400, ..Font::named("serif").unwrap_or_default() }.with_style(bold, italic);
    let block = Block { align: Align::Left, anchor: flyby_text::Anchor::Bottom, ..Block::plain(text, font) };
    let setting = block.set().map_err(|error| error.message().to_owned())?;
    if let Some(missing) = setting.missing {
        return Err(format!("no font has {}", flyby_base::quoted(&missing.to_string())));
    }
    let width = setting.max.x.max(0.01);
    let [lowered, across, up] = [DEPTH, width, HEIGHT + DEPTH].map(|length| length * UNITS_IN_EM);
    let marker = if is_marked { format!("\\textcolor{{#{MARKER_RED:02x}{:04x}}}", all.len()) } else { String::new() };
    let rule = format!("{{{marker}{{\\rule[-{lowered:.3}mu]{{{across:.3}mu}}{{{up:.3}mu}}}}}}");
    all.push(Words { text: text.into(), marks: setting.marks, width });
    Ok(rule)
}
