//! The controls that the page shows, and the way to work them.

use flyby_animation::Value;
use flyby_base::{Result, fail};
use flyby_language::{Control, ControlKind};
use flyby_picture::Color;
use serde::Serialize;

use super::Studio;
use super::console::Outcome;
use crate::Project;
use crate::tools::Owner;

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Board {
    tools: Vec<Widget>,
    film: Vec<Widget>,
    /// Why a live panel could not be built.
    trouble: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Widget {
    /// Its place among all the controls of the shot.
    index: usize,
    #[cfg_attr(
        target_arch = "wasm32",
        tsify(
            type = "\"panel\" | \"menu\" | \"slider\" | \"color\" | \"toggle\" | \"button\" | \"caption\" | \"connection\""
        )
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
        value: control.symbol.as_ref().and_then(|name| project.editor.knob(name)).map(|knob| knob.value).map(|value| {
            match control.kind {
                ControlKind::ColorPicker => value.color().map_or(value, Value::Color).to_string(),
                _ => value.to_string(),
            }
        }),
        range: control.range,
        step: control.step,
        children: control.children.iter().map(|child| widget(project, child, next)).collect(),
    }
}

impl Studio {
    pub(super) fn board(&mut self, playhead: u32) -> Result<Board> {
        self.project.set_playhead(playhead);
        let trouble = self.project.refresh_panels().err().map(|error| format!("{error:#}"));
        let mut board = Board { tools: Vec::new(), film: Vec::new(), trouble };
        let mut next = 0;
        for (owner, control) in self.project.outer_controls() {
            let widgets = if owner == Owner::Film { &mut board.film } else { &mut board.tools };
            widgets.push(widget(&self.project, control, &mut next));
        }
        Ok(board)
    }

    /// `label` makes sure that the control is still the one that the page shows.
    pub(super) fn operate(
        &mut self,
        index: usize,
        label: String,
        number: Option<f64>,
        color: Option<String>,
        playhead: u32,
    ) -> Result<Outcome> {
        let input = number.map(Value::Number).or(color.and_then(|text| Color::parse(&text)).map(Value::Color));
        self.outcome(playhead, &mut |project| {
            project.as_one_step(&mut |project, reply| {
                let found =
                    project.all_controls().into_iter().nth(index).filter(|shown| *shown.control.label == *label);
                let Some(shown) = found else { fail!("that control is no longer shown") };
                project.operate(&shown, input.clone(), reply)
            })
        })
    }
}
