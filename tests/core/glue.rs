//! Scheme and the film: commands as procedures, shot lists, drives, patches, callbacks and the console.

use flyby::Project;

use crate::support::{Picture, example, mistake, numbers, open, open_with, output};

fn dump(project: &Project, frame: u32) -> String {
    project.frame(frame).unwrap().dump().unwrap()
}

fn assert_same_film(scheme: &str, commands: &str) {
    let a = open(scheme);
    let b = open(commands);
    assert_eq!(a.frames(), b.frames());
    (0..a.frames()).for_each(|frame| assert_eq!(dump(&a, frame), dump(&b, frame)));
}

#[test]
fn every_command_is_a_procedure_that_scheme_does_not_hide() {
    for heading in flyby::reference().lines().filter_map(|line| line.strip_prefix("### ")) {
        let told = output(&format!("(describe {heading})"));
        assert!(told.starts_with(&format!("({heading}")) && told.contains("\ncommand. "), "{told}");
    }
}

#[test]
fn symbols_and_formulas_stay_live_and_numbers_are_constants() {
    assert_same_film(
        "(key 'spin 0 0) (key 'spin 3 90 'ease) (camera (vec 0 1 5) 'at 0 0 0) (rotate 'spin 'y) (rotate (* 2 15) 'x)
         (color #ff8800) (scale `(+ 1 (* ,0.01 spin))) (opacity (cosd 'spin)) (planet 'dust 0.5 'as 'ball)",
        "key spin 0 0\nkey spin 3 90 ease\ncamera 0 1 5\nrotate spin y\nrotate 30 x\ncolor #ff8800\n\
         scale (+ 1 (* 0.01 spin))\nopacity (cosd spin)\nplanet dust 0.5",
    );
}

#[test]
fn blocks_take_a_procedure() {
    assert_same_film(
        "(shot 'a 3) (object 'dot 'r (lambda (r) (translate r 0 0) (disc 9)))
         (repeat 'i 1 2 (lambda (i) (draw 'dot (* i 50)))) (repeat 'j 0 'frame (lambda () (draw 'dot 'j)))",
        "shot a 3\nobject dot r\ntranslate r 0 0\ndisc 9\nend\ndraw dot 50\ndraw dot 100\nrepeat j 0 frame\ndraw dot j\nend",
    );
}

#[test]
fn queries_return_values() {
    let script = "shot a 5\nset x 1\nshot b\nkey x 0 0\nkey x 4 10\n(write (list (value 'x 1) (value '(* 2 x) 2) (value 'x 'in 'a) (shot-list)))";
    assert_eq!(output(script), "(2.5 10 1 ((a 0 5) (b 5 5)))");
    let km = numbers(&output("(display (vec-length (where 'voyager2 'from 'saturn 'on \"1981-08-26T03:24\")))"))[0];
    assert!((km - 161_000.0).abs() < 500.0);
}

