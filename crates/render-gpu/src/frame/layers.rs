//! Plans the passes that join one picture to another: layers, mattes, dissolves and fades.

use flyby_passes::{Composite, Mix};
use flyby_picture::Color;

use super::Nesting;
use crate::cover::Cover;
use crate::parts::{COLOR, SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Draw, Planned, Planner, Stack, Step};

records! {
    struct Layering {
        /// The other picture's share of the sRGB levels.
        share: f32,
        has_matte: u32,
        is_outside: u32,
        is_light: u32,
    }
}

static SHADER: Shader =
    Shader { name: "layers", parts: &[COLOR, SOURCES, part!("layers.wgsl", |all| all.own::<Layering>())], costly: 0 };

impl Planner<'_> {
    fn layering(&mut self, fragment: &'static str, cover: Cover, record: Layering) -> Planned<Box<Draw>> {
        let entries = Entries { fragment, ..Entries::slabs(Joining::Replace) };
        self.draw(Call::new(&SHADER, entries, cover), record).map(Box::new)
    }

    pub(super) fn composite(&mut self, composite: &Composite, nesting: Nesting) -> Planned<Option<Step>> {
        let source = self.target_apart(&composite.target, nesting)?;
        let matte = composite.matte.as_ref().map(|name| self.target_apart(name, nesting)).transpose()?;
        let record = Layering {
            share: composite.opacity.min(1.0),
            has_matte: matte.is_some().into(),
            is_outside: composite.outside.into(),
            is_light: 0,
        };
        let draw = self.layering("mixed", source.cover.clone(), record)?;
        Ok((composite.opacity > 0.0).then_some(Step::Layer {
            source: Box::new(source),
            background: None,
            matte: matte.map(Box::new),
            draw,
        }))
    }

    pub(super) fn mix(&mut self, mix: &Mix, nesting: Nesting) -> Planned<Step> {
        let source = mix.target.as_ref().map(|name| self.target_apart(name, nesting)).transpose()?;
        let record = Layering { share: mix.share.clamp(0.0, 1.0), ..Layering::default() };
        Ok(Step::Layer {
            source: Box::new(source.unwrap_or(Stack::new(self.frame))),
            background: Some(Color::from_levels(mix.background).linear(1.0)),
            matte: None,
            draw: self.layering("mixed", Cover::whole(self.frame), record)?,
        })
    }

    /// The draw that lays a picture of the whole frame on a target.
    pub(super) fn laid(&mut self, is_light: bool) -> Planned<Box<Draw>> {
        self.layering("laid", Cover::whole(self.frame), Layering { is_light: is_light.into(), ..Layering::default() })
    }
}
