//! The style that an element ends up with: its attributes, its rules and its own `style`, with `var()` resolved.

use std::collections::BTreeMap;
use std::rc::Rc;

use svgtypes::{Length, LengthUnit};
use usvg::roxmltree::Node;

use super::colors;
use super::css::{self, Declaration, Sheet, call, split};

/// A browser's size of text, where nothing says otherwise.
pub const FONT_SIZE: f64 = 16.0;
/// A value stops growing at this length, since each `var()` in it may hold several more.
const LONGEST_VALUE: usize = 4096;

/// What setting a text needs to know of the elements around it.
const INHERITED: [&str; 16] = [
    "color",
    "direction",
    "dominant-baseline",
    "font-family",
    "font-style",
    "font-weight",
    "letter-spacing",
    "line-height",
    "text-align",
    "text-anchor",
    "text-decoration",
    "visibility",
    "white-space",
    "writing-mode",
    "xml:space",
    "list-style-type",
];

#[derive(Clone)]
pub struct Style {
    /// What is declared for the element itself, by attribute or by CSS.
    pub own: Vec<Property>,
    pub custom: Rc<BTreeMap<String, String>>,
    inherited: Rc<BTreeMap<&'static str, String>>,
    pub font_size: f64,
}

#[derive(Clone)]
pub struct Property {
    pub name: String,
    pub value: String,
    pub is_css: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { own: Vec::new(), custom: Rc::default(), inherited: Rc::default(), font_size: FONT_SIZE }
    }
}

/// A length in pixels. `whole` is what a percentage is of.
pub fn pixels(length: Length, font_size: f64, whole: f64) -> f64 {
    length.number
        * match length.unit {
            LengthUnit::Em => font_size,
            LengthUnit::Ex => font_size / 2.0,
            LengthUnit::Percent => whole / 100.0,
            LengthUnit::In => 96.0,
            LengthUnit::Cm => 96.0 / 2.54,
            LengthUnit::Mm => 96.0 / 25.4,
            LengthUnit::Pt => 96.0 / 72.0,
            LengthUnit::Pc => 16.0,
            _ => 1.0,
        }
}

impl Style {
    /// The style of a child. `presets` are what a browser's own sheet gives it.
    pub fn of(&self, node: Node, sheet: &Sheet, presets: &str) -> Self {
        let inline = css::without_comments(node.attribute("style").unwrap_or_default());
        let mut declared: Vec<Declaration> =
            css::declarations(presets).chain(sheet.declarations_for(node)).chain(css::declarations(&inline)).collect();
        declared.sort_by_key(|declaration| declaration.important);
        let mut style =
            Self { own: Vec::new(), custom: self.custom.clone(), inherited: self.inherited.clone(), ..*self };
        for declaration in declared.iter().filter(|declaration| declaration.name.starts_with("--")) {
            Rc::make_mut(&mut style.custom).insert(declaration.name.into(), declaration.value.into());
        }
        for attribute in node.attributes().filter(|attribute| !["style", "class", "href"].contains(&attribute.name())) {
            match attribute.namespace() {
                None => style.set(attribute.name(), attribute.value(), false),
                Some(_) if attribute.name() == "space" => style.set("xml:space", attribute.value(), false),
                Some(_) => {}
            }
        }
        for declaration in declared.iter().filter(|declaration| !declaration.name.starts_with('-')) {
            style.set_css(&declaration.name.to_ascii_lowercase(), declaration.value);
        }
        style.inherit(self.font_size);
        style
    }

    fn set_css(&mut self, name: &str, value: &str) {
        let Some(value) = self.substituted(value) else { return self.own.retain(|property| property.name != name) };
        match name {
            "marker" => ["marker-start", "marker-mid", "marker-end"].iter().for_each(|own| self.set(own, &value, true)),
            "background" => self.set("background-color", &value, true),
            "text-decoration-line" => self.set("text-decoration", &value, true),
            "transform" => self.set(name, &value.replace("deg", "").replace("px", ""), true),
            "font" => {
                let Ok(font) = svgtypes::FontShorthand::from_str(&value) else { return };
                self.set("font-style", font.font_style.unwrap_or("normal"), true);
                self.set("font-variant", font.font_variant.unwrap_or("normal"), true);
                self.set("font-weight", font.font_weight.unwrap_or("normal"), true);
                self.set("font-size", font.font_size, true);
                self.set("font-family", font.font_family, true);
            }
            _ => self.set(name, &value, true),
        }
    }

    fn set(&mut self, name: &str, value: &str, is_css: bool) {
        let has_color = ["fill", "stroke", "filter"].contains(&name) || name.ends_with("color");
        let value = match value.contains('(') && name != "id" {
            true if has_color => self.substituted(value).and_then(|value| colors::plain(&value)),
            true => self.substituted(value),
            false => Some(value.into()),
        };
        let Some(mut value) = value else { return };
        if name == "font-size"
            && let Some(count) = value.strip_suffix("rem").and_then(|count| count.parse::<f64>().ok())
        {
            value = (count * FONT_SIZE).to_string();
        }
        self.own.retain(|property| property.name != name);
        self.own.push(Property { name: name.into(), value, is_css });
    }

    /// A value without its `var()`, unless one of those is neither defined nor has a fallback.
    fn substituted(&self, value: &str) -> Option<String> {
        let mut value = value.to_owned();
        for _ in 0..100 {
            let Some((before, arguments, after)) = call(&value, "var") else { return Some(value) };
            let fallback = css::find(arguments, &[',']).map(|comma| arguments[comma + 1..].trim());
            let own = self.custom.get(split(arguments, ',').next()?).map(String::as_str).or(fallback)?;
            value = Some(format!("{before}{own}{after}")).filter(|value| value.len() <= LONGEST_VALUE)?;
        }
        None
    }

    fn inherit(&mut self, outer_size: f64) {
        for property in self.own.iter().filter(|property| property.value != "inherit") {
            if let Some(name) = INHERITED.iter().find(|name| **name == property.name) {
                Rc::make_mut(&mut self.inherited).insert(name, property.value.clone());
            }
        }
        let named = [
            ("xx-small", 9.0),
            ("x-small", 10.0),
            ("small", 13.0),
            ("medium", 16.0),
            ("large", 18.0),
            ("x-large", 24.0),
            ("xx-large", 32.0),
        ];
        self.font_size = match self.get("font-size") {
            Some("smaller") => outer_size / 1.2,
            Some("larger") => outer_size * 1.2,
            Some(size) if let Ok(length) = size.parse() => pixels(length, outer_size, outer_size),
            size => named.iter().find(|(name, _)| Some(*name) == size).map_or(outer_size, |(_, size)| *size),
        };
    }

    /// What is declared for the element itself.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.own.iter().find(|property| property.name == name).map(|property| &*property.value)
    }

    /// The value of a property that text inherits, or an empty one.
    pub fn inherited(&self, name: &str) -> &str {
        self.inherited.get(name).map_or("", String::as_str)
    }

    /// The first length of a property of the element itself, in pixels.
    pub fn length(&self, name: &str, whole: f64) -> Option<f64> {
        let length = svgtypes::LengthListParser::from(self.get(name)?).next()?.ok()?;
        Some(pixels(length, self.font_size, whole))
    }
}
