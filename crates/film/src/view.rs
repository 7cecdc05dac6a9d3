//! A layer's view of the solar system: its mode, and the symbols that give that mode its numbers.

use std::sync::Arc;

use flyby_animation::Scope;
use flyby_base::{Result, fail};
use flyby_passes::{FLAT_HEIGHT, Lens};
use flyby_space::craft::Attitude;
use flyby_space::view::{Gaze, Sight, Stand, View};
use flyby_space::{Body, Station, Vantage};
use glam::{DVec2, DVec3};

use super::Layer;
use super::camera::{DEFAULT_FOV, setting, time_of};
use super::cast::orders;

#[derive(Clone)]
pub enum Mode {
    /// The view is from a side of the body. With `framed`, the field of view fits it unless `fov` is given.
    Beside { body: Arc<Body>, framed: bool },
    /// The numbers in `view` are not used.
    Solved { view: View, framed: bool },
    /// The view is through a craft's camera, which has this field of view.
    Through { craft: Arc<Body>, target: Option<Arc<Body>>, fov: f64 },
}

/// A mode at one moment.
#[derive(Clone)]
pub struct Viewing {
    pub view: View,
    pub sight: Sight,
    pub fov: f64,
    /// Each symbol that the mode reads and that needs no line, with its value.
    pub optional: Vec<(String, f64)>,
}

/// Reads settings, and remembers what they came to.
struct SettingReader<'a, 'b>(&'a mut Scope<'b>, Vec<(String, f64)>);

impl SettingReader<'_, '_> {
    fn or(&mut self, field: &str, default: f64) -> Result<f64> {
        let name = format!("view.{field}");
        let value = setting(self.0, &name, Ok)?.unwrap_or(default);
        self.1.push((name, value));
        Ok(value)
    }

    fn pair(&mut self, field: &str) -> Result<DVec2> {
        Ok(DVec2::new(self.or(&format!("{field}-x"), 0.0)?, self.or(&format!("{field}-y"), 0.0)?))
    }

    fn triple(&mut self, field: &str) -> Result<DVec3> {
        Ok(self.pair(field)?.extend(self.or(&format!("{field}-z"), 0.0)?))
    }

    fn filled(&mut self, view: &View) -> Result<View> {
        let stand = match view.stand {
            Stand::Centre => Stand::Centre,
            Stand::Offset(_) => Stand::Offset(self.triple("offset")?),
            Stand::Distance { .. } => Stand::Distance { km: self.or("distance", 0.0)?, hold: self.pair("hold")? },
            Stand::Surface { .. } => Stand::Surface {
                latitude: self.or("latitude", 0.0)?,
                longitude: self.or("longitude", 0.0)?,
                altitude: self.or("altitude", 0.0)?,
            },
        };
        let gaze = match &view.gaze {
            Gaze::At(body, _) => Gaze::At(body.clone(), self.pair("aim")?),
            Gaze::Along(_) => Gaze::Along(self.triple("along")?),
            Gaze::Facing { .. } => {
                Gaze::Facing { azimuth: self.or("azimuth", 0.0)?, elevation: self.or("elevation", 0.0)? }
            }
        };
        Ok(View { from: view.from.clone(), stand, gaze, tilt: self.or("tilt", 0.0)? })
    }
}

impl Mode {
    /// What `show` makes.
    pub fn showing(from: Option<&Arc<Body>>, body: &Arc<Body>) -> Self {
        let gaze = Gaze::At(body.clone(), DVec2::ZERO);
        match from.cloned() {
            Some(from) => Self::Solved { view: View { from, stand: Stand::Centre, gaze, tilt: 0.0 }, framed: true },
            None => Self::Beside { body: body.clone(), framed: true },
        }
    }

    pub(crate) fn solve(&self, layer: &Layer, scope: &mut Scope, fov: Option<f64>, aspect: f64) -> Result<Viewing> {
        let time = time_of(scope)?;
        let light_time = !layer.no_light_time;
        let mut read = SettingReader(scope, Vec::new());
        let (view, framed) = match self {
            Self::Beside { body, framed } => {
                let usual = Vantage::best(body, time)?;
                let side = Vantage {
                    azimuth: read.or("side-azimuth", usual.azimuth)?,
                    elevation: read.or("side-elevation", usual.elevation)?,
                    distance: read.or("distance", usual.distance)?,
                };
                let stand = Stand::Offset(side.offset(body, time)?);
                let gaze = Gaze::At(body.clone(), read.pair("aim")?);
                (View { from: body.clone(), stand, gaze, tilt: read.or("tilt", 0.0)? }, *framed)
            }
            Self::Solved { view, framed } => (read.filled(view)?, *framed),
            Self::Through { craft, target, fov: own } => {
                let mut orders = orders(layer, read.0, craft)?;
                orders.target = target.clone().or(orders.target);
                let attitude = Attitude::of(craft, &orders, time, light_time)?;
                let station = Station::new(craft, DVec3::ZERO, time, light_time)?;
                let sight = Sight { station, camera_from_j2000: attitude.camera_from_j2000() };
                let fov = fov.unwrap_or(*own);
                let view = View { from: craft.clone(), stand: Stand::Centre, gaze: Gaze::Along(DVec3::X), tilt: 0.0 };
                let optional = [("azimuth", attitude.azimuth), ("elevation", attitude.elevation)];
                let optional = optional.map(|(field, value)| (format!("{}.{field}", craft.name), value)).into();
                return Ok(Viewing {
                    view: view.fitted(&sight, Lens::Fov(fov).focal(FLAT_HEIGHT))?,
                    sight,
                    fov,
                    optional,
                });
            }
        };
        if matches!(view.stand, Stand::Offset(offset) if offset.abs().max_element() > 1e15) {
            fail!("the camera cannot stand that far off; keep it within 1e15 km");
        }
        let solve = |fov: f64| view.solve(time, light_time, Lens::Fov(fov).focal(FLAT_HEIGHT));
        let fov = match (fov, &view.gaze) {
            (None, Gaze::At(body, _)) if framed => {
                flyby_space::framing_fov(body, -solve(DEFAULT_FOV)?.station.sees(body)?.offset, time, aspect).max(1e-7)
            }
            _ => fov.unwrap_or(DEFAULT_FOV),
        };
        Ok(Viewing { sight: solve(fov)?, view, fov, optional: read.1 })
    }
}
