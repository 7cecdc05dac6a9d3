//! From the characters of a paragraph to runs of glyphs.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use flyby_base::Result;
use glam::DVec2;
use harfrust::{Buffer, Direction, Feature, Script, ShapeOptions, ShaperFont, Tag};
use icu_segmenter::GraphemeClusterSegmenter;
use unicode_bidi::{Direction as TextDirection, Level, ParagraphBidiInfo, get_base_direction};

use crate::font::is_blank;
use crate::layout::{Block, Span};
use crate::{Face, FaceChooser};

/// Stands in the text for a formula.
const OBJECT: char = '\u{fffc}';

/// A stretch of one span, face, script and direction.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    pub range: Range<usize>,
    pub span: &'a Span,
    pub face: Arc<Face>,
    script: Option<Script>,
    level: Level,
}

pub(crate) struct PlacedGlyph {
    pub id: u32,
    /// The offset in the text of the first character that it draws.
    pub cluster: usize,
    pub offset: DVec2,
    pub advance: f64,
}

/// An item with its glyphs, from left to right.
pub(crate) struct Run<'a> {
    pub item: Item<'a>,
    pub glyphs: Vec<PlacedGlyph>,
}

/// A paragraph's text, cut into items.
pub(crate) struct Itemised<'a> {
    pub text: String,
    pub is_right_to_left: bool,
    /// The first character that no font has.
    pub missing: Option<char>,
    items: Vec<Item<'a>>,
}

/// The level of each byte, and whether the paragraph runs from right to left.
#[inline(never)]
fn bidi_levels(text: &str) -> (Vec<Level>, bool) {
    let count = |way: TextDirection| text.split(' ').filter(|word| get_base_direction(*word) == way).count();
    // Most words decide, so that a Hebrew line may start with "DNA". A mark of direction overrules them.
    let level = match count(TextDirection::Rtl).cmp(&count(TextDirection::Ltr)) {
        _ if text.starts_with(['\u{200e}', '\u{200f}']) => None,
        Ordering::Greater => Some(Level::rtl()),
        Ordering::Less => Some(Level::ltr()),
        Ordering::Equal => None,
    };
    let info = ParagraphBidiInfo::new(text, level);
    (info.levels, info.paragraph_level.is_rtl())
}

#[inline(never)]
fn visual_order(levels: &[Level]) -> Vec<usize> {
    ParagraphBidiInfo::reorder_visual(levels)
}

/// The offset at which each cluster of characters ends.
#[inline(never)]
fn cluster_ends(text: &str) -> Vec<usize> {
    GraphemeClusterSegmenter::new().segment_str(text).skip(1).collect()
}

impl<'a> Itemised<'a> {
    /// The text starts with `mark`, which is nothing or a mark of direction.
    pub fn new(mark: &str, spans: &'a [Span], chooser: &mut FaceChooser) -> Result<Self> {
        let mut text = String::from(mark);
        let mut starts = Vec::new();
        for span in spans {
            starts.push(text.len());
            match &span.inline {
                Some(_) => text.push(OBJECT),
                None => text.extend(
                    span.text.chars().map(|c| if c.is_control() || "\u{2028}\u{2029}".contains(c) { ' ' } else { c }),
                ),
            }
        }
        let (levels, is_right_to_left) = if text.is_ascii() { (Vec::new(), false) } else { bidi_levels(&text) };

        let mut items: Vec<Item> = Vec::new();
        let mut missing = None;
        for (span, (&start, end)) in
            spans.iter().zip(starts.iter().zip(starts.iter().skip(1).copied().chain([text.len()])))
        {
            let own = span.style.font.face()?;
            let ends =
                if text[start..end].is_ascii() { (1..=end - start).collect() } else { cluster_ends(&text[start..end]) };
            let mut from = start;
            for to in ends.into_iter().map(|offset| start + offset) {
                let cluster = &text[from..to];
                let chosen = if span.inline.is_some() {
                    Some(own.clone())
                } else {
                    chooser.choose(cluster, &span.style.font, &own)?
                };
                missing = missing.or(cluster.chars().find(|c| chosen.is_none() && !is_blank(*c)));
                let mut scripts = cluster.chars().map(|c| harfrust::unicode::script(c.into()));
                let script =
                    scripts.find(|script| ![Script::COMMON, Script::INHERITED, Script::UNKNOWN].contains(script));
                let level = levels.get(from).copied().unwrap_or(Level::ltr());
                let item = Item { range: from..to, span, face: chosen.unwrap_or(own.clone()), script, level };
                match items.last_mut() {
                    Some(last) if from > start && last.goes_on_with(&item) => {
                        last.range.end = to;
                        last.script = last.script.or(script);
                    }
                    _ => items.push(item),
                }
                from = to;
            }
        }
        Ok(Self { text, is_right_to_left, missing, items })
    }

