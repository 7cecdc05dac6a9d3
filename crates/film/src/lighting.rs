//! Turns what a layer drew into passes with light and shadows, once everything in the layer is known.

use flyby_base::asset::{AssetId, builtin};
use flyby_base::{Ordered, limits};
use flyby_passes::solids::{Edge, Light, LightSource, Map, MapRole, Material, Shape, Solid};
use flyby_passes::{Card, Casters, DepthRun, Half, Lens, Pass, Paths, Rings, Role, Solids, Sun};
use glam::{DAffine3, DMat3, DVec3, Vec3};

/// How much of the studio is left beside the lights of a model, for its metal to mirror.
const STUDIO_BESIDE_MODEL: f32 = 0.3;

pub(crate) enum Drawn {
    Finished(Pass),
    /// A planet or rings that await the layer's lights.
    Unlit(Pass),
    /// The stars, or all of space, already in order from far to near.
    Backdrop(Vec<Pass>),
    Solid(Solid),
}

pub(crate) struct Lighting {
    pub lens: Lens,
    pub lights: Vec<Light>,
    pub shadows: bool,
    pub aperture: f64,
    pub focus: f64,
}

/// Over the viewer's left shoulder, for a layer that has no light of its own.
fn default_sun() -> Light {
    let source = LightSource::Sun { toward: DVec3::new(-0.5, 0.5, 1.0).normalize(), radius: 0.0 };
    Light::new(source, Vec3::ONE, true)
}

/// The built-in studio, which turns with the camera.
fn studio(strength: f32, shadows: bool) -> Light {
    let source = LightSource::Panorama { image: AssetId::builtin(builtin::STUDIO), turn: DMat3::IDENTITY };
    Light::new(source, Vec3::splat(strength), shadows)
}

pub fn card_as_solid(Card { pose, color, picture, round, .. }: Card) -> Solid {
    let map = |image| Map { edges: [Edge::Clamp; 2], ..Map::new(MapRole::Color, image) };
    let material = Material { maps: picture.into_iter().map(map).collect(), ..Material::ink(color) };
    Solid::new(if round { Shape::Disc } else { Shape::Square }, material, pose)
}

/// Whether a layer's passes could hide each other wrongly if they were just painted in order.
fn needs_depth_order(drawn: &[Drawn], lens: Lens) -> bool {
    let in_space: Vec<&Drawn> = (drawn.iter())
        .filter(|each| match each {
            Drawn::Finished(Pass::Card(card)) => card.lens == lens,
            Drawn::Finished(Pass::Lines(lines)) => lines.lens == lens,
            Drawn::Finished(Pass::Paths(paths)) => paths.role == Role::Drawing,
            _ => true,
        })
        .skip_while(|each| matches!(each, Drawn::Backdrop(own) if matches!(own[..], [Pass::Stars(_)])))
        .collect();
    let has_depth =
        |each: &&&Drawn| !matches!(each, Drawn::Finished(pass) if !matches!(pass, Pass::Card(_) | Pass::Lines(_)));
    let deep: Vec<&Drawn> = in_space.iter().filter(has_depth).copied().collect();
    match deep[..] {
        [] | [_] => false,
        // A planet is threaded through its own rings.
        [Drawn::Unlit(Pass::Planet(planet)), Drawn::Unlit(Pass::Rings(rings))] => {
            planet.pose.translation != rings.sheet.pose.translation
        }
        // So is one that the script has put between their halves.
        [Drawn::Unlit(Pass::Rings(back)), Drawn::Unlit(Pass::Planet(planet)), Drawn::Unlit(Pass::Rings(front))] => {
            [back.half, front.half] != [Some(Half::Back), Some(Half::Front)]
                || back.sheet.pose != front.sheet.pose
                || planet.pose.translation != back.sheet.pose.translation
        }
        // Solids and cards in a row share a pass.
        _ => {
            let joins = |each: &&Drawn| matches!(each, Drawn::Solid(_) | Drawn::Finished(Pass::Card(_)));
            let is_one_run = in_space.iter().skip_while(|each| !has_depth(each)).take(deep.len()).all(joins);
            !(is_one_run && deep.iter().any(|each| matches!(each, Drawn::Solid(_))))
        }
    }
}

