//! Invented detail, for a globe that is seen more closely than its map can bear.

use flyby_render_cpu::grain::{self, FINER};

use crate::images::Image;
use crate::parts::{Part, part};
use crate::plan::{Planned, Planner};

records! {
    pub struct Grain {
        tile: Image,
        strength: f32,
        /// The height of the map, and the tiles round it.
        height: f32,
        tiles: f32,
    }
}

pub const GRAIN: Part = part!("grain.wgsl", |all| constants!(all; FINER));

impl Planner<'_> {
    pub(super) fn grain(&mut self, grain: Option<&grain::Grain>) -> Planned<Grain> {
        let Some(grain) = grain else { return Ok(Grain::default()) };
        let tile = self.texture(Some(&grain.tile.0))?;
        Ok(Grain { tile, strength: grain.strength, height: grain.height as f32, tiles: grain.tiles })
    }
}
