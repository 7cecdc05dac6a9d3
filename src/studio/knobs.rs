//! What the page shows of the symbols at the playhead.

use flyby_animation::{Expression, Value, date};
use flyby_base::Result;
use serde::Serialize;

use super::Studio;
use crate::editor::{Knob, KnobSource, is_date, spell};

const MOST_KNOBS: usize = 200;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct KnobOutline {
    name: String,
    /// As a script would have it.
    text: String,
    number: Option<f64>,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "\"number\" | \"date\" | \"color\" | \"text\""))]
    kind: &'static str,
    /// The slider's ends.
    range: (f64, f64),
    step: Option<f64>,
    keyed: bool,
    /// There is a key at the playhead.
    on_key: bool,
    pending: bool,
    /// What computes it, if it cannot be turned.
    computed: Option<String>,
}

/// A slider's ends for a symbol that declares none: what its name suggests, or else room around what was written.
fn guessed_range(name: &str, written: &[f64], date: bool) -> (f64, f64) {
    let (least, most) =
        written.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(a, b), &number| (a.min(number), b.max(number)));
    let size = 10f64.powf((least.abs().max(most.abs()) * 1.5).log10().ceil()).max(1.0);
    let size = [0.2, 0.5, 1.0]
        .map(|share| share * size)
        .into_iter()
        .find(|candidate| *candidate >= 1.5 * least.abs().max(most.abs()).max(0.6))
        .unwrap_or(size);
    let (from, to) = match name.rsplit('.').next().unwrap_or_default() {
        _ if date => (least - (most - least).max(1.0), most + (most - least).max(1.0)),
        "opacity" | "dust" | "ambient" => (0.0, 1.0),
        "fov" => (1.0, 120.0),
        "azimuth" | "side-azimuth" | "longitude" | "tilt" | "roll" => (-180.0, 180.0),
        "elevation" | "side-elevation" | "latitude" => (-90.0, 90.0),
        "along-x" | "along-y" | "along-z" | "offset-x" | "offset-y" | "offset-z" => (-size, size),
        "aim-x" | "aim-y" | "hold-x" | "hold-y" => (-1000.0, 1000.0),
        "x" | "y" | "z" | "at-x" | "at-y" | "at-z" if name.contains('.') => (-size.max(10.0), size.max(10.0)),
        _ if least >= 0.0 && most <= 1.0 => (0.0, 1.0),
        _ => (if least < 0.0 { -size } else { 0.0 }, size),
    };
    (from.min(least), to.max(most))
}

impl Studio {
    pub(super) fn knobs(&mut self, playhead: u32) -> Result<Vec<KnobOutline>> {
        self.project.set_playhead(playhead);
        let editor = &self.project.editor;
        let film = editor.film();
        let (index, shot) = editor.current_shot();
        let knob = |Knob { name, value, hold, model, .. }| {
            let keys = shot
                .symbols
                .tracks
                .get(&name)
                .filter(|_| matches!(hold, KnobSource::Keys))
                .map_or(&[][..], |track| track.keys());
            let written =
                keys.iter().map(|key| &key.value).chain(&model).filter_map(|formula| match formula.expression {
                    Expression::Constant(Value::Number(number)) => Some(number),
                    _ => None,
                });
            let time = value.number().ok().filter(|&number| &*name == "time" && date::checked(number).is_ok());
            let mut written: Vec<f64> = written.collect();
            let date = time.is_some() || model.as_ref().is_some_and(is_date);
            written.extend(value.number().ok().filter(|_| written.is_empty()));
            let declared = film.knobs.get(&name);
            KnobOutline {
                text: time.map_or_else(|| spell(&value, model.as_ref()), date::show),
                number: value.number().ok(),
                kind: match value {
                    Value::Number(_) if date => "date",
                    Value::Number(_) => "number",
                    Value::Color(_) => "color",
                    _ => "text",
                },
                range: declared.map_or_else(|| guessed_range(&name, &written, date), |knob| (knob.from, knob.to)),
                step: declared.and_then(|knob| knob.step),
                keyed: !keys.is_empty(),
                on_key: keys.iter().any(|key| key.frame + shot.start == editor.playhead),
                pending: editor.pending.iter().any(|tried| tried.shot == index && tried.name == name),
                computed: if let KnobSource::Computed(how) = hold { Some(how) } else { None },
                name: name.to_string(),
            }
        };
        Ok(editor.knobs(MOST_KNOBS).into_iter().map(knob).collect())
    }
}
