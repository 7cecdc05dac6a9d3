//! The language, and the machine's limits.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use crate::support::{mistake, open, open_with, output, root};

/// Each program of `tests/scheme/` after the prelude, and what it should print.
fn corpus() -> Vec<(PathBuf, String, String)> {
    let folder = root().join("tests/scheme");
    let read = |path: PathBuf| fs::read_to_string(path).unwrap();
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let outputs = paths.filter(|path| path.extension().is_some_and(|ending| ending == "out"));
    let program =
        |out: PathBuf| (out.clone(), read(folder.join("prelude.scm")) + &read(out.with_extension("scm")), read(out));
    outputs.map(program).collect()
}

#[test]
fn the_corpus_prints_what_it_should() {
    assert!(corpus().len() > 10);
    for (path, program, expected) in corpus() {
        let project = open_with("load program.scm", &[("program.scm", program.as_bytes())]);
        assert_eq!(project.output(), expected, "{}", path.display());
    }
}

#[test]
fn guile_prints_the_same() {
    for (path, program, expected) in corpus() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(program.as_bytes()).unwrap();
        let Ok(result) = Command::new("guile").args(["--r7rs", "--no-auto-compile"]).arg(file.path()).output() else {
            return drop(writeln!(std::io::stderr(), "skipped: guile is not installed"));
        };
        assert_eq!(String::from_utf8_lossy(&result.stdout), expected, "{}", path.display());
    }
}

fn written(expression: &str) -> String {
    output(&format!("(write {expression})"))
}

#[test]
fn what_would_be_a_bignum_or_a_ratio_is_a_float() {
    assert_eq!(
        written("(list (/ 1 4) (/ 8 4) (* 4294967296 4294967296) (expt 2 -1) 1/2)"),
        "(0.25 2 18446744073709552000.0 0.5 0.5)"
    );
    assert_eq!(written("(quotient (- -9223372036854775807 1) -1)"), "9223372036854776000.0");
}

#[test]
fn cycles_are_read_written_and_compared() {
    assert_eq!(written("'#0=(a #1=#(b #1#) . #0#)"), "#0=(a #1=#(b #1#) . #0#)");
    assert_eq!(
        written("(list (equal? '#0=(1 . #0#) '#1=(1 1 . #1#)) (equal? '#2=(1 . #2#) '#3=(1 2 . #3#)))"),
        "(#t #f)"
    );
    assert_eq!(written("(eval (list 'cadr (list 'quote '#0=(x . #0#))))"), "x");
    assert!(mistake("(eval '#0=(list #0#))").contains("no cycle"));
    assert!(mistake("(eval '#0=(list . #0#))").contains("no cycle"));
}

#[test]
fn data_300_000_deep_is_compared_written_and_collected() {
    let nest = "(define (nest) (do ((n 0 (+ n 1)) (it '() (list it))) ((= n 300000) it)))";
    let script = format!("{nest}\n(write (list (equal? (nest) (nest)) (string-length (format \"~a\" (nest)))))");
    assert_eq!(output(&script), "(#t 600002)");
}

#[test]
fn garbage_is_collected_and_what_lives_survives() {
    // 3.2 GB in all, which is far beyond the cap.
    let script = "(define kept (make-hash-table))
        (do ((n 0 (+ n 1))) ((= n 20000)) (make-vector 10000 n) (hash-table-set! kept (number->string n) (lambda () (list n))))
        (write (hash-table-fold kept (lambda (key thunk sum) (+ sum (car (thunk)))) 0))";
    assert_eq!(output(script), "199990000");
}

#[test]
fn what_never_ends_is_stopped_and_the_console_goes_on() {
    let cases = [
        ("(let loop () (guard (e (#t (loop))) (let spin () (spin))))".to_owned(), "does a loop never end"),
        ("(let down ((n 10000000)) (if (= n 0) 0 (+ 1 (down (- n 1)))))".into(), "nested too deep"),
        ("(let grow ((all '())) (grow (cons (make-string 1000) all)))".into(), "more than 256 MB"),
        ("(let grow ((text \"x\")) (grow (string-append text text)))".into(), "256 MB"),
        ("(make-vector 1000000000000)".into(), "more than the 256 MB"),
        ("(".repeat(100_000), "nested more than 200"),
        ("(letrec-syntax ((m (syntax-rules () ((_ x) (m x))))) (m 1))".into(), "does a macro never end"),
        ("(letrec-syntax ((m (syntax-rules () ((_ x) (list (m x)))))) (m 1))".into(), "does a macro never end"),
        ("(letrec-syntax ((m (syntax-rules () ((_ x ...) (m x ... x ...))))) (m 1))".into(), "does a macro never end"),
        ("(let deeper () (object 'a deeper))".into(), "nested more than 64"),
    ];
    let mut project = open("(define kept 7)");
    for (entry, cause) in cases {
        let error = project.command(&entry).unwrap_err();
        assert!(error.message().contains(cause) && error.place().is_some(), "{error}");
        assert_eq!(project.command("(* kept 6)").unwrap().output, "42\n");
    }
}

