//! Turns a tree of marks into the items that paint it.

use flyby_art::{
    Blend, Brush, Figure, Geometry, Group, Line, Mark, Marks, Outline, Paint, Polyline, Shading, Shape, Source, flatten,
};
use flyby_base::{Budget, Cost, Result, fail};
use flyby_passes::{Asset, AssetForm, INK_LEVELS, Need, Role};
use flyby_picture::{BAND_ROWS, Band, Quad, Wrap};
use glam::{DMat3, DVec2, UVec2, Vec4};
use kurbo::{PathEl, Rect};

use super::PreparedPaths;
use super::brush::PreparedBrush;
use super::coverage::{Coverage, Rasteriser};
use super::items::{Item, Items, Layer, Scratch};
use super::shader::{Pixmap, Shader, ShaderKind};
use super::view::{View, inverse, mapped, scales, tangent};
use crate::draw::Setup;

/// Curves are cut into lines that stay within this many pixels of them.
const TOLERANCE: f64 = 0.04;
/// What a budget's message calls them.
const WHAT: &str = "shapes";

pub(super) struct Builder<'a, 'b> {
    pub setup: &'a Setup<'a>,
    pub size: UVec2,
    pub budget: &'b mut Budget,
    /// In a line test, what the marks are, and the pixels in a unit of a flat layer.
    pub line_test: Option<(Role, f64)>,
    pub rasteriser: Rasteriser,
    /// How many more points may be drawn of the figure that is being revealed.
    pub points_left: f64,
    /// The last line that was outlined. The points of a plot mostly share one.
    last_line: Option<OutlinedLine>,
}

struct OutlinedLine {
    path: Vec<PathEl>,
    line: Line,
    tolerance: f64,
    polygons: Vec<Polyline>,
    share: f32,
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(setup: &'a Setup<'a>, size: UVec2, budget: &'b mut Budget) -> Self {
        let rasteriser = Rasteriser::new(size);
        Self { setup, size, budget, line_test: None, rasteriser, points_left: f64::INFINITY, last_line: None }
    }

    pub fn finish(mut self, marks: &[Mark], view: View) -> Result<PreparedPaths> {
        let items = Items::new(self.isolated(marks, view)?);
        Ok(PreparedPaths { strips: self.rasteriser.storage, items })
    }

    /// Paints marks into a picture of their own.
    pub fn pixmap(&mut self, marks: &[Mark], view: View, size: UVec2) -> Result<Pixmap> {
        let width = size.x as usize;
        let height = size.y as usize;
        self.spend(Cost { steps: 2, bytes: 4 }.times(width * height))?;
        let mut inner = Builder { points_left: self.points_left, ..Builder::new(self.setup, size, self.budget) };
        let items = Items::new(inner.isolated(marks, view)?);
        let mut bytes = vec![0; 4 * width * height];
        let mut band = Band::new(width, Vec4::ZERO);
        let mut scratch = Scratch::default();
        for top in items.bounds.bands().map(|band| band * BAND_ROWS) {
            band.start(top..height.min(top + BAND_ROWS));
            items.paint(&inner.rasteriser.storage, &mut band, &mut scratch);
            for (y, row) in band.rows.clone().zip(bytes[4 * width * top..].chunks_mut(4 * width)) {
                for (four, quad) in row.chunks_mut(16).zip(band.row(y)) {
                    four.copy_from_slice(&quad.premultiplied_bytes()[..four.len()]);
                }
            }
        }
        Ok(Pixmap { size, bytes })
    }

    pub fn spend(&mut self, cost: Cost) -> Result<()> {
        self.budget.spend(cost, WHAT)
    }

    pub fn viewport(&self) -> Rect {
        Rect::new(0.0, 0.0, self.size.x.into(), self.size.y.into())
    }

