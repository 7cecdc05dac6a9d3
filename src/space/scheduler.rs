//! Turns the solar system at one time into passes, far to near.
//!
//! Bodies never intersect, so painting in order hides them correctly at any distance, which no depth buffer could.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3, Vec4};

use super::looks::{look, map_of};
use super::{Body, WORLD_FROM_J2000, saturn_rings};
use crate::render::{
    Casters, FLAT_HEIGHT, Glow, Half, Lens, Pass, Planet, ProfileSpan, Rings, Sheet, Spot, Stars, Sun,
};
use crate::source::Result;

const AU: f64 = 149_597_870.7;
const SUN_MAGNITUDE: f64 = -26.74;
const FAINTEST_MAGNITUDE: f64 = 8.0;
/// The radii on screen, in units of a flat layer, between which a point of light gives way to a disc.
const RESOLVING: (f64, f64) = (0.3, 2.0);

pub(crate) struct Observer {
    pub position: DVec3,
    pub camera_from_j2000: DMat3,
    pub lens: Lens,
    /// The frame's width over its height.
    pub aspect: f64,
    /// The body that the observer stands in, which is left out.
    pub inside: Option<&'static Body>,
    pub shadows: bool,
    pub star_brightness: f64,
}

/// A body in camera space.
struct Placed {
    body: &'static Body,
    /// Of the unit sphere.
    pose: DAffine3,
    sun: Sun,
    sun_distance: f64,
}

/// A planet and its moons.
struct System {
    planet: Placed,
    moons: Vec<Placed>,
    casters: Casters,
}

pub(crate) fn schedule(observer: &Observer, time: f64) -> Result<Vec<Pass>> {
    let globes = || Body::all().iter().filter(|body| body.globe.is_some());
    let sun = Body::named("sun")?;
    let mut systems = Vec::new();
    for planet in globes().filter(|body| body.planet.is_none()) {
        let centre = planet.position(time)?;
        let place = |body, position| observer.place(body, position, sun.radius(), time);
        let moons = globes().filter(|moon| moon.planet.as_ref() == Some(&planet.name));
        let moons = moons.map(|moon| Ok(place(moon, centre + moon.position_in_system(time)?)));
        systems.push(System::new(place(planet, centre), moons.collect::<Result<_>>()?, observer.shadows));
    }
    systems.sort_by(|a, b| b.planet.distance().total_cmp(&a.planet.distance()));

    let brightness = observer.star_brightness as f32;
    let mut passes = vec![Stars { lens: observer.lens, sky: observer.camera_from_j2000, brightness }.into()];
    for system in &systems {
        if std::ptr::eq(system.planet.body, sun) {
            passes.extend(observer.glow(&system.planet));
        } else {
            system.draw(observer, &mut passes);
        }
    }
    Ok(passes)
}

impl Placed {
    fn distance(&self) -> f64 {
        self.pose.translation.length()
    }
}

impl Observer {
    fn place(&self, body: &'static Body, position: DVec3, sun_radius: f64, time: f64) -> Placed {
        let radii = body.globe.as_ref().map_or(DVec3::ZERO, |globe| globe.radii);
        let axes =
            self.camera_from_j2000 * body.axes(time) * DMat3::from_diagonal(radii) * WORLD_FROM_J2000.transpose();
        let toward = (self.camera_from_j2000 * -position).normalize_or_zero();
        Placed {
            body,
            pose: DAffine3::from_mat3_translation(axes, self.camera_from_j2000 * (position - self.position)),
            sun: Sun { toward, color: Vec3::ONE, radius: sun_radius / position.length() },
            sun_distance: position.length(),
        }
    }

    /// Whether any of a sphere, or of `margin` flat units around it, may be in the picture.
    fn sees(&self, centre: DVec3, radius: f64, margin: f64) -> bool {
        let focal = self.lens.focal(FLAT_HEIGHT);
        let half = DVec2::new(self.aspect, 1.0) * FLAT_HEIGHT / 2.0 + margin;
        (0..2).all(|axis| {
            DVec2::new(focal, half[axis]).normalize().dot(DVec2::new(centre[axis].abs(), centre.z)) < radius
        })
    }

    fn is_inside(&self, body: &Body) -> bool {
        self.inside.is_some_and(|own| std::ptr::eq(own, body))
    }

    fn glow(&self, sun: &Placed) -> Option<Pass> {
        let (centre, radius) = (sun.pose.translation, sun.body.radius());
        let glare = 0.012 * (AU / sun.distance()).sqrt().sqrt().min(1.5);
        let seen = !self.is_inside(sun.body) && self.sees(centre, radius, FLAT_HEIGHT);
        seen.then(|| {
            Glow { lens: self.lens, centre, radius, glare: glare as f32, color: Vec4::new(1.0, 0.84, 0.62, 1.0) }.into()
        })
    }

    /// The radius of a sphere on screen, in flat units.
    fn apparent(&self, placed: &Placed, radius: f64) -> f64 {
        self.lens.focal(FLAT_HEIGHT) * radius / placed.distance()
    }
}

impl System {
    fn new(planet: Placed, mut moons: Vec<Placed>, shadows: bool) -> Self {
        moons.sort_by(|a, b| b.distance().total_cmp(&a.distance()));
        let mut system = Self { planet, moons, casters: Casters::default() };
        if shadows {
            let globes = [&system.planet].into_iter().chain(&system.moons).map(|placed| placed.pose).collect();
            system.casters = Casters { globes, rings: system.sheet().into_iter().collect() };
        }
        system
    }

