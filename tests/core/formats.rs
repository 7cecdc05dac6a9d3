//! What users of the first release have stored. The files in `tests/formats/` are never changed.

use std::fs;

use flyby::{Image, Project};

use crate::command_line::Workshop;
use crate::support::{Picture, root};

fn frozen(name: &str) -> Vec<u8> {
    fs::read(root().join("tests/formats").join(name)).unwrap()
}

#[test]
fn the_first_project_prints_and_draws_what_it_did() {
    let project = Project::unpack(&frozen("1.flyby")).unwrap();
    assert!(project.error().is_none() && project.warnings().is_empty());
    assert_eq!(project.output().as_bytes(), frozen("1.txt"));
    // Every sixth frame, five to a row.
    let sheet = image::load_from_memory(&frozen("1.png")).unwrap();
    for index in 0..10 {
        let before = sheet.crop_imm(index % 5 * 160, index / 5 * 90, 160, 90).into_rgba8();
        let now = Picture::of(&project, 6 * index).0;
        assert_eq!(now.size(), before.dimensions());
        let changed: Vec<_> = now.rgba().iter().zip(before.as_raw()).filter(|(a, b)| a.abs_diff(**b) > 1).collect();
        // The shadows of blobs have grown to their true shape, which darkens a few pixels of the last shot.
        let is_shadow =
            index >= 8 && changed.len() < before.len() / 200 && changed.iter().all(|(now, before)| now < before);
        assert!(changed.is_empty() || is_shadow, "frame {}: {changed:?}", 6 * index);
    }
}

#[test]
fn the_first_render_log_vouches_for_its_frames_and_resumes() {
    let workshop = Workshop::with("");
    zip::ZipArchive::new(std::io::Cursor::new(frozen("1-render.zip"))).unwrap().extract(&workshop.0).unwrap();
    let frame = |number: u32| workshop.0.path().join(format!("out/frame{number:05}.png"));
    assert!(workshop.run("verify out").status.success());

    let lost = fs::read(frame(2)).unwrap();
    let kept = fs::metadata(frame(1)).unwrap().modified().unwrap();
    fs::remove_file(frame(2)).unwrap();
    assert!(!workshop.run("verify out").status.success());
    workshop.render("out", "");
    assert_eq!(Image::from_png(&fs::read(frame(2)).unwrap()).unwrap().rgba(), Image::from_png(&lost).unwrap().rgba());
    assert_eq!(fs::metadata(frame(1)).unwrap().modified().unwrap(), kept);
}
