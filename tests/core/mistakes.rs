//! Bad input is met with its place, its cause and a way out.

use flyby::{Project, Renderer};
use proptest::prelude::*;

use crate::support::{folder, mistake, open, png};

#[test]
fn a_mistake_names_its_place_its_cause_and_the_likely_fix() {
    let cases = [
        ("\nshow mimsa", "film.fly:2:6: no body is called \"mimsa\"; did you mean \"mimas\"?"),
        ("rotat 3 x", "film.fly:1:1: no command is called \"rotat\"; did you mean \"rotate\"?"),
        ("set spin 1\n  rotate spn y", "film.fly:2:10: no symbol is called \"spn\"; did you mean \"spin\"?"),
        ("key x 0 1 eese", "film.fly:1:11: \"eese\" is not"),
        ("translate 1 2", "film.fly:1:14: translate needs Z here; write translate X Y Z"),
        ("disc 1,5", "film.fly:1:6: \"1,5\" has a comma"),
        ("time 01/02/1981", "film.fly:1:6: in \"01/02/1981\", day and month could be either way round"),
        ("text \"é\" size (/ 1 0)", "film.fly:1:15: this formula has no finite value"),
        ("object a\ndisc 1", "film.fly:1:1: this block is never closed"),
        ("pop", "film.fly:1:1: this pop has no push"),
        ("set a b\nset b a\ndisc a", "film.fly:2:7: \"a\" is defined by itself (a → b → a)"),
        ("load ../secret.fly", "film.fly:1:6: \"../secret.fly\" lies outside the film's folder"),
        ("load /etc/passwd", "film.fly:1:6: \"/etc/passwd\" lies outside the film's folder"),
        ("load film.fly", "film.fly:1:1: \"film.fly\" loads itself"),
    ];
    for (script, start) in cases {
        assert!(mistake(script).starts_with(start), "{}", mistake(script));
    }
}

#[test]
fn a_mistake_in_a_loaded_file_tells_how_it_was_reached() {
    let files = folder(&[("film.fly", b"\nload part.fly"), ("part.fly", b"fps fast")]);
    let told = format!("{:#}", Project::open(files, "film.fly").err().unwrap());
    assert!(told.starts_with("part.fly:1:5: ") && told.ends_with("loaded from film.fly:2:1"), "{told}");
}

#[test]
fn a_damaged_image_is_named() {
    let whole = png(64, 64, |x, y| [(x * y) as u8, 0, 0]);
    for (bytes, cause) in [(&whole[..whole.len() / 2], "it is damaged"), (b"hello", "not a PNG, JPEG, WebP or GIF")] {
        let error = Project::open(folder(&[("film.fly", b"use a.png as a"), ("a.png", bytes)]), "film.fly").err();
        let told = error.unwrap().to_string();
        assert!(told.starts_with("film.fly:1:5: \"a.png\" cannot be used") && told.contains(cause), "{told}");
    }
}

#[test]
fn keys_that_nothing_reads_get_a_warning() {
    let project = open("set spin 0\nrotate spin z\nkey spim 5 1");
    assert!(project.warnings()[0].message().ends_with("did you mean \"spin\"?"));
}

#[test]
fn what_would_give_an_empty_picture_gets_a_warning() {
    let cases = [
        ("planet", "add a camera"),
        ("view from earth at moon", "add the line: space"),
        ("show mars\ncamera 0 0 5", "inside the Sun"),
        ("key x 0 0 ease\nkey x 9 1\ndisc x", "move it to the next"),
    ];
    for (script, hint) in cases {
        assert!(open(script).warnings()[0].message().contains(hint), "{script}");
    }
}

fn line() -> impl Strategy<Value = String> {
    let forms = [
        "camera _ _ _ at _ _ _",
        "fov _",
        "scale _ _ _",
        "translate _ _ _",
        "rotate _ x",
        "planet dust _",
        "rings _ _",
        "rings _ _ depth _",
        "glow _ glare _",
        "stars brightness _",
        "disc _",
        "text \"Aé\" at _ _ size _ spacing _",
        "light sun _ _ _",
        "texture mimas",
        "layer opacity _",
        "view from mimas at saturn aim _ _",
        "space",
    ];
    let numbers = ["0", "1", "-1", "2", "0.5", "170", "1e-30", "1e14", "-1e14", "1e300"];
    (prop::sample::select(forms.to_vec()), prop::collection::vec(prop::sample::select(numbers.to_vec()), 6))
        .prop_map(|(form, numbers)| numbers.iter().fold(form.to_owned(), |line, number| line.replacen('_', number, 1)))
}

proptest! {
    #![proptest_config(crate::support::seeded(400))]
    #[test]
    fn extreme_numbers_give_a_picture_or_a_placed_error(lines in prop::collection::vec(line(), 1..5)) {
        static RENDERER: std::sync::LazyLock<Renderer> = std::sync::LazyLock::new(Renderer::new);
        match Project::from_script(&format!("size 33 19\n{}", lines.join("\n"))) {
            Ok(project) => prop_assert_eq!(RENDERER.render(&project.frame(0)?)?.size(), (33, 19)),
            Err(error) => prop_assert!(error.place().is_some(), "{error}"),
        }
    }
}
