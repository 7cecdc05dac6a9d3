//! The studio's model, driven as the page drives it: by requests in, and by partial outlines and a journal out.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use flyby::studio::Studio;
use serde_json::{Value, json};

const TWO_SHOTS: &str = "shot one 10\n  key r 0 5\n  disc r\nshot two 10\n  disc 7\n";

/// What the page keeps.
pub struct Page {
    studio: Studio,
    journal: BTreeMap<String, Value>,
    outline: Value,
    /// The last answer's part of the outline.
    update: Value,
}

fn held(text: &str) -> Value {
    json!({ "held": text.as_bytes() })
}

impl Page {
    fn start(journal: BTreeMap<String, Value>, files: &[(&str, Value)], run: &str) -> Self {
        let shelf = |id: &str, count: u64| io::Result::Ok(format!("disc {id}\n").as_bytes()[..count as usize].to_vec());
        let records: Vec<_> = journal.iter().collect();
        let opening = json!({
            "journal": records, "files": files, "run": run, "tried": [], "refused": [], "adjusts_everywhere": false
        });
        let mut page = Self { studio: Studio::new(Rc::new(shelf)), journal, outline: json!({}), update: Value::Null };
        page.exchange("start", json!({ "opening": opening }), files).unwrap();
        page
    }

    pub fn open(script: &str) -> Self {
        Self::start(BTreeMap::new(), &[("film.fly", held(script))], "whole")
    }

    /// The page after its worker has been lost.
    fn with_new_worker(self) -> Self {
        Self::start(self.journal, &[], "whole")
    }

    fn exchange(&mut self, name: &str, fields: Value, files: &[(&str, Value)]) -> Result<Value, String> {
        let request = serde_json::from_value(json!({ name: fields })).unwrap();
        let answer = serde_json::to_value(self.studio.ask(request)).unwrap();
        for change in answer["journal"].as_array().unwrap() {
            let key = change[0].as_str().unwrap().to_owned();
            let given = files.iter().find(|(path, _)| change[1]["given"] == *path).map(|(_, file)| file.clone());
            match given.or_else(|| change[1].get("bytes").map(|bytes| json!({ "held": bytes }))) {
                Some(file) => self.journal.insert(key, file),
                None => self.journal.remove(&key),
            };
        }
        self.update = answer["outline"].clone();
        for (field, new) in self.update.as_object().into_iter().flatten() {
            let old = std::mem::replace(&mut self.outline[field], new.clone());
            for (index, item) in self.outline[field].as_array_mut().into_iter().flatten().enumerate() {
                if item.is_null() {
                    *item = old[index].clone();
                }
            }
        }
        answer["error"].as_str().map_or_else(|| Ok(answer["response"][name].clone()), |error| Err(error.into()))
    }

    pub fn ask(&mut self, name: &str, fields: Value) -> Value {
        self.exchange(name, fields, &[]).unwrap()
    }

    fn command(&mut self, entry: &str) -> Value {
        self.ask("command", json!({ "entry": entry, "playhead": 0 }))
    }

    fn write(&mut self, files: &[(&str, Value)], merge: bool, run: &str) -> Result<Value, String> {
        self.exchange("write", json!({ "changes": files, "merge": merge, "run": run }), files)
    }

    fn type_in(&mut self, script: &str) {
        self.write(&[("film.fly", held(script))], false, "quickly").unwrap();
    }

    fn script(&self) -> &str {
        self.outline["scripts"][0]["text"].as_str().unwrap()
    }

    /// The files as the page would save them.
    fn files(&self) -> BTreeMap<String, Value> {
        let listing: Vec<(String, String)> = serde_json::from_value(self.outline["files"].clone()).unwrap();
        listing.into_iter().map(|(path, key)| (path, self.journal[&key].clone())).collect()
    }
}

#[test]
fn an_answer_carries_only_what_has_changed() {
    let mut page = Page::open(TWO_SHOTS);
    page.ask("knobs", json!({ "playhead": 3 }));
    assert!(page.update.is_null());

    page.command("trim-shot two 15");
    assert_eq!(page.update["frames"], 25);
    assert!(page.update["shots"][0].is_null());
    assert_eq!(page.update["shots"][1]["frames"], 15);
    assert!(["width", "fps", "warnings", "sounds"].iter().all(|field| page.update.get(field).is_none()));
}

