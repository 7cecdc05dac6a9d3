//! The labels that draw.io, Mermaid and others write as HTML in a `foreignObject`.
//!
//! It is no browser. It follows the boxes that wrap the words, and sets those with their fonts, colours and line breaks.

use flyby_art::svg::{color, number};
use flyby_text::{Align, Block, Paragraph, Span};
use glam::{DVec2, Vec4};
use usvg::roxmltree::Node;

use super::plain::Writer;
use super::style::Style;
use super::{colors, text};

const MOST_DEPTH: usize = 64;
const BLOCKS: [&str; 17] = [
    "body",
    "div",
    "p",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "ul",
    "ol",
    "li",
    "table",
    "tr",
    "pre",
    "blockquote",
    "center",
];

/// What a browser's own style sheet says of an element.
fn presets(node: Node) -> String {
    let own = match node.tag_name().name() {
        "b" | "strong" | "th" | "h4" => "font-weight:bold",
        "i" | "em" | "var" | "cite" => "font-style:italic",
        "u" | "ins" => "text-decoration:underline",
        "code" | "tt" | "kbd" => "font-family:monospace",
        "pre" => "font-family:monospace;white-space:pre",
        "sub" | "sup" | "small" => "font-size:smaller",
        "h1" => "font-size:2em;font-weight:bold",
        "h2" => "font-size:1.5em;font-weight:bold",
        "h3" => "font-size:1.17em;font-weight:bold",
        "center" => "text-align:center",
        "style" | "script" | "annotation" => "display:none",
        _ => "",
    };
    let family = node.attribute("face").map_or(String::new(), |face| format!(";font-family:{face}"));
    let side = node.attribute("align").map_or(String::new(), |side| format!(";text-align:{side}"));
    format!("{own}{family}{side}")
}

/// The words of a label, as they are gathered.
#[derive(Default)]
struct Words {
    paragraphs: Vec<Paragraph>,
    open: Paragraph,
    follows_space: bool,
    /// The colour of each span and the one behind it, by the span's tag.
    colors: Vec<(Vec4, Option<Vec4>)>,
    /// The style of the first block that has words.
    first_block: Option<Style>,
}

/// What the words inside an element take from it, besides its style.
#[derive(Clone, Copy)]
struct Around<'a> {
    block: &'a Style,
    rise: f64,
    background: Option<Vec4>,
    depth: usize,
}

fn color_of(value: &str) -> Option<Vec4> {
    colors::parse(value).map(|color| Vec4::from(color.components))
}

impl Words {
    fn end_line(&mut self, even_if_empty: bool) {
        if let Some(last) = self.open.spans.last_mut() {
            last.text.truncate(last.text.trim_end_matches(' ').len());
        }
        if even_if_empty || !self.open.spans.is_empty() {
            self.paragraphs.push(std::mem::take(&mut self.open));
        }
        self.follows_space = true;
    }

    fn add(&mut self, writer: &Writer, words: &str, style: &Style, around: Around) {
        let keeps_lines =
            style.inherited("white-space").starts_with("pre") || style.inherited("white-space") == "break-spaces";
        for (index, line) in words.split(|own| keeps_lines && own == '\n').enumerate() {
            if index > 0 {
                self.end_line(true);
            }
            let words = if keeps_lines { line.into() } else { text::collapsed(line, &mut self.follows_space) };
            if !words.is_empty() && style.font_size > 0.0 && style.inherited("visibility") != "hidden" {
                let mut span = text::span(writer, words, style, self.colors.len());
                span.style.rise = around.rise;
                self.colors.push((color_of(style.inherited("color")).unwrap_or(Vec4::W), around.background));
                self.first_block
                    .get_or_insert_with(|| if around.block.font_size > 0.0 { around.block } else { style }.clone());
                self.open.spans.push(span);
            }
        }
    }

