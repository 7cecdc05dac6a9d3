//! Fonts, and the options that all commands for text share.

use std::sync::Arc;

use flyby_animation::{Expression, Formula, Value, show_number};
use flyby_base::{Error, Located, Result, did_you_mean, fail, one_of, quoted};
use flyby_film::{Argument, Layer, Stage, Step, StepEffect, Thing, Word};
use flyby_formats::art;
use flyby_text::{Align, Block, Font};

use crate::arguments::Chosen;
use crate::{Command, Declared};

pub(crate) fn commands() -> Vec<Command> {
    vec![FontCommand::declaration()]
}

choice!(impl Align { "left" => Self::Left, "center" => Self::Center, "right" => Self::Right });

pub(super) fn alignment(align: Option<Chosen<Align>>) -> Align {
    align.map_or(Align::Center, |align| align.value)
}

command! {
    struct FontCommand {
        may_take { name: Thing }
        flag "bold" { bold: Flag }
        flag "italic" { italic: Flag }
    }
    step("font", font)
        .effect(StepEffect::StacksPen)
        .help(
            "Sets the font of the text, letters and labels after it, in later layers too: sans, serif, mono, arial, \
             chinese, traditional-chinese, japanese, korean, or one that use has brought in. Without a name it is \
             sans. Whatever a font lacks comes from the bundled ones.",
        )
        .example("font serif italic\ntext \"Sidereus Nuncius\" size 120")
}

fn font(stage: &mut Stage, args: FontCommand) -> Result<()> {
    let font = args.name.map_or(Ok(Font::default()), |name| named(stage, name))?;
    stage.pen.font = font.with_style(args.bold.is_some(), args.italic.is_some());
    Ok(())
}

pub(super) fn named(stage: &Stage, name: Word) -> Result<Font> {
    let regular = name.text.eq_ignore_ascii_case("regular").then(Font::default);
    let Some(font) = stage.film.font(name.text).or(regular) else {
        let own =
            stage.film.things.iter().filter(|(_, thing)| matches!(thing, Thing::Font(_))).map(|(name, _)| &**name);
        let advice = format!("choose {}, or bring in its file with use", one_of(Font::names().take(3)));
        let hint = did_you_mean(name.text, own.chain(Font::names().map(|name| name as &str)), &advice);
        fail!(at name.span, "no font is called {}{hint}", quoted(name.text));
    };
    Ok(font)
}

/// The step that has set the font at the end of a layer, if any has.
pub(crate) fn in_force(layer: &Layer) -> Option<Arc<Step>> {
    layer.steps.iter().rfind(|step| step.call.command == FontCommand::NAME).or(layer.font.as_ref()).cloned()
}

/// An argument as the text that is drawn for it.
pub(super) fn spelt(stage: &mut Stage, argument: Argument) -> Result<String> {
    let value = stage.value(argument).map_err(|error| match &argument.expression {
        Expression::Symbol(word) if error.is_at(&argument.span) => error.reworded(|_| {
            format!("no symbol is called {0}; put text in double quotes: {1} {0}", quoted(word), argument.call.command)
        }),
        _ => error,
    });
    Ok(match value? {
        Value::Number(number) => show_number(number, 10),
        value => value.to_string(),
    })
}

/// The same, but text in quotes is taken as it was typed. To the parser, TeX's `\nu` and `\\` have escapes in them.
pub(super) fn typed(stage: &mut Stage, argument: Argument) -> Result<String> {
    let typed = argument.span.text().strip_prefix(['"', '“']).and_then(|rest| rest.strip_suffix(['"', '”']));
    match (typed, &argument.expression, stage.overridden(argument.call, argument.field)?) {
        (Some(typed), Expression::Constant(Value::Text(_)), None) => Ok(typed.to_owned()),
        (_, Expression::Call(..), None) => spelt(stage, Argument { formula: &with_typed_texts(&argument), ..argument }),
        _ => spelt(stage, argument),
    }
}

/// A formula whose texts are as they were typed, but for those whose backslashes were doubled as Scheme asks.
fn with_typed_texts(formula: &Formula) -> Formula {
    let typed = formula.span.text().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let is_tex = |text: &str| {
        let single = text.replace("\\\\", "").replace("\\\"", "");
        single.contains('\\') && (single.len() == text.len() || single.replace("\\n", "").contains('\\'))
    };
    let expression = match (&formula.expression, typed) {
        (Expression::Call(function, arguments), _) if ["join", "if"].contains(&function.name) => {
            Expression::Call(function, arguments.iter().map(with_typed_texts).collect())
        }
        (Expression::Constant(Value::Text(_)), Some(typed)) if is_tex(typed) => Expression::Constant(typed.into()),
        (other, _) => other.clone(),
    };
    Formula { expression, span: formula.span.clone() }
}

pub(super) fn unset_formula(error: Error) -> Error {
    error.reworded(|why| format!("this formula cannot be set: {why}"))
}

pub(super) fn text_size(stage: &mut Stage, argument: Argument) -> Result<f64> {
    let size = stage.number(argument)?;
    if size < 0.0 {
        fail!(at argument.span, "the size of text cannot be negative; use 0 or more");
    }
    Ok(size)
}

arguments! {
    /// How a text is set.
    pub(super) struct TypeOptions {
        option "align" { align: Align }
        option "spacing" { spacing: Number = 0.0 }
        option "width" { width: Number }
        option "line-height" { line_height: Number = 1.25 }
        option "font" { font: Thing }
        flag "bold" { bold: Flag }
        flag "italic" { italic: Flag }
        flag "styled" { styled: Flag }
    }
}

impl TypeOptions<'_> {
    pub(super) fn chosen_font(&self, stage: &Stage) -> Result<Font> {
        let font = self.font.map_or(Ok(stage.pen.font.clone()), |name| named(stage, name))?;
        Ok(font.with_style(self.bold.is_some(), self.italic.is_some()))
    }

    /// A text whose em is `em` units, and which wraps at `usual_width` of those unless it has a width of its own.
    pub(super) fn block(&self, stage: &mut Stage, text: Argument, em: f64, usual_width: f64) -> Result<Block> {
        let font = self.chosen_font(stage)?;
        let mut block = Block::plain(&spelt(stage, text)?, font);
        if self.styled.is_some() {
            let film = stage.film;
            let math = |tex: &str| art::inline_math(tex, &film.cache).map_err(unset_formula);
            block.paragraphs =
                flyby_text::styled(&typed(stage, text)?, &block.font, &math, &|name| film.font(name)).at(&text.span)?;
        }
        let width = stage.optional_number(self.width)?.unwrap_or(usual_width);
        if width <= 0.0 {
            fail!(at self.width.place(), "text cannot wrap at a width of {}; use more than 0", show_number(width, 6));
        }
        let line_height = stage.number(self.line_height)?;
        if !(0.0..=20.0).contains(&line_height) {
            fail!(at self.line_height.span, "line-height is a multiple of the size, such as 1.4; use 0 to 20");
        }
        let spacing = stage.number(self.spacing)?.clamp(-1e6, 1e6);
        Ok(Block {
            width: width / em,
            align: alignment(self.align),
            line_height,
            spacing,
            tabular: !text.is_constant(),
            ..block
        })
    }
}
