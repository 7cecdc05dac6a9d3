//! SVG's filters. They need all of their group at once, so that is painted as a picture while the frame is prepared.

use filtra::cpu::{BufferPool, PixmapMut};
use filtra::types::Primitive;
use flyby_art::{Filter, Group};
use flyby_base::{Cost, Result, limits};
use glam::{DAffine2, DMat3, DVec2, UVec2};
use kurbo::Rect;

use super::build::{Builder, shaded_item};
use super::items::Item;
use super::shader::{Pixmap, ShaderKind};
use super::view::{View, inverse, mapped, scales, tangent};

impl Builder<'_, '_> {
    /// The marks of a group that has filters, as they come out of those.
    pub(super) fn filtered(&mut self, group: &Group, view: View) -> Result<Option<Item>> {
        let art_from_filter = DMat3::from(group.filters[0].transform);
        let pixel_from_filter = view.pixel_from_art * art_from_filter;
        let Some((pixmap_from_filter, size)) = self.frame_for(&group.filters, &pixel_from_filter) else {
            return Ok(None);
        };
        let Some(filter_from_art) = inverse(&art_from_filter) else { return Ok(None) };
        let own = View { pixel_from_art: DMat3::from(pixmap_from_filter) * filter_from_art, ..view };

        let recipe = (&group.marks, &group.filters, own, size, self.points_left.min(1e18));
        let pixmap = self.setup.cache.get_or_build(&recipe, || {
            let mut pixmap = self.pixmap(&group.marks, own, size)?;
            group.filters.iter().try_for_each(|filter| self.apply(filter, &pixmap_from_filter, view, &mut pixmap))?;
            Ok(pixmap)
        })?;
        self.points_left -= super::build::points_in(&group.marks) as f64;
        let placed = View::new(pixel_from_filter * DMat3::from(pixmap_from_filter.inverse()));
        let Some(coverage) = self.cover_box(size.as_dvec2(), placed, false)? else { return Ok(None) };
        Ok(shaded_item(coverage, ShaderKind::Pixmap { pixmap, repeats: false }, &placed.pixel_from_art, 1.0))
    }

    /// The place and the size of the picture that filters work on. It is upright in their own space, as blurs and
    /// offsets are, and holds as much of their region as can reach the frame.
    fn frame_for(&self, filters: &[Filter], pixel_from_filter: &DMat3) -> Option<(DAffine2, UVec2)> {
        let region_of = |filter: &Filter| {
            let region = filter.graph.region;
            Rect::from_origin_size(
                (f64::from(region.x), f64::from(region.y)),
                (region.width.into(), region.height.into()),
            )
        };
        let region = filters.iter().map(region_of).reduce(|all, own| all.union(own))?;
        let reach = filters.iter().flat_map(|filter| filter.graph.nodes()).map(|node| reach(&node.primitive)).sum();
        let seen = mapped(&inverse(pixel_from_filter)?, self.viewport().inflate(4.0, 4.0));
        let needed = region.intersect(seen.inflate(reach, reach));
        let map = tangent(pixel_from_filter, DVec2::new(needed.center().x, needed.center().y))?;
        if !needed.overlaps(seen) || needed.is_zero_area() {
            return None;
        }

        // Deep inside a wide blur, a coarser picture looks the same.
        let pixels = DVec2::new(needed.width(), needed.height()) * scales(&map);
        let most_pixels =
            (4.0 * self.viewport().area()).clamp(1e6, limits::PICTURE_PIXELS as f64).max(1.1 * self.viewport().area());
        let coarseness = (pixels.element_product() / most_pixels).sqrt().max(pixels.max_element() / 16_000.0).max(1.0);
        let scale = scales(&map) / coarseness;
        // When nothing is turned, its pixels are those of the frame.
        let shift = map.translation * DVec2::new(map.matrix2.x_axis.x, map.matrix2.y_axis.y).signum();
        let corner = (DVec2::new(needed.x0, needed.y0) * scale + shift).floor();
        let size = (DVec2::new(needed.x1, needed.y1) * scale + shift).ceil() - corner;
        let pixmap_from_filter = DAffine2::from_scale_angle_translation(scale, 0.0, shift - corner);
        (size.is_finite() && scale.min_element() > 0.0)
            .then(|| (pixmap_from_filter, size.as_uvec2().clamp(UVec2::ONE, UVec2::splat(16_384))))
    }

    fn apply(&mut self, filter: &Filter, pixmap_from_filter: &DAffine2, view: View, pixmap: &mut Pixmap) -> Result<()> {
        let scale = scales(pixmap_from_filter);
        let shift = pixmap_from_filter.translation;
        let transform = filtra::Transform::new(scale.x as f32, scale.y as f32, shift.x as f32, shift.y as f32);
        let plan = filtra::Plan::new(&filter.graph, transform, pixmap.size.x, pixmap.size.y);
        let passes_over: u64 = filter.graph.nodes().iter().map(|node| passes_over(&node.primitive)).sum();
        self.spend(Cost::steps(pixmap.bytes.len() / 4).times(passes_over.min(1 << 30) as usize))?;
        self.budget
            .clone()
            .spend(Cost { steps: 0, bytes: 4 * plan.buffer_size() }.times(plan.buffer_count()), "filters")?;

        let mut outcome = Ok(());
        let target = PixmapMut::from_data(&mut pixmap.bytes, pixmap.size.x, pixmap.size.y);
        plan.apply(target, &mut BufferPool::new(0), |marks, region, rect, bytes| {
            let origin = DVec2::new(region.x.into(), region.y.into()) * scale + shift;
            let corner = DVec2::new(rect.x0.into(), rect.y0.into());
            let pixel_from_art = DMat3::from_scale_angle_translation(scale, 0.0, origin - corner);
            match self.pixmap(marks, View { pixel_from_art, ..view.bare() }, UVec2::new(rect.width(), rect.height())) {
                Ok(image) => bytes.copy_from_slice(&image.bytes),
                Err(error) => outcome = Err(error),
            }
        });
        outcome
    }
}

/// How far a primitive can move a colour.
fn reach<Image>(primitive: &Primitive<Image>) -> f64 {
    f64::from(match primitive {
        Primitive::GaussianBlur(blur) => 3.0 * blur.std_dev_x.max(blur.std_dev_y),
        Primitive::DropShadow(shadow) => {
            3.0 * shadow.std_dev_x.max(shadow.std_dev_y) + shadow.dx.abs().max(shadow.dy.abs())
        }
        Primitive::Offset(offset) => offset.dx.abs().max(offset.dy.abs()),
        Primitive::Morphology(morphology) => morphology.radius_x.max(morphology.radius_y),
        Primitive::DisplacementMap(map) => map.scale.abs(),
        Primitive::Tile(_) => f32::MAX,
        _ => 0.0,
    })
    .max(0.0)
}

/// About how many steps a primitive takes for each pixel.
fn passes_over<Image>(primitive: &Primitive<Image>) -> u64 {
    match primitive {
        Primitive::ConvolveMatrix(matrix) => matrix.kernel.len() as u64,
        Primitive::Turbulence(noise) => 4 * u64::from(noise.num_octaves.unsigned_abs().min(32)),
        Primitive::GaussianBlur(_) | Primitive::DropShadow(_) | Primitive::Morphology(_) => 3,
        _ => 1,
    }
}