    pub fn items(&mut self, marks: &[Mark], view: View) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for mark in marks {
            match mark {
                Mark::Shape(shape) => self.add_shape(shape, view, &mut items)?,
                Mark::Brush(brush) => self.add_brush(brush, view, &mut items)?,
                Mark::Group(group) => self.add_group(group, view, &mut items)?,
                Mark::Figure(figure) => items.extend(self.figure(figure, view)?),
            }
        }
        Ok(items)
    }

    /// The items of marks that must do nothing to the rest of the picture but cover it.
    fn isolated(&mut self, marks: &[Mark], view: View) -> Result<Vec<Item>> {
        let items = self.items(marks, view)?;
        if !items.iter().any(Item::needs_isolation) {
            return Ok(items);
        }
        Ok(Vec::from_iter(self.layer(Layer::plain(items))?))
    }

    pub fn layer(&mut self, layer: Layer) -> Result<Option<Item>> {
        self.spend(Cost::steps(layer.items.bounds.quads()))?;
        Ok((!layer.bounds().is_empty()).then(|| Item::Layer(Box::new(layer))))
    }

    fn figure(&mut self, figure: &Figure, view: View) -> Result<Vec<Item>> {
        let marks: &[Mark] = match &figure.marks {
            Marks::Listed(marks) => marks,
            Marks::Stored { id, .. } => match self.setup.asset(&Need { id: id.clone(), form: AssetForm::Art })? {
                Asset::Art { marks, .. } => marks,
                _ => fail!("{id} is no drawing"),
            },
        };
        let outer = self.points_left;
        if figure.reveal < 1.0 {
            self.points_left = f64::from(figure.reveal) * points_in(marks) as f64;
        }
        let items =
            self.isolated(marks, View { pen: figure.pen, parts: &figure.parts, ..view.within(figure.transform) });
        self.points_left = outer;
        items
    }

    fn add_group(&mut self, group: &Group, mut view: View, items: &mut Vec<Item>) -> Result<()> {
        let mut opacity = group.opacity;
        if let Some(part) = view.parts.iter().find(|part| group.name.as_ref() == Some(&part.name)) {
            view = View { recolor: part.color.or(view.recolor), ..view.within(part.transform.into()) };
            opacity = part.opacity.map_or(opacity, |keyed| if opacity > 0.0 { opacity * keyed } else { keyed });
        }
        if opacity.is_nan() || opacity <= 0.0 {
            return Ok(());
        }
        if !group.has_effect() && opacity >= 1.0 {
            items.extend(self.items(&group.marks, view)?);
            return Ok(());
        }
        let mut own = match &group.filters[..] {
            [_, ..] if self.line_test.is_none() => Vec::from_iter(self.filtered(group, view)?),
            _ => self.items(&group.marks, view)?,
        };
        if own.is_empty() {
            return Ok(());
        }
        // A lone item can fade without a layer.
        if let ([only], [], Blend::Normal) = (&mut own[..], &group.masks[..], group.blend)
            && only.fade(opacity.min(1.0))
        {
            items.append(&mut own);
            return Ok(());
        }
        // Masks are always whole.
        let line_test = self.line_test.take();
        let points_left = std::mem::replace(&mut self.points_left, f64::INFINITY);
        let masks = group.masks.iter().map(|mask| Ok((mask.kind, Items::new(self.items(&mask.marks, view.bare())?))));
        let masks = masks.collect::<Result<_>>()?;
        self.line_test = line_test;
        self.points_left = points_left;
        let blend = if line_test.is_some() { Blend::Normal } else { group.blend };
        items.extend(self.layer(Layer { items: Items::new(own), masks, opacity: opacity.min(1.0), blend })?);
        Ok(())
    }

    fn add_brush(&mut self, brush: &Brush, view: View, items: &mut Vec<Item>) -> Result<()> {
        let Some(map) = brush.points.first().and_then(|first| tangent(&view.pixel_from_art, first.as_dvec2())) else {
            return Ok(());
        };
        let widening = map.matrix2.determinant().abs().sqrt() as f32;
        let widths = brush.widths.iter().cycle().map(|width| width * widening);
        let points = brush.points.iter().map(|point| map.transform_point2(point.as_dvec2()));
        let own = if let Source::Color(color) = brush.paint.source { color.extend(1.0) } else { view.pen };
        let color = view.recolor.unwrap_or(own);
        self.add_line(&mut points.zip(widths), color.with_w(color.w * brush.paint.opacity), items)
    }

    /// Each point comes with the line's width there, in pixels.
    fn add_line(
        &mut self,
        points: &mut dyn Iterator<Item = (DVec2, f32)>,
        color: Vec4,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let color = self.line_test.map_or(color, |_| INK_LEVELS.with_w(color.w));
        let fixed_width = self.line_test.map(|(_, unit)| 2.0 * unit as f32);
        let points = points.filter(|(point, width)| point.is_finite() && width.is_finite()).map(|(point, width)| {
            let radius = (fixed_width.unwrap_or(width) / 2.0).clamp(0.0, 1e6);
            point.clamp(DVec2::splat(-1e7), DVec2::splat(1e7)).as_vec2().extend(radius)
        });
        if let Some(brush) = PreparedBrush::new(points.collect(), Quad::from(premultiplied(color)), self.size) {
            self.spend(Cost::steps(brush.quads()))?;
            items.push(Item::Brush(Box::new(brush)));
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: &Shape, view: View, items: &mut Vec<Item>) -> Result<()> {
        let points = shape.geometry.points() as f64;
        let drawn = (self.points_left / points).min(1.0);
        self.points_left -= points;
        let view = view.within(shape.transform.into());
        let hull = shape.hull();
        if drawn <= 0.0 || !hull.is_finite() || !mapped(&view.pixel_from_art, hull).overlaps(self.viewport()) {
            return Ok(());
        }
        let centre = DVec2::new(hull.center().x, hull.center().y);
        let scale = tangent(&view.pixel_from_art, centre).map_or(f64::INFINITY, |map| scales(&map).max_element());
        let tolerance = (TOLERANCE / scale).max(hull.size().max_side() * 1e-8).max(1e-30);
        let mut path: Vec<PathEl> = shape.geometry.steps().collect();
        if matches!(self.line_test, Some((Role::Drawing, _))) {
            return self.add_traced(shape, &flatten(&mut path.into_iter(), tolerance), view, items);
        }

        let first = items.len();
        if let Some(fill) = &shape.fill {
            let polygons = flatten(&mut path.iter().copied(), tolerance);
            if fill.hides {
                items.extend(self.cover(&polygons, view, fill.even_odd, shape.crisp)?.map(Item::Eraser));
            }
            if let Some(coverage) = self.cover(&polygons, view, fill.even_odd, shape.crisp)? {
                items.extend(self.painted(coverage, &fill.paint, drawn as f32, view)?);
            }
        }
        if let Some(line) = shape.line.as_deref().filter(|line| line.width > 0.0) {
            path.truncate((path.len() as f64 * drawn).ceil() as usize);
            let outlined = self.outlined(path, line, tolerance);
            if let Some(coverage) = self.cover(&outlined.polygons, view, false, shape.crisp)?
                && let Some(item) = self.painted(coverage, &line.paint, outlined.share, view)?
            {
                items.insert(if line.beneath { first } else { items.len() }, item);
            }
            self.last_line = Some(outlined);
        }
        Ok(())
    }

    fn outlined(&mut self, path: Vec<PathEl>, line: &Line, tolerance: f64) -> OutlinedLine {
        let form = |line: &Line| (line.width, line.ends, line.joins, line.miter_limit, line.dash_offset);
        let is_same = |last: &OutlinedLine| {
            last.tolerance == tolerance
                && last.path == path
                && form(&last.line) == form(line)
                && last.line.dashes == line.dashes
        };
        self.last_line.take().filter(is_same).unwrap_or_else(|| {
            let (polygons, share) = self.rasteriser.expand(&path, line, tolerance);
            let line = Line { paint: Paint::PEN, dashes: line.dashes.clone(), ..*line };
            OutlinedLine { path, line, tolerance, polygons, share }
        })
    }

    /// For the line test, a shape is its thin outline. One that is opaque still hides what is behind it.
    fn add_traced(&mut self, shape: &Shape, lines: &[Polyline], view: View, items: &mut Vec<Item>) -> Result<()> {
        if let Some(fill) = shape.fill.as_ref().filter(|fill| fill.hides || fill.paint.opacity >= 1.0) {
            items.extend(self.cover(lines, view, fill.even_odd, false)?.map(Item::Eraser));
        }
        let color = Vec4::splat(shape.paints().map(|paint| paint.opacity).fold(0.0, f32::max));
        for line in lines {
            let points = line.points.iter().chain(line.points.first().filter(|_| line.closed));
            let in_front = points.map(|point| view.pixel_from_art * point.extend(1.0)).filter(|point| point.z > 0.0);
            self.add_line(&mut in_front.map(|point| (point.truncate() / point.z, 0.0)), color, items)?;
        }
        Ok(())
    }

    fn cover(&mut self, polygons: &[Polyline], view: View, even_odd: bool, crisp: bool) -> Result<Option<Coverage>> {
        let before = self.rasteriser.storage.alphas.len();
        let coverage = self.rasteriser.fill(polygons, &view.pixel_from_art, even_odd, crisp);
        let bytes = (self.rasteriser.storage.alphas.len() - before) as u64;
        let points: usize = polygons.iter().map(|polygon| polygon.points.len()).sum();
        let quads = coverage.as_ref().map_or(0, |coverage| coverage.quads);
        self.spend(Cost { steps: (8 * points + quads) as u64 + bytes / 2, bytes })?;
        Ok(coverage)
    }

    /// Covers a box of the view's space.
    pub fn cover_box(&mut self, size: DVec2, view: View, crisp: bool) -> Result<Option<Coverage>> {
        let outline = Geometry::Path(Outline::rectangle(DVec2::ZERO, size));
        self.cover(&flatten(&mut outline.steps(), 1.0), view, false, crisp)
    }

    /// `view` is that of the outline.
    fn painted(&mut self, coverage: Coverage, paint: &Paint, share: f32, view: View) -> Result<Option<Item>> {
        let opacity = (paint.opacity * share).min(1.0);
        if opacity.is_nan() || opacity <= 0.0 {
            return Ok(None);
        }
        let color = match (&paint.source, self.line_test.map(|_| INK_LEVELS).or(view.recolor)) {
            (_, Some(color)) => color,
            (Source::Color(color), _) => color.extend(1.0),
            (Source::Pen, _) => view.pen,
            (Source::Shaded(shaded), _) => {
                self.spend(Cost::steps(coverage.quads).times(4))?;
                let view = view.bare().within(shaded.transform.into());
                let kind = match &shaded.shading {
                    Shading::Gradient(gradient) => ShaderKind::gradient(gradient),
                    Shading::Image { id, pixelated } => {
                        ShaderKind::Image { texture: self.setup.texture(id, Wrap::Flat)?, pixelated: *pixelated }
                    }
                    Shading::Pattern { marks, size } => return self.patterned(coverage, marks, *size, opacity, view),
                };
                return Ok(shaded_item(coverage, kind, &view.pixel_from_art, opacity));
            }
        };
        Ok(Some(Item::Plain(coverage, premultiplied(color) * opacity)))
    }
}

pub(super) fn shaded_item(coverage: Coverage, kind: ShaderKind, pixel_from_own: &DMat3, opacity: f32) -> Option<Item> {
    Some(Item::Shaded(coverage, Box::new(Shader { own_from_pixel: inverse(pixel_from_own)?, kind, opacity })))
}

fn premultiplied(color: Vec4) -> Vec4 {
    let color = color.max(Vec4::ZERO).min(Vec4::ONE);
    color.with_w(1.0) * color.w
}

pub(super) fn points_in(marks: &[Mark]) -> usize {
    let count = |mark: &Mark| match mark {
        Mark::Shape(shape) => shape.geometry.points(),
        Mark::Group(group) => points_in(&group.marks),
        Mark::Brush(_) | Mark::Figure(_) => 0,
    };
    marks.iter().map(count).sum()
}
