//! Gives a layer's planets and rings their light and their shadows, once everything in the layer is known.

use glam::{DVec3, Vec3};

use crate::render::{Casters, Half, Pass, Rings, Sun};

/// Over the viewer's left shoulder, for a layer that has no light of its own.
fn default_sun() -> Sun {
    Sun { toward: DVec3::new(-0.5, 0.5, 1.0).normalize(), color: Vec3::ONE, radius: 0.0 }
}

/// Each of `drawn` comes with whether it awaits light.
pub(super) fn light(mut drawn: Vec<(Pass, bool)>, mut suns: Vec<Sun>, shadows: bool) -> Vec<Pass> {
    if suns.is_empty() {
        suns.push(default_sun());
    }
    let mut casters = Casters::default();
    for (pass, _) in drawn.iter().filter(|(_, lit)| *lit && shadows) {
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
                (planet.suns, planet.shadows) = (suns.clone(), casters.onto(&planet.pose, 1.0, None, &suns));
            }
            Pass::Rings(Rings { sheet, suns: own, shadows, .. }) => {
                (*own, *shadows) = (suns.clone(), casters.onto(&sheet.pose, sheet.outer, Some(sheet), &suns));
            }
            _ => {}
        }
    }
    thread_planets_through_rings(drawn)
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
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, pass)| pass).collect()
}
