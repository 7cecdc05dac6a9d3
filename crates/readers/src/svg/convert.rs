//! From usvg's tree to marks.

use std::collections::BTreeMap;
use std::sync::Arc;

use flyby_art::reading::Reading;
use flyby_art::{
    Blend, Ends, Fill, Filter, Geometry, Gradient, Group, Joins, Line, Mark, Mask, MaskKind, Outline, Paint, Ramp,
    Shading, Shape, Source, Spread,
};
use flyby_base::asset::AssetId;
use glam::{DAffine2, DVec2, Vec2, Vec3, Vec4};
use kurbo::{PathEl, Point};
use usvg::tiny_skia_path::{self, PathSegment};
use usvg::{ImageKind, Node};

use super::plain::{CURRENT, OWN_BOX, WORDS};

/// Passes are JSON, whose readers allow only so much nesting. Beyond the first depth, groups lose their names.
const DEEPEST_NAMED: usize = 20;
const DEEPEST: usize = 32;
/// The most ends and control points, with every copy of a clip, a mask or a pattern counted.
const MOST_POINTS: usize = 10_000_000;

#[derive(Default)]
struct Converter {
    images: BTreeMap<AssetId, Vec<u8>>,
    points: usize,
    depth: usize,
    /// The marks are those of a clip, so only their shape counts.
    is_clip: bool,
}

/// The kind of a PNG, JPEG, GIF or WebP file, or else its bytes again.
pub fn raster_kind(bytes: Vec<u8>) -> Result<ImageKind, Vec<u8>> {
    let kind = match bytes[..] {
        [0x89, b'P', b'N', b'G', ..] => ImageKind::PNG,
        [0xff, 0xd8, ..] => ImageKind::JPEG,
        [b'G', b'I', b'F', ..] => ImageKind::GIF,
        [b'R', b'I', b'F', b'F', ..] => ImageKind::WEBP,
        _ => return Err(bytes),
    };
    Ok(kind(Arc::new(bytes)))
}

pub fn reading(tree: &usvg::Tree) -> Result<Reading, String> {
    let page = size_of_tree(tree);
    let mut converter = Converter::default();
    let upright = DAffine2::from_scale(DVec2::new(1.0, -1.0)) * DAffine2::from_translation(-page / 2.0);
    let marks = converter.page(tree, upright)?;
    let images = converter.images.into_iter().map(|(id, bytes)| (id, bytes.into())).collect();
    Ok(Reading { marks, page, images, ..Reading::default() })
}

fn size_of_tree(tree: &usvg::Tree) -> DVec2 {
    DVec2::new(tree.size().width().into(), tree.size().height().into())
}

fn affine(transform: usvg::Transform) -> DAffine2 {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = transform;
    DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from))
}

fn point(x: f32, y: f32) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

fn levels(color: usvg::Color) -> Vec3 {
    Vec3::from([color.red, color.green, color.blue].map(f32::from)) / 255.0
}

fn opaque_box(min: DVec2, max: DVec2, transform: DAffine2) -> Mask {
    Mask::clip(vec![Shape::filled(Outline::rectangle(min, max), transform, Paint::color(Vec4::ONE)).into()])
}

/// The point that a `transform-origin` names.
fn point_of_box(origin: &str, bounds: usvg::Rect) -> DVec2 {
    let offset = origin.parse().map_or(DVec2::ZERO, |origin: svgtypes::TransformOrigin| {
        let pixels = |length, whole: f32| super::style::pixels(length, 16.0, whole.into());
        DVec2::new(pixels(origin.x_offset, bounds.width()), pixels(origin.y_offset, bounds.height()))
    });
    point(bounds.left(), bounds.top()) + offset
}

/// Matplotlib and Inkscape keep an id such as `text_3` on a text that they have turned into outlines.
fn named_group(name: Option<String>, marks: Vec<Mark>) -> Group {
    let number = name.as_deref().and_then(|name| name.strip_prefix("text"));
    let is_words = number.is_some_and(|number| number.trim_start_matches('_').starts_with(char::is_numeric));
    Group { name, is_words, ..Group::of(marks) }
}

/// An id as a part of a symbol's name.
fn part_name(id: &str) -> Option<String> {
    let words: Vec<&str> =
        id.split(|own: char| !own.is_alphanumeric() && own != '_').filter(|word| !word.is_empty()).collect();
    Some(words.join("-")).filter(|name| !name.is_empty())
}

