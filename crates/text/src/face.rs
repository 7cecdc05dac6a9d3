//! One font file at one weight and slant, and the outlines of its glyphs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flyby_art::{Mark, Outline};
use flyby_base::{Error, Result, fail};
use glam::Vec2;
use kurbo::{PathEl, Point};
use read_fonts::TableProvider;
use read_fonts::model::attribute::Style;
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions, PathElement};
use read_fonts::model::{Font, Variation};
use read_fonts::ps::cff::CffFontRef;
use read_fonts::types::{GlyphId, NameId, Tag};

use crate::{color_glyphs, host};

/// How far a made-up italic leans, and how far a made-up bold grows on each side, in ems.
const SLANT: f32 = 0.2;
const EMBOLDENING: f32 = 0.018;

type WeightAndSlant = (u16, bool);

pub struct Face {
    pub(crate) font: Font,
    /// The plain OpenType file.
    pub file: Arc<Vec<u8>>,
    pub weight: u16,
    pub italic: bool,
    /// The font has no such style, so it is made from the one that it has.
    emboldened: bool,
    slanted: bool,
    outlines: Mutex<HashMap<u32, Arc<Outline>>>,
    styles: Mutex<Vec<(WeightAndSlant, Arc<Face>)>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Face {
    /// Reads a TrueType, OpenType, WOFF or WOFF2 file. Of a collection, it takes the first font.
    pub fn open(file: Vec<u8>) -> Result<Self> {
        let damaged = || Error::new("it is no font, or is damaged; download it again, as TTF, OTF or WOFF2");
        let file = Arc::new(if file.starts_with(b"wOF") { host::unpack(&file).ok_or_else(damaged)? } else { file });
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = file.clone();
        let font = Font::new(shared, 0).filter(|font| font.units_per_em() > 0).ok_or_else(damaged)?;
        let tables = font.tables();
        if tables.cmap().is_err() || tables.hmtx().is_err() {
            return Err(damaged());
        }
        if tables.cff().is_err() && tables.cff2().is_err() && tables.glyf().is_err() {
            fail!(
                "its letters are bitmaps or are cut off, and Flyby draws outlines; use a whole TTF, OTF or WOFF2 font"
            );
        }
        let attributes = font.default_attributes();
        let is_variable = font.axes().get_by_tag(Tag::new(b"wght"));
        // The default of a variable font is often its thinnest.
        let weight =
            is_variable.map_or(attributes.weight.value(), |axis| 400_f32.min(axis.max_value()).max(axis.min_value()));
        Ok(Self::new(font, file, weight as u16, attributes.style != Style::Normal))
    }

    fn new(font: Font, file: Arc<Vec<u8>>, weight: u16, italic: bool) -> Self {
        let outlines = Mutex::default();
        Self { font, file, weight, italic, emboldened: false, slanted: false, outlines, styles: Mutex::default() }
    }

    /// The name of its family, as its file has it.
    pub fn family(&self) -> String {
        let names = self.font.names();
        let name = names.get(NameId::TYPOGRAPHIC_FAMILY_NAME).or_else(|| names.get(NameId::FAMILY_NAME));
        name.and_then(|name| name.english_or_first()).map(|name| name.name().chars().collect()).unwrap_or_default()
    }

    pub fn characters(&self) -> usize {
        self.font.charmap().unicodes().count()
    }

    pub fn has(&self, character: char) -> bool {
        self.font.charmap().map_unicode(character).is_some_and(|glyph| glyph != GlyphId::NOTDEF)
    }

    /// Whether its file alone would draw it otherwise.
    pub fn is_made_up(&self) -> bool {
        self.emboldened || self.slanted
    }

    /// The font's own units in an em.
    pub(crate) fn em(&self) -> f64 {
        self.font.units_per_em().into()
    }

    /// The height of a capital, in ems.
    pub fn capital(&self) -> f64 {
        let stated = self.font.tables().os2().ok().and_then(|table| table.s_cap_height()).filter(|height| *height > 0);
        stated.map_or(0.7, |height| f64::from(height) / self.em())
    }

    /// How far its lines reach above and below their baselines, in ems.
    pub fn extent(&self) -> (f64, f64) {
        let share = |units: i16| f64::from(units) / self.em();
        let table = self.font.tables().hhea();
        table.map_or((0.9, 0.2), |table| (share(table.ascender().to_i16()), -share(table.descender().to_i16())))
    }

    /// The same face in a style: by its axes if it has them, or else thickened and leant.
    pub(crate) fn styled(self: &Arc<Self>, weight: u16, italic: bool) -> Arc<Self> {
        let axes = self.font.axes();
        let heaviest = axes.get_by_tag(Tag::new(b"wght")).map_or(self.weight, |axis| axis.max_value() as u16);
        let leans_itself = [b"ital", b"slnt"].iter().any(|tag| axes.get_by_tag(Tag::new(tag)).is_some());
        let emboldened = weight >= 600 && heaviest < 600;
        let slanted = italic && !self.italic && !leans_itself;
        if axes.is_empty() && !emboldened && !slanted {
            return self.clone();
        }
        let mut styles = locked(&self.styles);
        if let Some((_, known)) = styles.iter().find(|(style, _)| *style == (weight, italic)) {
            return known.clone();
        }
        let lean = f32::from(italic);
        let variations = [(b"wght", f32::from(weight)), (b"ital", lean), (b"slnt", -12.0 * lean)];
        let variations = variations.map(|(tag, value)| Variation::new(Tag::new(tag), value));
        let font = self.font.instance_builder().variations(variations).build();
        let face = Arc::new(Self { emboldened, slanted, ..Self::new(font, self.file.clone(), weight, italic) });
        styles.push(((weight, italic), face.clone()));
        face
    }

    /// The marks of a glyph that has colours of its own, in the font's units.
    pub(crate) fn colored(&self, glyph: u32) -> Option<Vec<Mark>> {
        self.font.tables().colr().is_ok().then(|| color_glyphs::marks(self, GlyphId::new(glyph))).flatten()
    }

    /// A glyph's outline in this style, in the font's units.
    pub(crate) fn outline(&self, glyph: u32) -> Arc<Outline> {
        let build = || {
            let mut outline = self.plain_outline(GlyphId::new(glyph));
            if self.emboldened {
                outline.thicken(EMBOLDENING * self.em() as f32);
            }
            if self.slanted {
                outline.points_mut().iter_mut().for_each(|point| *point += Vec2::X * (SLANT * point.y));
            }
            Arc::new(outline)
        };
        locked(&self.outlines).entry(glyph).or_insert_with(build).clone()
    }

    pub(crate) fn plain_outline(&self, glyph: GlyphId) -> Outline {
        let mut path: Vec<PathElement> = Vec::new();
        // The default font's outlines are read directly, so that the first picture need not wait for the general reader.
        if self.draw_compact(glyph, &mut path).is_none() {
            path.clear();
            self.draw_any(glyph, &mut path);
        }
        let point = |x: f32, y: f32| Point::new(x.into(), y.into());
        let step = |element: PathElement| match element {
            PathElement::MoveTo { x, y } => PathEl::MoveTo(point(x, y)),
            PathElement::LineTo { x, y } => PathEl::LineTo(point(x, y)),
            PathElement::QuadTo { cx0, cy0, x, y } => PathEl::QuadTo(point(cx0, cy0), point(x, y)),
            PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                PathEl::CurveTo(point(cx0, cy0), point(cx1, cy1), point(x, y))
            }
            PathElement::Close => PathEl::ClosePath,
        };
        path.into_iter().map(step).collect()
    }

    fn draw_compact(&self, glyph: GlyphId, path: &mut Vec<PathElement>) -> Option<()> {
        let table = self.font.tables().cff().ok()?;
        let outlines =
            CffFontRef::new(table.offset_data().as_bytes(), 0, Some(self.font.units_per_em().into())).ok()?;
        let subfont = outlines.subfont(outlines.subfont_index(glyph)?, &[]).ok()?;
        outlines.draw(&subfont, glyph, &[], None, path).ok().map(drop)
    }

    #[inline(never)]
    fn draw_any(&self, glyph: GlyphId, path: &mut Vec<PathElement>) -> Option<()> {
        let outline = self.font.outline_glyphs().get(glyph)?;
        outline.draw(&DrawOptions::default(), DrawMemory::Scratch, path).ok().map(drop)
    }
}