impl Lighting {
    /// The script's own lights and as many of its models' as there is room for, or else the studio.
    fn lights(&self) -> Vec<Light> {
        let (of_models, mut lights): (Vec<Light>, Vec<Light>) =
            self.lights.iter().cloned().partition(|light| light.is_of_model);
        if lights.is_empty() {
            lights.push(if of_models.is_empty() { studio(1.0, true) } else { studio(STUDIO_BESIDE_MODEL, false) });
        }
        lights.extend(of_models);
        lights.truncate(limits::LIGHTS);
        lights.iter_mut().for_each(|light| light.shadows &= self.shadows);
        lights
    }

    pub fn finish(&self, mut drawn: Vec<Drawn>) -> Vec<Pass> {
        // Each pass comes with whether it awaits light.
        let mut passes: Vec<(Pass, bool)> = Vec::new();
        for sky in drawn.extract_if(.., |each| matches!(each, Drawn::Finished(Pass::Backdrop(_)))) {
            if let Drawn::Finished(sky) = sky {
                passes.push((sky, false));
            }
        }
        let mut drawn = drawn.into_iter().peekable();
        // An operation takes in all that is painted before it, so no depth order reaches across one.
        while drawn.peek().is_some() {
            let is_operation = |each: &Drawn| matches!(each, Drawn::Finished(Pass::Operation(_)));
            let group: Vec<Drawn> = std::iter::from_fn(|| drawn.next_if(|each| !is_operation(each))).collect();
            let by_depth = self.lens != Lens::Flat && needs_depth_order(&group, self.lens);
            passes.extend(by_depth.then(|| (DepthRun { by_depth }.into(), false)));
            self.arrange(group, by_depth, &mut passes);
            passes.extend(by_depth.then(|| (DepthRun { by_depth: false }.into(), false)));
            if let Some(Drawn::Finished(operation)) = drawn.next() {
                passes.push((operation, false));
            }
        }
        self.light_planets(&mut passes);
        thread_planets_through_rings(passes)
    }

    /// Joins the solids that follow each other into one pass. Through a camera, cards and discs are in space with them,
    /// and a label does not part them. By depth, nor does a planet, and the backdrop goes first.
    fn arrange(&self, drawn: Vec<Drawn>, by_depth: bool, passes: &mut Vec<(Pass, bool)>) {
        let goes_on = |each: &Drawn| match each {
            Drawn::Solid(_) => true,
            Drawn::Finished(Pass::Card(_) | Pass::Paths(Paths { role: Role::Label, .. }) | Pass::Lines(_)) => {
                self.lens != Lens::Flat
            }
            Drawn::Unlit(_) | Drawn::Backdrop(_) => by_depth,
            Drawn::Finished(_) => false,
        };
        let runs = drawn.chunk_by(|a, b| goes_on(a) && goes_on(b));
        let runs: Vec<(usize, bool)> =
            runs.map(|run| (run.len(), by_depth || run.iter().any(|each| matches!(each, Drawn::Solid(_))))).collect();

        let mut drawn = drawn.into_iter();
        for (length, takes_cards) in runs {
            let mut planets = Vec::new();
            let mut solids = Vec::new();
            let mut others = Vec::new();
            for each in drawn.by_ref().take(length) {
                match each {
                    Drawn::Backdrop(own) => passes.extend(own.into_iter().map(|pass| (pass, false))),
                    Drawn::Unlit(pass) => planets.push((pass, true)),
                    Drawn::Solid(solid) => solids.push(solid),
                    Drawn::Finished(Pass::Card(card)) if takes_cards && card.lens == self.lens => {
                        solids.push(card_as_solid(card));
                    }
                    Drawn::Finished(pass) => others.push((pass, false)),
                }
            }
            passes.extend(planets);
            if !solids.is_empty() {
                let Self { lens, aperture, focus, .. } = *self;
                let shows_sky =
                    matches!(passes[..], [(Pass::Backdrop(_), _)] | [(Pass::Backdrop(_), _), (Pass::DepthRun(_), _)]);
                let lights = self.lights();
                passes.push((Solids { aperture, focus, lights, shows_sky, ..Solids::new(lens, solids) }.into(), false));
            }
            passes.extend(others);
        }
    }

