//! A frame depends on the project and its number, and on nothing else.

use std::fs;

use flyby::{Project, Renderer};

use crate::support::{Picture, open, open_with, png, root};

fn saturn() -> Project {
    let mut project = open(&fs::read_to_string(root().join("assets/films/saturn.fly")).unwrap());
    project.set_size(322, 181).unwrap();
    project
}

#[test]
fn frames_are_the_same_in_any_order_from_any_renderer() {
    let forwards: Vec<Picture> = [0, 120, 239].map(|frame| Picture::of(&saturn(), frame)).into();
    let project = saturn();
    let renderer = Renderer::new();
    for (index, frame) in [(2, 239), (0, 0), (1, 120), (2, 239)] {
        assert!(renderer.render(&project.frame(frame).unwrap()).unwrap() == forwards[index].0);
    }
    assert!(forwards[0] != forwards[1]);
}

#[test]
fn a_dumped_frame_renders_to_the_same_pixels_and_dumps_the_same() {
    let map = png(32, 16, |x, y| [x as u8 * 8, y as u8 * 16, 90]);
    let files = [("my \"map\".png", &map[..])];
    let mixed = "size 160 90\nbackground none\nuse \"my \\\"map\\\".png\" as map\ncamera 0 1 5\ntexture map\nplanet\n\
                 rings 1.2 2\nglow 0.1\nlayer opacity 0.4\ndraw map\ntext \"A \\\"b\\\"\\n; {c}\" size 200";
    for (project, frame) in [(saturn(), 40), (saturn(), 200), (open_with(mixed, &files), 0)] {
        let dump = project.frame(frame).unwrap().dump().unwrap();
        let again = open_with(&dump, &files);
        assert!(Picture::of(&again, 0) == Picture::of(&project, frame));
        assert_eq!(again.frame(0).unwrap().dump().unwrap(), dump);
    }
}

#[test]
fn the_first_film_lasts_ten_seconds_and_has_no_warning() {
    let project = saturn();
    assert_eq!(f64::from(project.frames()) / project.fps(), 10.0);
    assert!(project.warnings().is_empty());
}
