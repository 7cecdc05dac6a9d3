//! The fonts of a file's text: those inside it, the film's own, and the bundled ones that stand in for common names.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flyby_base::quoted;
use flyby_text::{Face, FaceChooser, Family, Font};
use usvg::{FontData, FontFamily, FontKey, FontResolver, FontStyle};

use super::css::{self, Declaration};
use super::style::Style;

/// Names that a bundled font stands for. Arimo, Tinos and Cousine have the widths of the first of theirs.
const STAND_INS: [(&str, &[&str]); 4] = [
    ("arial", &["helvetica", "helvetica neue", "arialmt", "liberation sans", "sans", "sans-serif"]),
    ("serif", &["times new roman", "timesnewromanpsmt", "liberation serif", "ui-serif"]),
    ("mono", &["courier", "courier new", "liberation mono", "ui-monospace"]),
    ("inter", &["system-ui", "ui-sans-serif", "-apple-system"]),
];
const SERIFS: [&str; 8] = ["times", "georgia", "garamond", "cambria", "palatino", "minion", "stix", "roman"];
const MONOSPACES: [&str; 5] = ["mono", "courier", "code", "consol", "menlo"];

#[derive(Default)]
pub struct Fonts(Mutex<State>);

#[derive(Default)]
struct State {
    /// Faces that are not bundled, each with a name that it goes by.
    own: Vec<(String, Arc<Face>)>,
    /// Those that usvg has been given. A key is an index.
    given: Vec<Arc<Face>>,
    has_text: bool,
    missing: BTreeSet<String>,
    failure: Option<String>,
}

impl Fonts {
    pub fn new(files: &[(&str, &serde_bytes::Bytes)]) -> Self {
        let faces = files.iter().filter_map(|(name, file)| Some((name, Arc::new(Face::open(file.to_vec()).ok()?))));
        let own = faces.flat_map(|(name, face)| [((*name).into(), face.clone()), (face.family(), face)]).collect();
        Self(Mutex::new(State { own, ..State::default() }))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the font of a `@font-face` rule, if the rule holds its file.
    pub fn add_embedded(&self, rule: &[Declaration]) {
        let value = |name: &str| rule.iter().rfind(|own| own.name == name).map(|own| own.value);
        let face = |source: &str| {
            let address = css::call(source, "url")?.1.trim().trim_matches(['"', '\'']);
            Face::open(data_url::DataUrl::process(address).ok()?.decode_to_vec().ok()?.0).ok()
        };
        if let Some((name, face)) =
            value("font-family").zip(value("src").and_then(|list| css::split(list, ',').find_map(face)))
        {
            self.state().own.push((name.trim_matches(['"', '\'']).into(), Arc::new(face)));
        }
    }

    /// Whether the file has text, and what was missing for it. It fails if a bundled font could not be had.
    pub fn finish(self) -> Result<(bool, BTreeSet<String>), String> {
        let state = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        state.failure.map_or(Ok((state.has_text, state.missing)), Err)
    }

    pub fn note_missing(&self, character: char) {
        self.state().missing.insert(format!("the character {}, which no font has", quoted(&character.to_string())));
    }

    pub fn of_style(&self, style: &Style) -> Font {
        let weight = match style.inherited("font-weight") {
            "bold" | "bolder" => flyby_text::BOLD,
            other => other.parse().unwrap_or(400),
        };
        let families = svgtypes::parse_font_families(style.inherited("font-family")).unwrap_or_default();
        self.font(&families, weight, !["", "normal"].contains(&style.inherited("font-style")))
    }

    fn font(&self, families: &[FontFamily], weight: u16, italic: bool) -> Font {
        let mut state = self.state();
        state.has_text = true;
        let names: Vec<String> =
            families.iter().map(|family| family.to_string().trim_matches('"').to_owned()).collect();
        let family = |name: &String| {
            let own: Arc<[_]> =
                state.own.iter().filter(|own| own.0.eq_ignore_ascii_case(name)).map(|own| own.1.clone()).collect();
            let stand_in = STAND_INS.iter().find(|(_, names)| names.contains(&&*name.to_lowercase()));
            if own.is_empty() {
                Font::named(stand_in.map_or(name, |own| own.0)).map(|font| font.family)
            } else {
                Some(Family::Own(own))
            }
        };
        if let Some(family) = names.iter().find_map(family) {
            return Font { family, weight, italic };
        }
        let first = names.first().map_or("times".into(), |name| name.to_lowercase());
        let is_among = |words: &[&str]| words.iter().any(|word| first.contains(word));
        let kind = match () {
            () if is_among(&MONOSPACES) => "mono",
            () if is_among(&SERIFS) || (first.contains("serif") && !first.contains("sans")) => "serif",
            () => "arial",
        };
        state.missing.extend(
            names.first().map(|name| format!("its font {}; bring that in with use, above this line", quoted(name))),
        );
        // Illustrator names a face, such as MyriadPro-Bold, and not a family.
        let font = Font { weight, italic, ..Font::named(kind).unwrap_or_default() };
        font.with_style(first.contains("bold"), first.contains("italic") || first.ends_with("-it"))
    }

    fn of_usvg(&self, font: &usvg::Font) -> Font {
        self.font(font.families(), font.weight(), font.style() != FontStyle::Normal)
    }

    fn key(&self, face: flyby_base::Result<Option<Arc<Face>>>) -> Option<FontKey> {
        let mut state = self.state();
        let face = face.inspect_err(|error| state.failure = Some(error.message().into())).ok()??;
        let known = state.given.iter().position(|given| Arc::ptr_eq(&given.file, &face.file));
        state.given.extend(known.is_none().then_some(face));
        Some(FontKey(known.unwrap_or(state.given.len() - 1) as u64))
    }
}

impl FontResolver for Fonts {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        self.key(self.of_usvg(font).face().map(Some))
    }

    fn select_fallback(&self, character: char, font: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        let font = self.of_usvg(font);
        let text = character.to_string();
        let key = self.key(font.face().and_then(|own| FaceChooser::for_text(&text)?.choose(&text, &font, &own)));
        if key.is_none() {
            self.note_missing(character);
        }
        key
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData { data: self.state().given.get(key.0 as usize)?.file.clone(), index: 0 })
    }
}
