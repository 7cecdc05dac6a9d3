//! Text and flat shapes.

use flyby_animation::{Parting, show_number};
use flyby_base::{Error, Result, fail};
use flyby_film::{Argument, Call, Stage};
use flyby_passes::{Card, FLAT_HEIGHT, Lens};
use flyby_text::{Align, Anchor, Backing, Block, Decoration, Letters, Piece, Setting, Shadow};
use glam::{DAffine2, DAffine3, DMat2, DVec2, DVec3};

use super::fonts::{self, TypeOptions, text_size};
use crate::{Command, Interpreter, QueryAnswer};

/// With no width of its own, text wraps at this share of the frame's.
const USUAL_WIDTH: f64 = 0.9;

pub(crate) fn commands() -> Vec<Command> {
    vec![
        TextCommand::declaration(),
        TextSizeCommand::declaration(),
        TextLinesCommand::declaration(),
        DiscCommand::declaration(),
    ]
}

choice!(impl Anchor { "top" => Self::Top, "middle" => Self::Middle, "bottom" => Self::Bottom });

arguments! {
    /// What makes text legible over a picture. Its lengths grow with the size unless they are given.
    struct DecorationOptions {
        option "outline" { outline: Color }
        option "outline-width" { outline_width: Number }
        option "shadow" { shadow: Color }
        option "shadow-offset" { shadow_x: Number, shadow_y: Number }
        option "shadow-blur" { shadow_blur: Number }
        option "box" { box_color: Color }
        option "padding" { padding: Number }
        option "corner" { corner: Number }
    }
}

impl DecorationOptions<'_> {
    fn in_ems(&self, stage: &mut Stage, size: f64) -> Result<Decoration> {
        let owners = [
            ("outline", self.outline, [self.outline_width; 2]),
            ("shadow", self.shadow, [self.shadow_x, self.shadow_blur]),
            ("box", self.box_color, [self.padding, self.corner]),
        ];
        let mut colors = [None; 3];
        for ((name, owner, details), color) in owners.into_iter().zip(&mut colors) {
            *color = stage.color(owner)?.map(|color| color.flat(1.0));
            if let Some(detail) = details.iter().find(|detail| detail.is_given() && color.is_none()) {
                fail!(at detail.place(), "this belongs to a {name}, and the text has none; add {name} and a colour");
            }
        }
        let mut ems = |length, usual: f64, least: f64| -> Result<f64> {
            Ok(stage.optional_number(length)?.map_or(usual, |length| length / size).clamp(least, 1e4))
        };
        let reach = ems(self.outline_width, 0.06, 0.0)?;
        let offset = DVec2::new(ems(self.shadow_x, 0.04, -1e4)?, ems(self.shadow_y, -0.05, -1e4)?);
        let blur = ems(self.shadow_blur, 0.12, 0.0)?;
        let padding = ems(self.padding, 0.35, 0.0)?;
        let corner = ems(self.corner, 0.18, 0.0)?;
        Ok(Decoration {
            outline: colors[0].map(|color| (color, reach)),
            shadow: colors[1].map(|color| Shadow { color, offset, blur }),
            backing: colors[2].map(|color| Backing { color, padding, corner }),
            letters: Letters::Opaque,
        })
    }
}

command! {
    struct TextCommand {
        takes { text: Text }
        option "at" { x: Number = 0.0, y: Number = 0.0 }
        option "size" { size: Number = 56.0 }
        option "color" { color: Color }
        with { setting: TypeOptions }
        option "anchor" { anchor: Anchor }
        with { decoration: DecorationOptions }
        with { naming: Naming }
    }
    step("text", text)
        .sized_by(&["size"])
        .faces_viewer()
        .help(
            "Draws text of any script, in units of a screen 1080 high. It wraps at the width, or else within the \
             frame's margins, and \\n starts a new line. Spacing and line-height are shares of the size. Styled text has \
             **bold**, *italic*, `code`, $TeX$, x^2^, H~2~O, [words]{gold serif 150%}, and lists of lines that start \
             with - or 1. Outline, shadow and box each take a colour. In a layer with a camera it faces the viewer, \
             and follows the origin.",
        )
        .example("text \"Voyager 2 at **Saturn**\" at 0 440 size 72 styled box navy")
}

fn usual_width(stage: &Stage) -> f64 {
    USUAL_WIDTH * FLAT_HEIGHT * stage.aspect()
}

