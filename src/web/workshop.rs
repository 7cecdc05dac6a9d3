//! What the workshop's panels show.

use flyby_base::Source;
use flyby_film::Thing;
use flyby_language::Parser;
use flyby_passes::{FLAT_HEIGHT, Lens};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::send;
use super::studio::Studio;

/// No script can give a picture this name by accident.
const SKETCH: &str = "workshop sketch";

#[derive(Serialize, Tsify)]
pub struct Bench {
    images: Vec<BenchImage>,
    handles: Vec<BenchHandle>,
    /// Every name in the film, so that a new one can be chosen.
    taken: Vec<String>,
    /// The layer that entries go to has no camera.
    flat: bool,
}

#[derive(Serialize, Tsify)]
struct BenchImage {
    name: String,
    width: u32,
    height: u32,
    kind: ImageKind,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
enum ImageKind {
    File,
    Flat,
    Globe,
}

#[derive(Serialize, Tsify)]
struct BenchHandle {
    command: &'static str,
    file: String,
    line: usize,
    text: String,
    owners: Vec<String>,
    /// To the camera's space, as for a DOMMatrix.
    pose: Vec<f64>,
    /// On a screen 1080 high. A flat layer has none.
    focal: Option<f64>,
    numbers: Vec<f64>,
    word: Option<String>,
}

#[wasm_bindgen]
impl Studio {
    pub fn bench(&self, playhead: u32) -> Result<Ts<Bench>, JsError> {
        let film = self.project.film();
        let images = film.things.iter().filter_map(|(name, thing)| {
            let (width, height, kind) = match thing {
                Thing::Image(it) => (it.width, it.height, ImageKind::File),
                Thing::Picture(it) => (it.width, it.height, if it.globe { ImageKind::Globe } else { ImageKind::Flat }),
                _ => return None,
            };
            Some(BenchImage { name: name.to_string(), width, height, kind })
        });
        let handles =
            film.handles(playhead.min(film.frames() - 1), &self.project.pending)?.into_iter().map(|it| BenchHandle {
                command: it.command,
                file: it.span.source.name.clone(),
                line: it.span.line(),
                text: it.span.text().chars().take(60).collect(),
                owners: it.owners.iter().map(ToString::to_string).collect(),
                pose: glam::DMat4::from(it.pose).to_cols_array().into(),
                focal: (it.lens != Lens::Flat).then(|| it.lens.focal(FLAT_HEIGHT)),
                numbers: it.numbers,
                word: it.word.map(|word| word.to_string()),
            });
        let layer = film.shots()[film.shot_at(playhead)].layers.get(self.project.place().layer);
        send(&Bench {
            flat: layer.is_none_or(|it| it.viewpoint.is_none()),
            images: images.collect(),
            handles: handles.collect(),
            taken: film.things.keys().map(ToString::to_string).collect(),
        })
    }

    /// The passes of some lines that are no part of the film, but may use all that is.
    pub fn sketch(&mut self, lines: &str, width: u32, height: u32, playhead: u32) -> Result<String, JsError> {
        self.project.set_playhead(playhead);
        let (frame, place, mut session) =
            (self.project.playhead(), self.project.place(), self.project.session().clone());
        session.resume(frame, place, 1);
        let source = Source::new("workshop", format!("picture \"{SKETCH}\" {width} {height}\n{lines}\nend"));
        Parser::new(&source).statement(&session.customs)?.iter().try_for_each(|statement| session.run(statement))?;
        let film = &session.film;
        let Some(Thing::Picture(picture)) = film.things.get(SKETCH) else {
            return Err(JsError::new("the sketch has no end"));
        };
        Ok(serde_json::to_string(
            &film.picture_passes(picture, &film.scope(film.shot_at(frame), 0, frame, &self.project.pending))?,
        )?)
    }
}
