//! Where a layer is seen from.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3};

use super::Layer;
use crate::anim::{Scope, date, show_number};
use crate::render::{FLAT_HEIGHT, Lens};
use crate::source::{Located, Result, fail};
use crate::space::{self, Body, WORLD_FROM_J2000};

pub(crate) const DEFAULT_FOV: f64 = 40.0;

#[derive(Clone, Copy)]
pub(crate) enum Viewpoint {
    /// Placed by the `camera.…` settings.
    Camera,
    /// Placed by the `orbit.…` settings.
    Orbit,
    /// In the solar system. With `framed`, the field of view fits the body unless `fov` is given.
    View { from: Option<&'static Body>, at: &'static Body, framed: bool },
}

pub(crate) struct Camera {
    pub lens: Lens,
    pub from_world: DAffine3,
    /// To the point that it looks at.
    pub distance: f64,
    /// Where the layer's origin is in the solar system.
    pub origin: DVec3,
    /// The body that the camera is inside.
    pub inside: Option<&'static Body>,
}

/// A numeric setting, if it is given. Errors from `check` are placed where it was set.
pub(super) fn setting(scope: &mut Scope, name: &str, check: impl Fn(f64) -> Result<f64>) -> Result<Option<f64>> {
    let checked = scope.symbol(name)?.map(|value| value.number().and_then(check)).transpose();
    if let Some(definition) = scope.definition(name) { checked.at(&definition.span) } else { checked }
}

/// The layer's time: the start of 2000 unless it is set.
pub(crate) fn time_of(scope: &mut Scope) -> Result<f64> {
    Ok(setting(scope, "time", date::checked)?.unwrap_or(date::J2000))
}

fn checked_fov(degrees: f64) -> Result<f64> {
    if !(1e-7..=179.0).contains(&degrees) {
        fail!("a field of view cannot be {} degrees; keep it above 0 and at most 179", show_number(degrees, 6));
    }
    Ok(degrees)
}

/// Where a view is from, relative to the body that it is of.
fn offset(from: Option<&Body>, at: &Body, time: f64) -> Result<DVec3> {
    match from {
        Some(from) => Ok(from.position(time)? - at.position(time)?),
        None => space::vantage(at, time),
    }
}

/// The field of view that frames `at`.
pub(crate) fn fitting_fov(from: Option<&Body>, at: &Body, time: f64, aspect: f64) -> Result<f64> {
    Ok(space::framing_fov(at, offset(from, at, time)?, time, aspect).max(1e-7))
}

/// The turn into the space of a camera that looks along `ahead`, with `up` as near the top as it can be.
fn look(ahead: DVec3, up: DVec3) -> Result<DMat3> {
    let Some(ahead) = ahead.try_normalize() else {
        fail!("the camera is at the point that it looks at; move one of them")
    };
    // Looking straight down, the far side (-z) is at the top, as it is on the way there.
    let across = ahead.cross(up);
    let right = if across.length() > 1e-12 {
        across.normalize()
    } else {
        ahead.cross(DVec3::Z * ahead.y).normalize_or(DVec3::Y)
    };
    Ok(DMat3::from_cols(right, right.cross(ahead), -ahead).transpose())
}

/// The axes of a camera that stands in this direction from its centre: z points back at it.
pub(crate) fn orbit_axes(azimuth: f64, elevation: f64) -> DMat3 {
    DMat3::from_rotation_y(azimuth.to_radians()) * DMat3::from_rotation_x(-elevation.to_radians())
}

impl Camera {
    pub(super) fn of(layer: &Layer, scope: &mut Scope, aspect: f64) -> Result<Self> {
        match &layer.viewpoint {
            Some((viewpoint, span)) => Self::at(*viewpoint, scope, aspect).at(span),
            None => Ok(Self {
                lens: Lens::Flat,
                from_world: DAffine3::IDENTITY,
                distance: 1.0,
                origin: DVec3::ZERO,
                inside: None,
            }),
        }
    }

    fn at(viewpoint: Viewpoint, scope: &mut Scope, aspect: f64) -> Result<Self> {
        let mut fov = setting(scope, "fov", checked_fov)?;
        let number = |scope: &mut Scope, name: &str| Ok(setting(scope, name, Ok)?.unwrap_or(0.0));
        let point = |scope: &mut Scope, [x, y, z]: [&str; 3]| -> Result<DVec3> {
            Ok(DVec3::new(number(scope, x)?, number(scope, y)?, number(scope, z)?))
        };

        let mut subject = DVec3::ZERO;
        let (eye, turn, tilt, aim, origin, inside) = match viewpoint {
            Viewpoint::Camera => {
                let eye = point(scope, ["camera.x", "camera.y", "camera.z"])?;
                subject = point(scope, ["camera.at-x", "camera.at-y", "camera.at-z"])?;
                (eye, look(subject - eye, DVec3::Y)?, number(scope, "camera.tilt")?, DVec2::ZERO, DVec3::ZERO, None)
            }
            Viewpoint::Orbit => {
                let axes = orbit_axes(number(scope, "orbit.azimuth")?, number(scope, "orbit.elevation")?);
                subject = point(scope, ["orbit.at-x", "orbit.at-y", "orbit.at-z"])?;
                let eye = subject + axes.z_axis * number(scope, "orbit.distance")?;
                (eye, axes.transpose(), number(scope, "orbit.tilt")?, DVec2::ZERO, DVec3::ZERO, None)
            }
            Viewpoint::View { from, at, framed } => {
                let time = time_of(scope)?;
                if framed && fov.is_none() {
                    fov = Some(fitting_fov(from, at, time, aspect)?);
                }
                let eye = WORLD_FROM_J2000 * offset(from, at, time)?;
                let turn = look(-eye, WORLD_FROM_J2000 * at.axes(time).z_axis)?;
                let aim = DVec2::new(number(scope, "view.aim-x")?, number(scope, "view.aim-y")?);
                (eye, turn, number(scope, "view.tilt")?, aim, at.position(time)?, from)
            }
        };

        let lens = Lens::Fov(fov.unwrap_or(DEFAULT_FOV));
        let aimed =
            DQuat::from_rotation_arc(DVec3::NEG_Z, aim.extend(-lens.focal(FLAT_HEIGHT)).normalize_or(DVec3::NEG_Z));
        let turn = DMat3::from_quat(aimed) * DMat3::from_rotation_z(tilt.to_radians()) * turn;
        Ok(Self {
            lens,
            from_world: DAffine3::from_mat3_translation(turn, turn * -eye),
            distance: eye.distance(subject),
            origin,
            inside,
        })
    }

    /// Turns J2000 directions into camera space.
    pub fn sky(&self) -> DMat3 {
        self.from_world.matrix3 * WORLD_FROM_J2000
    }

    /// Where the camera is in the solar system.
    pub fn position(&self) -> DVec3 {
        self.origin - self.sky().transpose() * self.from_world.translation
    }
}
