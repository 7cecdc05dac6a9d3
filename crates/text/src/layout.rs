//! Breaks paragraphs into lines, and places those.

use std::ops::Range;

use flyby_art::Mark;
use flyby_base::Result;
use glam::{DVec2, Vec4};

use crate::shaping::{Itemised, Run};
use crate::{FaceChooser, Font, SetLine, Setting, breaks};

/// How far each level of a list is set in.
const INDENT: f64 = 1.4;
/// A line may be too long by this many ems, so that a text fits the rounded width that was measured for it.
const SLACK: f64 = 2e-4;
/// The room between an item's marker and its text.
const MARKER_GAP: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Align {
    Left,
    Center,
    Right,
}

/// The part of a block that is at its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    /// The top of the first line's capitals.
    Top,
    /// Halfway between that and the last baseline.
    Middle,
    Bottom,
}

#[derive(Clone)]
pub struct Style {
    pub font: Font,
    pub size: f64,
    /// Without one, it takes the colour that the text is drawn in.
    pub color: Option<Vec4>,
    /// How far it stands above the baseline.
    pub rise: f64,
    pub underline: bool,
}

/// Art that stands in a line as a word does. Its origin is at the left end of its baseline.
#[derive(Clone)]
pub struct Inline {
    pub marks: Vec<Mark>,
    pub width: f64,
    pub height: f64,
    pub depth: f64,
}

#[derive(Clone)]
pub struct Span {
    pub text: String,
    pub style: Style,
    /// It is drawn in place of the text.
    pub inline: Option<Inline>,
    /// A number by which its runs can be found again.
    pub tag: usize,
}

#[derive(Clone, Default)]
pub struct Paragraph {
    pub spans: Vec<Span>,
    /// For an item of a list, its bullet or number, and how many lists lie around its own.
    pub item: Option<(Span, usize)>,
}

pub struct Block {
    pub paragraphs: Vec<Paragraph>,
    /// The font whose capitals place the block.
    pub font: Font,
    /// Lines wrap at this width. A word that is longer stays whole.
    pub width: f64,
    pub align: Align,
    pub anchor: Anchor,
    /// The distance from one baseline to the next.
    pub line_height: f64,
    /// More room between letters.
    pub spacing: f64,
    /// All digits are equally wide, so that a running number does not shake.
    pub tabular: bool,
}

struct Line<'a> {
    text: String,
    runs: Vec<Run<'a>>,
    width: f64,
    /// For a line of a list, how far its text is from the edge where it starts, and its marker if it has one.
    indent: Option<f64>,
    marker: Vec<Run<'a>>,
    is_right_to_left: bool,
    paragraph: usize,
}

impl Style {
    pub fn of(font: Font) -> Self {
        Self { font, size: 1.0, color: None, rise: 0.0, underline: false }
    }
}

impl Span {
    pub fn new(text: impl Into<String>, style: Style) -> Self {
        Self { text: text.into(), style, inline: None, tag: 0 }
    }
}

impl Block {
    pub const LINE_HEIGHT: f64 = 1.25;

    /// Centred text in which each character stands for itself, and which does not wrap.
    pub fn plain(text: &str, font: Font) -> Self {
        let paragraph = |line: &str| Paragraph { spans: vec![Span::new(line, Style::of(font.clone()))], item: None };
        Self {
            paragraphs: text.lines().map(paragraph).collect(),
            font,
            width: f64::INFINITY,
            align: Align::Center,
            anchor: Anchor::Middle,
            line_height: Self::LINE_HEIGHT,
            spacing: 0.0,
            tabular: false,
        }
    }

    pub fn set(&self) -> Result<Setting> {
        let all_text: String = self.paragraphs.iter().flat_map(|own| &own.spans).map(|span| &*span.text).collect();
        let mut chooser = FaceChooser::for_text(&all_text)?;
        let mut setting = Setting::default();
        let lines = self.lines(&mut chooser, &mut setting.missing)?;
        let capital = self.font.face()?.capital();
        let block_width = lines.iter().map(|line| line.width + line.indent.unwrap_or(0.0)).fold(0.0, f64::max);
        let share = f64::from(self.align as u8) / 2.0;

        // Half of the room that is not a capital's lies above each line, and half below.
        let half_leading = (self.line_height - capital) / 2.0;
        let mut baselines = Vec::new();
        let mut bottom = half_leading;
        for line in &lines {
            let (above, below) = line.reach(capital, half_leading);
            baselines.push(bottom - above);
            bottom -= above + below;
        }
        let height = -bottom - half_leading;
        let lift = height * f64::from(self.anchor as u8) / 2.0;
        setting.min = DVec2::new(-block_width * share, lift - height);
        setting.max = DVec2::new(block_width * (1.0 - share), lift);

        for (line, baseline) in lines.into_iter().zip(baselines) {
            let left = match line.indent {
                Some(indent) if line.is_right_to_left => setting.max.x - indent - line.width,
                Some(indent) => setting.min.x + indent,
                None => -line.width * share,
            };
            let marker_left = match line.is_right_to_left {
                true => left + line.width + MARKER_GAP,
                false => left - MARKER_GAP - self.width_of(&line.marker),
            };
            setting.add(&line.marker, DVec2::new(marker_left, baseline + lift), line.is_right_to_left);
            setting.add(&line.runs, DVec2::new(left, baseline + lift), line.is_right_to_left);
            setting.lines.push(SetLine {
                text: line.text,
                width: line.width,
                baseline: baseline + lift,
                paragraph: line.paragraph,
                is_right_to_left: line.is_right_to_left,
            });
        }
        Ok(setting)
    }

