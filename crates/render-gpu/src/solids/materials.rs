//! Materials, and the images that vary them.

use flyby_passes::solids::{Edge, Finish, MapRole};
use flyby_render_cpu::solids::look::{DULL, SurfaceMaterial};
use flyby_render_cpu::solids::maps::{self, BoundMap};
use glam::{UVec2, Vec2, Vec3, Vec4};

use super::shaders::{CATCHERS, CLEAR, GLASS, MAPS, RELIEFS, RICH};
use crate::images::Image;
use crate::plan::{Planned, Planner, Refusal};
use crate::record::{Declarations, flags_if, words_of};

/// A material of more maps than there are roles has been written by hand, and may have any number.
const MOST_MAPS: usize = 16;

flags!(declare_traits from 0:
    IS_OPAQUE,
    IS_HOLED,
    IS_GLOBE,
    IS_GLOSSY,
    IS_MEMBRANE,
    HAS_TINTED_SHINE,
    HAS_CUTOFF,
    HAS_VOLUME,
    REFRACTS,
    CATCHES_SHADOWS,
    /// It would be opaque but for a fade, so it hides the others that fade with it.
    FADES_AS_ONE,
);

const ROLES: [(&str, &[MapRole]); 12] = [
    ("COLOR_ROLE", &[MapRole::Color]),
    ("MATTE_ROLE", &[MapRole::Matte]),
    ("SLOPES_ROLE", &[MapRole::Heights, MapRole::Normals]),
    ("FINISH_ROLE", &[MapRole::Finish]),
    ("GLOSS_ROLE", &[MapRole::Gloss]),
    ("GLOW_ROLE", &[MapRole::Glow]),
    ("OCCLUSION_ROLE", &[MapRole::Occlusion]),
    ("SPECULAR_ROLE", &[MapRole::Specular]),
    ("SHINE_ROLE", &[MapRole::Shine]),
    ("GLASS_ROLE", &[MapRole::Glass]),
    ("COAT_ROLE", &[MapRole::Coat]),
    ("COAT_ROUGH_ROLE", &[MapRole::CoatRough]),
];

records! {
    struct Map {
        image: Image,
        /// The columns of the matrix from the surface's coordinates to the image's.
        turn: Vec4,
        shift: Vec2,
        inset: Vec2,
        edges: UVec2,
        role: u32,
        strength: f32,
        is_nearest: u32,
        is_second: u32,
    }

    pub struct Material {
        color: Vec4,
        base: Vec3,
        fresnel: f32,
        glow: Vec3,
        traits: u32,
        specular: Vec3,
        cutoff: f32,
        absorption: Vec3,
        thickness: f32,
        cue_color: Vec3,
        cue_share: f32,
        cue_start: f32,
        per_cue_depth: f32,
        rough: f32,
        metal: f32,
        shine: f32,
        unlit: f32,
        glass: f32,
        index: f32,
        coat: f32,
        coat_rough: f32,
        rim_shade: f32,
        faded: f32,
        /// It is the same for those that fade as one.
        fade_group: f32,
        maps: u32,
        map_count: u32,
    }
}

pub fn declare(all: &mut Declarations) {
    all.stored::<Material>();
    all.stored::<Map>();
    declare_traits(all);
    ROLES.iter().enumerate().for_each(|(number, (name, _))| all.constant(name, number));
    all.constant("REPEATS", Edge::Repeat as u32);
    all.constant("MIRRORS", Edge::Mirror as u32);
}

/// The features that the shaders need for a material.
pub fn features(look: &SurfaceMaterial) -> u32 {
    let material = &look.material;
    let is_varied = material.rim_shade > 0.0 || material.cue.is_some();
    flags_if([
        (MAPS, look.mapped),
        (RELIEFS, look.maps.iter().any(|map| matches!(map.image, maps::Image::Relief(_)))),
        (CLEAR, !look.is_opaque() || material.cutoff.is_some()),
        (GLASS, material.finish.glass > 0.0),
        (CATCHERS, material.catches_shadows),
        (RICH, look.is_glossy || look.has_tinted_shine || material.finish.metal > 0.0 || is_varied),
    ])
}

