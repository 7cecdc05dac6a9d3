//! Each stated limit, passed in a process whose memory and processor time are capped.

use std::process::Command;

use rayon::prelude::*;

use crate::command_line::Workshop;

const RENDER: &str = "exec \"$0\" render film.fly --out a.png --frames 0 --threads 1";

fn times(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Scripts, and a part of the message that each must get.
fn cases() -> Vec<(String, &'static str)> {
    let looped = |count: u32, lines: &str| format!("repeat i 1 {count}\n{lines}\nend");
    let scheme = |count: u32, body: &str| format!("(do ((i 0 (+ i 1))) ((= i {count})) {body})");
    let fresh = "(string->symbol (format \"n~a\" i))";
    vec![
        ("size 8193 10".into(), "8192"),
        ("shot a 1000001".into(), "1000000"),
        (scheme(10_001, &format!("(shot {fresh} 1)")), "10000"),
        (scheme(1001, "(layer)"), "1000"),
        ("overlay\nend\n".repeat(1001), "1000"),
        (format!("use a.wav as a\n{}", "sound a\n".repeat(201)), "200"),
        (times(201, |index| format!("body b{index} elements 2 0 0 0 0 0 au epoch 2000-01-01\n")), "200"),
        (format!("cel a\n{}end", "stroke 0 0 1 1\n".repeat(5001)), "5000"),
        (format!("cel a\n{}end", format!("stroke{}\n", " 0 1 1 0".repeat(2500)).repeat(101)), "500000"),
        (format!("cel a\ncircle 0 0 9\n{}end", "bucket 0 0\n".repeat(201)), "200"),
        (format!("cel a\nend\nsequence s\n{}end", times(10_001, |index| format!("pose {index} a\n"))), "10000"),
        (format!("cel a\nend\nsequence s\npose 0{}\nend", " a".repeat(65)), "64"),
        (looped(17, "light sun i 1 1"), "16"),
        (format!(";{}", "x".repeat(17 << 20)), "16 MB"),
        ("use huge.png as a".into(), "256 MB"),
        ("load 0.fly".into(), "32"),
        ("repeat i 1 1\n".repeat(65) + &"end\n".repeat(65), "64"),
        ("object a\ndraw a\nend\ndraw a".into(), "64"),
        (times(65, |index| format!("set a{index} a{}\n", index + 1)) + "set a65 1\ndisc a0", "64"),
        (format!("print {}", "(- ".repeat(201)), "200"),
        ("repeat i 1 1e12\nset x i\nend".into(), "2000000"),
        ("(let loop () (loop))".into(), "instructions"),
        ("(let loop ((all '())) (loop (cons (make-vector 9999) all)))".into(), "256 MB"),
        ("(let deeper () (+ 1 (deeper)))".into(), "1000000"),
        ("(define-syntax m (syntax-rules () ((_ x) (+ 1 (m x)))))\n(m 1)".into(), "400"),
        (scheme(101, "(on-shot list)"), "100"),
        ("(let ((s (make-string 99999 #\\x))) (let loop () (display s) (loop)))".into(), "64 MB"),
        (looped(20_000_000, "push\npop"), "shorten its loops"),
        (format!("print {}", "(- ".repeat(100_000)), "nested more than"),
        (looped(20_001, "disc 1"), "20000"),
        (format!("camera 0 0 9\n{}", looped(200_001, "sphere")), "200000"),
        (format!("camera 0 1 2\n{}", looped(9, "terrain moon cells 1500 height i")), "20000000"),
        (format!("dna a \"{}\"", "A".repeat(5001)), "5000"),
        (format!("dna a \"{}\"\ncamera 0 0 9\n{}", "A".repeat(5000), looped(30, "draw a")), "4000000"),
        (format!("dna a \"A\"\nsimulation s\n{}end", times(4001, |index| format!("module m{index} a\n"))), "4000"),
        ("simulation s\ndrift 1000 within 900\nsimulate 900000\nend".into(), "200000000"),
        ("use many.bpt as a".into(), "100000"),
        (format!("polygon{}", " 0 0 1".repeat(10_001)), "10000"),
        ("terrain moon cells 1501".into(), "1500"),
        (looped(9, "bend 5") + "\nsphere", "8"),
        ("samples 1025".into(), "1024"),
        (looped(10_001, "push"), "10000"),
        (format!("text \"{}\"", "a".repeat(10_001)), "10000"),
        ("picture a 4097 4096\nend".into(), "4096"),
        (format!("picture a 2048 2048\n{}\nend\nlay a", looped(2000, "blur 9")), "2000000000"),
        (times(201, |index| format!("picture p{index} 2 2\nnoise seed {index}\nend\nlay p{index}\n")), "200"),
        (
            "picture p0 2 2\nend\n".to_owned()
                + &times(17, |index| format!("picture p{} 2 2\nlay p{index}\nend\n", index + 1))
                + "lay p17",
            "16",
        ),
        ("spots 100001 1 2".into(), "100000"),
        ("curve a 0 0 1 1 resample 1000001".into(), "1000000"),
        ("caption a\n".repeat(1001), "1000"),
    ]
}

/// Long lines, anywhere in the frame.
fn crossing(count: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut place = || format!("{} {}", random.i32(-500..500), random.i32(-500..500));
    (0..count).map(|_| format!("stroke {} {} width 1\n", place(), place())).collect()
}

/// An SVG of 2 kB, with seven markers that each have the one before at thirty corners.
fn nested_markers() -> String {
    let zigzag: String = (0..30).map(|index| format!("L{index} {}", index % 2)).collect();
    let path = |inner: usize| format!("<path stroke='red' d='M0 0{zigzag}' marker-mid='url(#m{inner})'/>");
    let markers: String = (1..8).map(|index| format!("<marker id='m{index}'>{}</marker>", path(index - 1))).collect();
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'>{markers}{}</svg>", path(7))
}

/// Small scripts whose numbers are each within their limits, and the cause that each is refused for, if it is.
fn products() -> Vec<(String, Option<&'static str>)> {
    let pictures = |side: u32| {
        times(200, |index| format!("picture p{index} {side} {side}\nflood #{index:06x}\nend\ndraw p{index}\n"))
    };
    vec![
        (times(2000, |index| format!("dna d{index} \"{}\"\n", "ACGT".repeat(1250))), Some("these molecules")),
        ("picture p 2048 2048\nspots 100000 900 1000\nend\nlay p".into(), Some("these operations")),
        ("repeat i 1 3000000\npush\npop\nend\n".to_owned() + &times(10_000, |index| format!("shot s{index}\n")), None),
        (format!("camera 0 0 2\nletters \"{}\"", "B8g@".repeat(2500)), None),
        ("use markers.svg as a\ndraw a".into(), Some("markers")),
        (
            format!("cel c\n{}{}end\ndraw c", crossing(3000, 1), times(200, |index| format!("bucket {index} 0 red\n"))),
            Some("cross more"),
        ),
        (
            format!("cel c\n{}{}end\ndraw c", crossing(600, 1), times(200, |index| format!("bucket {index} 0 red\n"))),
            None,
        ),
        (
            format!(
                "cel a\n{}end\ncel b\n{}end\nsequence s\npose 0 a\npose 9 b\nend\ndraw s frame 4",
                crossing(5000, 1),
                crossing(5000, 2)
            ),
            None,
        ),
        (pictures(4096), Some("these pictures")),
        (pictures(1500), Some("takes more than")),
    ]
}

/// The exit code and the first line of errors of a render within the caps.
fn capped(script: &str, kilobytes: u32, seconds: u32) -> (Option<i32>, String) {
    let workshop = Workshop::with(script);
    let file = |name: &str| workshop.0.path().join(name);
    std::fs::write(file("a.wav"), crate::support::silence(8)).unwrap();
    std::fs::write(file("markers.svg"), nested_markers()).unwrap();
    std::fs::write(file("many.bpt"), "100001\n").unwrap();
    std::fs::File::create(file("huge.png")).unwrap().set_len(257 << 20).unwrap();
    (0..34).for_each(|index| std::fs::write(file(&format!("{index}.fly")), format!("load {}.fly", index + 1)).unwrap());
    let line = format!("ulimit -v {kilobytes}; ulimit -t {seconds}; {RENDER}");
    let result =
        Command::new("sh").args(["-c", &line, env!("CARGO_BIN_EXE_flyby")]).current_dir(&workshop.0).output().unwrap();
    (result.status.code(), String::from_utf8_lossy(&result.stderr).lines().next().unwrap_or_default().replace(',', ""))
}

#[test]
#[cfg(target_os = "linux")]
fn what_passes_a_limit_is_refused_by_name_within_the_caps() {
    let fault = |(script, cause): &(String, &str)| {
        let (code, said) = capped(script, 3_000_000, 60);
        let message = said.split_once(": ").map_or(&*said, |parts| parts.1);
        (code != Some(1) || !message.contains(cause)).then(|| format!("{script:.70}: {code:?}, {said}"))
    };
    let faults: Vec<String> = cases().par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_product_of_allowed_numbers_is_drawn_or_refused_within_ten_seconds_and_two_gigabytes() {
    let fault = |(script, cause): &(String, Option<&str>)| {
        let (code, said) = capped(&format!("size 320 180\n{script}"), 2_000_000, 10);
        let is_right = cause
            .map_or(code == Some(0), |cause| code == Some(1) && said.starts_with("film.fly:") && said.contains(cause));
        (!is_right).then(|| format!("{script:.70}: {code:?}, {said}"))
    };
    let faults: Vec<String> = products().iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