/// Whether a group does nothing but clip.
fn only_clips(group: &usvg::Group) -> bool {
    let is_blended = group.blend_mode() != usvg::BlendMode::Normal || group.isolate() || group.opacity().get() < 1.0;
    group.clip_path().is_some()
        && group.id().is_empty()
        && group.mask().is_none()
        && group.filters().is_empty()
        && !is_blended
}

impl Converter {
    fn page(&mut self, tree: &usvg::Tree, transform: DAffine2) -> Result<Vec<Mark>, String> {
        let size = size_of_tree(tree);
        let marks = self.children(tree.root(), transform)?;
        let slack = (size.max_element() * 1e-4) as f32;
        let spills = tree.root().layer_bounding_box().is_some_and(|all| {
            all.left().min(all.top()) < -slack || point(all.right() - slack, all.bottom() - slack).cmpgt(size).any()
        });
        Ok(if spills {
            vec![Group { masks: vec![opaque_box(DVec2::ZERO, size, transform)], ..Group::of(marks) }.into()]
        } else {
            marks
        })
    }

    /// Runs `convert` some levels deeper.
    fn deeper<T>(
        &mut self,
        levels: usize,
        is_clip: bool,
        convert: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        if self.depth + levels > DEEPEST {
            return Err(format!(
                "its clips, masks, patterns and filters are nested more than {} deep; simplify it",
                DEEPEST / 2
            ));
        }
        self.depth += levels;
        let outer = std::mem::replace(&mut self.is_clip, is_clip);
        let converted = convert(self);
        self.is_clip = outer;
        self.depth -= levels;
        converted
    }

