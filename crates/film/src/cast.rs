//! What a layer says of single bodies, and the observer that has them so.

use std::collections::BTreeMap;

use flyby_animation::{Formula, Scope, show_number};
use flyby_base::{Result, fail};
use flyby_passes::Lens;
use flyby_space::craft::Orders;
use flyby_space::view::Sight;
use flyby_space::{Body, BodyStyle, Observer, Station, WORLD_FROM_J2000};

use super::camera::{setting, time_of};
use super::{Layer, Stage};

#[derive(Clone, Default)]
pub struct Casting {
    pub style: BodyStyle,
    pub orders: Orders,
    /// What a craft is drawn as.
    pub model: Option<Formula>,
}

/// A craft's orders, with its symbols read.
pub fn orders(layer: &Layer, scope: &mut Scope, craft: &Body) -> Result<Orders> {
    let mut read = |field: &str| setting(scope, &format!("{}.{field}", craft.name), Ok);
    let azimuth = read("azimuth")?;
    let elevation = read("elevation")?;
    let roll = read("roll")?.unwrap_or(0.0);
    let given = layer.cast.get(&craft.name).map(|member| member.orders.clone()).unwrap_or_default();
    Ok(Orders { azimuth, elevation, roll, ..given })
}

fn checked_scale(scale: f64) -> Result<f64> {
    if !(0.0..=1e12).contains(&scale) {
        fail!("a body cannot be enlarged {} times; use 0 to 1e12", show_number(scale, 6));
    }
    Ok(scale)
}

impl<'a> Stage<'a, '_> {
    /// `None` in a flat layer. A plain camera counts in km from the Sun.
    pub fn observer(&mut self) -> Result<Option<Observer<'a>>> {
        let camera = &self.camera;
        let film = self.film;
        let mut sight = match &camera.viewing {
            _ if camera.lens == Lens::Flat => return Ok(None),
            Some(viewing) => viewing.sight.clone(),
            None => {
                let camera_from_j2000 = camera.from_world.matrix3 * WORLD_FROM_J2000;
                let place = camera_from_j2000.transpose() * -camera.from_world.translation;
                let station =
                    Station::new(Body::named("sun")?, place, time_of(&mut self.scope)?, !self.layer.no_light_time)?;
                Sight { station, camera_from_j2000 }
            }
        };
        sight.station.remember_in(&film.cache)?;
        let mut styles = BTreeMap::new();
        for (name, casting) in &self.layer.cast {
            let scale = setting(&mut self.scope, &format!("{name}.scale"), checked_scale)?;
            styles.insert(name.clone(), BodyStyle { scale, ..casting.style.clone() });
        }
        Ok(Some(Observer { sight, lens: camera.lens, aspect: self.aspect(), catalogue: &film.bodies, styles }))
    }
}
