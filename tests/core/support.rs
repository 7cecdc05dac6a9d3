//! Ways to run a script and to measure what it draws.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flyby::{Image, Project, Renderer};

static RENDERER: LazyLock<Renderer> = LazyLock::new(Renderer::new);

thread_local! {
    /// It takes the place of the processor's in this test.
    static CHOSEN: Cell<Option<&'static Renderer>> = const { Cell::new(None) };
}

/// Runs a test with all its pictures made by another renderer.
pub fn rendering_with(renderer: &'static Renderer, test: impl FnOnce()) {
    CHOSEN.set(Some(renderer));
    test();
    CHOSEN.set(None);
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A file of the reference data that lies beside the project, if it is there.
pub fn shared(path: &str) -> Option<PathBuf> {
    let file = root().join("../shared").join(path);
    if !file.exists() {
        // Written past the harness, which hides what passing tests print.
        writeln!(std::io::stderr(), "skipped: ../shared/{path} is absent").ok();
    }
    file.exists().then_some(file)
}

pub fn rows(table: &Path) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(table).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn folder(files: &[(&str, &[u8])]) -> BTreeMap<String, Vec<u8>> {
    files.iter().map(|(path, bytes)| ((*path).to_owned(), bytes.to_vec())).collect()
}

pub fn open(script: &str) -> Project {
    Project::from_script(script).unwrap_or_else(|error| panic!("{error:#}"))
}

/// `script` as `film.fly`, beside other files.
pub fn open_with(script: &str, others: &[(&str, &[u8])]) -> Project {
    let mut files = folder(others);
    files.insert("film.fly".into(), script.into());
    Project::open(files, "film.fly").unwrap_or_else(|error| panic!("{error:#}"))
}

pub fn output(script: &str) -> String {
    open(script).output().trim_end().to_owned()
}

pub fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

pub fn mistake(script: &str) -> String {
    Project::from_script(script).err().unwrap_or_else(|| panic!("no mistake in {script}")).to_string()
}

/// A PNG file of these sRGB colours.
pub fn png(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 3]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(width, height, |x, y| color(x, y).into());
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[derive(PartialEq)]
pub struct Picture(pub Image);

pub fn render(script: &str) -> Picture {
    Picture::of(&open(script), 0)
}

fn linear(level: u8) -> f64 {
    let part = f64::from(level) / 255.0;
    if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) }
}

impl Picture {
    pub fn of(project: &Project, frame: u32) -> Self {
        Self(CHOSEN.get().unwrap_or(&RENDERER).render(&project.frame(frame).unwrap()).unwrap())
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        self.0.rgba().as_chunks().0
    }

    /// The pixel at a point of a flat layer.
    pub fn at(&self, x: f64, y: f64) -> [u8; 4] {
        let (width, height) = self.0.size();
        let scale = f64::from(height) / 1080.0;
        let column = f64::from(width) / 2.0 + x * scale;
        let row = f64::from(height) / 2.0 - y * scale;
        self.pixels()[row as usize * width as usize + column as usize]
    }

    /// The linear green at a point of a flat layer.
    pub fn light_at(&self, x: f64, y: f64) -> f64 {
        linear(self.at(x, y)[1])
    }

    /// The sum of linear green.
    pub fn light(&self) -> f64 {
        self.pixels().iter().map(|pixel| linear(pixel[1]) * f64::from(pixel[3]) / 255.0).sum()
    }

    /// The area covered, in pixels.
    pub fn coverage(&self) -> f64 {
        self.pixels().iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
    }

    /// The left, bottom, right and top of the pixels that are mostly covered, in a flat layer's units.
    pub fn bounds(&self) -> [f64; 4] {
        let (width, height) = self.0.size();
        let covered = || (0u32..).zip(self.pixels()).filter(|(_, pixel)| pixel[3] >= 128).map(|(at, _)| at);
        let scale = 1080.0 / f64::from(height);
        let x = |column: u32| (f64::from(column) - f64::from(width) / 2.0) * scale;
        let y = |row: u32| (f64::from(height) / 2.0 - f64::from(row)) * scale;
        let columns = || covered().map(|at| at % width);
        let rows = || covered().map(|at| at / width);
        [
            x(columns().min().unwrap()),
            y(rows().max().unwrap() + 1),
            x(columns().max().unwrap() + 1),
            y(rows().min().unwrap()),
        ]
    }

    /// The middle of the covered area, as a point of a flat layer.
    pub fn centroid(&self) -> (f64, f64) {
        let (width, height) = self.0.size();
        let mean = |place: &dyn Fn(usize) -> usize| {
            let weighted =
                self.pixels().iter().enumerate().map(|(at, pixel)| (place(at) as f64 + 0.5) * f64::from(pixel[3]));
            weighted.sum::<f64>() / 255.0 / self.coverage()
        };
        let column = mean(&|at| at % width as usize);
        let row = mean(&|at| at / width as usize);
        let scale = 1080.0 / f64::from(height);
        ((column - f64::from(width) / 2.0) * scale, (f64::from(height) / 2.0 - row) * scale)
    }
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1981);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// One of the films in `assets/films/`, whether it is a folder or a single script.
pub fn example(name: &str) -> Project {
    let path = root().join("assets/films").join(name);
    let Ok(entries) = std::fs::read_dir(&path) else {
        return open(&std::fs::read_to_string(path.with_extension("fly")).unwrap());
    };
    let files = entries
        .map(Result::unwrap)
        .map(|entry| (entry.file_name().into_string().unwrap(), std::fs::read(entry.path()).unwrap()));
    Project::open(files.collect::<BTreeMap<_, _>>(), "film.fly").unwrap_or_else(|error| panic!("{error:#}"))
}

/// The names of all those films, in order.
pub fn example_names() -> Vec<String> {
    let entries = std::fs::read_dir(root().join("assets/films")).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect();
    names.retain(|name| name != "thumbnails");
    names.sort();
    names
}

/// The fields of each pass of this kind in a frame.
pub fn passes_of(project: &Project, frame: u32, kind: &str) -> Vec<serde_json::Value> {
    let dump = project.frame(frame).unwrap().dump().unwrap();
    let fields = dump.split("\npass ").filter_map(|pass| pass.strip_prefix(kind));
    fields.map(|fields| serde_json::from_str(fields).unwrap()).collect()
}

/// A WAV file of so many samples, at 8000 a second.
pub fn silence(samples: u32) -> Vec<u8> {
    let word = u32::to_le_bytes;
    let format = [word(16), [1, 0, 1, 0], word(8000), word(8000), [1, 0, 8, 0]].concat();
    [b"RIFF", &word(36 + samples)[..], b"WAVEfmt ", &format, b"data", &word(samples), &vec![128; samples as usize]]
        .concat()
}
