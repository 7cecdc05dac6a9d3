//! A model's own animations.

use glam::{DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use super::Posture;

#[derive(Clone, Serialize, Deserialize)]
pub struct Clip {
    pub name: String,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Morphs,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChannelInterpolation {
    Step,
    Linear,
    /// Each key has three values: the slope before it, its own, and the slope after it.
    Cubic,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub blend: ChannelInterpolation,
    /// The times of its keys, in seconds.
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

impl Clip {
    pub fn seconds(&self) -> f64 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max).into()
    }

    /// Before its first key and after its last, a channel holds still.
    pub fn apply(&self, seconds: f64, postures: &mut [Posture]) {
        for channel in &self.channels {
            let posture = &mut postures[channel.node];
            let value = channel.at(seconds, channel.width(posture));
            match channel.property {
                Property::Translation => posture.translation = DVec3::from_slice(&value),
                Property::Scale => posture.scale = DVec3::from_slice(&value),
                Property::Rotation => {
                    posture.rotation = DQuat::from_vec4(DVec4::from_slice(&value).normalize_or(DVec4::W));
                }
                Property::Morphs => posture.morphs = value.iter().map(|&weight| weight as f32).collect(),
            }
        }
    }
}

impl Channel {
    fn width(&self, posture: &Posture) -> usize {
        match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Morphs => posture.morphs.len(),
        }
    }

    fn values_a_key(&self) -> usize {
        if self.blend == ChannelInterpolation::Cubic { 3 } else { 1 }
    }

    pub(crate) fn fits(&self, posture: &Posture) -> bool {
        let sound = self.times.iter().chain(&self.values).all(|number| number.is_finite()) && self.times.is_sorted();
        sound
            && !self.times.is_empty()
            && self.values.len() == self.times.len() * self.values_a_key() * self.width(posture)
    }

    fn at(&self, seconds: f64, width: usize) -> Vec<f64> {
        let next = self.times.partition_point(|&time| f64::from(time) <= seconds + 1e-6);
        let from = next.saturating_sub(1);
        let to = next.min(self.times.len() - 1);
        let row = |index: usize| self.values[index * width..][..width].iter().map(|&value| f64::from(value));
        let key = |index: usize| index * self.values_a_key() + self.values_a_key() / 2;
        if from == to || self.blend == ChannelInterpolation::Step {
            return row(key(from)).collect();
        }
        let length = f64::from(self.times[to] - self.times[from]);
        let t = ((seconds - f64::from(self.times[from])) / length).max(0.0);
        let s = 1.0 - t;
        let mut weights = vec![(key(from), 1.0 - t), (key(to), t)];
        if self.blend == ChannelInterpolation::Cubic {
            weights = vec![(key(from), s * s * (1.0 + 2.0 * t)), (key(to), t * t * (1.0 + 2.0 * s))];
            weights.extend([(key(from) + 1, length * t * s * s), (key(to) - 1, -length * t * t * s)]);
        } else if self.property == Property::Rotation {
            let cosine: f64 = row(from).zip(row(to)).map(|(a, b)| a * b).sum();
            // Half a turn has no shorter way, so it goes as written, not as rounding has it.
            let sign = if cosine < -1e-6 { -1.0 } else { 1.0 };
            let angle = libm::acos((cosine * sign).min(1.0)).max(1e-6);
            weights = vec![(from, libm::sin(s * angle)), (to, sign * libm::sin(t * angle))];
        }
        let mut value = vec![0.0; width];
        for (index, weight) in weights {
            value.iter_mut().zip(row(index)).for_each(|(sum, part)| *sum += part * weight);
        }
        value
    }
}