#[test]
fn an_error_has_its_place_and_a_backtrace() {
    let script = "(define (inner x)\n  (+ 1 (car x)))\n(define (outer) (list (map inner '(5))))\n(outer)";
    let told = format!("{:#}", flyby::Project::from_script(script).err().unwrap());
    assert!(told.starts_with("film.fly:2:8: car needs a pair, not 5\n"), "{told}");
    assert!(told.ends_with("in inner, called from film.fly:3:23\n  in outer, called from film.fly:4:1"), "{told}");
}

#[test]
fn a_mistake_in_scheme_names_its_cause_and_the_likely_fix() {
    let cases = [
        ("(lenght '())", "1:2: no variable is called \"lenght\"; did you mean \"length\"?"),
        ("(rotate 30 y)", "1:12: no variable is called \"y\"; define it first, or write 'y"),
        ("(define (f a) a)\n(f)", "2:1: f cannot take 0 values; it is called as (f A)"),
        ("(define (f) (sort 5 <))\n(f)", "1:13: sort needs a list or a vector first, not 5"),
        ("(let ((a)) a)", "1:1: this let has the wrong shape; write (let [NAME]"),
        ("(error \"too far:\" 3 \"km\")", "1:1: too far: 3 \"km\""),
        ("(translate 1 2)", "1:1: translate needs Z here; write (translate X Y Z)"),
        ("(show 'mimsa)", "1:1: no body is called \"mimsa\"; did you mean \"mimas\"?"),
        ("(object 'ball (disc 1))", "1:1: object needs its body as a procedure"),
        ("(define r 5)\ndisc r", "2:6: no symbol is called \"r\"; r is Scheme's"),
    ];
    for (script, start) in cases {
        assert!(mistake(script).starts_with(&format!("film.fly:{start}")), "{}", mistake(script));
    }
}

#[test]
fn redefining_a_built_in_reaches_earlier_code_but_not_the_library() {
    let script = "(define (sum) (+ 5 3))\n(set! + -)\n(define (reverse x) 'mine)\n(write (list (sum) (map - '(1 2))))";
    assert_eq!(output(script), "(2 (-1 -2))");
}

#[test]
fn a_continuation_can_leave_a_block_and_a_failed_command_can_be_caught() {
    assert_eq!(written("(call/cc (lambda (out) (object 'a (lambda () (out 'left))) 'stayed))"), "left");
    assert_eq!(written("(guard (e (#t e)) (repeat 'i 1 3 (lambda (i) (when (= i 2) (raise i)))))"), "2");
    assert_eq!(written("(guard (e (#t (error-object? e))) (size 0 0))"), "#t");
}

#[test]
fn random_numbers_are_even_and_the_same_on_every_run() {
    let script = "(write (count (lambda (n) (< (random) 0.25)) (iota 10000)))";
    assert_eq!(output(script), output(script));
    assert!((2350..2650).contains(&output(script).parse::<i32>().unwrap()));
    assert_eq!(
        written(
            "(let ((draw (lambda (seed) (random-seed! seed) (random 1000000)))) (list (= (draw 1) (draw 1)) (= (draw 1) (draw 2))))"
        ),
        "(#t #f)"
    );
}

#[test]
fn three_vectors_follow_geometry() {
    assert_eq!(
        written(
            "(list (vec-cross (vec 1 0 0) (vec 0 1 0)) (vec-distance #(1 2 3) #(4 6 3)) (vec-mix #(0 0 0) #(2 4 6) 0.5))"
        ),
        "(#(0 0 1) 5 #(1.0 2.0 3.0))"
    );
    assert_eq!(written("(< (vec-distance (vec-rotate #(1 0 0) 120 #(1 1 1)) #(0 1 0)) 1e-12)"), "#t");
}

#[test]
fn every_procedure_refuses_odd_arguments_without_a_panic() {
    let listing = output("apropos \"\"");
    let names = listing.lines().filter_map(|line| line.strip_prefix('(')?.split([' ', ')']).next());
    let names: Vec<&str> =
        names.filter(|name| !["iota", "list-tabulate", "repeat", "load", "apropos", "help"].contains(name)).collect();
    assert!(names.len() > 400);
    for name in names {
        let script = format!(
            "(define odd (list -1 0 2 4611686018427387904 +nan.0 \"é\" 'a '(1 2) (vector 1) (bytevector 1) #\\a car))
             (define (try . all) (guard (e (#t #f)) (eval (cons '{name} (map (lambda (it) (list 'quote it)) all)))))
             (try)
             (for-each (lambda (a) (try a) (for-each (lambda (b) (try a b) (try a b b) (try b 0 a)) odd)) odd)"
        );
        if let Err(error) = flyby::Project::from_script(&script) {
            assert!(error.place().is_some(), "{name}: {error}");
        }
    }
}
