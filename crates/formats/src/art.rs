//! SVG files and TeX formulas, as cels.

use std::sync::Arc;

use flyby_art::reading::{self, Answer, Reading, Request};
use flyby_art::{Mark, Marks};
use flyby_base::asset::AssetId;
use flyby_base::{Cache, Cached, Error, Result};
use flyby_drawing::{Artwork, Cel};
use flyby_text::{Face, Inline};
use glam::{DAffine2, DVec2};
use serde_bytes::Bytes;

use super::model::NamedFiles;
use super::{export, guard, image, readers};

/// A formula's strokes keep this near its curves, in ems. Those of a file keep within a share of its page's diagonal.
const MATH_TOLERANCE: f64 = 4e-4;
const PAGE_TOLERANCE: f64 = 4e-5;
/// KaTeX's letters are small for their size, so beside other letters they are enlarged.
const INLINE_SCALE: f64 = 1.15;

/// The film's own fonts, each after its name there.
pub type OwnFonts = [(String, Arc<Face>)];

/// A drawing from a file, with y up, and the origin in the middle of its page.
pub struct Art {
    pub cel: Cel,
    pub artwork: Arc<Artwork>,
    pub page: DVec2,
    /// For a formula, how far its page reaches below its baseline.
    depth: f64,
    /// What its passes name, each with its number of pixels if it is an image.
    pub assets: Vec<(AssetId, Arc<[u8]>, usize)>,
    pub skipped: Vec<String>,
    /// Whether other fonts could change it.
    pub has_text: bool,
}

impl Cached for Art {
    fn bytes(&self) -> usize {
        self.cel.points() * 80
    }
}

fn ask(kind: &str, request: &Request) -> Result<Reading> {
    let answer: Option<Answer> = reading::unpack(&readers::read_art(kind, &reading::pack(request))?);
    answer.unwrap_or(Err("its reader gave no answer".into())).map_err(Error::new)
}

fn art_of(reading: Reading, trace: impl FnOnce(Vec<Mark>) -> Arc<Artwork>) -> Result<Art> {
    let Reading { marks, page, depth, skipped, has_text, .. } = reading;
    let artwork = trace(marks);
    let cel = artwork.cel();
    cel.check()?;
    Ok(Art { cel, artwork, page, depth, assets: Vec::new(), skipped, has_text })
}

pub(crate) fn svg(bytes: &[u8], fonts: &OwnFonts, neighbours: &mut NamedFiles) -> Result<Art> {
    let fonts = fonts.iter().map(|(name, face)| (&**name, Bytes::new(&face.file))).collect();
    let request = Request { file: Bytes::new(bytes), fonts, linked: None };
    let mut reading = ask("svg", &request)?;
    if !reading.wanted.is_empty() {
        let mut find = |link: &str| neighbours.get(&percent_encoding::percent_decode_str(link).decode_utf8_lossy());
        let files: Vec<_> = reading.wanted.iter().filter_map(|link| Some((link.clone(), find(link)?))).collect();
        let linked = Some(files.iter().map(|(link, file)| (&**link, Bytes::new(&file.bytes))).collect());
        reading = ask("svg", &Request { linked, ..request })?;
    }

    let mut assets = Vec::new();
    for (id, file) in std::mem::take(&mut reading.images) {
        assets.push(match image::decode(&file, image::Meaning::Numbers) {
            Ok(decoded) => (id, file.into_vec().into(), decoded.width() as usize * decoded.height() as usize),
            Err(error) => {
                reading.skipped.push(format!("one of its images, since {error}"));
                (id, export::png::encode(1, 1, &[[[0]; 4]], true).into(), 1)
            }
        });
    }
    let encoded = flyby_art::encode(&reading.marks);
    let id = AssetId::of_bytes(&encoded);
    let stored = Marks::Stored { id: id.clone(), images: assets.iter().map(|(id, ..)| id.clone()).collect() };
    assets.push((id, encoded.into(), 0));
    let tolerance = reading.page.length() * PAGE_TOLERANCE;
    // An editor's own names end in a number, and mean nothing.
    let art = art_of(reading, |marks| {
        Artwork::new(marks, Some(stored), tolerance, &|name| name.ends_with(char::is_alphabetic))
    })?;
    Ok(Art { assets, ..art })
}

/// One em high.
pub fn math(tex: &str, cache: &Cache) -> Result<Arc<Art>> {
    let read = || {
        let reading = ask("math", &Request { file: Bytes::new(tex.as_bytes()), fonts: Vec::new(), linked: None })?;
        let terms = reading.terms.iter().map(|term| term.as_deref().map(Into::into)).collect();
        art_of(reading, |marks| Artwork::formula(marks, terms, MATH_TOLERANCE))
    };
    cache.get_or_build(&tex, || guard::reading(&AssetId::of_bytes(tex.as_bytes()), read))
}

/// A formula as it stands in a line of text.
pub fn inline_math(tex: &str, cache: &Cache) -> Result<Inline> {
    let art = math(&format!("\\textstyle {tex}"), cache)?;
    let placing = DAffine2::from_scale(DVec2::splat(INLINE_SCALE))
        * DAffine2::from_translation(art.page / 2.0 - DVec2::Y * art.depth);
    let mut marks = Vec::new();
    flyby_art::visit_all(art.artwork.marks(), &mut |mark| {
        marks.extend(matches!(mark, Mark::Shape(_)).then(|| mark.clone()));
    });
    marks.iter_mut().for_each(|mark| mark.transform(&placing));
    let [width, height, depth] = [art.page.x, art.page.y - art.depth, art.depth].map(|length| length * INLINE_SCALE);
    Ok(Inline { marks, width, height, depth })
}
