//! Plans the last draw of a strip, which sums the samples and encodes the picture.

use flyby_picture::Color;
use glam::Vec4;
use wgpu::TextureFormat;

use crate::cover::Cover;
use crate::parts::{COLOR, SOURCES, part};
use crate::pipelines::{Entries, Joining, Shader};
use crate::plan::{Call, Draw, Planned, Planner};
use crate::record::flags_if;

flags!(declare_features from 1: SUMMED, AS_LIGHT, ON_CANVAS);

records! {
    struct Finishing {
        /// The samples so far, with this one.
        count: f32,
        rows_of_sums: u32,
    }
}

static SHADER: Shader = Shader {
    name: "finish",
    parts: &[
        COLOR,
        SOURCES,
        part!("finish.wgsl", |all| {
            all.own::<Finishing>();
            declare_features(all);
        }),
    ],
    costly: 0,
};

/// The form of a finished frame.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// It is 8-bit sRGB with straight alpha.
    Bytes,
    /// It is premultiplied light in 32 bits.
    Light,
    /// It is 8-bit sRGB, premultiplied as a browser wants it.
    Canvas,
}

impl Form {
    pub fn format(self) -> TextureFormat {
        if self == Self::Light { TextureFormat::Rgba32Float } else { TextureFormat::Rgba8Unorm }
    }

    fn of_background(self, levels: [u8; 4]) -> Vec4 {
        let straight = Color::from_levels(levels).flat(1.0);
        match self {
            Self::Light => Color::from_levels(levels).linear(1.0),
            Self::Bytes if levels[3] > 0 => straight,
            Self::Bytes | Self::Canvas => straight.with_w(1.0) * straight.w,
        }
    }
}

pub struct Finish {
    pub draw: Draw,
    /// What the frame has where nothing is painted.
    pub background: Vec4,
    pub is_summed: bool,
}

impl Planner<'_> {
    /// `painted` holds all that this sample has touched.
    pub fn finish(&mut self, form: Form, painted: &Cover, rows_of_sums: u32) -> Planned<Finish> {
        let sample = self.setup.sample;
        let features =
            flags_if([(SUMMED, sample.is_some()), (AS_LIGHT, form == Form::Light), (ON_CANVAS, form == Form::Canvas)]);
        let cover = if sample.is_some() { Cover::whole(self.frame) } else { painted.clone() };
        let call = Call::new(&SHADER, Entries::slabs(Joining::Finish(form.format())), cover).with(features);
        let draw =
            self.draw(call, Finishing { count: sample.map_or(1, |sample| sample.index + 1) as f32, rows_of_sums })?;
        Ok(Finish { draw, background: form.of_background(self.scene.passes.background), is_summed: sample.is_some() })
    }
}
