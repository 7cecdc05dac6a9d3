//! Fonts as a film names them, and the face that draws each character.

use std::sync::Arc;

use flyby_base::Result;

use crate::Face;
use crate::bundled::{self, EMOJI, JAPANESE, KOREAN, SANS, SIMPLIFIED_CHINESE, TRADITIONAL_CHINESE};

pub const BOLD: u16 = 700;

#[derive(Clone)]
pub enum Family {
    Bundled(&'static str),
    /// The user's faces of one family. There is at least one.
    Own(Arc<[Arc<Face>]>),
}

#[derive(Clone)]
pub struct Font {
    pub family: Family,
    pub weight: u16,
    pub italic: bool,
}

impl Default for Font {
    /// Inter's medium weight holds up in video better than its regular one.
    fn default() -> Self {
        Self { family: Family::Bundled(SANS), weight: 500, italic: false }
    }
}

/// How badly a weight and a slant stand in for those that are wanted. Of two weights as near, CSS takes the extreme one.
pub(crate) fn unlikeness(own: (u16, bool), wanted: (u16, bool)) -> u32 {
    let is_inwards = (own.0 > wanted.0) != (wanted.0 > 500);
    10_000 * u32::from(own.1 != wanted.1) + 2 * u32::from(own.0.abs_diff(wanted.0)) + u32::from(is_inwards)
}

impl Font {
    /// The names that films use, each with its family.
    const NAMED: [(&str, &str); 10] = [
        ("sans", SANS),
        ("serif", "Tinos"),
        ("mono", "Cousine"),
        ("monospace", "Cousine"),
        ("arial", "Arimo"),
        ("times", "Tinos"),
        ("chinese", SIMPLIFIED_CHINESE),
        ("traditional-chinese", TRADITIONAL_CHINESE),
        ("japanese", JAPANESE),
        ("korean", KOREAN),
    ];

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        Self::NAMED.iter().map(|(name, _)| *name)
    }

    /// A bundled font, by its short name or that of its family.
    pub fn named(name: &str) -> Option<Self> {
        let short = Self::NAMED.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, family)| *family);
        Some(Self { family: Family::Bundled(short.or_else(|| bundled::family_named(name))?), ..Self::default() })
    }

    /// A user's face, which takes its other styles from those of `others` that are of its family.
    pub fn own<'a>(face: &'a Arc<Face>, others: impl Iterator<Item = &'a Arc<Face>>) -> Self {
        let family = face.family();
        let members = [face].into_iter().chain(others.filter(|other| other.family() == family));
        Self { family: Family::Own(members.cloned().collect()), weight: face.weight, italic: face.italic }
    }

    pub fn with_style(self, bold: bool, italic: bool) -> Self {
        Self { weight: if bold { self.weight.max(BOLD) } else { self.weight }, italic: self.italic || italic, ..self }
    }

    /// The face that draws all that it can.
    pub fn face(&self) -> Result<Arc<Face>> {
        match &self.family {
            Family::Bundled(family) => self.bundled(family),
            Family::Own(faces) => {
                let wanted = (self.weight, self.italic);
                let nearest = faces.iter().min_by_key(|face| unlikeness((face.weight, face.italic), wanted));
                Ok(nearest.unwrap_or(&faces[0]).styled(self.weight, self.italic))
            }
        }
    }

    fn bundled(&self, family: &str) -> Result<Arc<Face>> {
        bundled::face(family, self.weight, self.italic)
    }
}

/// Finds a face for each cluster of characters of one text.
pub struct FaceChooser {
    /// The family in whose manner the text's ideographs are drawn.
    ideographs: &'static str,
    /// The face that last stood in, with the style that it has. Punctuation stays in it.
    last: Option<((u16, bool), Arc<Face>)>,
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

/// Whether a character takes no glyph, or one that the shaper makes up.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0000}'..='\u{e0fff}'
        )
}

impl FaceChooser {
    /// The same ideograph has a form in each language. Kana or Hangul in a text tell which is meant, and so does a
    /// character that only one of them has.
    pub fn for_text(text: &str) -> Result<Self> {
        let mut ideographs = SIMPLIFIED_CHINESE;
        if text.contains(|character| matches!(character, '\u{3041}'..='\u{30fa}' | '\u{ff66}'..='\u{ff9d}')) {
            ideographs = JAPANESE;
        } else if text.contains(is_ideograph) {
            for family in [SIMPLIFIED_CHINESE, TRADITIONAL_CHINESE, JAPANESE] {
                let face = Font::default().bundled(family)?;
                if text.chars().filter(|character| is_ideograph(*character)).all(|character| face.has(character)) {
                    ideographs = family;
                    break;
                }
            }
        } else if text.contains(|character| matches!(character, '\u{ac00}'..='\u{d7a3}')) {
            ideographs = KOREAN;
        }
        Ok(Self { ideographs, last: None })
    }

    /// The face for a cluster, which is the font's `own` if that has it. Gives nothing if no face has.
    pub fn choose(&mut self, cluster: &str, font: &Font, own: &Arc<Face>) -> Result<Option<Arc<Face>>> {
        let has_all = |face: &Face| cluster.chars().all(|character| face.has(character) || is_blank(character));
        let Some(first) = cluster.chars().find(|character| !is_blank(*character)) else { return Ok(Some(own.clone())) };
        let is_joined_emoji = cluster.contains('\u{200d}') && cluster.contains(|character| character >= '\u{1f000}');
        let wants_emoji = is_joined_emoji || cluster.contains(['\u{fe0f}', '\u{20e3}']);
        let is_own_emoji = || matches!(font.family, Family::Own(_)) && first >= '\u{2000}' && has_all(own);
        if wants_emoji && !is_own_emoji() {
            let face = font.bundled(EMOJI)?;
            if face.has(first) {
                return Ok(Some(face));
            }
        }
        if has_all(own) {
            return Ok(Some(own.clone()));
        }
        let sans = font.bundled(SANS)?;
        if has_all(&sans) {
            return Ok(Some(sans));
        }

        let style = (font.weight, font.italic);
        let is_letter = first.is_alphanumeric();
        if let Some((_, face)) = self.last.as_ref().filter(|(own, face)| *own == style && !is_letter && has_all(face)) {
            return Ok(Some(face.clone()));
        }
        let unknown = cluster.chars().find(|character| !sans.has(*character) && !is_blank(*character)).unwrap_or(first);
        let is_east_asian = matches!(unknown, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe4f}' | '\u{ff00}'..='\u{ffef}');
        let mut partial = own.has(first).then(|| own.clone());
        for family in is_east_asian.then_some(self.ideographs).into_iter().chain(bundled::families_for(unknown)) {
            let face = font.bundled(family)?;
            if has_all(&face) {
                self.last = Some((style, face.clone()));
                return Ok(Some(face));
            }
            partial = partial.or(face.has(first).then_some(face));
        }
        Ok(partial)
    }
}