#[test]
fn a_new_worker_has_the_whole_history_of_any_session() {
    let mut random = fastrand::Rng::with_seed(16);
    let mut steady = Page::open(TWO_SHOTS);
    let mut troubled = Page::open(TWO_SHOTS);
    for _ in 0..150 {
        let action = random.u8(..7);
        let number = random.u8(1..5);
        for page in [&mut steady, &mut troubled] {
            let part = [("part.fly", if number == 1 { Value::Null } else { held(&format!("disc {number}")) })];
            match action {
                0 | 1 => drop(page.command("undo")),
                2 => drop(page.command("redo")),
                3 => drop(page.command(&format!("fps {number}"))),
                4 => drop(page.exchange("settle", json!({ "changes": part }), &part).unwrap()),
                _ => drop(page.write(&part, action == 5, "whole").unwrap()),
            }
        }
        if random.u8(..3) == 0 {
            troubled = troubled.with_new_worker();
        }
        assert_eq!(troubled.files(), steady.files());
        assert_eq!(steady.files()["film.fly"], held(steady.script()));
        for field in ["scripts", "fps", "can_undo", "can_redo", "edited"] {
            assert_eq!(troubled.outline[field], steady.outline[field], "{field}");
        }
    }
}

#[test]
fn the_journal_lets_go_of_what_no_step_holds() {
    let mut page = Page::open("disc 1\n");
    page.command("fps 30");
    let records = page.journal.len();
    for size in 2..40 {
        page.write(&[("film.fly", held(&format!("disc {size}\n")))], true, "whole").unwrap();
    }
    assert_eq!(page.journal.len(), records);
    page.command("undo");
    assert_eq!(page.script(), "disc 1\n");
}

#[test]
fn only_a_file_that_undo_could_change_is_edited() {
    let files = [("film.fly", held("load part.fly\n")), ("part.fly", json!({ "shelved": { "id": "9", "size": 7 } }))];
    let mut page = Page::start(BTreeMap::new(), &files, "whole");
    assert!(page.outline["error"].is_null());
    page.command("fps 30");
    assert_eq!(page.outline["edited"], json!(["film.fly"]));

    let mut page = page.with_new_worker();
    assert_eq!(page.files()["part.fly"], files[1].1);
    assert_eq!(page.ask("file", json!({ "path": "part.fly" })), json!(b"disc 9\n"));
}

#[test]
fn a_write_that_is_refused_changes_nothing() {
    let mut page = Page::open(TWO_SHOTS);
    let before = page.files();
    let error = page.write(&[("film.fly", held("disc 1")), ("../up.fly", held(""))], false, "whole").unwrap_err();
    assert!(error.contains("outside the film's folder"), "{error}");
    page.command("print 1");
    assert_eq!((page.files(), page.script()), (before, TWO_SHOTS));
}

#[test]
fn a_gesture_shows_in_the_script_and_stays_out_of_the_files() {
    let mut page = Page::open(TWO_SHOTS);
    let before = page.files();
    page.ask("preview", json!({ "entry": "trim-shot two 15", "playhead": 0 }));
    assert!(page.script().contains("shot two 15"));
    assert_eq!(page.files(), before);
    assert_eq!(page.with_new_worker().script(), TWO_SHOTS);
}

#[test]
fn typed_text_is_shown_before_its_other_shots_are_checked() {
    let mut page = Page::open(TWO_SHOTS);
    let sound = page.ask("passes", json!({ "frame": 0 }));
    page.type_in(&TWO_SHOTS.replace("r 0 5", "r 0 6").replace("disc 7", "disc radius"));
    assert_eq!((&page.outline["checking"], &page.outline["error"]), (&json!(true), &Value::Null));
    assert_ne!(page.ask("passes", json!({ "frame": 0 })), sound);

    while page.outline["checking"] == true {
        page.ask("check", json!({ "to_end": false }));
    }
    assert_eq!(page.outline["error"]["place"]["line"], 5);
    assert_eq!(page.ask("passes", json!({ "frame": 0 })), sound);

    // The mistake does not seem to go away while more is typed.
    page.type_in(&TWO_SHOTS.replace("disc 7", "disc radiu"));
    assert_eq!(page.outline["error"]["place"]["line"], 5);
}

#[test]
fn a_command_waits_for_the_check_of_what_was_typed() {
    let mut page = Page::open(TWO_SHOTS);
    page.type_in(&TWO_SHOTS.replace("disc 7", "disc radius"));
    let outcome = page.command("fps 30");
    assert!(outcome["problem"]["message"].as_str().unwrap().contains("mend it first"), "{outcome}");
    assert_eq!(page.outline["checking"], false);
}

#[test]
fn a_text_that_was_stopped_is_kept_and_not_run() {
    let script = "(let loop () (loop))\n";
    let page = Page::start(BTreeMap::new(), &[("film.fly", held(script))], "never");
    assert_eq!(page.script(), script);
    assert!(page.outline["error"]["message"].as_str().unwrap().contains("stopped before its end"));
}