    fn gather(&mut self, writer: &Writer, node: Node, style: &Style, around: Around) {
        for child in node.children().filter(|_| around.depth < MOST_DEPTH) {
            if let Some(words) = child.text().filter(|_| child.is_text()) {
                self.add(writer, words, style, around);
                continue;
            }
            let own = style.of(child, &writer.sheet, &presets(child));
            let tag = child.tag_name().name();
            if !child.is_element() || own.get("display") == Some("none") {
                continue;
            }
            if ["img", "svg", "math", "canvas", "video", "iframe"].contains(&tag) {
                writer.context.skip(format!("the {tag} elements in its labels"));
                continue;
            }
            let is_block = BLOCKS.contains(&tag) && own.get("display") != Some("inline");
            if is_block || tag == "br" {
                self.end_line(!is_block);
            }
            let rise = [("sup", 0.4), ("sub", -0.25)]
                .iter()
                .find(|(own, _)| *own == tag)
                .map_or(0.0, |(_, rise)| rise * own.font_size);
            let inner = Around {
                block: if is_block { &own } else { around.block },
                rise: around.rise + rise,
                background: own
                    .get("background-color")
                    .and_then(color_of)
                    .filter(|color| color.w > 0.0)
                    .or(around.background),
                depth: around.depth + 1,
            };
            match tag {
                "li" if node.tag_name().name() == "ol" => {
                    self.add(
                        writer,
                        &format!("{}. ", child.prev_siblings().filter(Node::is_element).count()),
                        &own,
                        inner,
                    );
                }
                "li" => self.add(writer, "• ", &own, inner),
                "td" | "th" => self.add(writer, " ", &own, inner),
                _ => {}
            }
            self.gather(writer, child, &own, inner);
            if is_block {
                self.end_line(false);
            }
        }
    }
}

/// The box in which the words lie.
struct Frame {
    corner: DVec2,
    size: DVec2,
    /// If it is a flexible box, the share of the spare room that lies before the words on each axis.
    shares: Option<DVec2>,
}

/// Follows the elements that each wrap all of the words.
fn frame(writer: &Writer, object: Node, style: &Style) -> Frame {
    let lengths = |own: &Style, names: [&str; 2], whole: DVec2| [0, 1].map(|axis| own.length(names[axis], whole[axis]));
    let or_zero = |lengths: [Option<f64>; 2]| DVec2::from(lengths.map(|length| length.unwrap_or(0.0)));
    let corner = or_zero(lengths(style, ["x", "y"], writer.viewport));
    let mut frame = Frame { corner, size: or_zero(lengths(style, ["width", "height"], writer.viewport)), shares: None };
    let mut node = object;
    let mut style = style.clone();
    for _ in 0..MOST_DEPTH {
        let mut children = node
            .children()
            .filter(|child| child.is_element() || child.text().is_some_and(|words| !words.trim().is_empty()));
        let Some(only) = children.next().filter(|child| child.is_element() && children.next().is_none()) else { break };
        node = only;
        style = style.of(only, &writer.sheet, &presets(only));
        for side in ["margin", "padding"] {
            let all: Vec<f64> = style
                .get(side)
                .into_iter()
                .flat_map(svgtypes::LengthListParser::from)
                .map_while(Result::ok)
                .map(|length| super::style::pixels(length, style.font_size, 0.0))
                .collect();
            let [left, top] = lengths(&style, [&format!("{side}-left"), &format!("{side}-top")], frame.size);
            let inset =
                or_zero([left.or(all.get(3).or(all.get(1)).or(all.first()).copied()), top.or(all.first().copied())]);
            frame.corner += inset;
            frame.size -= inset * if all.is_empty() { 1.0 } else { 2.0 };
        }
        if frame.shares.is_none() {
            let [width, height] = lengths(&style, ["width", "height"], frame.size);
            frame.size = DVec2::new(width.unwrap_or(frame.size.x), height.unwrap_or(frame.size.y));
        }
        if style.get("display").is_some_and(|display| display.ends_with("flex")) {
            let share = |name: &str| match style.get(name).unwrap_or_default() {
                own if own.ends_with("center") => 0.5,
                own => f64::from(own.ends_with("end")),
            };
            frame.shares = Some(DVec2::new(share("justify-content"), share("align-items")));
        }
    }
    frame
}

