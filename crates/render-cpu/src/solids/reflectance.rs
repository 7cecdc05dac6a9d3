//! glTF's model of materials: a GGX mirror over a matt or a clear body, and a varnish over both.
//!
//! What one layer returns is withheld from those beneath, and the light that a rough mirror loses between its facets is
//! given back. So a white surface returns all that it gets, and no surface returns more. A white matt surface that faces
//! a light of strength 1 is white, as a planet is.

use flyby_picture::lanes::{Each, Lanes, Lanes3, ONE, ZERO, clamp, mix, saturate, splat};

use super::look::{Appearance, SurfaceMaterial};
use super::surface::Spot;

/// The narrowest highlight, as GGX's alpha.
pub const NARROWEST: f32 = 0.012;
/// What varnish mirrors when it is seen squarely.
pub const VARNISH: f32 = 0.04;

/// The integrals of a GGX mirror, as cubics in its roughness. They are least-squares fits, within 0.05 except at grazing
/// angles.
pub const LOST: [f32; 3] = [-0.3869, 1.3974, -0.2749];
pub const LOST_BY_SLANT: [f32; 3] = [0.7035, 0.1167, -1.2084];
pub const LOST_AT_EDGE: [f32; 3] = [2.6513, -8.469, 5.5735];
pub const SCHLICK_BY_SLANT: [f32; 3] = [0.5812, -0.9727, 0.4039];
pub const SCHLICK_AT_EDGE: [f32; 3] = [-1.441, -1.2243, 1.7762];

/// One mirroring layer.
#[derive(Clone, Copy)]
pub(super) struct Mirror {
    pub normal: Lanes3,
    pub rough: Lanes,
    /// The share of an even light that it returns.
    pub albedo: Lanes3,
    /// The cosine between its normal and the line of sight.
    facing: Lanes,
    /// What one facet mirrors when it is seen squarely and at a grazing angle, with the lost light given back.
    square: Lanes3,
    grazing: Lanes3,
}

/// How four points return light.
#[derive(Default)]
pub(super) struct Reflectance {
    pub normal: Lanes3,
    /// The direction towards the eye.
    pub sight: Lanes3,
    pub diffuse: Lanes3,
    /// The share of the light from behind that comes through.
    pub through: Lanes3,
    pub mirror: Option<Mirror>,
    pub coat: Option<Mirror>,
}

#[inline(always)]
fn fifth_power(x: Lanes) -> Lanes {
    (x * x) * (x * x) * x
}

/// What a sheen mirrors at a grazing angle. One that mirrors next to nothing squarely fades there too.
#[inline(always)]
fn grazing(shine: Lanes, square: Lanes) -> Lanes {
    shine.fast_min(square * 50.0).fast_min(ONE)
}

/// What the integrals of a GGX mirror take from its roughness. Most materials have one roughness, and work them out once.
#[derive(Clone, Copy)]
pub(super) struct Integrals([Lanes; 5]);

impl Integrals {
    #[inline(always)]
    pub fn of(rough: Lanes) -> Self {
        let cubic = |[a, b, c]: [f32; 3]| rough * (a + rough * (b + rough * c));
        Self([
            cubic(LOST),
            cubic(LOST_BY_SLANT),
            cubic(LOST_AT_EDGE),
            cubic(SCHLICK_BY_SLANT),
            ONE + cubic(SCHLICK_AT_EDGE),
        ])
    }

    /// The share of an even light that a white mirror returns after one bounce, and the mean of Schlick's term in that.
    #[inline(always)]
    fn at(&self, facing: Lanes) -> (Lanes, Lanes) {
        let [lost, lost_by_slant, lost_at_edge, schlick_by_slant, schlick_at_edge] = self.0;
        let slant = ONE - facing;
        let edge = fifth_power(slant);
        let lost = lost + lost_by_slant * slant + lost_at_edge * edge;
        (ONE - clamp(lost, ZERO, splat(0.7)), saturate(schlick_by_slant * slant * slant + schlick_at_edge * edge))
    }
}

