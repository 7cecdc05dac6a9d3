//! The draws for the bodies of space, and for the sky around them. Each file gives its shader what the processor's
//! renderer of the same name has prepared.

pub mod atmosphere;
pub mod earth;
pub mod galaxy;
pub mod glow;
mod grain;
pub mod haze;
pub mod planet;
pub mod rings;
pub mod shaft;
pub mod sky;
pub mod stars;
mod sunlight;

flags!(declare_features from 1:
    /// There are several suns, or several casters of one kind.
    CROWDED,
    GLOBE_SHADOWS,
    RING_SHADOWS,
    /// Some rings have a profile.
    PROFILED,
    MAPPED,
    BUMPED,
    GRAINY,
    LUMINOUS,
    /// A globe is so few pixels across that each needs many samples.
    SMALL,
    SPOKED,
    /// Rings may be seen so nearly edge on that a pixel needs many samples.
    GRAZED,
    AIRY,
    CLOUDY,
    INHABITED,
);
