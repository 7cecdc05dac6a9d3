//! Formulas in TeX, and their marked terms.

use flyby_animation::Name;
use flyby_base::{Located, Result};
use flyby_drawing::{Cel, Stroke, line};
use flyby_film::{Call, Stage};
use flyby_formats::art;
use flyby_text::Align;
use glam::{DAffine3, DVec2, DVec3};

use super::fonts::{alignment, text_size, typed, unset_formula};
use crate::{Command, Declared};

pub(crate) fn commands() -> Vec<Command> {
    vec![MathCommand::declaration()]
}

command! {
    struct MathCommand {
        takes { text: Text }
        option "at" { x: Number = 0.0, y: Number = 0.0 }
        option "size" { size: Number = 100.0 }
        option "align" { align: Align }
        with { naming: Naming }
    }
    step("math", math)
        .sized_by(&["size"])
        .help(
            "Draws a formula from TeX notation, as KaTeX has it. On a command line, its backslashes are typed as in \
             TeX. \\term{TERM}{…} marks a term, which is then the thing NAME.TERM. In a morph or a sequence, each sign \
             goes to its like, and a term to the term of its name.",
        )
        .example("math \"T^2 = \\frac{4\\pi^2}{GM} \\term{size}{a^3}\" as law\nset law.size.color gold")
}

/// Whether the thing that a call draws may have a member of this name.
pub(super) fn has_member(call: &Call, member: &str) -> bool {
    match MathCommand::of(call) {
        Some(math) => math.text.word().is_none_or(|tex| tex.replace(' ', "").contains(&format!("erm{{{member}}}"))),
        None => member == "dot" && call.get(member).is_some(),
    }
}

fn math(stage: &mut Stage, args: MathCommand) -> Result<()> {
    let art = art::math(&typed(stage, args.text)?, &stage.film.cache).map_err(unset_formula).at(&args.text.span)?;
    let size = text_size(stage, args.size)?;
    let side = 1.0 - f64::from(alignment(args.align) as u8);
    let at = stage.flat_point([args.x, args.y])?;
    let at = stage.place(at) + DVec2::X * (side * art.page.x * size / 2.0);
    let mut cel: Cel = art.cel.clone();
    cel.transform(&(DAffine3::from_translation(at.extend(0.0)) * DAffine3::from_scale(DVec3::splat(size))));
    let owner = args.naming.filter(|_| cel.strokes.iter().any(|stroke| stroke.term().is_some()));
    if owner.is_none() && stage.parting().is_none() {
        return stage.draw_in_pen_space(cel.strokes);
    }
    // A term's signs need not follow each other, so they are gathered where its first one stands.
    let mut stretches: Vec<Vec<Stroke>> = Vec::new();
    for stretch in cel.strokes.chunk_by(|a, b| a.term() == b.term()) {
        match stretches.iter_mut().find(|earlier| stretch[0].term().is_some() && earlier[0].term() == stretch[0].term())
        {
            Some(earlier) => earlier.extend_from_slice(stretch),
            None => stretches.push(stretch.to_vec()),
        }
    }
    let ink = |strokes: &[Stroke]| strokes.iter().map(|stroke| line::length(&stroke.points)).sum::<f64>();
    let reveal = stage.pen.reveal;
    let mut ink_left = reveal * ink(&cel.strokes);
    for strokes in &stretches {
        if reveal < 1.0 {
            stage.pen.reveal = (ink_left / ink(strokes).max(1e-9)).clamp(0.0, 1.0);
            ink_left -= ink(strokes);
        }
        let mut draw = |stage: &mut Stage| match stage.parting() {
            Some(_) => strokes
                .chunk_by(Stroke::shares_sign)
                .try_for_each(|sign| stage.piece(&mut |stage| stage.draw_in_pen_space(sign.to_vec()))),
            None => stage.draw_in_pen_space(strokes.clone()),
        };
        match owner.zip(strokes[0].term()) {
            Some((owner, term)) => stage.member(&Name::from(format!("{}.{term}", owner.text)), &mut draw)?,
            None => draw(stage)?,
        }
    }
    stage.pen.reveal = reveal;
    Ok(())
}