/// The width between the margins for a text at `x`, unless that is too narrow to be meant.
fn room_at(stage: &Stage, x: f64, align: Align) -> Option<f64> {
    let usual = usual_width(stage);
    let room = match align {
        Align::Left => usual / 2.0 - x,
        Align::Right => usual / 2.0 + x,
        Align::Center => usual - 2.0 * x.abs(),
    };
    (usual / 5.0..usual).contains(&room).then_some(room)
}

fn text(stage: &mut Stage, args: TextCommand) -> Result<()> {
    let at = stage.flat_point([args.x, args.y])?;
    let at = stage.place(at);
    let size = text_size(stage, args.size)?;
    let em = size.max(1e-9);
    let anchor = args.anchor.map_or(Anchor::Middle, |anchor| anchor.value);
    let set_within = |stage: &mut Stage, width: f64| {
        let block = Block { anchor, ..args.setting.block(stage, args.text, em, width)? };
        Ok::<_, Error>((stage.set(&block, &args.text.span)?, block.align))
    };
    let (mut setting, align) = set_within(stage, usual_width(stage))?;
    let is_in_frame =
        stage.camera.lens == Lens::Flat && !stage.is_recording && !stage.pen.is_transformed && !stage.is_placed;
    // Its written place decides, so that it keeps its lines while keys move it.
    if is_in_frame && args.x.is_constant() {
        let x = stage.scope.number(&args.x)?;
        let reach = (x + setting.min.x * em).abs().max((x + setting.max.x * em).abs());
        if let Some(room) = room_at(stage, x, align).filter(|_| reach > FLAT_HEIGHT * stage.aspect() / 2.0) {
            setting = set_within(stage, room)?.0;
        }
    }
    let decoration = args.decoration.in_ems(stage, em)?;

    let lens = stage.camera.lens;
    let DAffine3 { matrix3, translation } = stage.pose();
    let turn = if lens == Lens::Flat { DMat2::from_mat3(matrix3) } else { DMat2::IDENTITY };
    let origin = translation.truncate() * lens.focal(FLAT_HEIGHT) / lens.depth(translation);
    let pose = DAffine2::from_mat2_translation(turn, origin)
        * DAffine2::from_scale_angle_translation(DVec2::splat(size), 0.0, at);
    if lens.depth(translation) <= 0.0 || size == 0.0 {
        return Ok(());
    }
    let stands_still = args.naming.is_none() && [args.x, args.y, args.size].iter().all(|own| own.is_constant());
    if stands_still && is_in_frame {
        warn_if_cut_off(stage, &setting, &pose, args.call);
    }

    let before = (stage.pen.color, stage.pen.colored);
    if let Some(color) = stage.color(args.color)? {
        stage.pen.color = color;
        stage.pen.colored = true;
    }
    match stage.parting() {
        Some(parting) => draw_pieces(stage, &setting, parting, &decoration, pose)?,
        None => draw_setting(stage, setting, &decoration, pose)?,
    }
    (stage.pen.color, stage.pen.colored) = before;
    Ok(())
}

fn draw_setting(stage: &mut Stage, setting: Setting, decoration: &Decoration, pose: DAffine2) -> Result<()> {
    let corners = decoration.around(&setting);
    if stage.pen.color.flat(1.0).w < 1.0 {
        stage.draw_set(setting.decorated(&Decoration { letters: Letters::Translucent, ..*decoration }), corners, pose)
    } else if stage.pen.reveal < 1.0 && decoration.outline.is_some() {
        // The letters are drawn on together with their outlines, and not after them all.
        let letters = setting.marks.clone();
        stage.draw_set(setting.decorated(&Decoration { letters: Letters::Absent, ..*decoration }), corners, pose)?;
        stage.draw_set(letters, corners, pose)
    } else {
        stage.draw_set(setting.decorated(decoration), corners, pose)
    }
}

/// Draws a text line by line, word by word or letter by letter. Its box comes with the first piece.
fn draw_pieces(
    stage: &mut Stage,
    setting: &Setting,
    parting: Parting,
    decoration: &Decoration,
    pose: DAffine2,
) -> Result<()> {
    let piece = match parting {
        Parting::Part if setting.lines.len() == 1 => Piece::Word,
        Parting::Part | Parting::Line => Piece::Line,
        Parting::Word => Piece::Word,
        Parting::Letter => Piece::Letter,
    };
    let corners = decoration.around(setting);
    // The whole keeps its bounds, so that nothing placed by it moves when the last piece has come.
    stage.reach_box(corners, pose);
    let mut backing = Vec::from_iter(decoration.backing.map(|backing| backing.mark(setting)));
    for own in setting.pieces(piece) {
        let backing = std::mem::take(&mut backing);
        stage.piece(&mut |stage| {
            stage.draw_lettering(backing.clone(), pose)?;
            let own = Setting {
                marks: own.marks.clone(),
                min: own.min.max(corners[0]),
                max: own.max.min(corners[1]),
                ..Setting::default()
            };
            draw_setting(stage, own, &Decoration { backing: None, ..*decoration }, pose)
        })?;
    }
    Ok(())
}

