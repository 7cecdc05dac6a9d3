//! How a solid returns light: glTF's model of materials, and the images that vary it.

use flyby_base::asset::AssetId;
use flyby_picture::Wrap;
use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::DepthCue;
use super::part::is_default;
use crate::{AssetForm, Need};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bump {
    pub image: AssetId,
    /// Scales its slopes. For heights it is how far white stands above black, as a share of the image's width.
    pub depth: f32,
    /// The image holds normals, not heights.
    pub normals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Finish {
    /// 0 is a mirror, and 1 is chalk.
    pub rough: f32,
    pub metal: f32,
    /// The strength of reflections: 1 for paint and plastic.
    pub shine: f32,
    /// The share of its colour that it shows whatever the light.
    pub unlit: f32,
    /// The share of the light that enters it which goes on through, tinted by its colour.
    pub glass: f32,
    /// Its refractive index.
    pub index: f32,
    /// The strength and the roughness of a clear varnish over it.
    pub coat: f32,
    pub coat_rough: f32,
}

impl Finish {
    pub const PAINT: Self =
        Self { rough: 0.4, metal: 0.0, shine: 1.0, unlit: 0.0, glass: 0.0, index: 1.5, coat: 0.0, coat_rough: 0.0 };
    pub const UNLIT: Self = Self { unlit: 1.0, ..Self::PAINT };
    /// The substances that a thing can be made of.
    pub const NAMES: &[&str] = &["paint", "chalk", "china", "metal", "brushed", "mirror", "glass", "frosted"];

    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "paint" => Self::PAINT,
            "chalk" => Self { rough: 1.0, shine: 0.0, ..Self::PAINT },
            "china" => Self { coat: 1.0, ..Self::PAINT },
            "metal" => Self { rough: 0.18, metal: 1.0, ..Self::PAINT },
            "brushed" => Self { rough: 0.42, metal: 1.0, ..Self::PAINT },
            "mirror" => Self { rough: 0.0, metal: 1.0, ..Self::PAINT },
            "glass" => Self { rough: 0.0, glass: 1.0, ..Self::PAINT },
            "frosted" => Self { rough: 0.3, glass: 1.0, ..Self::PAINT },
            _ => return None,
        })
    }
}

impl Default for Finish {
    fn default() -> Self {
        Self::PAINT
    }
}

/// What an image multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MapRole {
    Color,
    /// Its brightness multiplies the opacity.
    Matte,
    /// Its green multiplies `rough`, and its blue `metal`.
    Finish,
    /// Its alpha multiplies what `rough` leaves of 1.
    Gloss,
    /// These two tilt the normal.
    Heights,
    Normals,
    Glow,
    /// Its red is the share of the sky's light that gets there.
    Occlusion,
    Specular,
    /// Its alpha multiplies `shine`.
    Shine,
    /// The red of these two multiplies `glass` and `coat`.
    Glass,
    Coat,
    /// Its green multiplies `coat_rough`.
    CoatRough,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edge {
    #[default]
    Repeat,
    Clamp,
    Mirror,
    /// The top and the bottom of a map of a globe.
    Pole,
}

/// An image, and how it lies on a surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub role: MapRole,
    pub image: AssetId,
    /// It scales the slopes of heights and normals, and the darkness of occlusion.
    pub strength: f32,
    /// From the surface's texture coordinates to the image's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Affine2,
    /// One for across, and one for down.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edges: [Edge; 2],
    /// Its texels show as squares when it is enlarged.
    #[serde(default, skip_serializing_if = "is_default")]
    pub nearest: bool,
    /// It goes by a mesh's second texture coordinates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub second_set: bool,
}

impl Map {
    /// One that covers the surface once, and repeats.
    pub fn new(role: MapRole, image: AssetId) -> Self {
        let edges = [Edge::Repeat; 2];
        Self { role, image, strength: 1.0, transform: Affine2::IDENTITY, edges, nearest: false, second_set: false }
    }

    pub fn of_bump(Bump { image, depth, normals }: Bump) -> Self {
        Self { strength: depth, ..Self::new(if normals { MapRole::Normals } else { MapRole::Heights }, image) }
    }

    /// How the image is bordered in memory.
    pub fn wrap(&self) -> Wrap {
        match self.edges {
            [_, Edge::Pole] => Wrap::Globe,
            [Edge::Repeat, _] | [_, Edge::Repeat] => Wrap::Tile,
            _ => Wrap::Flat,
        }
    }
}