    /// The lights as suns seen from an object's centre, and what comes from the sky.
    fn at(&self, pose: &DAffine3) -> (Vec<Sun>, Vec3) {
        let mut suns = Vec::new();
        let mut ambient = Vec3::ZERO;
        for light in self.lights.iter().cloned().chain(self.lights.is_empty().then(default_sun)) {
            let color = light.color * light.source.seen_from(pose.translation.into()).1.to_array()[0];
            match light.source {
                LightSource::Sun { toward, radius } => suns.push(Sun { toward, color, radius }),
                LightSource::Point { position, radius, .. } => {
                    let (toward, distance) = (position - pose.translation).normalize_and_length();
                    suns.push(Sun { toward, color, radius: (radius / distance).min(1.0) });
                }
                LightSource::Sky { .. } => ambient += color * 0.67,
                // A planet cannot read a panorama, so it is lit as the studio would light it.
                LightSource::Panorama { turn, .. } => {
                    let toward = turn.transpose() * Vec3::from(builtin::STUDIO_KEY).as_dvec3().normalize();
                    suns.push(Sun { toward, color: color * 0.7, radius: 0.0 });
                    ambient += color * 0.25;
                }
            }
        }
        (suns, ambient)
    }

    /// Each of `drawn` comes with whether it awaits light.
    fn light_planets(&self, drawn: &mut [(Pass, bool)]) {
        let mut casters = Casters::default();
        for (pass, _) in drawn.iter().filter(|(_, lit)| *lit && self.shadows) {
            match pass {
                // What is mostly see-through is fading in or out, and a solid shadow would give it away.
                Pass::Planet(planet) if planet.color.w >= 0.5 => casters.globes.push(planet.pose),
                Pass::Rings(rings) if !casters.rings.contains(&rings.sheet) => casters.rings.push(rings.sheet.clone()),
                _ => {}
            }
        }
        for (pass, _) in drawn.iter_mut().filter(|(_, lit)| *lit) {
            match pass {
                Pass::Planet(planet) => {
                    let (suns, ambient) = self.at(&planet.pose);
                    planet.shadows = casters.onto(&planet.pose, 1.0, None, &suns);
                    planet.suns = suns;
                    planet.ambient += ambient;
                }
                Pass::Rings(Rings { sheet, suns, shadows, .. }) => {
                    *suns = self.at(&sheet.pose).0;
                    *shadows = casters.onto(&sheet.pose, sheet.outer, Some(sheet), suns);
                }
                _ => {}
            }
        }
    }
}

/// Rings with a planet at their centre are parted around it, and whole ones are drawn as two halves.
fn thread_planets_through_rings(drawn: Vec<(Pass, bool)>) -> Vec<Pass> {
    let planets: Vec<_> = (drawn.iter().enumerate())
        .filter_map(
            |(index, drawn)| if let (Pass::Planet(planet), true) = drawn { Some((index, planet.pose)) } else { None },
        )
        .collect();
    // Each pass with the place that it is drawn at: before, at or after one of `drawn`.
    let mut placed = Vec::with_capacity(drawn.len());
    for (index, (mut pass, lit)) in drawn.into_iter().enumerate() {
        if let (Pass::Rings(rings), true) = (&mut pass, lit)
            && let Some((planet, pose)) =
                planets.iter().find(|(_, pose)| pose.translation == rings.sheet.pose.translation)
        {
            rings.planet = pose.matrix3.x_axis.length() / rings.sheet.pose.matrix3.x_axis.length().max(1e-100);
            if rings.half.is_none() {
                placed.push(((*planet, -1), Rings { half: Some(Half::Back), ..rings.clone() }.into()));
                placed.push(((*planet, 1), Rings { half: Some(Half::Front), ..rings.clone() }.into()));
                continue;
            }
        }
        placed.push(((index, 0), pass));
    }
    placed.order_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, pass)| pass).collect()
}
