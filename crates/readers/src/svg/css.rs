//! Style sheets: their rules, and which of them an element takes.

use simplecss::{AttributeOperator, PseudoClass, Selector};
use usvg::roxmltree::{Document, Node};

/// The selectors' library has no `:root`, so that is matched as an attribute of this name.
const ROOT: &str = "flyby-root";

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub important: bool,
}

#[derive(Default)]
pub struct Sheet<'a> {
    /// They are in order of specificity.
    rules: Vec<(Selector<'a>, Vec<Declaration<'a>>)>,
    pub font_faces: Vec<Vec<Declaration<'a>>>,
}

/// The offset and the depth in brackets of each character that is not in quotes. A bracket counts as outside itself.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut quote = None;
    let mut depth = 0_usize;
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, character)| {
        let was_plain = quote.is_none() && !is_escaped;
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' | '\'' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ')' | ']' | '}' if was_plain => depth = depth.saturating_sub(1),
            '(' | '[' | '{' if was_plain => {
                depth += 1;
                return Some((at, character, depth - 1));
            }
            _ => {}
        }
        was_plain.then_some((at, character, depth))
    })
}

/// The offset of the first of some characters that is outside all quotes and brackets.
pub fn find(text: &str, wanted: &[char]) -> Option<usize> {
    unquoted(text).find(|(_, character, depth)| *depth == 0 && wanted.contains(character)).map(|(at, ..)| at)
}

/// The parts of a text between the separators that are outside all quotes and brackets.
pub fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find(text, &[separator]);
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim())
    })
}

/// What comes before the first call of a function, its arguments, and what comes after.
pub fn call<'a>(text: &'a str, function: &str) -> Option<(&'a str, &'a str, &'a str)> {
    let start = text.find(&format!("{function}("))?;
    let open = start + function.len();
    let close = open + find(&text[open..], &[')'])?;
    Some((&text[..start], &text[open + 1..close], &text[close + 1..]))
}

pub fn without_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("/*") {
        kept += before;
        text = rest.split_once("*/").map_or("", |(_, after)| after);
    }
    kept + text
}

pub fn declarations(text: &str) -> impl Iterator<Item = Declaration<'_>> {
    split(text, ';').filter_map(|declaration| {
        let (name, value) = declaration.split_once(':')?;
        let plain = value.rsplit_once('!').filter(|(_, flag)| flag.trim().eq_ignore_ascii_case("important"));
        Some(Declaration {
            name: name.trim(),
            value: plain.map_or(value, |(own, _)| own).trim(),
            important: plain.is_some(),
        })
    })
}

/// The text of all of a document's style sheets.
pub fn sheet_text(document: &Document) -> String {
    let is_css = |node: &Node| {
        node.tag_name().name() == "style" && node.attribute("type").is_none_or(|kind| ["", "text/css"].contains(&kind))
    };
    let texts = document.descendants().filter(is_css).flat_map(|node| node.children()).filter(Node::is_text);
    without_comments(&texts.filter_map(|node| node.text()).collect::<Vec<_>>().join("\n"))
        .replace(":root", &format!("[{ROOT}]"))
}

impl<'a> Sheet<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut sheet = Self::default();
        sheet.add(text, true);
        sheet.rules.sort_by_key(|(selector, _)| selector.specificity());
        sheet
    }

    fn add(&mut self, mut text: &'a str, is_outermost: bool) {
        while let Some(start) = find(text, &['{', ';']) {
            let head = text[..start].trim();
            if text[start..].starts_with(';') {
                text = &text[start + 1..];
                continue;
            }
            let end = find(&text[start..], &['}']).map_or(text.len(), |end| start + end);
            let body = &text[start + 1..end];
            text = text.get(end + 1..).unwrap_or_default();
            match head.strip_prefix('@') {
                Some("font-face") => self.font_faces.push(declarations(body).collect()),
                Some(rule) if is_outermost && is_for_a_light_screen(rule) => self.add(body, false),
                Some(_) => {}
                None => {
                    let selectors = split(head, ',').filter_map(Selector::parse);
                    self.rules.extend(selectors.map(|selector| (selector, declarations(body).collect())));
                }
            }
        }
    }

    /// The declarations of the rules that an element takes. Of two for one property, the later wins.
    pub fn declarations_for<'b>(&'b self, node: Node<'b, 'b>) -> impl Iterator<Item = Declaration<'a>> + 'b {
        let taken = self.rules.iter().filter(move |(selector, _)| selector.matches(&Styled(node)));
        taken.flat_map(|(_, declarations)| declarations.iter().copied())
    }
}

fn is_for_a_light_screen(rule: &str) -> bool {
    let condition: String = rule.chars().filter(|character| !character.is_whitespace()).collect();
    ["mediascreen", "mediaall", "media(prefers-color-scheme:light)"].contains(&&*condition)
        || condition.starts_with("layer")
}

/// An element, as a selector sees it.
struct Styled<'a>(Node<'a, 'a>);

impl simplecss::Element for Styled<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.0.prev_sibling_element().map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().name() == name
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        (name == ROOT && self.0.parent_element().is_none())
            || self.0.attribute(name).is_some_and(|value| operator.matches(value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.0.prev_sibling_element().is_none()
    }
}
