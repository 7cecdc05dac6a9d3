//! The lamps and the skies of a pass, and where one sample's rays aim.

use flyby_passes::solids::LightSource;
use flyby_render_cpu::solids::sky::{self, GROUND, Picture};
use flyby_render_cpu::solids::{Arrangement, light, tracer};
use glam::{Mat3, Vec3};

use super::shaders::{PANORAMAS, POINT_LAMPS, SEVERAL_LAMPS, SEVERAL_SKIES, SKIES};
use super::{Staged, materials};
use crate::heap::Source;
use crate::plan::{Planned, Planner};
use crate::record::{Declarations, Single, axes, flags_if, words_of};

flags!(declare_traits from 0:
    IS_POINT,
    /// It was taken out of a panorama.
    IS_OF_SKY,
    /// Smooth surfaces find its picture there.
    IS_IN_PANORAMA,
);

records! {
    pub struct Lamp {
        /// Its position, or the direction to a sun.
        place: Vec3,
        radius: f32,
        color: Vec3,
        shadow: f32,
        /// The middle of its beam, the cosine at which that has faded, and one over the cosines that it fades across.
        axis: Vec3,
        outer: f32,
        per_fade: f32,
        per_reach_squared: f32,
        per_range_squared: f32,
        traits: u32,
        spread: u32,
    }

    pub struct Sky {
        on_matt: [Vec3; 9],
        smoothed: [Vec3; 9],
        turn: Mat3,
        color: Vec3,
        /// It is 1 if solids hide it from each other, and otherwise 0.
        shadows: f32,
        up: Vec3,
        panorama: u32,
    }
}

pub fn declare(all: &mut Declarations) {
    all.stored::<Lamp>();
    all.stored::<Sky>();
    declare_traits(all);
    constants!(all; GROUND);
    all.constant("SPREAD_POINTS", light::SPREADS);
    all.constant("CHOICE_TILE", light::TILE);
    all.constant("TRACING_SPREADS", tracer::SPREADS);
}

fn lamp(own: &light::Lamp, spread: usize) -> Lamp {
    let per_square = |distance: Option<f64>| distance.map_or(0.0, |distance| distance.powi(-2).min(1e30) as f32);
    let mut lamp = Lamp {
        color: own.color.single(),
        shadow: own.shadow,
        outer: -1.0,
        per_fade: 1.0,
        traits: flags_if([(IS_OF_SKY, own.is_of_sky), (IS_IN_PANORAMA, own.is_mirrored)]),
        spread: spread as u32,
        ..Lamp::default()
    };
    match own.source {
        LightSource::Sun { toward, radius } => (lamp.place, lamp.radius) = (toward.as_vec3(), radius as f32),
        LightSource::Point { position, radius, reach, range, beam } => {
            (lamp.place, lamp.radius) = (position.as_vec3(), radius as f32);
            [lamp.per_reach_squared, lamp.per_range_squared] = [reach, range].map(per_square);
            lamp.traits |= IS_POINT;
            if let Some(beam) = beam {
                lamp.axis = beam.axis.as_vec3();
                lamp.outer = beam.outer as f32;
                lamp.per_fade = 1.0 / (beam.inner - beam.outer).max(1e-6) as f32;
            }
        }
        LightSource::Sky { .. } | LightSource::Panorama { .. } => {}
    }
    lamp
}

fn sky(own: &sky::Sky, roughnesses: &[[f32; 2]], planner: &mut Planner) -> Planned<Sky> {
    let plain = Sky {
        on_matt: own.on_matt.0.map(|term| term.single()),
        smoothed: own.smoothed.0.map(|term| term.single()),
        color: own.color.single(),
        shadows: own.shadows.into(),
        ..Sky::default()
    };
    Ok(match &own.picture {
        Picture::Plain { up } => Sky { up: up.single(), ..plain },
        Picture::Panorama { panorama, turn, .. } => {
            Sky { turn: axes(turn), panorama: planner.panorama(panorama, roughnesses)?, ..plain }
        }
    })
}

pub(super) fn stage(
    arrangement: &Arrangement,
    planner: &mut Planner,
    Staged { scene, features }: &mut Staged,
) -> Planned<()> {
    let mut spreads: Vec<u32> = Vec::new();
    let mut add_spread = |spread: &light::Spread| {
        spreads.extend_from_slice(bytemuck::cast_slice(&spread.0));
        spreads.len() / (2 * light::SPREADS) - 1
    };
    planner.setup.sample.into_iter().flat_map(tracer::spreads).for_each(|spread| _ = add_spread(&spread));
    let lamps: Vec<Lamp> =
        arrangement.lamps.iter().map(|own| lamp(own, own.spread.as_ref().map_or(0, &mut add_spread))).collect();

    // A ray may see the sky at any roughness.
    let mut roughnesses = vec![[0.0, 1.0]];
    if planner.setup.sample.is_some() {
        let choices = || light::CHOICES.as_flattened().iter().map(|choice| u32::from(*choice)).collect();
        scene.choices = planner.store.images.keep(Source::lasting("choices"), choices)?;
        scene.spreads = planner.store.images.put(spreads)?;
    } else {
        roughnesses = arrangement.items.iter().flat_map(|item| materials::roughnesses(&item.look)).collect();
        roughnesses.dedup();
    }
    let skies = arrangement.skies.0.iter().map(|own| sky(own, &roughnesses, planner)).collect::<Planned<Vec<_>>>()?;

    *features |= flags_if([
        (SEVERAL_LAMPS, lamps.len() > 1),
        (POINT_LAMPS, lamps.iter().any(|lamp| lamp.traits & IS_POINT != 0)),
        (SKIES, !skies.is_empty()),
        (SEVERAL_SKIES, skies.len() > 1),
        (PANORAMAS, skies.iter().any(|sky| sky.panorama != 0)),
    ]);
    scene.skies_cast_shadows = arrangement.skies.cast_shadows().into();
    scene.lamp = lamps.first().copied().unwrap_or_default();
    // A pass without a lamp has a black one.
    scene.lamp_count = lamps.len().max(1) as u32;
    scene.lamps = planner.store.shapes.put(words_of(lamps))?;
    scene.sky = skies.first().copied().unwrap_or_default();
    scene.sky_count = skies.len() as u32;
    scene.skies = planner.store.shapes.put(words_of(skies))?;
    Ok(())
}