/// The inside of a solid piece of glass. Glass without one is a thin sheet, and bends no light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Volume {
    /// The optical depth of one unit of the solid's own, for each channel.
    pub absorption: Vec3,
    /// About how thick it is, for a frame that follows no rays.
    pub thickness: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Material {
    /// Linear and premultiplied.
    pub color: Vec4,
    pub finish: Finish,
    /// Light that it gives off.
    #[serde(skip_serializing_if = "is_default")]
    pub glow: Vec3,
    /// It multiplies what a surface that is no metal mirrors when it is seen squarely.
    #[serde(skip_serializing_if = "is_default")]
    pub specular: Option<Vec3>,
    #[serde(skip_serializing_if = "is_default")]
    pub volume: Option<Volume>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maps: Vec<Map>,
    /// With one, its alpha is all or nothing: all where it reaches this.
    #[serde(skip_serializing_if = "is_default")]
    pub cutoff: Option<f32>,
    /// Its faces cannot be seen from behind.
    #[serde(skip_serializing_if = "is_default")]
    pub one_sided: bool,
    /// Nothing of it is seen but the shadows that fall on it.
    #[serde(skip_serializing_if = "is_default")]
    pub catches_shadows: bool,
    pub casts: bool,
    /// How much of its opacity a fade has taken. Solids that are equally faded hide each other, as if they were whole.
    #[serde(skip_serializing_if = "is_default")]
    pub faded: f32,
    /// Those of other groups do not, so that one style of a molecule can fade into another.
    #[serde(skip_serializing_if = "is_default")]
    pub fade_group: u8,
    /// It is many thin parts, whose sharp shadows on each other would only confuse. So in a frame of one sample that has
    /// only molecules and no lamp, it casts contact shade alone.
    #[serde(skip_serializing_if = "is_default")]
    pub slender: bool,
    /// How much darker it is where it turns away from the eye, as a drawing is shaded. That parts one fold from the next.
    #[serde(skip_serializing_if = "is_default")]
    pub rim_shade: f32,
    /// While it can be seen through, it is clearest where it faces the eye, as a bubble is.
    #[serde(skip_serializing_if = "is_default")]
    pub membrane: bool,
    /// Blobs have their own, in their style.
    #[serde(skip_serializing_if = "is_default")]
    pub cue: Option<DepthCue>,
    /// The width of a dark line around blobs or a smooth mesh, in the units of a flat layer. It is drawn wherever what
    /// lies behind is more than `outline_gap` of the solid's own units farther off.
    #[serde(skip_serializing_if = "is_default")]
    pub outline: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub outline_gap: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            finish: Finish::PAINT,
            glow: Vec3::ZERO,
            specular: None,
            volume: None,
            maps: Vec::new(),
            cutoff: None,
            one_sided: false,
            catches_shadows: false,
            casts: true,
            faded: 0.0,
            fade_group: 0,
            slender: false,
            rim_shade: 0.0,
            membrane: false,
            cue: None,
            outline: 0.0,
            outline_gap: 0.0,
        }
    }
}

impl Material {
    /// A colour that takes no light and casts no shadow.
    pub fn ink(color: Vec4) -> Self {
        Self { color, finish: Finish::UNLIT, casts: false, ..Self::default() }
    }

    /// Whether it bends or blurs what is seen through it, which takes many samples to show.
    pub fn refracts(&self) -> bool {
        self.finish.glass > 0.0 && self.finish.unlit < 1.0 && self.volume.is_some()
    }

    pub fn need(&self, map: &Map) -> Need {
        let wrap = map.wrap();
        let form = match map.role {
            MapRole::Color if self.cutoff.is_none_or(|cutoff| cutoff > 0.0) => AssetForm::Texture(wrap),
            MapRole::Color | MapRole::Glow | MapRole::Specular => AssetForm::Opaque(wrap),
            MapRole::Matte => AssetForm::Levels(wrap),
            MapRole::Gloss | MapRole::Shine => AssetForm::Alpha(wrap),
            MapRole::Heights | MapRole::Normals => AssetForm::Relief { wrap, normals: map.role == MapRole::Normals },
            _ => AssetForm::OpaqueLevels(wrap),
        };
        Need { id: map.image.clone(), form }
    }

    pub fn needs(&self) -> impl Iterator<Item = Need> {
        self.maps.iter().map(|map| self.need(map))
    }
}