    /// Shapes a stretch of the text as one line, and gives its runs from left to right.
    pub fn shape(&self, range: Range<usize>, block: &Block) -> Vec<Run<'a>> {
        let items = &self.items[self.items.partition_point(|item| item.range.end <= range.start)..];
        let items = &items[..items.partition_point(|item| item.range.start < range.end)];
        let levels: Vec<Level> = items.iter().map(|item| item.level).collect();
        let order = if levels.iter().any(Level::is_rtl) { visual_order(&levels) } else { (0..items.len()).collect() };
        let run = |index: usize| {
            let own = items[index].range.start.max(range.start)..items[index].range.end.min(range.end);
            let item = Item { range: own, ..items[index].clone() };
            Run { glyphs: item.glyphs(&self.text, &range, block), item }
        };
        order.into_iter().map(run).collect()
    }
}

impl Item<'_> {
    pub fn is_right_to_left(&self) -> bool {
        self.level.is_rtl()
    }

    fn goes_on_with(&self, next: &Self) -> bool {
        let is_same_script = self.script.zip(next.script).is_none_or(|(own, other)| own == other);
        is_same_script && self.level == next.level && Arc::ptr_eq(&self.face, &next.face)
    }

    /// `line` is the stretch of the text that its letters may join with.
    fn glyphs(&self, text: &str, line: &Range<usize>, block: &Block) -> Vec<PlacedGlyph> {
        let size = self.span.style.size;
        if let Some(inline) = &self.span.inline {
            return vec![PlacedGlyph {
                id: 0,
                cluster: self.range.start,
                offset: DVec2::ZERO,
                advance: inline.width * size,
            }];
        }
        // Room between the letters of a joined script would tear it apart.
        let spacing = if self.script == Some(Script::ARABIC) { 0.0 } else { block.spacing };
        let wanted = [(b"tnum", block.tabular), (b"liga", spacing == 0.0), (b"chws", true)];
        let features = wanted.map(|(tag, is_on)| Feature::new(Tag::new(tag), is_on.into(), ..));

        let mut buffer = Buffer::new();
        buffer.set_pre_context(&text[line.start..self.range.start]);
        buffer.push_str(&text[self.range.clone()]);
        buffer.set_post_context(&text[self.range.end..line.end]);
        // A soft hyphen shows where a line ends with it.
        if self.range.end == line.end && line.end < text.len() && text[line.clone()].ends_with('\u{ad}') {
            buffer.push('-'.into(), self.range.len() as u32 - 2);
        }
        buffer.set_direction(if self.level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.set_script(self.script);
        let options = ShapeOptions::default().features(&features);
        if harfrust::shape(&ShaperFont::new(&self.face.font), &mut buffer, options).is_err() {
            return Vec::new();
        }

        let scale = size / self.face.em();
        let infos = buffer.glyph_infos();
        let placed = infos.iter().zip(buffer.glyph_positions()).enumerate().map(|(index, (info, position))| {
            let ends_cluster = infos.get(index + 1).is_none_or(|next| next.cluster != info.cluster);
            PlacedGlyph {
                id: info.glyph_id,
                cluster: self.range.start + info.cluster as usize,
                offset: DVec2::new(position.x_offset.into(), position.y_offset.into()) * scale,
                advance: f64::from(position.x_advance) * scale + if ends_cluster { spacing } else { 0.0 },
            }
        });
        placed.collect()
    }
}

impl Run<'_> {
    pub fn width(&self) -> f64 {
        self.glyphs.iter().map(|glyph| glyph.advance).sum()
    }

    /// The room that `spacing` has left after its last letter.
    pub fn trailing(&self, block: &Block) -> f64 {
        if self.item.script == Some(Script::ARABIC) || self.item.span.inline.is_some() { 0.0 } else { block.spacing }
    }
}