/// The ranges of roughness at which a material may mirror a panorama, in a frame of one sample.
pub fn roughnesses(look: &SurfaceMaterial) -> impl Iterator<Item = [f32; 2]> {
    let finish = look.material.finish;
    let has = |role: MapRole| look.maps.iter().any(|map| map.map.role == role);
    let range = |rough: f32, is_lessened: bool| {
        [if is_lessened { 0.0 } else { rough }, if look.is_glossy { rough.max(DULL) } else { rough }]
    };
    let body = if has(MapRole::Gloss) { [0.0, 1.0] } else { range(finish.rough, has(MapRole::Finish)) };
    let layers = [
        (body, finish.shine > 0.0 || finish.metal > 0.0),
        (range(finish.coat_rough, has(MapRole::CoatRough)), finish.coat > 0.0),
    ];
    layers.into_iter().filter(move |(_, mirrors)| *mirrors && finish.unlit < 1.0).map(|(range, _)| range)
}

impl Planner<'_> {
    fn map(&mut self, BoundMap { map, image, inset, .. }: &BoundMap) -> Planned<Map> {
        Ok(Map {
            image: match image {
                maps::Image::Texture(texture) => self.texture(Some(texture))?,
                maps::Image::Relief(relief) => self.relief(Some(relief))?,
            },
            turn: map.transform.matrix2.to_cols_array().into(),
            shift: map.transform.translation,
            inset: *inset,
            edges: map.edges.map(|edge| edge as u32).into(),
            role: ROLES.iter().position(|(_, roles)| roles.contains(&map.role)).ok_or(Refusal::Unfit)? as u32,
            strength: map.strength,
            is_nearest: map.nearest.into(),
            is_second: map.second_set.into(),
        })
    }

    /// `scale` is the camera's units for one of the view's.
    pub(super) fn material(&mut self, look: &SurfaceMaterial, scale: f64) -> Planned<Material> {
        if look.maps.len() > MOST_MAPS {
            return Err(Refusal::Unfit);
        }
        let own = &look.material;
        let maps = look.maps.iter().map(|map| self.map(map)).collect::<Planned<Vec<_>>>()?;
        let Finish { rough, metal, shine, unlit, glass, index, coat, coat_rough } = own.finish;
        let volume = own.volume.unwrap_or_default();
        let [near, far] = own.cue.and_then(|cue| cue.between).unwrap_or([0.0, 1.0]).map(|end| (end / scale) as f32);
        let traits = flags_if([
            (IS_OPAQUE, look.is_opaque()),
            (IS_HOLED, look.holed),
            (IS_GLOBE, look.globe),
            (IS_GLOSSY, look.is_glossy),
            (IS_MEMBRANE, own.membrane),
            (HAS_TINTED_SHINE, look.has_tinted_shine),
            (HAS_CUTOFF, own.cutoff.is_some()),
            (HAS_VOLUME, own.volume.is_some()),
            (REFRACTS, own.refracts()),
            (CATCHES_SHADOWS, own.catches_shadows),
            (FADES_AS_ONE, own.faded > 0.0 && look.is_opaque_unfaded()),
        ]);
        Ok(Material {
            color: own.color,
            base: look.base,
            fresnel: look.fresnel,
            glow: own.glow,
            traits,
            specular: own.specular.unwrap_or(Vec3::ONE),
            cutoff: own.cutoff.unwrap_or(0.0),
            absorption: volume.absorption,
            thickness: volume.thickness,
            cue_color: own.cue.map_or(Vec3::ZERO, |cue| cue.color),
            cue_share: own.cue.map_or(0.0, |cue| cue.share),
            cue_start: near,
            per_cue_depth: 1.0 / (far - near).max(1e-20),
            rough,
            metal,
            shine,
            unlit,
            glass,
            index,
            coat,
            coat_rough,
            rim_shade: own.rim_shade,
            faded: own.faded,
            fade_group: own.faded + 2.0 * f32::from(own.fade_group),
            map_count: maps.len() as u32,
            maps: if maps.is_empty() { 0 } else { self.store.shapes.put(words_of(maps))? },
        })
    }
}