    /// `transform` is that of the group's own space.
    fn children(&mut self, group: &usvg::Group, transform: DAffine2) -> Result<Vec<Mark>, String> {
        let mut marks = Vec::new();
        // A plot may clip each of its points alike, and one layer does for them all.
        let shares_clip = |a: &Node, b: &Node| match (a, b) {
            (Node::Group(a), Node::Group(b)) if only_clips(a) && only_clips(b) => {
                a.transform() == b.transform()
                    && a.clip_path().map(std::ptr::from_ref) == b.clip_path().map(std::ptr::from_ref)
            }
            _ => false,
        };
        for nodes in group.children().chunk_by(shares_clip) {
            match &nodes[0] {
                Node::Group(first) => marks.extend(self.group(first, &nodes[1..], transform)?),
                Node::Text(text) => {
                    let letters = self.group(text.flattened(), &[], transform)?;
                    marks.extend(self.named(WORDS, letters));
                }
                // Flyby puts a backdrop behind a white drawing that it exports, and that is no part of the drawing.
                Node::Path(path) if path.is_visible() && path.id() != "flyby-backdrop" => {
                    let shape = self.shape(path, transform)?;
                    marks.extend(self.named(path.id(), Vec::from_iter(shape.map(Mark::from))));
                }
                Node::Image(image) if image.is_visible() && !self.is_clip => {
                    let own = self.image(image, transform)?;
                    marks.extend(self.named(image.id(), own));
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
        Ok(marks)
    }

    fn named(&self, id: &str, marks: Vec<Mark>) -> Vec<Mark> {
        match part_name(id).filter(|_| !self.is_clip && !marks.is_empty()) {
            Some(_) if id == WORDS => vec![Group { is_words: true, ..Group::of(marks) }.into()],
            Some(name) => vec![named_group(Some(name), marks).into()],
            None => marks,
        }
    }

    /// The children of the `more` groups join its own.
    fn group(&mut self, group: &usvg::Group, more: &[Node], outer: DAffine2) -> Result<Vec<Mark>, String> {
        if let Some(origin) = group.id().strip_prefix(OWN_BOX) {
            let pivot =
                DAffine2::from_translation(group.bounding_box().map_or(DVec2::ZERO, |own| point_of_box(origin, own)));
            return self.children(group, outer * pivot * affine(group.transform()) * pivot.inverse());
        }
        let transform = outer * affine(group.transform());
        let name = part_name(group.id()).filter(|_| self.depth < DEEPEST_NAMED && !self.is_clip);
        if name.is_none() && !group.should_isolate() {
            return self.children(group, transform);
        }
        self.deeper(1, self.is_clip, |this| {
            let mut marks = this.children(group, transform)?;
            for other in more.iter().filter_map(|node| if let Node::Group(other) = node { Some(other) } else { None }) {
                marks.extend(this.children(other, transform)?);
            }
            let mut own = named_group(name, marks);
            for clip in std::iter::successors(group.clip_path(), |clip| clip.clip_path()) {
                let transform = transform * affine(clip.transform());
                own.masks.push(Mask::clip(this.deeper(1, true, |this| this.children(clip.root(), transform))?));
            }
            if !this.is_clip {
                this.add_effects(group, transform, &mut own)?;
            }
            // usvg puts a shape's opacity on a group around it, where a key of the part could not undo a 0.
            if let (None, 0.0, [Mark::Group(part)]) = (&own.name, own.opacity, &mut own.marks[..]) {
                part.opacity = 0.0;
                own.opacity = 1.0;
            }
            Ok(Vec::from_iter((!own.marks.is_empty() || !own.filters.is_empty()).then(|| own.into())))
        })
    }

    fn add_effects(&mut self, group: &usvg::Group, transform: DAffine2, own: &mut Group) -> Result<(), String> {
        for mask in std::iter::successors(group.mask(), |mask| mask.mask()) {
            let kind = match (mask.kind(), mask.color_interpolation()) {
                (usvg::MaskType::Alpha, _) => MaskKind::Alpha,
                (_, usvg::ColorInterpolation::SRGB) => MaskKind::Luminance,
                (_, usvg::ColorInterpolation::LinearRGB) => MaskKind::LinearLuminance,
            };
            let region = mask.rect();
            own.masks.push(Mask { kind, marks: self.deeper(1, false, |this| this.children(mask.root(), transform))? });
            own.masks.push(opaque_box(
                point(region.left(), region.top()),
                point(region.right(), region.bottom()),
                transform,
            ));
        }
        for filter in group.filters() {
            let image = |root| self.deeper(2, false, |this| this.children(root, DAffine2::IDENTITY));
            own.filters.push(Filter { graph: filtra_types::Filter::as_ref(filter).try_map_images(image)?, transform });
        }
        own.opacity = group.opacity().get();
        own.isolated = group.isolate();
        own.blend = serde_json::from_value(group.blend_mode().to_string().into()).unwrap_or(Blend::Normal);
        Ok(())
    }

    fn image(&mut self, image: &usvg::Image, transform: DAffine2) -> Result<Vec<Mark>, String> {
        let bytes = match image.kind() {
            ImageKind::SVG(tree) => return self.deeper(1, false, |this| this.page(tree, transform)),
            ImageKind::JPEG(bytes) | ImageKind::PNG(bytes) | ImageKind::GIF(bytes) | ImageKind::WEBP(bytes) => bytes,
        };
        let id = AssetId::of_bytes(bytes);
        self.images.entry(id.clone()).or_insert_with(|| bytes.to_vec());
        use usvg::ImageRendering::{CrispEdges, OptimizeSpeed, Pixelated};
        let pixelated = matches!(image.rendering_mode(), OptimizeSpeed | CrispEdges | Pixelated);
        let size = point(image.size().width(), image.size().height());
        let paint = Paint::shading(Shading::Image { id, pixelated }, DAffine2::from_scale(size), 1.0);
        Ok(vec![Shape::filled(Outline::rectangle(DVec2::ZERO, size), transform, paint).into()])
    }

    fn shape(&mut self, path: &usvg::Path, transform: DAffine2) -> Result<Option<Shape>, String> {
        self.points += path.data().points().len() + 4;
        if self.points > MOST_POINTS {
            return Err(format!("it has more than {MOST_POINTS} points, with every copy counted; simplify it"));
        }
        if !transform.is_finite() || !transform.matrix2.determinant().is_normal() {
            return Ok(None);
        }
        // A line that does not scale has its width on the page, so its outline is taken there.
        let is_fixed = path.rendering_mode() == usvg::ShapeRendering::OptimizeSpeed;
        let (inner, outer) = if is_fixed { (transform, DAffine2::IDENTITY) } else { (DAffine2::IDENTITY, transform) };
        let mut shape = Shape::new(Geometry::Path(outline(path.data(), &inner)), outer);
        shape.crisp = path.rendering_mode() == usvg::ShapeRendering::CrispEdges;
        if let Some(fill) = path.fill() {
            let paint = self.paint(fill.paint(), fill.opacity().get(), inner)?;
            shape.fill = Some(Fill { paint, even_odd: fill.rule() == usvg::FillRule::EvenOdd, hides: false });
        }
        if let Some(stroke) = path.stroke().filter(|_| !self.is_clip) {
            let paint = self.paint(stroke.paint(), stroke.opacity().get(), inner)?;
            shape.line = Some(Box::new(line(stroke, paint, path.paint_order() == usvg::PaintOrder::StrokeAndFill)));
        }
        Ok(Some(shape).filter(|shape| shape.paints().next().is_some()))
    }

    fn paint(&mut self, paint: &usvg::Paint, opacity: f32, outer: DAffine2) -> Result<Paint, String> {
        let (shading, transform) = match paint {
            _ if self.is_clip => return Ok(Paint::color(Vec4::ONE)),
            usvg::Paint::Color(CURRENT) => return Ok(Paint { source: Source::Pen, opacity }),
            usvg::Paint::Color(color) => return Ok(Paint::color(levels(*color).extend(opacity))),
            usvg::Paint::LinearGradient(own) => {
                let placing = Ramp::between(point(own.x1(), own.y1()), point(own.x2(), own.y2()));
                if let Some(last) = own.stops().last().filter(|_| placing.matrix2.x_axis == DVec2::ZERO) {
                    return Ok(Paint::color(levels(last.color()).extend(last.opacity().get() * opacity)));
                }
                (gradient(own, Ramp::Linear), affine(own.transform()) * placing)
            }
            usvg::Paint::RadialGradient(own) => {
                let radius = own.r().get();
                let focus = Vec2::new(own.fx() - own.cx(), own.fy() - own.cy()) / radius;
                let placing =
                    DAffine2::from_scale_angle_translation(point(radius, radius), 0.0, point(own.cx(), own.cy()));
                (
                    gradient(own, Ramp::Radial { focus, radius: own.fr().get() / radius }),
                    affine(own.transform()) * placing,
                )
            }
            usvg::Paint::Pattern(own) => {
                let tile = own.rect();
                let marks = self.deeper(3, false, |this| this.children(own.root(), DAffine2::IDENTITY))?;
                let placing = affine(own.transform()) * DAffine2::from_translation(point(tile.x(), tile.y()));
                (Shading::Pattern { marks, size: point(tile.width(), tile.height()) }, placing)
            }
        };
        if let Shading::Gradient(gradient) = &shading {
            self.points += gradient.stops.len();
        }
        Ok(Paint::shading(shading, outer * transform, opacity))
    }
}

fn outline(path: &tiny_skia_path::Path, transform: &DAffine2) -> Outline {
    let transform = flyby_art::affine(transform);
    let place = |own: tiny_skia_path::Point| transform * Point::new(own.x.into(), own.y.into());
    let step = |segment: PathSegment| match segment {
        PathSegment::MoveTo(to) => PathEl::MoveTo(place(to)),
        PathSegment::LineTo(to) => PathEl::LineTo(place(to)),
        PathSegment::QuadTo(control, to) => PathEl::QuadTo(place(control), place(to)),
        PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(place(first), place(second), place(to)),
        PathSegment::Close => PathEl::ClosePath,
    };
    path.segments().map(step).collect()
}

fn line(stroke: &usvg::Stroke, paint: Paint, beneath: bool) -> Line {
    let ends = match stroke.linecap() {
        usvg::LineCap::Butt => Ends::Butt,
        usvg::LineCap::Round => Ends::Round,
        usvg::LineCap::Square => Ends::Square,
    };
    let joins = match stroke.linejoin() {
        usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Joins::Miter,
        usvg::LineJoin::Round => Joins::Round,
        usvg::LineJoin::Bevel => Joins::Bevel,
    };
    let dashes = stroke.dasharray().unwrap_or_default().to_vec();
    let miter_limit = stroke.miterlimit().get();
    Line {
        paint,
        width: stroke.width().get(),
        ends,
        joins,
        miter_limit,
        dashes,
        dash_offset: stroke.dashoffset(),
        beneath,
    }
}

fn gradient(base: &usvg::BaseGradient, ramp: Ramp) -> Shading {
    let stops = base
        .stops()
        .iter()
        .map(|stop| (stop.offset().get(), levels(stop.color()).extend(stop.opacity().get())))
        .collect();
    let spread = match base.spread_method() {
        usvg::SpreadMethod::Pad => Spread::Pad,
        usvg::SpreadMethod::Reflect => Spread::Reflect,
        usvg::SpreadMethod::Repeat => Spread::Repeat,
    };
    Shading::Gradient(Gradient {
        ramp,
        stops,
        spread,
        in_light: base.color_interpolation() == usvg::ColorInterpolation::LinearRGB,
    })
}
