//! Writes marks as elements of SVG.

use flyby_base::asset::AssetId;
use glam::{DAffine2, Vec3};
use kurbo::PathEl;

use crate::{
    Blend, Brush, Ends, Figure, Geometry, Gradient, Group, Joins, Mark, Marks, MaskKind, Paint, Ramp, Shading, Shape,
    Source, Spread,
};

/// A region that holds any drawing.
const EVERYWHERE: &str = r#"x="-100000" y="-100000" width="200000" height="200000""#;

pub struct Writer<'a> {
    /// Every id that it makes starts with this.
    pub prefix: &'a str,
    /// The attribute's value for what takes the pen's colour.
    pub pen: &'a str,
    /// Gives the address of an image.
    pub image: &'a dyn Fn(&AssetId) -> String,
    pub ids: usize,
}

/// To seven digits.
pub fn number(value: f64) -> String {
    (value as f32 + 0.0).to_string()
}

pub fn matrix(transform: &DAffine2) -> String {
    format!("matrix({})", transform.to_cols_array().map(number).join(" "))
}

pub fn color(levels: Vec3) -> String {
    let [red, green, blue] = levels.to_array().map(|part| (part * 255.0).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Makes text safe inside an element or an attribute.
pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// The `d` of a path.
pub fn path_data(geometry: &Geometry, transform: &DAffine2) -> String {
    let transform = crate::affine(transform);
    let spelt = |verb: char, points: &[kurbo::Point]| {
        let points: Vec<String> =
            points.iter().map(|point| format!("{} {}", number(point.x), number(point.y))).collect();
        format!("{verb}{}", points.join(" "))
    };
    let step = |step: PathEl| match transform * step {
        PathEl::MoveTo(to) => spelt('M', &[to]),
        PathEl::LineTo(to) => spelt('L', &[to]),
        PathEl::QuadTo(control, to) => spelt('Q', &[control, to]),
        PathEl::CurveTo(first, second, to) => spelt('C', &[first, second, to]),
        PathEl::ClosePath => spelt('Z', &[]),
    };
    geometry.steps().map(step).collect()
}

fn transformed(transform: &DAffine2) -> String {
    if *transform == DAffine2::IDENTITY { String::new() } else { format!(r#" transform="{}""#, matrix(transform)) }
}

fn unless_one(attribute: &str, value: f32) -> String {
    if value < 1.0 { format!(r#" {attribute}="{value}""#) } else { String::new() }
}

impl Writer<'_> {
    fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("{}{}", self.prefix, self.ids)
    }

    pub fn marks(&mut self, marks: &[Mark]) -> String {
        let mut opened = String::new();
        let mut body = String::new();
        for mark in marks {
            if let Mark::Shape(shape) = mark
                && let Some(fill) = shape.fill.as_ref().filter(|fill| fill.hides)
            {
                let id = self.new_id();
                let cut = Shape {
                    fill: Some(crate::Fill { paint: Paint::color(glam::Vec4::W), ..*fill }),
                    line: None,
                    ..shape.clone()
                };
                opened.insert_str(0, &format!(r#"<g mask="url(#{id})">"#));
                body += &format!(
                    "</g><mask id=\"{id}\" maskUnits=\"userSpaceOnUse\" {EVERYWHERE}><rect {EVERYWHERE} fill=\"white\"/>{}</mask>\n",
                    self.shape(&cut)
                );
            }
            body += &match mark {
                Mark::Shape(shape) => self.shape(shape),
                Mark::Brush(brush) => self.brush(brush),
                Mark::Group(group) => self.group(group),
                Mark::Figure(figure) => self.figure(figure),
            };
        }
        opened + &body
    }

    /// A perspective is taken as it is at the origin.
    fn figure(&mut self, figure: &Figure) -> String {
        let Marks::Listed(marks) = &figure.marks else { return String::new() };
        format!("<g{}>\n{}</g>\n", transformed(&DAffine2::from_mat3(figure.transform)), self.marks(marks))
    }

    fn brush(&mut self, brush: &Brush) -> String {
        let paint = self.paint("stroke", &brush.paint).1;
        let piece = |points: &[glam::Vec2], width: f32| {
            let mut outline = crate::Outline::default();
            // A dot needs a segment to show.
            let closed = points.len() > 2 && points.first() == points.last();
            outline
                .add_polyline(points.iter().copied().cycle().take((points.len() - usize::from(closed)).max(2)), closed);
            format!(r#"<path d="{}" stroke-width="{width}""#, path_data(&Geometry::Path(outline), &DAffine2::IDENTITY))
        };
        let round = r#"fill="none" stroke-linecap="round" stroke-linejoin="round""#;
        if let [width] = brush.widths[..] {
            return format!("{} {round}{paint}/>\n", piece(&brush.points, width));
        }
        // SVG has one width for a path.
        let pieces = brush.points.windows(2).zip(brush.widths.array_windows());
        let pieces: String = pieces.map(|(points, [from, to])| piece(points, from.midpoint(*to)) + "/>").collect();
        format!("<g {round}{}>{pieces}</g>\n", paint.replace("stroke-opacity", "opacity"))
    }

    fn shape(&mut self, shape: &Shape) -> String {
        let (mut before, mut attributes) = match &shape.fill {
            Some(fill) => self.paint("fill", &fill.paint),
            None => (String::new(), r#" fill="none""#.into()),
        };
        attributes +=
            if shape.fill.as_ref().is_some_and(|fill| fill.even_odd) { r#" fill-rule="evenodd""# } else { "" };
        attributes += if shape.crisp { r#" shape-rendering="crispEdges""# } else { "" };
        if let Some(line) = &shape.line {
            let (definition, paint) = self.paint("stroke", &line.paint);
            let ends = [(Ends::Round, "round"), (Ends::Square, "square")].into_iter().find(|own| own.0 == line.ends);
            let joins = [(Joins::Round, "round"), (Joins::Bevel, "bevel")].into_iter().find(|own| own.0 == line.joins);
            before += &definition;
            attributes += &format!(r#"{paint} stroke-width="{}" stroke-miterlimit="{}""#, line.width, line.miter_limit);
            attributes.extend(ends.map(|(_, word)| format!(r#" stroke-linecap="{word}""#)));
            attributes.extend(joins.map(|(_, word)| format!(r#" stroke-linejoin="{word}""#)));
            attributes += if line.beneath { r#" paint-order="stroke""# } else { "" };
            if !line.dashes.is_empty() {
                let lengths: Vec<String> = line.dashes.iter().map(f32::to_string).collect();
                attributes +=
                    &format!(r#" stroke-dasharray="{}" stroke-dashoffset="{}""#, lengths.join(" "), line.dash_offset);
            }
        }
        let data = path_data(&shape.geometry, &DAffine2::IDENTITY);
        format!("{before}<path d=\"{data}\"{}{attributes}/>\n", transformed(&shape.transform))
    }

    /// What must be defined for a paint, and its attributes.
    fn paint(&mut self, attribute: &str, paint: &Paint) -> (String, String) {
        let mut definition = String::new();
        let value = match &paint.source {
            Source::Pen => self.pen.into(),
            Source::Color(levels) => color(*levels),
            Source::Shaded(shaded) => {
                let id = self.new_id();
                let transform = matrix(&shaded.transform);
                let tile = |width: f64, height: f64, inside: String| {
                    let size = format!(r#"width="{}" height="{}""#, number(width), number(height));
                    format!(
                        r#"<pattern id="{id}" patternUnits="userSpaceOnUse" {size} patternTransform="{transform}">{inside}</pattern>"#
                    )
                };
                definition = match &shaded.shading {
                    Shading::Gradient(own) => gradient(&id, own, &transform),
                    Shading::Pattern { marks, size } => tile(size.x, size.y, self.marks(marks)),
                    Shading::Image { id, pixelated } => {
                        let style = if *pixelated { r#" style="image-rendering:pixelated""# } else { "" };
                        let address = (self.image)(id);
                        tile(
                            1.0,
                            1.0,
                            format!(
                                r#"<image width="1" height="1" preserveAspectRatio="none"{style} href="{address}"/>"#
                            ),
                        )
                    }
                };
                format!("url(#{id})")
            }
        };
        (definition, format!(r#" {attribute}="{value}"{}"#, unless_one(&format!("{attribute}-opacity"), paint.opacity)))
    }

    fn group(&mut self, group: &Group) -> String {
        let mut inside = self.marks(&group.marks);
        for filter in &group.filters {
            let id = self.new_id();
            let definition = crate::svg_filter::element(&id, &filter.graph);
            let unturned = transformed(&filter.transform.inverse());
            inside = format!(
                "{definition}<g{} filter=\"url(#{id})\"><g{unturned}>\n{inside}</g></g>\n",
                transformed(&filter.transform)
            );
        }
        for mask in &group.masks {
            let id = self.new_id();
            let kind = match mask.kind {
                MaskKind::Alpha => r#" style="mask-type:alpha""#,
                MaskKind::Luminance => "",
                MaskKind::LinearLuminance => r#" color-interpolation="linearRGB""#,
            };
            let marks = self.marks(&mask.marks);
            inside = format!(
                "<mask id=\"{id}\" maskUnits=\"userSpaceOnUse\" {EVERYWHERE}{kind}>{marks}</mask><g mask=\"url(#{id})\">\n{inside}</g>\n"
            );
        }
        let name = group.name.as_ref().map_or(String::new(), |name| format!(r#" id="{}""#, escaped(name)));
        let style = match group.blend {
            Blend::Normal if group.isolated => r#" style="isolation:isolate""#.into(),
            Blend::Normal => String::new(),
            mode => format!(r#" style="mix-blend-mode:{}""#, crate::svg_filter::keyword(&mode)),
        };
        format!("<g{name}{}{style}>\n{inside}</g>\n", unless_one("opacity", group.opacity))
    }
}

fn gradient(id: &str, gradient: &Gradient, transform: &str) -> String {
    let stop = |(offset, own): &(f32, glam::Vec4)| {
        format!(
            r#"<stop offset="{offset}" stop-color="{}"{}/>"#,
            color(own.truncate()),
            unless_one("stop-opacity", own.w)
        )
    };
    let stops: String = gradient.stops.iter().map(stop).collect();
    let (tag, places) = match gradient.ramp {
        Ramp::Linear => ("linearGradient", r#"x1="0" x2="1""#.into()),
        Ramp::Radial { focus, radius } => {
            ("radialGradient", format!(r#"cx="0" cy="0" r="1" fx="{}" fy="{}" fr="{radius}""#, focus.x, focus.y))
        }
    };
    let spread = match gradient.spread {
        Spread::Pad => "",
        Spread::Reflect => r#" spreadMethod="reflect""#,
        Spread::Repeat => r#" spreadMethod="repeat""#,
    };
    let mixing = if gradient.in_light { r#" color-interpolation="linearRGB""# } else { "" };
    format!(
        r#"<{tag} id="{id}" gradientUnits="userSpaceOnUse" {places} gradientTransform="{transform}"{spread}{mixing}>{stops}</{tag}>"#
    )
}
