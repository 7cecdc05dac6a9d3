//! The colours of CSS Color 4 and 5, as the plain ones that usvg reads.

use color::{AlphaColor, ColorSpaceTag, DynamicColor, HueDirection, Srgb};

use super::css::{call, split};

const FUNCTIONS: [&str; 10] = ["oklab", "oklch", "lab", "lch", "color", "rgba", "rgb", "hsla", "hsl", "hwb"];

/// A value with each colour function as `rgba()`. Gives nothing if one cannot be read, as a browser then drops the value.
pub fn plain(value: &str) -> Option<String> {
    let mut value = value.to_owned();
    while let Some((before, arguments, after)) = call(&value, "light-dark") {
        value = format!("{before}{}{after}", split(arguments, ',').next()?);
    }
    while let Some((before, arguments, after)) = call(&value, "color-mix") {
        value = format!("{before}{}{after}", spelt(mixed(arguments)?));
    }
    for function in FUNCTIONS {
        let mut done = String::new();
        let mut rest = &*value;
        while let Some((before, arguments, after)) = call(rest, function) {
            let own = format!("{function}({arguments})");
            let is_old = function.starts_with(['r', 'h']) && arguments.contains(',');
            done += before;
            done += &if is_old { own } else { spelt(color::parse_color(&own).ok()?) };
            rest = after;
        }
        value = done + rest;
    }
    Some(value)
}

pub fn parse(value: &str) -> Option<AlphaColor<Srgb>> {
    color::parse_color(value).ok().map(|color| color.to_alpha_color())
}

/// What lies outside sRGB is clipped, as it is on a screen that has no more.
fn spelt(color: DynamicColor) -> String {
    let color = color.to_alpha_color::<Srgb>();
    let levels = color.to_rgba8();
    format!("rgba({},{},{},{})", levels.r, levels.g, levels.b, color.components[3])
}

fn mixed(arguments: &str) -> Option<DynamicColor> {
    let [space, first, second] = split(arguments, ',').collect::<Vec<_>>()[..] else { return None };
    let space: ColorSpaceTag = space.strip_prefix("in")?.split_whitespace().next()?.parse().ok()?;
    let part = |text: &str| {
        let share = split(text, ' ').find_map(|word| word.strip_suffix('%')?.parse::<f32>().ok());
        let color =
            split(text, ' ').find(|word| !word.ends_with('%') && !word.is_empty() && !word.contains("color-mix"))?;
        Some((color::parse_color(color).ok()?, share.map(|share| share / 100.0)))
    };
    let (from, own) = part(first)?;
    let (to, other) = part(second)?;
    let own = own.or(other.map(|other| 1.0 - other)).unwrap_or(0.5);
    let other = other.unwrap_or(1.0 - own);
    let mixture = from.interpolate(to, space, HueDirection::Shorter).eval(other / (own + other));
    (own + other > 0.0).then(|| mixture.multiply_alpha((own + other).min(1.0)))
}
