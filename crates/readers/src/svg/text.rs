//! Sets a `text` element with the film's engine, and writes it as paths.
//!
//! usvg places letters in more ways, such as along a path, with the same shaper and fonts. But it cannot mix fonts within
//! a line, knows no right-to-left paragraph, and makes up no bold. Text that needs any of that is set here.

use flyby_art::svg::{self, matrix, path_data};
use flyby_art::{Mark, Source};
use flyby_text::{Align, Block, Paragraph, Setting, Span};
use glam::{DAffine2, DVec2};
use usvg::roxmltree::Node;

use super::plain::{WORDS, Writer};
use super::style::Style;

const MOST_DEPTH: usize = 32;

/// Words of one style, with the styles of the elements that lie between them and the `text`.
struct Piece {
    words: String,
    styles: Vec<Style>,
    /// Where it starts, on each axis for which that is given; and how far it is shifted.
    place: [Option<f64>; 2],
    shift: DVec2,
}

/// The style of each stretch of words inside an element, in order.
fn pieces(writer: &Writer, node: Node, styles: &mut Vec<Style>, found: &mut Vec<Piece>) {
    let Some(style) = styles.last().filter(|_| styles.len() < MOST_DEPTH).cloned() else { return };
    let lengths = |names: [&str; 2]| [0, 1].map(|axis| style.length(names[axis], writer.viewport[axis]));
    let shift = DVec2::from(lengths(["dx", "dy"]).map(|length| length.unwrap_or(0.0)));
    found.push(Piece { words: String::new(), styles: styles.clone(), place: lengths(["x", "y"]), shift });
    for child in node.children() {
        if ["tspan", "a"].contains(&child.tag_name().name()) {
            styles.push(style.of(child, &writer.sheet, ""));
            if styles.last().is_some_and(|own| own.get("display") != Some("none")) {
                pieces(writer, child, styles, found);
            }
            styles.pop();
        } else if let Some(words) = child.text().filter(|_| child.is_text()) {
            found.push(Piece { words: words.into(), styles: styles.clone(), place: [None; 2], shift: DVec2::ZERO });
        }
    }
}

impl Piece {
    fn style(&self) -> &Style {
        &self.styles[self.styles.len() - 1]
    }
}