pub fn write(writer: &mut Writer, object: Node, style: &Style) -> Result<(), String> {
    let mut words = Words { follows_space: true, ..Words::default() };
    if style.get("requiredExtensions").is_none() {
        words.gather(writer, object, style, Around { block: style, rise: 0.0, background: None, depth: 0 });
        words.end_line(false);
    }
    // With no words it is left out, and in a `switch` what follows is drawn instead.
    let Some(first) = words.first_block else { return Ok(()) };
    let frame = frame(writer, object, style);
    let size = first.font_size;
    let font = writer.context.fonts.of_style(&first);
    let (ascent, descent) = font.face().map_err(|error| error.message().to_owned())?.extent();
    let line_height = match first.inherited("line-height") {
        factor if let Ok(factor) = factor.parse::<f64>() => factor,
        length => {
            length.parse().map_or(1.03 * (ascent + descent), |length| super::style::pixels(length, size, size) / size)
        }
    };
    let align = match first.inherited("text-align") {
        "center" => Align::Center,
        "right" | "end" => Align::Right,
        _ => Align::Left,
    };
    // Mermaid makes the box just as wide as the words were in its author's font, and those never wrap in a browser.
    let is_one_line = frame.shares.is_none() && frame.size.y < 1.5 * line_height * size * words.paragraphs.len() as f64;
    let wraps = !["nowrap", "pre"].contains(&first.inherited("white-space")) && !is_one_line;
    for span in words.paragraphs.iter_mut().flat_map(|paragraph| &mut paragraph.spans) {
        let Span { style: own, .. } = span;
        own.size /= size;
        own.rise /= size;
    }
    let width = if wraps { (frame.size.x + 0.5) / size } else { f64::INFINITY };
    let block = Block { paragraphs: words.paragraphs, width, align, line_height, ..Block::plain("", font) };
    let mut setting = text::set(writer, &block)?;

    // Chromium gives a font a height of whole pixels, and rounds in favour of its descenders.
    let fall = (descent * size).ceil();
    let rise = (ascent * size).round() + (descent * size).round() - fall;
    let above = (rise + ((line_height * size - rise - fall) / 2.0).floor()) / size;
    let top = setting.lines[0].baseline + above;
    let bottom = setting.lines[setting.lines.len() - 1].baseline + above - line_height;
    let extent = DVec2::new(setting.max.x - setting.min.x, top - bottom) * size;
    let shares = frame.shares.unwrap_or(DVec2::X * f64::from(align as u8) / 2.0);
    let corner = frame.corner + (frame.size - extent) * shares;
    let origin = corner.with_y(corner.y.round()) + DVec2::new(-setting.min.x, top) * size;

    writer.open("g", style, None);
    for (run, background) in setting.runs.iter().filter_map(|run| Some((run, words.colors[run.tag].1?))) {
        let corner = origin + DVec2::new(run.start.x, -run.start.y - above) * size;
        let [x, y, width, height] = [corner.x, corner.y, run.width * size, line_height * size].map(number);
        writer.out += &format!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" {}/>"#, filled(background));
    }
    setting.marks.iter_mut().for_each(|mark| mark.transform(&glam::DAffine2::from_scale(DVec2::splat(size))));
    for run in &setting.runs {
        writer.out += &format!("<g {}>", filled(words.colors[run.tag].0));
        text::write_marks(writer, &setting.marks[run.marks.clone()], origin);
        writer.out += "</g>";
    }
    writer.out += "</g>";
    Ok(())
}

fn filled(with: Vec4) -> String {
    format!(r#"stroke="none" fill="{}" fill-opacity="{}""#, color(with.truncate()), with.w)
}
