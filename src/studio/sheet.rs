//! What the drawing tools show: one cel or sequence at the playhead, in the units of the screen.

use flyby_animation::Formula;
use flyby_base::{Ordered, Result};
use flyby_drawing::{Cels, Hints, Pose, PosePart, Sequence, Stroke, Tween};
use flyby_film::{Film, Layer, Thing};
use flyby_formats::export;
use flyby_language::Declared;
use flyby_language::arguments::Arguments;
use flyby_language::library::objects::DrawCommand;
use flyby_language::library::spelling;
use glam::{DAffine2, DAffine3, DMat2, DVec4, Vec4Swizzles};
use serde::Serialize;

use super::Studio;
use crate::Project;
use crate::document::Document;

const MOST_LISTED: usize = 300;

#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Sheet {
    /// What the frame draws flat, and the one of them that this is about.
    names: Vec<String>,
    name: Option<String>,
    /// Every name in the film, so that a new one can be chosen.
    taken: Vec<String>,
    /// Within the sequence, if it is one.
    frame: Option<u32>,
    /// The frame of the next pose that is no breakdown.
    next: Option<u32>,
    /// The cels of the pose there, and the one that tools change. An inbetween has none.
    parts: Vec<String>,
    cel: Option<String>,
    law: Option<String>,
    /// The transform from the screen to the cel, as for a DOMMatrix.
    to_cel: Vec<f64>,
    strokes: Vec<SheetLine>,
    /// The outlines of what buckets fill there.
    areas: Vec<SheetLine>,
    /// Whether its size and place follow its strokes, because it is drawn with `fit` alone.
    fitted: bool,
    /// The poses on either side.
    before: Vec<SheetLine>,
    after: Vec<SheetLine>,
    /// The motion path to the next pose.
    path: Vec<SheetLine>,
    matching: Option<Matching>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct SheetLine {
    /// The points are unrolled: a closed line ends where it starts.
    points: Vec<(f32, f32)>,
    filled: bool,
}

/// The way that the playhead is on, or at the last pose, has just left.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct Matching {
    frame: u32,
    earlier: Vec<SheetLine>,
    later: Vec<SheetLine>,
    /// Strokes of each, from 0; whether they run against each other; and whether the pair is pinned.
    pairs: Vec<(usize, usize, bool, bool)>,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct CelPreview {
    name: String,
    svg: String,
    size: f64,
    /// The lines that draw it.
    lines: String,
}

#[derive(Clone, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PoseTrack {
    name: String,
    /// The film frame of the sequence's frame 0.
    start: u32,
    /// The frames of its shot, unless that grows with it.
    room: Option<u32>,
    /// Each frame, with its cels and the identity of its line.
    poses: Vec<(u32, String, Option<u32>)>,
}

fn lines(strokes: &[Stroke], pose: DAffine3) -> Vec<SheetLine> {
    let point = |point: &DVec4| pose.transform_point3(point.xyz()).truncate().as_vec2().into();
    strokes
        .iter()
        .filter(|stroke| !stroke.poured)
        .map(|stroke| SheetLine {
            points: stroke.unrolled().iter().map(point).collect(),
            filled: stroke.style.fill.shows(),
        })
        .collect()
}

fn areas(painted: &[Stroke], pose: DAffine3) -> Vec<SheetLine> {
    let outlines = painted
        .iter()
        .filter(|stroke| stroke.poured && !stroke.hole)
        .map(|stroke| Stroke { poured: false, ..stroke.clone() });
    lines(&outlines.collect::<Vec<_>>(), pose)
}

/// A preview shows the strokes alone of art that has very many.
fn previewed(mut strokes: Vec<Stroke>) -> Vec<Stroke> {
    if strokes.len() > MOST_LISTED || strokes.iter().any(Stroke::stands_for_art) {
        strokes.iter_mut().for_each(|stroke| stroke.origin = None);
    }
    strokes
}

fn named(name: &Formula) -> String {
    name.word().map_or(String::new(), |word| word.to_string())
}

impl Sheet {
    pub(super) fn of(project: &Project, chosen: Option<&str>, part: usize, matching: bool) -> Result<Self> {
        let film = project.film();
        let mut placements = film.evaluate(project.playhead(), &project.editor.pending)?.placements;
        placements.retain(|placement| placement.flat);
        let mut sheet = Self { taken: film.things.keys().map(ToString::to_string).collect(), ..Self::default() };
        sheet.names = placements
            .iter()
            .map(|placement| placement.name.to_string())
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        placements.order_by_key(|placement| matches!(film.things[&placement.name], Thing::Sequence(_)));
        let Some(placed) = placements.iter().rfind(|placement| chosen.is_none_or(|chosen| *placement.name == *chosen))
        else {
            return Ok(sheet);
        };
        let mut pose = placed.pose;
        sheet.fitted = placed.fitted;
        match &film.things[&placed.name] {
            Thing::Sequence(sequence) => {
                pose = sheet.fill(film, sequence, placed.frame.max(0.0).round() as u32, pose, part, matching)?;
            }
            Thing::Cel(drawing) => {
                sheet.cel = Some(placed.name.to_string());
                sheet.strokes = lines(&drawing.lines, pose);
                sheet.areas = areas(&drawing.strokes(), pose);
            }
            _ => {}
        }
        let to_cel =
            DAffine2::from_mat2_translation(DMat2::from_mat3(pose.matrix3), pose.translation.truncate()).inverse();
        sheet.name = Some(placed.name.to_string());
        sheet.to_cel = if to_cel.is_finite() { to_cel } else { DAffine2::IDENTITY }.to_cols_array().into();
        Ok(sheet)
    }

