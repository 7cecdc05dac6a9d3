//! A few frames of every example film, against the small pictures in `tests/expected/`.
//!
//! To change the look on purpose, raise `Frame::RENDITION` and run `FLYBY_EXPECT=new cargo test expected`.

use std::fs;
use std::path::PathBuf;

use flyby::{Frame, Image, Project};
use rayon::prelude::*;

use crate::support::{Picture, example, example_names, root};

const TILE: (u32, u32) = (160, 90);
/// A pixel is an outlier if a channel is off by more than this many levels.
const LEVELS: u8 = 6;
const MOST_OUTLIERS: f64 = 0.002;
const MOST_MEAN_LEVELS: f64 = 0.25;

fn expected(name: &str) -> PathBuf {
    root().join("tests/expected").join(name)
}

/// Frames at even steps through a film, and more of them if it has many shots.
fn sheet(mut project: Project) -> Image {
    project.set_size(TILE.0, TILE.1).unwrap();
    let shots = project.command("shot-list").unwrap().output.lines().count();
    let count = if shots > 4 { 9 } else { 4 };
    let frames = (0..count).map(|index| project.frames() * (2 * index + 1) / (2 * count));
    Image::contact_sheet(frames.map(|frame| Picture::of(&project, frame).0).collect()).unwrap()
}

/// How a picture strays from the expected one, if it does by more than the tolerance.
fn difference(found: &Image, wanted: &Image) -> Option<String> {
    if found.size() != wanted.size() {
        return Some(format!("its size is {:?}", found.size()));
    }
    let gaps: Vec<u8> = found.rgba().iter().zip(wanted.rgba()).map(|(a, b)| a.abs_diff(*b)).collect();
    let pixels = gaps.len() as f64 / 4.0;
    let outliers = gaps.chunks(4).filter(|pixel| pixel.iter().any(|gap| *gap > LEVELS)).count() as f64 / pixels;
    let mean = gaps.iter().map(|gap| f64::from(*gap)).sum::<f64>() / (3.0 * pixels);
    (outliers > MOST_OUTLIERS || mean > MOST_MEAN_LEVELS)
        .then(|| format!("{:.2}% of its pixels are outliers, and it is {mean:.2} levels off", 100.0 * outliers))
}

/// The line of `renditions.txt` for the present rendition and pictures.
fn ledger_line() -> String {
    let pictures = example_names().into_iter().flat_map(|name| {
        Image::from_png(&fs::read(expected(&format!("{name}.png"))).unwrap()).unwrap().rgba().to_vec()
    });
    format!("{} {:016x}", Frame::RENDITION, xxhash_rust::xxh3::xxh3_64(&pictures.collect::<Vec<_>>()))
}

/// Each line of the ledger is a rendition and a hash of its pictures. Both must be new in each line.
fn check_ledger(ledger: &str, present: &str) -> Result<(), &'static str> {
    let lines: Vec<(&str, &str)> = ledger.lines().filter_map(|line| line.split_once(' ')).collect();
    if ledger.lines().last() != Some(present) {
        return Err("the expected pictures and Frame::RENDITION must change together, by FLYBY_EXPECT=new");
    }
    if lines.iter().zip(1..).any(|((rendition, _), wanted)| rendition.parse() != Ok(wanted)) {
        return Err("the expected pictures have changed; raise Frame::RENDITION by one");
    }
    if lines.array_windows().any(|[before, after]| before.1 == after.1) {
        return Err("Frame::RENDITION was raised, but no expected picture shows why; add a film that does");
    }
    Ok(())
}

#[test]
fn every_example_film_looks_as_expected_in_this_rendition() {
    let renews = std::env::var_os("FLYBY_EXPECT").is_some();
    let failed = root().join("test-results/expected");
    let fault = |name: &String| {
        let found = sheet(example(name));
        let file = format!("{name}.png");
        let wanted = fs::read(expected(&file)).map(|bytes| Image::from_png(&bytes).unwrap());
        if renews {
            fs::write(expected(&file), found.to_png()).unwrap();
            return None;
        }
        let difference = wanted.map_or(Some("it has no picture".into()), |wanted| difference(&found, &wanted))?;
        fs::create_dir_all(&failed).unwrap();
        fs::write(failed.join(file), found.to_png()).unwrap();
        Some(format!("{name}: {difference}"))
    };
    let faults: Vec<String> = example_names().par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}\nThe new pictures are in {}", failed.display());

    let mut ledger = fs::read_to_string(expected("renditions.txt")).unwrap();
    let present = ledger_line();
    if renews && ledger.lines().last() != Some(&present) {
        ledger += &format!("{present}\n");
        check_ledger(&ledger, &present).unwrap();
        fs::write(expected("renditions.txt"), &ledger).unwrap();
    }
    check_ledger(&ledger, &present).unwrap();
}

#[test]
fn pictures_and_rendition_cannot_change_apart() {
    assert!(check_ledger("1 a\n2 b\n", "2 b").is_ok());
    for (ledger, present) in [("1 a\n", "1 b"), ("1 a\n", "2 a"), ("1 a\n1 b\n", "1 b"), ("1 a\n2 a\n", "2 a")] {
        assert!(check_ledger(ledger, present).is_err(), "{ledger:?} {present}");
    }
}