pub fn needs_the_engine(writer: &Writer, node: Node, style: &Style) -> Result<bool, String> {
    let is_placed_by_letter = |own: Node| {
        let is_list =
            |name: &str| own.attribute(name).is_some_and(|list| svgtypes::LengthListParser::from(list).count() > 1);
        own.tag_name().name() == "textPath"
            || own.has_attribute("rotate")
            || ["x", "y", "dx", "dy"].into_iter().any(is_list)
    };
    if node.descendants().any(is_placed_by_letter) || style.inherited("writing-mode").starts_with(['t', 'v']) {
        return Ok(false);
    }
    let mut found = Vec::new();
    pieces(writer, node, &mut vec![style.clone()], &mut found);
    for piece in found.iter().filter(|piece| !piece.words.trim().is_empty()) {
        let font = writer.context.fonts.of_style(piece.style());
        let face = font.face().map_err(|error| error.message().to_owned())?;
        let is_simple = |own: char| own.is_whitespace() || (face.has(own) && !('\u{590}'..'\u{1e00}').contains(&own));
        if face.is_made_up() || piece.style().inherited("direction") == "rtl" || !piece.words.chars().all(is_simple) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Gives words with each stretch of white space as one space, and none at the start if the words before end with one.
pub fn collapsed(words: &str, follows_space: &mut bool) -> String {
    let kept = words.chars().map(|own| if own.is_ascii_whitespace() { ' ' } else { own });
    kept.filter(|own| !(std::mem::replace(follows_space, *own == ' ') && *own == ' ')).collect()
}

pub fn span(writer: &Writer, words: String, style: &Style, tag: usize) -> Span {
    let own = flyby_text::Style {
        size: style.font_size,
        underline: style.inherited("text-decoration").contains("underline"),
        ..flyby_text::Style::of(writer.context.fonts.of_style(style))
    };
    Span { tag, ..Span::new(words, own) }
}

pub fn set(writer: &Writer, block: &Block) -> Result<Setting, String> {
    let setting = block.set().map_err(|error| error.message().to_owned())?;
    setting.missing.into_iter().for_each(|character| writer.context.fonts.note_missing(character));
    Ok(setting)
}

/// Writes marks of the engine, whose origin is at a point of the page. What has no colour takes the present paint.
pub fn write_marks(writer: &mut Writer, marks: &[Mark], origin: DVec2) {
    let placing = DAffine2::from_scale_angle_translation(DVec2::new(1.0, -1.0), 0.0, origin);
    for mark in marks {
        writer.out += &match mark {
            Mark::Shape(shape) if shape.paints().all(|paint| matches!(paint.source, Source::Pen)) => {
                format!(
                    r#"<path id="{WORDS}" fill-rule="nonzero" d="{}"/>"#,
                    path_data(&shape.geometry, &(placing * shape.transform))
                )
            }
            colored => {
                let mut own =
                    svg::Writer { prefix: "flyby-glyph-", pen: "inherit", image: &|_| String::new(), ids: writer.ids };
                let inside = own.marks(std::slice::from_ref(colored));
                writer.ids = own.ids;
                format!(r#"<g stroke="none" transform="{}">{inside}</g>"#, matrix(&placing))
            }
        };
    }
}

pub fn write(writer: &mut Writer, node: Node, style: &Style) -> Result<(), String> {
    let mut found = Vec::new();
    pieces(writer, node, &mut vec![style.clone()], &mut found);
    let mut follows_space = true;
    for piece in found.iter_mut().filter(|piece| !keeps_spaces(piece.style())) {
        piece.words = collapsed(&piece.words, &mut follows_space);
    }
    if let Some(last) =
        found.iter_mut().rfind(|piece| !piece.words.is_empty()).filter(|piece| !keeps_spaces(piece.style()))
    {
        last.words.truncate(last.words.trim_end_matches(' ').len());
    }

    writer.open("g", style, None);
    let mut pen = DVec2::ZERO;
    // Each place that is given starts a chunk, which is anchored by itself.
    for chunk in found.chunk_by(|_, next| next.place == [None; 2]) {
        let [x, y] = chunk[0].place;
        pen = DVec2::new(x.unwrap_or(pen.x), y.unwrap_or(pen.y));
        pen = write_chunk(writer, chunk, pen)?;
    }
    writer.out += "</g>";
    Ok(())
}

fn keeps_spaces(style: &Style) -> bool {
    style.inherited("xml:space") == "preserve" || ["pre", "pre-wrap"].contains(&style.inherited("white-space"))
}

/// Gives the point where the chunk ends.
fn write_chunk(writer: &mut Writer, chunk: &[Piece], pen: DVec2) -> Result<DVec2, String> {
    let style = chunk[0].style();
    let is_right_to_left = style.inherited("direction") == "rtl";
    let shifts: Vec<DVec2> =
        chunk.iter().scan(DVec2::ZERO, |sum, piece| Some(*sum + piece.shift).inspect(|own| *sum = *own)).collect();
    // An invisible mark gives the line the direction that the element has, whatever its first letter.
    let mark = span(writer, if is_right_to_left { "\u{200f}" } else { "\u{200e}" }.into(), style, 0);
    let spans = chunk.iter().enumerate().map(|(tag, piece)| span(writer, piece.words.clone(), piece.style(), tag));
    let spacing = style
        .inherited("letter-spacing")
        .parse()
        .map_or(0.0, |length| super::style::pixels(length, style.font_size, 0.0));
    let font = writer.context.fonts.of_style(style);
    let paragraphs = vec![Paragraph { spans: [mark].into_iter().chain(spans).collect(), item: None }];
    let setting = set(writer, &Block { paragraphs, align: Align::Left, spacing, ..Block::plain("", font.clone()) })?;

    let all_shifts = shifts[shifts.len() - 1];
    let width = setting.max.x + all_shifts.x - shifts[0].x;
    let share = match style.inherited("text-anchor") {
        "middle" => 0.5,
        anchor => f64::from((anchor == "end") != is_right_to_left),
    };
    let (ascent, descent) = font.face().map_err(|error| error.message().to_owned())?.extent();
    let drop = match style.get("alignment-baseline").unwrap_or(style.inherited("dominant-baseline")) {
        "middle" => 0.26,
        "central" => (ascent - descent) / 2.0,
        "hanging" => 0.8 * ascent,
        "text-before-edge" | "text-top" => ascent,
        "text-after-edge" | "text-bottom" | "ideographic" => -descent,
        _ => 0.0,
    };
    let origin = pen + DVec2::new(-share * width, drop * style.font_size + setting.lines[0].baseline);
    for run in &setting.runs {
        let inner = &chunk[run.tag].styles[1..];
        let rise = |own: &Style| match own.get("baseline-shift") {
            Some("super") => 0.4 * own.font_size,
            Some("sub") => -0.25 * own.font_size,
            _ => own.length("baseline-shift", own.font_size).unwrap_or(0.0),
        };
        inner.iter().for_each(|own| writer.open("g", own, None));
        write_marks(
            writer,
            &setting.marks[run.marks.clone()],
            origin + shifts[run.tag] - DVec2::Y * inner.iter().map(rise).sum::<f64>(),
        );
        writer.out += &"</g>".repeat(inner.len());
    }
    Ok(pen + all_shifts + DVec2::X * setting.max.x * (1.0 - share))
}
