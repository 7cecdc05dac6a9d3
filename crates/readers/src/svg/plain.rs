//! Writes a document again as the plain SVG that usvg reads: with no style sheet, no `var()` and no HTML.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use flyby_art::svg::escaped;
use glam::DVec2;
use usvg::roxmltree::{Document, Node};

use super::css::{self, Sheet};
use super::style::{Property, Style};
use super::{Context, MOST_BYTES, html, text};

const SVG: &str = "http://www.w3.org/2000/svg";
const XHTML: &str = "http://www.w3.org/1999/xhtml";
const MOST_DEPTH: usize = 400;

/// Stands for `currentColor`, which the film decides.
pub const CURRENT: usvg::Color = usvg::Color { red: 1, green: 2, blue: 3 };

/// Starts the id of a group whose transform is about a point of its own box. The rest of the id is that point.
pub const OWN_BOX: &str = "flyby-own-box ";
/// The id of a path that holds letters.
pub const WORDS: &str = "flyby-words";

/// The properties that usvg takes only from a `style`.
const ONLY_IN_STYLE: [&str; 4] = ["mix-blend-mode", "isolation", "font-kerning", "image-rendering"];
/// The attributes that only the newest browsers, and no editors, take from CSS.
const GEOMETRY: [&str; 9] = ["x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"];
const SHAPES: [&str; 7] = ["rect", "circle", "ellipse", "line", "polyline", "polygon", "path"];

pub struct Writer<'a> {
    pub context: &'a Context<'a>,
    pub sheet: Sheet<'a>,
    /// The size that percentages are of.
    pub viewport: DVec2,
    pub out: String,
    /// How many ids it has made up.
    pub ids: usize,
    named: HashMap<&'a str, Node<'a, 'a>>,
    has_markers: bool,
    /// The ids of the paths that text is set along.
    text_paths: HashSet<&'a str>,
    /// The number of copies that are being written inside each other.
    copying: usize,
}

/// Where an element's `href` leads.
pub fn link<'a>(node: Node<'a, '_>) -> Option<&'a str> {
    let links = node.attributes().filter(|attribute| attribute.name() == "href");
    links.min_by_key(|attribute| attribute.namespace().is_some()).map(|attribute| attribute.value().trim())
}

pub fn write(document: &Document, context: &Context) -> Result<String, String> {
    let root = document.root_element();
    if root.tag_name().name() != "svg" {
        return Err(format!("it holds {}, and not SVG; export it as SVG", flyby_base::quoted(root.tag_name().name())));
    }
    let sheet_text = css::sheet_text(document);
    let sheet = Sheet::parse(&sheet_text);
    sheet.font_faces.iter().for_each(|face| context.fonts.add_embedded(face));
    let style = Style::default().of(root, &sheet, "");
    let viewport = match root.attribute("viewBox").and_then(|own| own.parse::<svgtypes::ViewBox>().ok()) {
        Some(own) => DVec2::new(own.w, own.h),
        None => DVec2::from(["width", "height"].map(|side| style.length(side, 100.0).unwrap_or(100.0))),
    };
    let named = document.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let has_markers = document.descendants().any(|node| node.has_tag_name("marker"));
    let along = document.descendants().filter(|node| node.has_tag_name("textPath"));
    let text_paths = along.filter_map(|node| link(node)?.strip_prefix('#')).collect();
    let mut writer =
        Writer { context, sheet, viewport, out: String::new(), ids: 0, named, has_markers, text_paths, copying: 0 };
    writer.element(root, &Style::default(), None, 0)?;
    Ok(writer.out)
}

impl<'a> Writer<'a> {
    /// With an `id`, the element is a copy that takes that one.
    fn element(&mut self, node: Node<'a, 'a>, outer: &Style, id: Option<&str>, depth: usize) -> Result<(), String> {
        if depth > MOST_DEPTH || self.out.len() > MOST_BYTES {
            return Err(format!(
                "its elements are nested more than {MOST_DEPTH} deep, or repeat without end; simplify it"
            ));
        }
        let tag = node.tag_name().name();
        if node.tag_name().namespace().is_some_and(|own| own != SVG)
            || ["style", "metadata", "title", "desc"].contains(&tag)
        {
            return Ok(());
        }
        if tag.starts_with("animate") || ["set", "script"].contains(&tag) {
            self.context.skip("its animations and scripts".into());
            return Ok(());
        }
        let mut style = outer.of(node, &self.sheet, "");
        self.adapt(&mut style, node, id);
        let wrappers = self.open_wrappers(node, &mut style);
        self.styled_element(node, &style, depth)?;
        self.out += &"</g>".repeat(wrappers);
        Ok(())
    }

