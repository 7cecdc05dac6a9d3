//! `.flyby` files.

use std::io::{Cursor, Write};

use flyby::Project;
use zip::write::SimpleFileOptions;

use crate::command_line::Workshop;
use crate::support::png;

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn refusal(bytes: &[u8]) -> String {
    Project::unpack(bytes).err().unwrap().to_string()
}

#[test]
fn a_packed_film_renders_the_same_at_the_command_line() {
    let workshop = Workshop::with("size 64 36\nuse \"é a.png\" as map\nscale 50\ndraw map");
    std::fs::write(workshop.0.path().join("é a.png"), png(8, 8, |x, y| [x as u8 * 30, y as u8 * 30, 0])).unwrap();
    let frames = workshop.render("plain", "");
    assert!(workshop.run("pack film.fly --out a.flyby").status.success());
    std::fs::remove_file(workshop.0.path().join("é a.png")).unwrap();
    assert!(workshop.run("render a.flyby --out packed").status.success());
    assert_eq!(std::fs::read(workshop.0.path().join("packed/frame00000.png")).unwrap(), frames[0].1);
}

#[test]
fn a_folder_zipped_by_hand_opens() {
    let files: [(&str, &[u8]); 3] = [
        ("My film/film.fly", b"load parts/a.fly"),
        ("My film/parts/a.fly", b"print 1"),
        ("__MACOSX/My film/._film.fly", b"\0"),
    ];
    assert_eq!(Project::unpack(&zipped(&files)).unwrap().output(), "1\n");
}

#[test]
fn what_is_unsafe_newer_or_damaged_is_refused_by_name() {
    let film: (&str, &[u8]) = ("film.fly", b"disc 100 ; long enough to be damaged in the middle");
    for path in ["../evil.fly", "a/../../evil.fly", "..\\evil.fly", "/etc/evil", "C:evil"] {
        assert!(refusal(&zipped(&[film, (path, b"")])).contains("leads outside"), "{path}");
    }
    assert!(refusal(&zipped(&[film, ("zeros", &vec![0; 40 << 20])])).contains("would expand"));
    assert!(
        refusal(&zipped(&[film, ("flyby.json", b"{\"format\": 2, \"more\": 1}")]))
            .contains("format 2, from a newer Flyby")
    );
    assert!(refusal(&zipped(&[("other.fly", b"")])).contains("no film.fly"));

    let whole = zipped(&[film]);
    for length in 0..whole.len() {
        assert!(refusal(&whole[..length]).contains("damaged"));
    }
    // No flipped byte may give another text.
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x55;
        if let Ok(project) = Project::unpack(&flipped) {
            assert_eq!(project.script("film.fly").unwrap().as_bytes(), film.1);
        }
    }
}
