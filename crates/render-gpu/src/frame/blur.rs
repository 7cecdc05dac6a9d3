//! Plans blurs and blooms, which need their whole picture.

use flyby_base::limits;
use flyby_passes::{Effect, FLAT_HEIGHT, Operation, Pass};
use flyby_picture::BlurBox;
use flyby_render_cpu::operation::gives_light;

use super::{Nesting, is_operation};
use crate::cover::Cover;
use crate::parts::part;
use crate::pipelines::{Pipelines, Shader};
use crate::plan::{Offsets, Planned, Planner, Prelude, Refusal, Stack, Step};

/// The most pixels in all the blurred pictures of one frame, and the most blurs of one picture.
const MOST_PIXELS: usize = 2 * limits::PICTURE_PIXELS;
const MOST_BLURS: usize = 16;
/// The least pixels that one thread slides its box along.
const LEAST_PIECE: u32 = 32;
const THREADS: u32 = 64;

records! {
    struct Slide {
        is_down: u32,
        lines: u32,
        length: u32,
        piece: u32,
        reach: u32,
        end: f32,
        weight: f32,
        /// The shares of the original and of its blur that the last box keeps.
        sharp: f32,
        blurred: f32,
    }
}

static SHADER: Shader = Shader { name: "blur", parts: &[part!("blur.wgsl", |all| all.own::<Slide>())], costly: 0 };

/// One of the six boxes of a blur.
pub struct BoxSlide {
    pub offsets: Offsets,
    pub groups: [u32; 2],
}

/// How one of a plan's pictures is made: each stack is painted on it in turn, and it is blurred after each.
pub struct Blurring {
    pub picture: usize,
    pub kernel: wgpu::ComputePipeline,
    pub stages: Vec<(Stack, [BoxSlide; 6])>,
}

impl<'a> Planner<'a> {
    fn boxes(&mut self, radius: f32, sharp: f32, blurred: f32) -> [BoxSlide; 6] {
        let head = self.uniform(Cover::none(self.frame).head(0));
        let deviation = radius.max(0.0) * self.frame.y as f32 / FLAT_HEIGHT as f32;
        std::array::from_fn(|index| {
            let is_down = index >= 3;
            let [lines, length] = if is_down { self.frame.to_array() } else { [self.frame.y, self.frame.x] };
            let BlurBox { reach, end, weight } = BlurBox::new(deviation, length as usize);
            let reach = reach as u32;
            // A longer piece shares out the work of filling a wide box.
            let piece = LEAST_PIECE.max(reach);
            let sharp = if index == 5 { sharp } else { 0.0 };
            let slide = Slide { is_down: is_down.into(), lines, length, piece, reach, end, weight, sharp, blurred };
            BoxSlide { offsets: [head, self.uniform(slide)], groups: [lines.div_ceil(THREADS), length.div_ceil(piece)] }
        })
    }

    /// Plans passes that end with an operation, if all their operations are blurs.
    pub(super) fn blurred(&mut self, passes: &'a [Pass], nesting: Nesting) -> Planned<Step> {
        let pixels = self.scene.width * self.scene.height;
        let operations =
            || passes.iter().filter_map(|pass| if let Pass::Operation(own) = pass { Some(own) } else { None });
        let fits = pixels <= limits::PICTURE_PIXELS && (self.pictures + 1) * pixels <= MOST_PIXELS;
        if !fits || !operations().all(Operation::is_plain_blur) || operations().count() > MOST_BLURS {
            return Err(Refusal::Unfit);
        }
        let picture = self.pictures;
        self.pictures += 1;
        let mut stages = Vec::new();
        for stage in passes.split_inclusive(is_operation) {
            if let [painted @ .., Pass::Operation(Operation { effect, .. })] = stage
                && let &Effect::Blur { radius, sharp, blurred } = effect
            {
                stages.push((self.apart(painted, nesting)?, self.boxes(radius, sharp, blurred)));
            }
        }
        let kernel = self.store.pipelines.kernel(&SHADER, 0, "slide", Pipelines::blurring);
        self.preludes.push(Prelude::Blurring(Blurring { picture, kernel, stages }));
        Ok(Step::Picture { index: picture, draw: self.laid(passes.iter().any(gives_light))? })
    }
}
