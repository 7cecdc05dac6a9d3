//! Colours a tile's fragments, four at a time: Lambert's law, a GGX highlight, and shadows.
//!
//! A white surface that faces a light of strength 1 is white, as a planet is.

use std::ops::Range;

use flyby_passes::solids::LightSource;
use flyby_picture::Quad;
use flyby_picture::lanes::{Each, LANES, Lanes, Lanes3, ONE, ZERO, mix, saturate, smoothstep, splat};
use glam::Vec3;

use super::PreparedSolids;
use super::light::Lamp;
use super::look::TextureLookup;
use super::samples::{COLUMNS, lift, offset};
use super::shadow::{Receiver, Shadows};
use super::surface::Surface;
use super::tessellate::ItemShape;
use super::tile::{Fields, Fragment};

/// The ground is this bright, beside the sky overhead.
const GROUND: f32 = 0.35;

/// Up to four fragments of one item.
struct Batch {
    fragments: Range<usize>,
    color: Quad,
}

/// How a batch returns light.
struct Lit {
    point: Lanes3,
    normal: Lanes3,
    /// The direction towards the eye.
    sight: Lanes3,
    diffuse: Lanes3,
    /// What it mirrors when seen squarely, and at a grazing angle.
    mirror: Lanes3,
    grazing: Lanes,
    rough: Lanes,
    /// It mirrors nothing.
    matt: bool,
}

#[derive(Default)]
pub(super) struct Shader {
    batches: Vec<Batch>,
    shadows: Shadows,
    /// For each light that casts shadows, a batch and the light that it would get, in step with the receivers.
    waiting: Vec<Vec<(usize, Lanes3)>>,
}

impl Shader {
    pub fn colors(&self) -> impl Iterator<Item = (Range<usize>, Quad)> {
        self.batches.iter().map(|batch| (batch.fragments.clone(), batch.color))
    }

    pub fn shade(&mut self, scene: &PreparedSolids, fields: &Fields, fragments: &[Fragment], left: usize, top: usize) {
        self.batches.clear();
        self.shadows.receivers.clear();
        self.waiting.resize_with(scene.lamps.len(), Vec::new);
        let mut start = 0;
        for four in fragments.chunk_by(|a, b| a.item == b.item).flat_map(|run| run.chunks(LANES)) {
            let color =
                self.batch(scene, fields, [0, 1, 2, 3].each(|lane: usize| four[lane.min(four.len() - 1)]), left, top);
            self.batches.push(Batch { fragments: start..start + four.len(), color });
            start += four.len();
        }
        for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting).filter(|(lamp, _)| lamp.shadows) {
            let lit = |index: usize| waiting[index].1.dot(Vec3::ONE.into()).simd_gt(splat(1e-5));
            let shares = self.shadows.reaching(scene, lamp, lit);
            for ((batch, light), &share) in waiting.drain(..).zip(shares) {
                self.batches[batch].color.rgb = self.batches[batch].color.rgb + light * share;
            }
        }
    }

    /// The colour of four fragments, but for the light that may be shadowed.
    #[inline(always)]
    fn batch(
        &mut self,
        scene: &PreparedSolids,
        fields: &Fields,
        four: [Fragment; LANES],
        left: usize,
        top: usize,
    ) -> Quad {
        let item = &scene.items[four[0].item as usize];
        let look = &*item.look;
        let material = &item.look.material;
        let finish = item.look.material.finish;
        let mut color = Quad::from(material.color);
        if item.stroke.is_some() {
            return color;
        }
        let pixels = four.each(|fragment| {
            [left + usize::from(fragment.pixel) % COLUMNS, top + usize::from(fragment.pixel) / COLUMNS]
        });
        let offsets = four.each(|fragment| offset(fragment.mask.trailing_zeros() as usize % 8));
        let place = |axis: usize| {
            Lanes::from_array([0, 1, 2, 3].each(|at: usize| pixels[at][axis] as i32 as f32 + offsets[at][axis]))
        };
        let nearness = Lanes::from_array(four.each(|fragment| fragment.nearness)) * (1.0 / lift(item.rank));
        let (point, ray, width) = scene.view.unproject(place(0), place(1), nearness);

        let faces = four.each(|fragment| fragment.face);
        let shadowed = scene.casters.is_some() && finish.unlit < 1.0;
        let surface = match &item.body {
            ItemShape::Quadric(quadric) => Surface::of_quadric(*quadric, item, faces, point),
            ItemShape::Mesh(mesh) => Surface::of_mesh(&mesh.geometry, item, faces, point, shadowed),
            ItemShape::Field(_) | ItemShape::Cluster(_) => {
                fields[&four[0].item].surface(pixels.each(|pixel| pixel[0]), point, width)
            }
        };
        // Both sides of a surface are lit, so its normals are turned to the one that is seen.
        let face = surface.face.signed(-surface.face.dot(ray));
        let mut normal = surface.normal.signed(surface.normal.dot(face)).unit();
        color = surface.tint.map_or(color, |tint| color.tinted(tint));

        let mut spot = TextureLookup::default();
        let mut steps = [Lanes3::default(); 2];
        if look.mapped || shadowed {
            // A step of one pixel, slid along the ray until it is on the surface again.
            let slide = ray * (ONE / (face.dot(ray) - 1e-20));
            steps = [(Lanes3::from(Vec3::X) - slide * face.x) * width, (slide * face.y - Vec3::Y.into()) * width];
            let [per_column, per_row] = steps.each(|step| surface.gradients.each(|gradient| gradient.dot(step)));
            spot = TextureLookup { uv: surface.uv, per_column, per_row };
        }
        if shadowed {
            self.shadows.receivers.push(Receiver::new(
                &four,
                pixels,
                point,
                face.unit(),
                normal,
                surface.bulge,
                steps,
                width,
            ));
        }
        if look.mapped {
            color = color.tinted(look.tint(&spot));
            if let Some(slopes) = look.slopes(&spot) {
                let [along_u, along_v] =
                    surface.gradients.each(|gradient| (gradient - normal * gradient.dot(normal)).unit());
                normal = (normal - along_u * slopes[0] - along_v * slopes[1]).unit();
            }
        }
        let (clear, haze) = surface.veil.unwrap_or((ONE, Lanes3::default()));
        let mut result =
            Quad { rgb: color.rgb * (clear * finish.unlit) + (haze + material.glow.into()) * color.alpha, ..color };
        if finish.unlit >= 1.0 {
            return result;
        }

        let [rough, metal] = look.finish(&spot);
        let lit_share = clear * (1.0 - finish.unlit);
        let base = color.rgb * lit_share;
        let varnish = color.alpha * lit_share * (ONE - metal);
        let mirror = (base * metal).map(|part| part + varnish * (0.04 * finish.shine));
        let grazing = color.alpha * lit_share * mix(splat(finish.shine.min(1.0)), ONE, metal);
        let lit = Lit {
            point,
            normal,
            sight: ray.unit() * -ONE,
            diffuse: base * (ONE - metal),
            mirror,
            grazing,
            rough,
            matt: finish.shine == 0.0 && finish.metal == 0.0,
        };
        for (lamp, waiting) in scene.lamps.iter().zip(&mut self.waiting) {
            let light = if let LightSource::Sky { up } = lamp.source { lit.by_sky(up.into()) } else { lit.by(lamp) }
                * lamp.color;
            if lamp.shadows {
                // What hides the sky still sends back some of its light.
                let bounce = if let LightSource::Sky { .. } = lamp.source {
                    (lit.diffuse + lit.mirror) * lamp.color * splat(0.8 * GROUND)
                } else {
                    Lanes3::default()
                };
                result.rgb = result.rgb + bounce;
                waiting.push((self.batches.len(), light - bounce));
            } else {
                result.rgb = result.rgb + light;
            }
        }
        result
    }
}