    fn width_of(&self, runs: &[Run]) -> f64 {
        runs.iter().map(Run::width).sum::<f64>() - runs.last().map_or(0.0, |run| run.trailing(self))
    }

    fn lines(&self, chooser: &mut FaceChooser, missing: &mut Option<char>) -> Result<Vec<Line<'_>>> {
        let texts = self.paragraphs.iter().map(|paragraph| Itemised::new("", &paragraph.spans, chooser));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        // The markers of a list stand in one column, on the side where most of its text starts.
        let items = self.paragraphs.iter().zip(&texts).filter(|(paragraph, _)| paragraph.item.is_some());
        let vote = |text: &Itemised| text.text.chars().count() as isize * if text.is_right_to_left { 1 } else { -1 };
        let lists_from_right = items.map(|(_, text)| vote(text)).sum::<isize>() > 0;
        let mut markers = Vec::new();
        for paragraph in &self.paragraphs {
            let marker = paragraph.item.as_ref().map_or(&[][..], |(marker, _)| std::slice::from_ref(marker));
            let marker = Itemised::new(if lists_from_right { "\u{200f}" } else { "" }, marker, chooser)?;
            markers.push(marker.shape(0..marker.text.len(), self));
        }
        let marker_room = markers.iter().map(|marker| self.width_of(marker)).fold(0.0, f64::max) + MARKER_GAP;

        let mut lines = Vec::new();
        for (index, ((paragraph, itemised), mut marker)) in self.paragraphs.iter().zip(texts).zip(markers).enumerate() {
            *missing = missing.or(itemised.missing);
            let indent = paragraph.item.as_ref().map(|(_, depth)| marker_room + INDENT * *depth as f64);
            let room = self.width + SLACK - indent.unwrap_or(0.0);
            let whole = itemised.shape(0..itemised.text.len(), self);
            let pieces = match self.width_of(&whole) <= room {
                true => vec![(0..itemised.text.len(), whole)],
                false => {
                    let ranges = self.wrapped(&itemised.text, &whole, room)?.into_iter();
                    ranges.map(|range| (range.clone(), itemised.shape(range, self))).collect()
                }
            };
            lines.extend(pieces.into_iter().map(|(range, runs)| Line {
                text: itemised.text[range].into(),
                width: self.width_of(&runs),
                runs,
                paragraph: index,
                indent,
                marker: std::mem::take(&mut marker),
                is_right_to_left: if indent.is_some() { lists_from_right } else { itemised.is_right_to_left },
            }));
        }
        Ok(lines)
    }

    /// Fills each line with as much as fits. The spaces at which it ends belong to no line.
    fn wrapped(&self, text: &str, runs: &[Run], room: f64) -> Result<Vec<Range<usize>>> {
        // The width of all that comes before each offset.
        let mut reached = vec![0.0; text.len() + 1];
        runs.iter().flat_map(|run| &run.glyphs).for_each(|glyph| reached[glyph.cluster + 1] += glyph.advance);
        for index in 1..reached.len() {
            reached[index] += reached[index - 1];
        }
        let trimmed =
            |range: Range<usize>| range.start..range.start + text[range].trim_end_matches([' ', '\u{3000}']).len();
        let mut lines = Vec::new();
        let mut line = 0..0;
        for end in breaks::opportunities(text)? {
            let longer = trimmed(line.start..end);
            if reached[longer.end] - reached[longer.start] - self.spacing > room + 1e-9
                && !trimmed(line.clone()).is_empty()
            {
                lines.push(trimmed(line.clone()));
                line.start = line.end;
            }
            line.end = end;
        }
        lines.push(trimmed(line));
        Ok(lines)
    }
}

impl Line<'_> {
    /// The room that it takes above its baseline, and below. Larger letters and tall formulas take more.
    fn reach(&self, capital: f64, half_leading: f64) -> (f64, f64) {
        let mut above = capital + half_leading;
        let mut below = half_leading;
        for span in self.runs.iter().map(|run| run.item.span) {
            let size = span.style.size;
            let (height, depth) = span.inline.as_ref().map_or((0.0, 0.0), |inline| (inline.height, inline.depth));
            above = above.max(size * (capital + half_leading)).max(size * (height + 0.12));
            below = below
                .max(size * half_leading)
                .max(size * (depth + 0.12) * f64::from(depth > 0.0) + half_leading.min(0.0));
        }
        (above, below)
    }
}
