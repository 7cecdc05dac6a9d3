//! What the workshop's panels show.

use flyby_base::{Result, Source, fail};
use flyby_film::Thing;
use flyby_language::Parser;
use flyby_passes::{FLAT_HEIGHT, Lens};
use serde::Serialize;

use super::Studio;

/// No script can give a picture this name by accident.
const SKETCH: &str = "workshop sketch";

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Workbench {
    images: Vec<BenchImage>,
    handles: Vec<BenchHandle>,
    /// Every name in the film, so that a new one can be chosen.
    taken: Vec<String>,
    /// The layer that entries go to has no camera.
    flat: bool,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct BenchImage {
    name: String,
    width: u32,
    height: u32,
    kind: ImageKind,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
enum ImageKind {
    File,
    Flat,
    Globe,
}

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
struct BenchHandle {
    command: &'static str,
    file: String,
    line: usize,
    text: String,
    owners: Vec<String>,
    /// The transform to the camera's space, as for a DOMMatrix.
    pose: Vec<f64>,
    /// The focal length on a screen 1080 high. A flat layer has none.
    focal: Option<f64>,
    numbers: Vec<f64>,
    word: Option<String>,
}

impl Studio {
    pub(super) fn workbench(&self, playhead: u32) -> Result<Workbench> {
        let film = self.project.film();
        let images = film.things.iter().filter_map(|(name, thing)| {
            let (width, height, kind) = match thing {
                Thing::Image(image) => (image.width, image.height, ImageKind::File),
                Thing::Picture(picture) => {
                    (picture.width, picture.height, if picture.globe { ImageKind::Globe } else { ImageKind::Flat })
                }
                _ => return None,
            };
            Some(BenchImage { name: name.to_string(), width, height, kind })
        });
        let handles =
            film.handles(playhead.min(film.frames() - 1), &self.project.editor.pending)?.into_iter().map(|handle| {
                BenchHandle {
                    command: handle.command,
                    file: handle.span.source.name.clone(),
                    line: handle.span.line(),
                    text: handle.span.text().chars().take(60).collect(),
                    owners: handle.owners.iter().map(ToString::to_string).collect(),
                    pose: glam::DMat4::from(handle.pose).to_cols_array().into(),
                    focal: (handle.lens != Lens::Flat).then(|| handle.lens.focal(FLAT_HEIGHT)),
                    numbers: handle.numbers,
                    word: handle.word.map(|word| word.to_string()),
                }
            });
        let layer = film.shots()[film.shot_at(playhead)].layers.get(self.project.editor.place().layer);
        Ok(Workbench {
            flat: layer.is_none_or(|layer| layer.viewpoint.is_none()),
            images: images.collect(),
            handles: handles.collect(),
            taken: film.things.keys().map(ToString::to_string).collect(),
        })
    }

    /// The passes of some lines that are no part of the film, but may use all that is.
    pub(super) fn sketch(&mut self, lines: String, width: u32, height: u32, playhead: u32) -> Result<String> {
        self.project.set_playhead(playhead);
        let frame = self.project.playhead();
        let mut console = self.project.editor.console();
        let source = Source::new("workshop", format!("picture \"{SKETCH}\" {width} {height}\n{lines}\nend"));
        Parser::new(&source)
            .statements(console.vocabulary())?
            .iter()
            .try_for_each(|statement| console.run(statement))?;
        let film = console.film();
        let Some(Thing::Picture(picture)) = film.things.get(SKETCH) else {
            fail!("the sketch has no end");
        };
        let scope = film.scope(film.shot_at(frame), 0, frame, &self.project.editor.pending);
        Ok(film.picture_passes(picture, &scope)?.to_json())
    }
}