const RING: &str = "(define-command (ring (count number) (style (big small) 'small)) \"Draws discs in a ring.\"
  (repeat 'i 1 count (lambda () (rotate (/ 360 count) 'z) (disc (if (eq? style 'big) 50 10)))))\n";

#[test]
fn a_script_can_define_a_command_with_help_and_completion() {
    assert_same_film(&format!("{RING}ring 1 big\n(ring 1)"), "rotate 0 z\ndisc 50\ndisc 10");
    let mut project = open(RING);
    assert!(project.command("help ring").unwrap().output.starts_with("ring COUNT [big|small]\nDraws discs in a ring."));
    assert_eq!(project.completions("rin"), ["ring", "rings"]);
    assert_eq!(project.completions("ring 3 b"), ["big"]);
    assert!(project.command("ring 3 huge").unwrap_err().message().contains("is not big or small"));
    project.command("ring (+ 1 2)").unwrap();
    assert!(project.script("film.fly").unwrap().ends_with("\nring (+ 1 2)\n"));
}

#[test]
fn a_scripts_own_command_wins_over_a_built_in_one() {
    let project = open("(define-command (repeat n) \"Mine.\" (display n))\nrepeat 4");
    assert_eq!((project.output(), project.warnings().len()), ("4", 1));
}

fn at_frames(script: &str, frames: std::ops::Range<u32>) -> Vec<f64> {
    let files: [(&str, &[u8]); 2] =
        [("up.fly", b"key x 0 0\nkey x 2 20"), ("down.fly", b"set top -5\nkey x 0 top\nkey x 2 -7")];
    let mut project = open_with(script, &files);
    frames.map(|frame| numbers(&project.command(&format!("frame {frame}\nprint x")).unwrap().output)[0]).collect()
}

#[test]
fn motion_files_are_offset_to_their_shot() {
    let script = "(shots '((3 3) (4a 4))) (within 3 (lambda () (motion \"up.fly\"))) (within '4a (lambda () (motion \"down.fly\" 'at 1)))";
    assert_eq!(at_frames(script, 0..7), [0.0, 10.0, 20.0, -5.0, -5.0, -6.0, -7.0]);
    let error =
        Project::open(crate::support::folder(&[("film.fly", b"motion m.fly"), ("m.fly", b"disc 1")]), "film.fly");
    assert!(error.err().unwrap().message().contains("only keys"));
}

#[test]
fn a_switch_never_blends_across_a_cut() {
    let script = "motion up.fly as up\nmotion down.fly as down\n(switch 'x '((a up.x) (b down.x) (c (* 2 up.x))))\nshots a 3 b 3 c 2";
    assert_eq!(at_frames(script, 0..8), [0.0, 10.0, 20.0, -5.0, -6.0, -7.0, 0.0, 20.0]);
    assert!(mistake("shots first 1\nswitch x frist 1").ends_with("did you mean \"first\"?"));
}

#[test]
fn one_line_narrows_playback() {
    let played = |line: &str| open(&format!("{line}\nshots a 10 b 20")).playback();
    assert_eq!(
        [played(""), played("play b"), played("play b from 2 to 4"), played("play to 12")],
        [0..=29, 10..=29, 12..=14, 0..=12]
    );
}

#[test]
fn a_drive_is_sampled_once_over_its_shot() {
    let script = "(define calls 0)\nshot a 2\nset x 0\nshot b
        (drive 'x (lambda (frame) (set! calls (+ calls 1)) (+ (value 'y) (if (= frame 0) 0 (value 'x (- frame 1))))))
        (drive 'y (lambda (frame) (* frame frame)))\nkey other 3 0";
    assert_eq!(at_frames(script, 0..6), [0.0, 0.0, 0.0, 1.0, 5.0, 14.0]);
    assert_eq!(open(script).command("calls").unwrap().output, "4\n");
    assert_eq!(
        at_frames("drive x (lambda (frame) (+ frame 1))\nprint x\nshots a 2 b 3", 0..5),
        [1.0, 2.0, 1.0, 2.0, 3.0]
    );
    assert!(mistake("(drive 'x (lambda (frame) (value 'x frame)))").contains("driven by its own value"));
    assert!(mistake("(drive 'x (lambda (frame) (disc 1)))").contains("cannot do"));
    assert!(mistake("shot a 3\n(drive 'x (lambda (frame) (/ 1.0 (- frame 2.0))))").contains("at frame 2"));
}

#[test]
fn playing_a_film_runs_no_scheme_instruction() {
    let mut project = example("moons");
    project.set_size(32, 18).unwrap();
    let before = project.scheme_instructions();
    assert!(before > 1000);
    for frame in 0..project.frames() {
        Picture::of(&project, frame);
        project.observe(frame).unwrap();
    }
    assert_eq!(project.scheme_instructions(), before);
}

#[test]
fn a_script_can_patch_every_material_and_every_key() {
    let film = |color: &str, [middle, end]: [u32; 2]| {
        format!(
            "object dot\ncolor {color}\ndisc 9\nend\nshot a\nkey x 0 0\nkey x {middle} 5\nkey x {end} 9\ntranslate x 0 0\ndraw dot\nshot b 1\nrepeat i 1 2\ncolor {color}\ndisc i\nend\n"
        )
    };
    let patch =
        "(for-each (lambda (step) (part-set! step 'color (mix (part-ref step 'color) \"blue\" 1))) (film-steps 'color))
        (for-each (lambda (key) (part-set! key 'frame (* 2 (part-ref key 'frame)))) (film-keys))";
    assert_same_film(&(film("#ff0000", [1, 2]) + patch), &film("#0000ff", [2, 4]));
    assert_eq!(
        output("disc 4\n(write (map part-fields (film-parts (car (film-parts (car (film-parts)))))))"),
        "(((radius . 4)))"
    );
}

#[test]
fn callbacks_report_can_be_switched_off_and_alter_no_frame() {
    let film = "shots a 2 b 2\nwithin b\nset x (* 10 frame)\ndisc x\nend\n";
    let mut project = open(&format!(
        "{film}(define seen 0)\nwatch x\n(watch \"seen\" (lambda () seen))\n(on-shot display)
         (on-frame 1 2 (lambda (frame) (set! seen (+ seen 1)) (display frame)))"
    ));
    let observed: Vec<_> = (0..4).map(|frame| project.observe(frame).unwrap()).collect();
    assert_eq!(observed.iter().map(|found| found.output.as_str()).collect::<Vec<_>>(), ["a", "1", "b2", ""]);
    assert_eq!(observed[3].watched, [("x".into(), "10".into()), ("seen".into(), "2".into())]);
    assert_eq!(dump(&project, 3), dump(&open(film), 3));

    project.command("debug off\nfps 30").unwrap();
    let before = project.scheme_instructions();
    assert_eq!((project.observe(2).unwrap().output, project.scheme_instructions()), (String::new(), before));
    assert!(open("(on-frame 0 0 (lambda () (disc 5)))").observe(0).unwrap_err().message().contains("cannot do"));
}

#[test]
fn the_console_writes_scheme_into_the_script_only_if_it_changes_something() {
    const FILM: &str = "fps 24\n(define r 5) ; why\n(define all (vector 1))\nshot a 2\n  (disc r)\nshot b 2\n";
    let after = |entry: &str| {
        let mut project = open(FILM);
        project.command(entry).ok();
        project.script("film.fly").unwrap()
    };
    for query in [
        "(+ r 1)",
        "r",
        "'(1 2)",
        "(vector-set! (vector 1) 0 2)",
        "(random 9)",
        "(begin (disc 1) (car 5))",
        "(inspect all)",
    ] {
        assert_eq!(after(query), FILM, "{query}");
    }
    assert_eq!(after("(define r 6)"), FILM.replace("r 5", "r 6"));
    assert_eq!(after("(define (f) 1)"), FILM.replace("shot a", "(define (f) 1)\nshot a"));
    for change in ["(disc (* r 2))", "(vector-set! all 0 2)", "(set! r 1)"] {
        assert_eq!(after(change), FILM.replace("shot b", &format!("  {change}\nshot b")));
    }
    assert!(
        after("(part-set! (car (film-steps)) 'radius 3)")
            .ends_with("shot b 2\n(part-set! (car (film-steps)) 'radius 3)\n")
    );
}

#[test]
fn a_definition_at_the_console_has_the_value_that_it_had_when_typed() {
    let cases = [
        ("(define all (film-keys))\n(length all)", "2"),
        ("(define k 3)\n(set! k 9)\n(define z (* k 2))\nz", "18"),
        ("(define r 5)\n(define k 3)\n(define r (* k r))\nr", "15"),
        ("(define n 1)\n(set! n 2)\n(define n 5)\nn", "5"),
        ("(define fov 30)\nfov", "30"),
    ];
    for (entries, answer) in cases {
        let mut project = open("shot a 24\nkey x 0 1\nkey x 9 5\ndisc x\nshot b 1\n");
        assert_eq!(project.command(entries).unwrap().output.trim(), answer, "{entries}");
    }
}

#[test]
fn mixing_up_the_two_languages_gets_the_right_advice() {
    let cases = [
        ("(set 'spin 1) (rotate spin 'y)", "write 'spin, with a quote"),
        ("(define r 5) (disc '(* r frame))", "`(* ,r frame)"),
        ("(disc (* 2 frame))", "'(* 2 frame)"),
        ("(define size 40) (size 640 360)", "hides the command; rename it"),
        ("(define (ring n) n)\nring 3", "(ring …)"),
    ];
    for (script, end) in cases {
        assert!(mistake(script).ends_with(end), "{}", mistake(script));
    }
    assert_eq!(
        output("(write (map (lambda (it) (color=? it \"red\")) '(red #ff0000 \"blue\" spin)))"),
        "(#t #t #f #f)"
    );
}

#[test]
fn an_entry_for_a_shot_that_scheme_made_reopens_it() {
    let mut project = open("(shots '((a 2) (b 2)))\n");
    project.command("disc 5\ndisc 6\nframe 2\ndisc 7").unwrap();
    assert_eq!(
        project.script("film.fly").unwrap(),
        "(shots '((a 2) (b 2)))\ndisc 7\n\nwithin a\n  disc 5\n  disc 6\nend\n"
    );
}

#[test]
fn the_inspector_finds_describes_and_unfolds() {
    let mut project = open(
        "(define-record-type moon (moon name) moon? (name moon-name))\n(define (twice x) \"Doubles.\" (* 2 x))\n(define all (list (moon 'io) #(1)))",
    );
    let mut ask = |entry: &str| project.command(entry).unwrap().output;
    assert!(ask("apropos doubles").contains("(twice X)"));
    assert_eq!(ask("(describe twice)"), "(twice X)\nprocedure, defined at film.fly:2:1. Doubles.\n");
    assert_eq!(
        ask("inspect all"),
        "(#<moon name: io> #(1))\n  0: #<moon name: io>\n    name: io\n  1: #(1)\n    0: 1\n"
    );
    assert!(ask("(inspect '#0=(#0#))").contains("(holds itself)"));
    assert_eq!(project.completions("(map tw"), ["twice", "twist", "twos"]);
    assert_eq!(project.completions("(show\n  'mim"), ["mimas"]);
}
