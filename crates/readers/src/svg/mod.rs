//! SVG, as a browser draws it.
//!
//! usvg resolves the geometry, but knows little of today's CSS and nothing of HTML. So a file is first written out again
//! in a plain form, with its styles resolved and its labels set, and usvg reads that.

mod colors;
mod convert;
mod css;
mod fonts;
mod html;
mod plain;
mod style;
mod text;
mod weight;

use std::collections::BTreeSet;
use std::io::Read;
use std::sync::Mutex;

use flyby_art::reading::{Answer, Reading, Request};
use usvg::roxmltree::{Document, ParsingOptions};
use usvg::{ImageHrefResolver, Options, Resolvers, Tree};

use fonts::Fonts;

/// The most bytes of a file once it is unpacked, and again once its styles are resolved.
const MOST_BYTES: usize = 256 << 20;
/// SVG files that are images in each other.
const MOST_NESTED: usize = 4;

/// What a file, and those inside it, are read with.
struct Context<'a> {
    fonts: Fonts,
    linked: &'a [(&'a str, &'a serde_bytes::Bytes)],
    skipped: Mutex<BTreeSet<String>>,
}

impl Context<'_> {
    fn skip(&self, what: String) {
        self.skipped.lock().into_iter().for_each(|mut skipped| _ = skipped.insert(what.clone()));
    }
}

pub fn read(request: &Request) -> Answer {
    let text = text_of(request.file)?;
    let document = parse(&text)?;
    let links = document.descendants().filter(|node| matches!(node.tag_name().name(), "image" | "feImage"));
    let wanted: BTreeSet<&str> =
        links.filter_map(plain::link).filter(|link| !link.starts_with('#') && !link.starts_with("data:")).collect();
    if request.linked.is_none() && !wanted.is_empty() {
        return Ok(Reading { wanted: wanted.into_iter().map(String::from).collect(), ..Reading::default() });
    }
    let linked = request.linked.as_deref().unwrap_or_default();
    let context = Context { fonts: Fonts::new(&request.fonts), linked, skipped: Mutex::default() };
    let tree = tree_of(&document, &context, 0)?;
    let reading = convert::reading(&tree)?;
    let (has_text, missing) = context.fonts.finish()?;
    let skipped = context.skipped.into_inner().unwrap_or_default().into_iter().chain(missing).collect();
    Ok(Reading { skipped, has_text, ..reading })
}

fn text_of(file: &[u8]) -> Result<String, String> {
    let mut unpacked = Vec::new();
    if file.starts_with(&[0x1f, 0x8b]) {
        let outcome = flate2::read::GzDecoder::new(file).take(MOST_BYTES as u64).read_to_end(&mut unpacked);
        outcome.map_err(|error| format!("it is damaged ({error}); save it again"))?;
    }
    crate::text_of(if unpacked.is_empty() { file } else { &unpacked })
}

fn parse(text: &str) -> Result<Document<'_>, String> {
    let lenient = ParsingOptions { allow_dtd: true, ..Default::default() };
    Document::parse_with_options(text.trim_start(), lenient).map_err(|error| format!("it is not sound XML: {error}"))
}

fn tree_of(document: &Document, context: &Context, depth: usize) -> Result<Tree, String> {
    let text = plain::write(document, context)?;
    let document = parse(&text)?;
    weight::check(&document)?;

    let image = |bytes: Vec<u8>, name: &str| {
        let kind = convert::raster_kind(bytes).or_else(|bytes| match depth < MOST_NESTED {
            true => tree_of(&parse(&text_of(&bytes)?)?, context, depth + 1).map(usvg::ImageKind::SVG),
            false => Err(String::new()),
        });
        kind.inspect_err(|_| context.skip(format!("{name}, which is no PNG, JPEG, WebP, GIF or SVG"))).ok()
    };
    // A film reads nothing outside its folder.
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(|_, bytes, _, _| image(bytes.to_vec(), "an image inside it")),
        resolve_string: Box::new(|link, _, _| {
            let name = format!("its image {}", flyby_base::quoted(link));
            let found = context.linked.iter().find(|(own, _)| *own == link.trim());
            if found.is_none() && !link.starts_with('#') {
                context.skip(format!("{name}, which is not in the film's folder"));
            }
            image(found?.1.to_vec(), &name)
        }),
    };
    let options = Options { font_size: style::FONT_SIZE as f32, font_family: "serif".into(), ..Options::default() };
    Tree::from_xmltree(&document, &options, &Resolvers { image_href, font: &context.fonts })
        .map_err(|error| format!("it is not sound SVG: {error}"))
}
