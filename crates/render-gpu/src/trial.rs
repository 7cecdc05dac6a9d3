//! A small scene that a device must paint as the processor does, before a viewer trusts it.

use flyby_base::{Cache, Result, fail};
use flyby_passes::solids::{Light, LightSource, Material, Shape, Solid};
use flyby_passes::{Assets, Casters, DepthRun, Lens, Pass, Passes, Planet, RingSheet, Rings, Solids, Stars, Sun};
use flyby_render_cpu::Scene;
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3, Vec4};

pub const WIDTH: usize = 128;
pub const HEIGHT: usize = 72;
/// The least agreement, in decibels, that the two back ends are held to.
pub const LEAST_AGREEMENT: f64 = 35.0;

const LENS: Lens = Lens::Fov(40.0);

fn placed(x: f64, y: f64, size: f64) -> DAffine3 {
    let turn = DQuat::from_rotation_x(0.45) * DQuat::from_rotation_y(0.6);
    DAffine3::from_scale_rotation_translation(DVec3::splat(size), turn, DVec3::new(x, y, -10.0))
}

fn solids(toward: DVec3) -> Solids {
    let solid = |shape, color: Vec3, pose| {
        Solid::new(shape, Material { color: color.extend(1.0), ..Material::default() }, pose)
    };
    let slab = Shape::Box { half: Vec3::new(1.0, 0.1, 1.0), round: 0.0 };
    let parts = [
        solid(slab, Vec3::new(0.3, 0.6, 0.9), placed(2.8, -1.2, 2.0)),
        solid(Shape::Sphere, Vec3::new(0.9, 0.2, 0.1), placed(2.2, 0.4, 1.1)),
    ];
    let sun = Light::new(LightSource::Sun { toward, radius: 0.0 }, Vec3::splat(0.8), true);
    let sky = Light::new(LightSource::Sky { up: DVec3::Y }, Vec3::splat(0.3), true);
    Solids { lights: vec![sun, sky], ..Solids::new(LENS, parts) }
}

/// Stars, and a ringed planet that shares a depth order with a sphere and its shadow on a box.
pub fn passes() -> Passes {
    let toward = DVec3::new(-0.5, 0.7, 0.5).normalize();
    let suns = vec![Sun { toward, color: Vec3::ONE, radius: 0.0 }];
    let pose = placed(-2.4, 0.0, 1.9);
    let sheet = RingSheet { pose, inner: 1.3, outer: 2.1, depth: 0.6, opacity: 1.0, profile: None };
    let shadows = Casters { globes: Vec::new(), rings: vec![sheet.clone()] };
    let planet = Planet {
        lens: LENS,
        pose,
        color: Vec4::new(0.9, 0.7, 0.4, 1.0),
        suns: suns.clone(),
        shadows,
        ..Planet::default()
    };
    let shadows = Casters { globes: vec![pose], rings: Vec::new() };
    let rings =
        Rings { lens: LENS, sheet, half: None, planet: 1.0, color: Vec3::ONE, dust: 0.0, spokes: None, suns, shadows };
    let frame: Vec<Pass> = vec![
        Stars { lens: LENS, sky: DMat3::IDENTITY, brightness: 1.0 }.into(),
        DepthRun { by_depth: true }.into(),
        planet.into(),
        solids(toward).into(),
        rings.into(),
        DepthRun { by_depth: false }.into(),
    ];
    Passes { background: [0, 0, 16, 255], ..Passes::on_clear(frame) }
}

/// The peak signal-to-noise ratio of two pictures in decibels, over their colours as they show on black.
pub fn agreement(first: &[u8], second: &[u8]) -> f64 {
    let shown =
        |pixel: &[u8; 4]| Vec3::new(pixel[0].into(), pixel[1].into(), pixel[2].into()) * f32::from(pixel[3]) / 255.0;
    let pairs = first.as_chunks().0.iter().zip(second.as_chunks().0);
    let error: f64 = pairs.map(|(a, b)| f64::from(shown(a).distance_squared(shown(b)))).sum();
    10.0 * (255.0 * 255.0 * 0.75 * first.len() as f64 / error).log10()
}

/// Fails unless these pixels are those of the trial.
pub fn check(rgba: &[u8]) -> Result<()> {
    let passes = &passes();
    let scene = Scene {
        passes,
        width: WIDTH,
        height: HEIGHT,
        assets: Assets::new(),
        cache: &Cache::default(),
        on_sample: None,
    };
    let wanted = scene.render()?;
    if rgba.len() != wanted.len() || agreement(&wanted, rgba) < LEAST_AGREEMENT {
        fail!("it painted a test scene wrongly");
    }
    Ok(())
}
