//! Counts what an SVG file grows to when its references are followed, before any of it is built.
//!
//! A marker is copied to every corner of its path, and may have markers itself, so a file of two kilobytes can stand
//! for billions of shapes. The document is a plain one, in which every property is an attribute.

use std::collections::HashMap;

use usvg::roxmltree::{Document, Node, NodeId};

/// An element takes about as much memory as this many corners of a path.
const ELEMENT: f64 = 20.0;
const MOST_ELEMENTS: f64 = 1_000_000.0;
const MOST_DEPTH: usize = 400;
const MARKERS: [&str; 3] = ["marker-start", "marker-mid", "marker-end"];

/// The markers that an element inherits, in the order of `MARKERS`.
type Markers = [Option<NodeId>; 3];

struct Scales<'a> {
    document: &'a Document<'a>,
    named: HashMap<&'a str, Node<'a, 'a>>,
    weighed: HashMap<(NodeId, Markers), f64>,
}

pub fn check<'a>(document: &'a Document<'a>) -> Result<(), String> {
    let named = document.descendants().filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let mut scales = Scales { document, named, weighed: HashMap::new() };
    if scales.weigh(document.root_element(), [None; 3], 0) > MOST_ELEMENTS * ELEMENT {
        return Err(format!(
            "its markers, masks and `use` elements repeat to more than {MOST_ELEMENTS} shapes; simplify it"
        ));
    }
    Ok(())
}

impl<'a> Scales<'a> {
    fn weigh(&mut self, node: Node<'a, 'a>, inherited: Markers, depth: usize) -> f64 {
        let key = (node.id(), inherited);
        if let Some(known) = self.weighed.get(&key) {
            return *known;
        }
        if depth > MOST_DEPTH || self.weighed.len() as f64 > MOST_ELEMENTS {
            return f64::INFINITY;
        }
        // A reference that comes back to this element is not followed, so it weighs nothing.
        self.weighed.insert(key, 0.0);
        let markers = self.markers(node, inherited);
        let corners = corners(node);
        let mut weight = ELEMENT + corners;
        for child in node.children().filter(is_drawn_in_place) {
            weight += self.weigh(child, markers, depth + 1);
        }
        if let Some(target) = self.used_by(node) {
            weight += self.weigh(target, markers, depth + 1);
        }
        let ends = markers.into_iter().zip([1.0, corners, 1.0]).filter(|_| corners > 0.0);
        let marked = ends.filter_map(|(marker, times)| Some((self.document.get_node(marker?)?, times)));
        let effects = ["mask", "clip-path", "fill", "stroke"].into_iter().filter_map(|name| self.target(node, name));
        let copied: Vec<_> = marked.chain(effects.filter(is_built_for_each_use).map(|effect| (effect, 1.0))).collect();
        for (target, times) in copied {
            let around: Vec<_> = target.ancestors().collect();
            let markers = around.iter().rev().fold([None; 3], |markers, ancestor| self.markers(*ancestor, markers));
            weight += times * self.weigh(target, markers, depth + 1);
        }
        self.weighed.insert(key, weight);
        weight
    }

    fn markers(&self, node: Node<'a, 'a>, inherited: Markers) -> Markers {
        let own =
            |name: &str| self.target(node, name).or_else(|| self.target(node, "marker")).map(|marker| marker.id());
        std::array::from_fn(|index| own(MARKERS[index]).or(inherited[index]))
    }

    fn used_by(&self, node: Node) -> Option<Node<'a, 'a>> {
        let link =
            node.attributes().find(|attribute| attribute.name() == "href").filter(|_| node.has_tag_name("use"))?;
        self.named.get(link.value().trim().strip_prefix('#')?).copied()
    }

    /// The element that a property refers to.
    fn target(&self, node: Node<'a, 'a>, property: &str) -> Option<Node<'a, 'a>> {
        let name = node.attribute(property)?.split_once('#').filter(|parts| parts.0.contains("url("))?.1;
        self.named.get(name.split([')', '"', '\'']).next()?.trim()).copied()
    }
}

fn is_drawn_in_place(node: &Node) -> bool {
    let waits = ["defs", "marker", "symbol", "mask", "clipPath", "pattern"];
    node.is_element() && !waits.contains(&node.tag_name().name())
}

/// What is measured in its user's box is built again for each user.
fn is_built_for_each_use(node: &Node) -> bool {
    match node.tag_name().name() {
        "mask" => node.attribute("maskUnits") != Some("userSpaceOnUse"),
        "pattern" => node.attribute("patternUnits") != Some("userSpaceOnUse"),
        "clipPath" => node.attribute("clipPathUnits") == Some("objectBoundingBox"),
        _ => false,
    }
}

fn corners(node: Node) -> f64 {
    match node.tag_name().name() {
        "path" => svgtypes::SimplifyingPathParser::from(node.attribute("d").unwrap_or_default())
            .map_while(Result::ok)
            .count() as f64,
        "polyline" | "polygon" => {
            svgtypes::PointsParser::from(node.attribute("points").unwrap_or_default()).count() as f64
        }
        "line" | "rect" | "circle" | "ellipse" => 4.0,
        _ => 0.0,
    }
}