fn warn_if_cut_off(stage: &mut Stage, setting: &Setting, pose: &DAffine2, call: &Call) {
    let half_frame = DVec2::new(stage.aspect(), 1.0) * FLAT_HEIGHT / 2.0;
    let reach = pose.transform_point2(setting.min).abs().max(pose.transform_point2(setting.max).abs());
    let beyond = (reach - half_frame).max_element();
    if beyond > 0.1 * pose.matrix2.x_axis.x && !setting.marks.is_empty() {
        let advice = "move it, or give it a smaller size or a width";
        stage.warn(
            format!("this text reaches {} units beyond the frame; {advice}", show_number(beyond.round(), 6)),
            &call.span,
        );
    }
}

arguments! {
    /// A text that is only measured.
    struct MeasuredText {
        takes { text: Text }
        option "size" { size: Number = 56.0 }
        with { setting: TypeOptions }
    }
}

impl MeasuredText<'_> {
    /// The text as it is set at the playhead, and its size.
    fn set(&self, interpreter: &mut Interpreter) -> Result<(Setting, f64)> {
        let font = fonts::in_force(interpreter.open_layer());
        let shot = interpreter.shot_index();
        let frame = interpreter.position.playhead.max(interpreter.film.shots()[shot].start);
        let (measured, work) = interpreter.film.rehearse(shot, frame, |stage| {
            stage.run(font.as_slice())?;
            let size = text_size(stage, self.size)?.max(1e-9);
            let block = self.setting.block(stage, self.text, size, usual_width(stage))?;
            Ok((stage.set(&block, &self.text.span)?, size))
        })?;
        interpreter.spend(work)?;
        Ok(measured)
    }
}

fn length(value: f64) -> QueryAnswer {
    QueryAnswer::number((value * 1000.0).round() / 1000.0)
}

command! {
    struct TextSizeCommand {
        with { measured: MeasuredText }
    }
    query("text-size", measure)
        .help("Prints the width and the height that text would give a text. The height runs from its last baseline to the top of its first capitals.")
        .example("text-size \"Voyager 2\" size 72")
}

fn measure(interpreter: &mut Interpreter, args: TextSizeCommand) -> Result<QueryAnswer> {
    let (setting, size) = args.measured.set(interpreter)?;
    Ok(QueryAnswer::List(((setting.max - setting.min) * size).to_array().map(length).into()))
}

command! {
    struct TextLinesCommand {
        with { measured: MeasuredText }
    }
    query("text-lines", lines)
        .help("Prints the lines into which text would wrap a text, each after its width.")
        .example("text-lines \"The rings are mostly ice\" width 400")
}

fn lines(interpreter: &mut Interpreter, args: TextLinesCommand) -> Result<QueryAnswer> {
    let (setting, size) = args.measured.set(interpreter)?;
    let row =
        |line: &flyby_text::SetLine| QueryAnswer::List(vec![length(line.width * size), QueryAnswer::text(&line.text)]);
    Ok(QueryAnswer::List(setting.lines.iter().map(row).collect()))
}

pub(super) fn radius(stage: &mut Stage, argument: Argument) -> Result<f64> {
    let radius = stage.number(argument)?;
    if !(0.0..=1e15).contains(&radius) {
        fail!(at argument.span, "a radius cannot be {}; use 0 to 1e15", show_number(radius, 6));
    }
    Ok(radius)
}

command! {
    struct DiscCommand {
        takes { radius: Number }
        with { naming: Naming }
    }
    step("disc", disc)
        .sized_by(&["radius"])
        .help("Draws an unlit disc in the x-y plane.")
        .example("color red\ndisc 200")
}

fn disc(stage: &mut Stage, args: DiscCommand) -> Result<()> {
    let pose = stage.pose() * DAffine3::from_scale(DVec3::splat(radius(stage, args.radius)?));
    stage.draw(Card {
        lens: stage.camera.lens,
        pose,
        color: stage.ink(),
        picture: stage.pen.texture.clone(),
        round: true,
    })
}
