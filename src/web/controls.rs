//! The controls that the page shows, and the way to work them.

use flyby_animation::Value;
use flyby_base::fail;
use flyby_language::{Control, ControlKind};
use flyby_picture::Color;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::send;
use super::studio::{Outcome, Studio};
use crate::Project;
use crate::project::desks::Owner;

#[derive(Serialize, Tsify)]
pub struct Board {
    tools: Vec<Widget>,
    film: Vec<Widget>,
    /// Why a live panel could not be built.
    trouble: Option<String>,
}

#[derive(Serialize, Tsify)]
pub struct Widget {
    /// Its place among all the controls of the shot.
    index: usize,
    #[tsify(
        type = "\"panel\" | \"menu\" | \"slider\" | \"color\" | \"toggle\" | \"button\" | \"caption\" | \"connection\""
    )]
    kind: &'static str,
    label: String,
    /// Its symbol's value, if this shot has one.
    value: Option<String>,
    range: Option<(f64, f64)>,
    step: Option<f64>,
    children: Vec<Widget>,
}

fn widget(project: &Project, control: &Control, next: &mut usize) -> Widget {
    let index = std::mem::replace(next, *next + 1);
    Widget {
        index,
        kind: match control.kind {
            ControlKind::Panel => "panel",
            ControlKind::Menu => "menu",
            ControlKind::Slider => "slider",
            ControlKind::ColorPicker => "color",
            ControlKind::Toggle => "toggle",
            ControlKind::Button => "button",
            ControlKind::Caption => "caption",
            ControlKind::Connection => "connection",
        },
        label: control.label.to_string(),
        value: control.symbol.as_ref().and_then(|name| project.knob(name)).map(|knob| knob.value).map(|value| {
            match control.kind {
                ControlKind::ColorPicker => value.color().map_or(value, Value::Color).to_string(),
                _ => value.to_string(),
            }
        }),
        range: control.range,
        step: control.step,
        children: control.children.iter().map(|it| widget(project, it, next)).collect(),
    }
}

#[wasm_bindgen]
impl Studio {
    pub fn board(&mut self, playhead: u32) -> Result<Ts<Board>, JsError> {
        self.project.set_playhead(playhead);
        let trouble = self.project.refresh_panels().err().map(|error| format!("{error:#}"));
        let (mut board, mut next) = (Board { tools: Vec::new(), film: Vec::new(), trouble }, 0);
        for (owner, control) in self.project.shown_controls() {
            (if owner == Owner::Film { &mut board.film } else { &mut board.tools }).push(widget(
                &self.project,
                control,
                &mut next,
            ));
        }
        send(&board)
    }

    /// `label` makes sure that the control is still the one that the page shows.
    pub fn operate(
        &mut self,
        index: usize,
        label: &str,
        number: Option<f64>,
        color: Option<String>,
        playhead: u32,
    ) -> Result<Ts<Outcome>, JsError> {
        let input = number.map(Value::Number).or(color.and_then(|it| Color::parse(&it)).map(Value::Color));
        self.outcome(playhead, |project| {
            project.as_one_step(|project, reply| {
                let found = project
                    .all_controls()
                    .get(index)
                    .filter(|it| *it.2.label == *label)
                    .map(|it| (it.0, it.1, it.2.clone()));
                let Some((owner, everywhere, control)) = found else { fail!("that control is no longer shown") };
                project.operate(owner, everywhere, &control, input, reply)
            })
        })
    }

    pub fn tool_command(&mut self, entry: &str, playhead: u32) -> Result<Ts<Outcome>, JsError> {
        self.outcome(playhead, |project| project.tool_command(entry))
    }
}