    /// The planet's rings, in its radii.
    fn sheet(&self) -> Option<Sheet> {
        let radius = self.planet.body.radius();
        let (inner, outer) = (saturn_rings::INNER / radius, saturn_rings::OUTER / radius);
        (self.planet.body.name == saturn_rings::PLANET).then(|| Sheet {
            pose: self.planet.pose,
            inner,
            outer,
            depth: 1.0,
            opacity: 1.0,
            profile: Some(ProfileSpan { table: saturn_rings::profile(), inner, outer }),
        })
    }

    /// Paints the back half of the rings, the planet and the front half, with each moon in its place among them.
    fn draw(&self, observer: &Observer, passes: &mut Vec<Pass>) {
        let body_from_camera = self.planet.pose.inverse();
        let eye = body_from_camera.translation;
        let sheet = self.sheet();
        let place = |moon: &Placed| {
            let moon = body_from_camera.transform_point3(moon.pose.translation);
            // The plane of the planet's outline parts near from far, for moons as for the rings.
            let near = moon.dot(eye) > 1.0;
            let level = moon.with_y(0.0);
            let before_rings = match &sheet {
                Some(sheet) if level.length() < sheet.outer => moon.y * eye.y > 0.0,
                // A line of sight that is still closing on the axis has not yet reached the rings.
                _ => level.dot(moon - eye) < 0.0,
            };
            (near, before_rings)
        };
        let moons = |wanted: (bool, bool), passes: &mut Vec<Pass>| {
            self.moons
                .iter()
                .filter(|moon| place(moon) == wanted)
                .for_each(|moon| self.draw_body(moon, observer, passes));
        };

        moons((false, false), passes);
        passes.extend(self.rings(Half::Back, observer));
        moons((false, true), passes);
        self.draw_body(&self.planet, observer, passes);
        moons((true, false), passes);
        passes.extend(self.rings(Half::Front, observer));
        moons((true, true), passes);
    }

    fn rings(&self, half: Half, observer: &Observer) -> Option<Pass> {
        let planet = &self.planet;
        let sheet = self.sheet()?;
        let seen = observer.sees(planet.pose.translation, saturn_rings::OUTER, 2.0)
            && observer.apparent(planet, saturn_rings::OUTER) > RESOLVING.0;
        let suns = vec![planet.sun.clone()];
        let shadows = self.casters.onto(&sheet.pose, sheet.outer, Some(&sheet), &suns);
        // From within the planet, nothing parts the halves.
        let parting = if observer.is_inside(planet.body) { 0.0 } else { 1.0 };
        seen.then(|| {
            Rings { lens: observer.lens, sheet, half: Some(half), planet: parting, color: Vec3::ONE, suns, shadows }
                .into()
        })
    }

    fn draw_body(&self, placed: &Placed, observer: &Observer, passes: &mut Vec<Pass>) {
        let Placed { body, pose, .. } = *placed;
        if observer.is_inside(body) || !observer.sees(pose.translation, body.radius(), 30.0) {
            return;
        }
        let (look, suns) = (look(body), vec![placed.sun.clone()]);
        let shadows = self.casters.onto(&pose, 1.0, None, &suns);
        let apparent = observer.apparent(placed, body.radius());
        let unresolved = ((RESOLVING.1 - apparent) / (RESOLVING.1 - RESOLVING.0)).clamp(0.0, 1.0);

        // The light of a Lambert sphere at this phase, in shares of sunlight at Earth.
        let phase = libm::acos((-pose.translation).normalize().dot(placed.sun.toward).clamp(-1.0, 1.0));
        let phase_share = (libm::sin(phase) + (PI - phase) * libm::cos(phase)) / PI;
        let size = body.radius() / placed.distance() * AU / placed.sun_distance;
        let magnitude = SUN_MAGNITUDE - 2.5 * libm::log10(look.albedo * size * size * phase_share);
        // Discs are exposed for daylight and points for starlight, so a point dims to a disc's level as it grows.
        let brightest = -2.5 + 4.5 * (apparent / RESOLVING.0).min(1.0).sqrt();
        let magnitude = magnitude.max(brightest) - 2.5 * libm::log10(unresolved * sunlit_share(placed, &shadows));

        if apparent > RESOLVING.0 {
            let (lens, color, map) = (observer.lens, look.tint.extend(1.0), map_of(&body.name));
            let ambient = Vec3::new(1.0, 0.95, 0.9) * if body.name == saturn_rings::PLANET { 0.004 } else { 0.0015 };
            passes.push(Planet { lens, pose, color, map, dust: look.dust, ambient, suns, shadows }.into());
        }
        if magnitude < FAINTEST_MAGNITUDE {
            let (toward, magnitude) = (pose.translation.normalize(), magnitude as f32);
            passes.push(Spot { lens: observer.lens, toward, magnitude, color: look.hue }.into());
        }
    }
}

/// How much of a body that is only a point lies outside the shadows of larger ones.
fn sunlit_share(placed: &Placed, shadows: &Casters) -> f64 {
    let past = |globe: &DAffine3| {
        let from_camera = globe.inverse();
        let (point, sun) =
            (from_camera.transform_point3(placed.pose.translation), from_camera.matrix3 * placed.sun.toward);
        let width = placed.body.radius() * sun.length() + point.length() * placed.sun.radius;
        let hidden = point.dot(sun) < 0.0 && width < 1.0;
        if hidden { ((point.reject_from(sun).length() - 1.0) / (2.0 * width) + 0.5).clamp(0.0, 1.0) } else { 1.0 }
    };
    shadows.globes.iter().map(past).product()
}