    /// Opens groups around an element for what usvg would lose, and gives their number.
    fn open_wrappers(&mut self, node: Node, style: &mut Style) -> usize {
        let tag = node.tag_name().name();
        let is_drawn = SHAPES.contains(&tag) || ["g", "text", "use", "image"].contains(&tag);
        if !is_drawn
            || !node.parent_element().is_some_and(|parent| ["svg", "g", "a"].contains(&parent.tag_name().name()))
        {
            return 0;
        }
        let before = self.out.len();
        // usvg puts markers beside their path, where they would be no part of it.
        let may_be_marked = self.has_markers && ["path", "line", "polyline", "polygon"].contains(&tag);
        if let Some(id) = style.get("id").filter(|id| may_be_marked && !self.text_paths.contains(id)) {
            self.out += &format!(r#"<g id="{}">"#, escaped(id));
            style.own.retain(|own| own.name != "id");
        }
        if let (Some("fill-box" | "stroke-box"), Some(transform)) = (style.get("transform-box"), style.get("transform"))
        {
            let origin = escaped(style.get("transform-origin").unwrap_or("0 0"));
            self.out += &format!(r#"<g id="{OWN_BOX}{origin}" transform="{}">"#, escaped(transform));
            style.own.retain(|own| !own.name.starts_with("transform"));
        }
        self.out[before..].matches('<').count()
    }

    fn styled_element(&mut self, node: Node<'a, 'a>, style: &Style, depth: usize) -> Result<(), String> {
        let tag = node.tag_name().name();
        let link = self.link_of(node, style, depth)?;
        match tag {
            "foreignObject" => return html::write(self, node, style),
            "text" if text::needs_the_engine(self, node, style)? => return text::write(self, node, style),
            _ => self.open(tag, style, link.as_deref()),
        }
        for child in node.children() {
            match child.text() {
                _ if child.is_element() => self.element(child, style, None, depth + 1)?,
                Some(words) if child.is_text() && ["text", "tspan", "textPath", "a"].contains(&tag) => {
                    self.out += &escaped(words);
                }
                _ => {}
            }
        }
        self.out += &format!("</{tag}>");
        Ok(())
    }

    /// Changes what usvg would take otherwise than a browser does.
    fn adapt(&self, style: &mut Style, node: Node, id: Option<&str>) {
        let is_shape = SHAPES.contains(&node.tag_name().name());
        let is_root = node.parent_element().is_none();
        let is_fixed = is_shape && style.get("vector-effect") == Some("non-scaling-stroke");
        if style.get("pathLength").is_some() && style.get("stroke-dasharray").is_some() {
            self.context.skip("its pathLength, so some dashes have other lengths".into());
        }
        if is_shape
            && style
                .own
                .iter()
                .any(|own| own.is_css && GEOMETRY.contains(&&*own.name) && !node.has_attribute(&*own.name))
        {
            self.context.skip("the sizes and places that only its CSS gives; make them attributes".into());
        }
        style.own.retain(|Property { name, value, is_css }| match &**name {
            "requiredFeatures" => false,
            "requiredExtensions" => value != XHTML,
            "id" => self.copying == 0,
            "shape-rendering" => !is_fixed,
            "background-color" => is_root,
            own => !is_css || !GEOMETRY.contains(&own),
        });
        // The speed of rendering means nothing here, so that value is free to mark a line that does not scale.
        let speeds = style
            .own
            .iter_mut()
            .filter(|property| property.name == "shape-rendering" && property.value == "optimizeSpeed");
        speeds.for_each(|property| property.value = "crispEdges".into());
        let has_color = style.get("color").is_some();
        let mut add = |name: &str, value: &str| {
            style.own.push(Property { name: name.into(), value: value.into(), is_css: false });
        };
        if is_fixed {
            add("shape-rendering", "optimizeSpeed");
        }
        if is_root && !has_color {
            add("color", &format!("rgb({},{},{})", CURRENT.red, CURRENT.green, CURRENT.blue));
        }
        id.into_iter().for_each(|id| add("id", id));
        // What CSS could not change stays as its attribute has it.
        for name in GEOMETRY {
            if let (None, Some(value)) = (style.get(name), node.attribute(name)) {
                style.own.push(Property { name: name.into(), value: value.into(), is_css: false });
            }
        }
    }

    /// The element's link. A `use` that has custom properties of its own gets a copy of its target, which sees those.
    fn link_of(&mut self, node: Node<'a, 'a>, style: &Style, depth: usize) -> Result<Option<String>, String> {
        let link = link(node);
        let target = link.and_then(|link| self.named.get(link.strip_prefix('#')?)).copied();
        let may_differ = node.has_tag_name("use") && !style.custom.is_empty() && self.copying < 4;
        let Some(target) = target.filter(|_| may_differ) else { return Ok(link.map(String::from)) };
        let ancestors: Vec<Node> = target.ancestors().skip(1).filter(Node::is_element).collect();
        let around =
            ancestors.iter().rev().fold(Style::default(), |outer, ancestor| outer.of(*ancestor, &self.sheet, ""));
        if Rc::as_ref(&around.custom) == Rc::as_ref(&style.custom) {
            return Ok(link.map(String::from));
        }
        self.ids += 1;
        let id = format!("flyby-copy-{}", self.ids);
        self.out += "<defs>";
        self.copying += 1;
        self.element(target, style, Some(&id), depth + 1)?;
        self.copying -= 1;
        self.out += "</defs>";
        Ok(Some(format!("#{id}")))
    }

    /// Writes a start tag.
    pub fn open(&mut self, tag: &str, style: &Style, link: Option<&str>) {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic) && name.chars().all(|own| own.is_ascii_alphanumeric() || own == '-')
        };
        let mut css = String::new();
        let root = if self.out.is_empty() { format!(r#" xmlns="{SVG}""#) } else { String::new() };
        self.out += &format!("<{tag}{root}");
        for Property { name, value, is_css } in
            style.own.iter().filter(|own| is_name(&own.name) || own.name == "xml:space")
        {
            match (*is_css, &**name) {
                (_, "xmlns" | "href" | "style") | (true, "d") => {}
                (true, name) if ONLY_IN_STYLE.contains(&name) => css += &format!("{name}:{value};"),
                _ => self.out += &format!(r#" {name}="{}""#, escaped(value)),
            }
        }
        for (name, value) in [("style", Some(&*css).filter(|css| !css.is_empty())), ("href", link)] {
            self.out.extend(value.map(|value| format!(r#" {name}="{}""#, escaped(value))));
        }
        self.out.push('>');
    }
}