/// How a layer lies, and what `Integrals::at` gives for it.
#[derive(Clone, Copy)]
struct Layer {
    normal: Lanes3,
    facing: Lanes,
    rough: Lanes,
    integrals: (Lanes, Lanes),
}

impl Mirror {
    #[inline(always)]
    fn tinted(layer: Layer, square: Lanes3, grazing: Lanes) -> Self {
        let Layer { normal, facing, rough, integrals: (returned, schlick) } = layer;
        // Turquin's compensation: light that meets a second facet is tinted once more.
        let lost = ONE / returned - ONE;
        let gain = square.map(|part| ONE + part * lost);
        let grazing = gain * grazing;
        let square = gain * square;
        let albedo = (square + (grazing - square) * schlick) * returned;
        Self { normal, rough, albedo, facing, square, grazing }
    }

    /// A mirror with no colour, which is so faint that what meets a second facet goes into the body beneath.
    #[inline(always)]
    fn faint(layer: Layer, square: Lanes, grazing: Lanes) -> Self {
        let Layer { normal, facing, rough, integrals: (returned, schlick) } = layer;
        let [albedo, square, grazing] =
            [(square + (grazing - square) * schlick) * returned, square, grazing].each(Lanes3::even);
        Self { normal, rough, albedo, facing, square, grazing }
    }

    /// The colourless sheen of a body that mirrors `fresnel` when it is seen squarely.
    #[inline(always)]
    fn of_shine(layer: Layer, shine: Lanes, fresnel: f32) -> Self {
        let square = shine * fresnel;
        Self::faint(layer, square.fast_min(ONE), grazing(shine, square))
    }

    #[inline(always)]
    fn scaled(self, share: Lanes) -> Self {
        Self { albedo: self.albedo * share, square: self.square * share, grazing: self.grazing * share, ..self }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self {
            albedo: self.albedo + other.albedo,
            square: self.square + other.square,
            grazing: self.grazing + other.grazing,
            ..self
        }
    }

    /// What it shows of a light of strength 1. `radius` is the tangent of the light's angular radius.
    #[inline(always)]
    pub fn highlight(&self, toward: Lanes3, sight: Lanes3, radius: Lanes) -> Lanes3 {
        let lit = self.normal.dot(toward).fast_max(ZERO);
        let halfway = (toward + sight).unit();
        let aligned = self.normal.dot(halfway);
        // A large light has a large highlight.
        let own = self.rough * self.rough;
        let alpha = clamp((own * own + radius * radius * 0.13).sqrt(), splat(NARROWEST), ONE);
        let spread = (aligned * aligned * (alpha * alpha - 1.0) + 1.0).fast_max(alpha * alpha);
        // Hammon's form of Smith's masking.
        let masking = 2.0 * mix(2.0 * lit * self.facing, lit + self.facing, alpha);
        let schlick = fifth_power(saturate(ONE - toward.dot(halfway)));
        (self.square + (self.grazing - self.square) * schlick) * (alpha * alpha * lit / (spread * spread * masking))
    }

    /// The middle of what it mirrors. The rougher it is, the more that leans towards its normal.
    #[inline(always)]
    pub fn direction(&self, sight: Lanes3) -> Lanes3 {
        let mirrored = self.normal * (2.0 * self.normal.dot(sight).fast_max(ZERO)) - sight;
        let alpha = self.rough * self.rough;
        mirrored + (self.normal - mirrored) * (alpha * alpha)
    }
}