    /// Returns the pose of the cel that tools change.
    fn fill(
        &mut self,
        film: &Film,
        sequence: &Sequence,
        frame: u32,
        pose: DAffine3,
        part: usize,
        matching: bool,
    ) -> Result<DAffine3> {
        let shown = |part: &PosePart| Ok(lines(&film.cel(&part.cel)?.lines, pose * part.place.transform()));
        let whole = |key: Option<&Pose>| {
            Result::Ok(
                key.iter()
                    .flat_map(|own| &own.parts)
                    .map(shown)
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect(),
            )
        };
        let poses = &sequence.poses;
        let mut own_pose = pose;
        let before = poses.iter().rfind(|own| own.frame < frame);
        self.frame = Some(frame);
        self.before = whole(before)?;
        self.after = whole(poses.iter().find(|own| own.frame > frame))?;
        let later = poses
            .iter()
            .enumerate()
            .filter(|(index, later)| later.frame > frame && sequence.breakdown(*index).is_none());
        self.next = later.map(|(_, later)| later.frame).next();
        let path = self
            .next
            .and_then(|next| poses.iter().find(|own| own.frame == next))
            .and_then(|own| own.parts.first()?.path.as_ref());
        self.path = path.map_or(Ok(Vec::new()), |path| film.cel(path).map(|drawing| lines(&drawing.lines, pose)))?;
        let key = poses.iter().find(|own| own.frame == frame);
        self.parts = key.iter().flat_map(|own| &own.parts).map(|own| named(&own.cel)).collect();
        match key.and_then(|key| key.parts.get(part).or(key.parts.first())) {
            Some(own) => {
                self.cel = Some(named(&own.cel));
                self.law = Some(own.timing.way.name().into());
                self.strokes = shown(own)?;
                own_pose *= own.place.transform();
                self.areas = areas(&film.cel(&own.cel)?.strokes(), own_pose);
            }
            None => {
                let painted =
                    sequence.painted(frame.into(), Cels { find: &|cel| film.cel(cel), cache: &film.cache })?;
                self.strokes = lines(&painted, pose);
                self.areas = areas(&painted, pose);
            }
        }
        let next = poses.partition_point(|own| own.frame <= frame).max(1).min(poses.len().saturating_sub(1));
        let way = poses.get(next.wrapping_sub(1)).zip(poses.get(next)).filter(|_| matching);
        if let Some((to, (index, (source, target)))) =
            way.and_then(|(from, to)| Some((to, from.sources().zip(&to.parts).enumerate().take(part + 1).last()?)))
        {
            let earlier = film.cel(&source.cel)?;
            let later = film.cel(&target.cel)?;
            if !earlier.lines.is_empty() && !later.lines.is_empty() {
                let hints: Hints = sequence.hints([next - 1, next], index).into_iter().collect();
                let is_pinned = |pair| hints.pins.iter().any(|pin| (pin.from, pin.to) == pair);
                let matches = Tween::between([&earlier, &later], to.classic, &hints, &film.cache)?.matches();
                let pairs = matches.into_iter().map(|([a, b], reversed)| (a, b, reversed, is_pinned((a, b)))).collect();
                self.matching =
                    Some(Matching { frame: to.frame, earlier: shown(source)?, later: shown(target)?, pairs });
            }
        }
        Ok(own_pose)
    }
}

impl Studio {
    /// The drawing that is `chosen`, or else the last that the frame draws.
    pub(super) fn sheet(
        &mut self,
        chosen: Option<String>,
        part: usize,
        matching: bool,
        playhead: u32,
    ) -> Result<Sheet> {
        self.project.set_playhead(playhead);
        Sheet::of(&self.project, chosen.as_deref(), part, matching)
    }

    /// The cels with this word in their names.
    pub(super) fn cels(&self, word: String) -> Result<Vec<CelPreview>> {
        let film = self.project.film();
        let found = film.things.iter().filter(|(name, _)| name.to_lowercase().contains(&word.to_lowercase()));
        let preview = |(name, thing): (&flyby_animation::Name, &Thing)| {
            let Thing::Cel(drawing) = thing else { return None };
            let [min, max] = flyby_drawing::line::extent(&drawing.lines);
            Some(CelPreview {
                size: (max - min).max_element(),
                name: name.to_string(),
                svg: export::svg::write(&previewed(drawing.strokes()), &|_| None),
                lines: spelling::lines(&drawing.source).join("\n"),
            })
        };
        Ok(found.filter_map(preview).take(MOST_LISTED).collect())
    }
}

/// The sequences that shots play from their start.
pub(super) fn pose_tracks(document: &Document) -> Vec<PoseTrack> {
    let film = document.film();
    let mut tracks: Vec<PoseTrack> = Vec::new();
    for shot in film.shots() {
        let steps = shot.layers.iter().flat_map(Layer::steps_and_matte);
        let drawings =
            steps.filter(|step| step.call.command == DrawCommand::NAME).map(|step| DrawCommand::read(&step.call));
        for drawing in drawings.filter(|drawing| !drawing.frame.is_given()) {
            let name: &Formula = &drawing.name;
            let room = Some(shot.frames()).filter(|_| shot.length.is_some() || drawing.loops.is_some());
            let Some(Thing::Sequence(sequence)) = name.word().and_then(|name| film.things.get(name)) else { continue };
            let cels = |pose: &Pose| pose.parts.iter().map(|part| named(&part.cel)).collect::<Vec<_>>().join(" ");
            let poses = sequence
                .poses
                .iter()
                .take(MOST_LISTED)
                .map(|pose| (pose.frame, cels(pose), document.identity(&pose.span)));
            if tracks.len() < MOST_LISTED
                && !tracks.iter().any(|track| track.start == shot.start && track.name == named(name))
            {
                tracks.push(PoseTrack { name: named(name), start: shot.start, room, poses: poses.collect() });
            }
        }
    }
    tracks
}