impl Lit {
    /// Schlick's form of Fresnel's law.
    #[inline(always)]
    fn mirrored(&self, cosine: Lanes) -> Lanes3 {
        let slant = saturate(ONE - cosine);
        let share = (slant * slant) * (slant * slant) * slant * (ONE - self.rough);
        self.mirror.map(|part| mix(part, self.grazing, share))
    }

    #[inline(always)]
    fn by(&self, lamp: &Lamp) -> Lanes3 {
        let (toward, strength) = lamp.source.seen_from(self.point);
        let strength = strength * self.normal.dot(toward).fast_max(ZERO);
        if !strength.simd_gt(ZERO).any() {
            return Lanes3::default();
        }
        if self.matt {
            return self.diffuse * strength;
        }
        let halfway = (toward + self.sight).unit();
        let facing = self.normal.dot(halfway);
        let cosine = toward.dot(halfway);
        // A large light has a large highlight.
        let width = (self.rough * self.rough + lamp.radius_from(self.point) * 0.4).fast_max(splat(0.02)).fast_min(ONE);
        let spread = facing * facing * (width * width - 1.0) + 1.0;
        // Kelemen's masking, eased for rough surfaces.
        let highlight = width * width / (spread * spread * 4.0 * mix(cosine * cosine, ONE, self.rough * 0.5 + 0.02));
        (self.diffuse + self.mirrored(cosine) * highlight) * strength
    }

    #[inline(always)]
    fn by_sky(&self, up: Lanes3) -> Lanes3 {
        let facing = self.normal.dot(self.sight);
        let rise = self.normal.dot(up);
        // The rougher it is, the more blurred the horizon that it mirrors.
        let mirrored_rise = 2.0 * facing * rise - self.sight.dot(up);
        let seen = smoothstep(mirrored_rise / (self.rough * 2.0 + 0.05) + 0.5);
        self.diffuse * mix(splat(GROUND), ONE, rise * 0.5 + 0.5)
            + self.mirrored(facing) * mix(splat(GROUND), splat(2.0), seen)
    }
}
