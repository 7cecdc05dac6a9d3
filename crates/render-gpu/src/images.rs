//! Puts images in the heap as the processor holds them, so that both back ends filter the very same texels.

use std::sync::Arc;

use flyby_picture::panorama::STEPS;
use flyby_picture::{GreyMap, Level, Panorama, Relief, Texture};
use glam::{UVec2, UVec4};

use crate::heap::Source;
use crate::plan::{Planned, Planner};
use crate::record::{Single, words_of};

records! {
    /// At its address is the offset of each level, and then come their texels.
    pub struct Image {
        size: UVec2,
        at: u32,
        levels: u32,
        /// The slope of a relief's greatest number.
        steepest: f32,
    }
}

fn size_of_level(level: &Level) -> UVec2 {
    level.size().map(|side| side.single() as u32).into()
}

fn bordered_texels(level: &Level) -> usize {
    (size_of_level(level) + 3).element_product() as usize
}

impl Planner<'_> {
    fn levels(&mut self, levels: &[Level]) -> Planned<Image> {
        // The smallest level is the one whose memory a weak reference may as well hold.
        let source = Source::shared(levels[levels.len() - 1].identity(), 0);
        let (at, ()) = self.store.images.keep_with(source, |heap| {
            let length = levels.len() + levels.iter().map(bordered_texels).sum::<usize>();
            heap.check_room(length)?;
            let mut words = Vec::with_capacity(length);
            words.resize(levels.len(), 0);
            for (index, level) in levels.iter().enumerate() {
                words[index] = words.len() as u32;
                level.append_bordered(&mut words);
            }
            Ok((words, ()))
        })?;
        Ok(Image { size: size_of_level(&levels[0]), at, levels: levels.len() as u32, steepest: 0.0 })
    }

    pub fn texture(&mut self, texture: Option<&Texture>) -> Planned<Image> {
        texture.map_or(Ok(Image::default()), |texture| self.levels(&texture.levels))
    }

    pub fn relief(&mut self, relief: Option<&Relief>) -> Planned<Image> {
        let Some(relief) = relief else { return Ok(Image::default()) };
        Ok(Image { steepest: relief.unit * f32::from(i16::MAX), ..self.levels(&relief.levels)? })
    }

    /// Four of its texels share a word.
    pub fn grey_map(&mut self, map: Option<&Arc<GreyMap>>) -> Planned<Image> {
        let Some(map) = map else { return Ok(Image::default()) };
        let levels = map.bordered_levels().len();
        let at = self.store.images.keep(Source::shared(map, 0), || {
            let mut words = vec![0; levels];
            for (index, bytes) in map.bordered_levels().enumerate() {
                words[index] = words.len() as u32;
                words.extend(bytemuck::pod_collect_to_vec::<u8, u32>(bytes));
            }
            words
        })?;
        Ok(Image { size: UVec2::new(map.width() as u32, map.height as u32), at, levels: levels as u32, steepest: 0.0 })
    }

    /// Gives the address of the table of a panorama's copies. Each is blurred when it is first needed, so only those
    /// for some ranges of roughness are sent, and another stands in for the rest.
    pub fn panorama(&mut self, panorama: &Panorama, roughnesses: &[[f32; 2]]) -> Planned<u32> {
        let holds = |step: usize, [least, most]: [f32; 2]| {
            let steps = [least, most].map(|rough| rough.clamp(0.0, 1.0) * STEPS as f32);
            ((steps[0] + 1e-3) as usize..=(steps[1] + 0.999) as usize).contains(&step)
        };
        let mut table = [UVec4::ZERO; STEPS + 1];
        for step in (0..=STEPS).filter(|step| roughnesses.iter().any(|range| holds(*step, *range))) {
            let level = panorama.level(step);
            let at = self.store.images.keep(Source::shared(level.identity(), 1), || level.identity().to_vec())?;
            let size = size_of_level(level);
            table[step] = UVec4::new(at, size.x, size.y, 0);
        }
        let stand_in = table.into_iter().find(|copy| copy.x != 0).unwrap_or_default();
        self.store.shapes.put(words_of(table.map(|copy| if copy.x == 0 { stand_in } else { copy })))
    }
}

/// Four numbers in 16 bits each.
pub fn halves(parts: [f32; 4]) -> [u32; 2] {
    bytemuck::cast(parts.map(|part| half::f16::from_f32(part.min(6e4)).to_bits()))
}