impl Reflectance {
    /// `share` multiplies all that it returns. The lanes of `leaving` are seen from inside a piece of glass.
    #[inline(always)]
    pub fn new(of: &SurfaceMaterial, look: &Appearance, spot: &Spot, share: Lanes, leaving: Option<Lanes>) -> Self {
        let material = &of.material;
        let finish = material.finish;
        let sight = spot.sight;
        let cosine = |normal: Lanes3| clamp(normal.dot(sight), splat(0.01), ONE);
        let mut facing = cosine(look.normal);
        if let Some(leaving) = leaving {
            // Fresnel's law goes by the angle in the air, which is a right angle when no light gets out.
            let outside = (ONE - (ONE - facing * facing) * (finish.index * finish.index)).fast_max(splat(1e-4)).sqrt();
            facing = leaving.bitselect(outside, facing);
        }

        let mut share = share;
        let mut coat = None;
        if finish.coat > 0.0 {
            let facing = cosine(spot.normal);
            let integrals = Integrals::of(look.coat_rough).at(facing);
            let layer = Layer { normal: spot.normal, facing, rough: look.coat_rough, integrals };
            let own = Mirror::faint(layer, splat(VARNISH), ONE).scaled(look.coat);
            coat = Some(own.scaled(share));
            share *= ONE - own.albedo.x;
        }

        let integrals = if of.is_glossy { Integrals::of(look.rough).at(facing) } else { of.integrals.at(facing) };
        let layer = Layer { normal: look.normal, facing, rough: look.rough, integrals };
        let mut entering = share * (ONE - look.metal);
        let mut mirror = None;
        if finish.shine > 0.0 {
            let own = if of.has_tinted_shine {
                let square = look.specular.map(|tint| (tint * (look.shine * of.fresnel)).fast_min(ONE));
                Mirror::tinted(layer, square, grazing(look.shine, square.largest()))
            } else {
                Mirror::of_shine(layer, look.shine, of.fresnel)
            };
            mirror = Some(own.scaled(entering));
            entering *= saturate(ONE - own.albedo.largest());
        }
        if finish.metal > 0.0 {
            let metal = Mirror::tinted(layer, look.base, ONE).scaled(share * look.metal);
            mirror = Some(mirror.map_or(metal, |other| other.plus(metal)));
        }

        let mut through = Lanes3::default();
        if finish.glass > 0.0 {
            // Light crosses two faces of a solid, and takes its colour from both together.
            let tint = if material.volume.is_some() { look.base.map(Lanes::sqrt) } else { look.base };
            through = tint * (entering * look.glass);
            entering *= ONE - look.glass;
        }
        Self { normal: look.normal, sight, diffuse: look.base * entering, through, mirror, coat }
    }

    /// What `new` gives for paint, which `SHINES` if it has any sheen.
    #[inline(always)]
    pub fn of_paint<const SHINES: bool>(
        of: &SurfaceMaterial,
        base: Lanes3,
        normal: Lanes3,
        sight: Lanes3,
        share: Lanes,
    ) -> Self {
        let matt = Self { normal, sight, diffuse: base * share, through: Lanes3::default(), mirror: None, coat: None };
        if !SHINES {
            return matt;
        }
        let finish = &of.material.finish;
        let facing = clamp(normal.dot(sight), splat(0.01), ONE);
        let layer = Layer { normal, facing, rough: splat(finish.rough), integrals: of.integrals.at(facing) };
        let own = Mirror::of_shine(layer, splat(finish.shine), of.fresnel);
        Self { diffuse: base * (share * saturate(ONE - own.albedo.x)), mirror: Some(own.scaled(share)), ..matt }
    }

    #[inline(always)]
    pub fn mirrors(&self) -> impl Iterator<Item = &Mirror> {
        self.mirror.iter().chain(&self.coat)
    }

    /// The same as a loop over `mirrors`, which would keep them out of the registers.
    #[inline(always)]
    pub fn each_mirror(&self, mut take: impl FnMut(Mirror)) {
        if let Some(mirror) = self.mirror {
            take(mirror);
        }
        if let Some(coat) = self.coat {
            take(coat);
        }
    }

    /// A matt surface that returns as much. It serves for light that is scattered again before it is seen.
    pub fn dulled(self) -> Self {
        let diffuse = self.mirrors().fold(self.diffuse, |sum, mirror| sum + mirror.albedo);
        Self { diffuse, mirror: None, coat: None, ..self }
    }
}
