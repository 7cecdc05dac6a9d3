//! Values and files as people really type and save them.

use std::f64::consts::TAU;

use flyby::{Info, Project};

use crate::support::{Picture, assert_close, folder, mistake, numbers, open, open_with, output, render};

fn refusal(script: &str, files: &[(&str, &[u8])]) -> String {
    let mut files = folder(files);
    files.insert("film.fly".into(), script.into());
    Project::open(files, "film.fly").err().unwrap().to_string()
}

#[test]
fn signs_for_shares_degrees_and_minus_are_read() {
    assert_eq!(output("print 50% 45° –5 −2.5 90deg (* 2 –3)"), "0.5 45 -5 -2.5 90 -6");
    assert!(
        render("size 64 36\nopacity 50%\nrotate –5° z\ntext \"A\"")
            == render("size 64 36\nopacity 0.5\nrotate -5 z\ntext \"A\"")
    );
    for size in ["640x360", "640 x 360", "640×360", "640X360"] {
        assert_eq!(open(&format!("size {size}\npicture p 64x32\nend")).size(), (640, 360));
    }
    assert!(mistake("text \"A\" size 150%").contains("film.fly:1:15: size is no share"));
}

#[test]
fn dates_are_read_with_offsets_and_a_zone_gets_its_offset() {
    let utc = |date: &str| output(&format!("time {date}\nprint (date time \"%F %R\")"));
    assert_eq!(utc("\"2024-04-08 13:17 -05:00\""), "2024-04-08 18:17");
    assert_eq!(utc("April 8 2024 1:17 pm -05:00"), "2024-04-08 18:17");
    assert_eq!(utc("\"April 8 2024 1:17 pm\""), "2024-04-08 13:17");
    assert_eq!(utc("\"13/08/2024\""), "2024-08-13 00:00");
    for line in ["time \"2024-04-08 13:42 CDT\"", "time 2024-04-08 13:42 CDT"] {
        assert!(mistake(line).ends_with("offset from UTC instead: -05:00"), "{line}");
    }
    assert!(mistake("time \"03/08/2024\"").contains("write 2024-08-03 or 2024-03-08"));
}

#[test]
fn a_colour_keeps_its_hue_on_the_way_to_transparent() {
    assert_eq!(
        output("key c 0 yellow\nkey c 2 transparent linear\nframe 1\nprint c (mix none red 0.5)"),
        "#ffff0080 #ff000080"
    );
}

#[test]
fn an_accent_finds_its_file_however_the_disk_spells_it() {
    for (written, stored) in [("caf\u{e9}.fly", "cafe\u{301}.fly"), ("cafe\u{301}.fly", "caf\u{e9}.fly")] {
        assert_eq!(open_with(&format!("load \"{written}\""), &[(stored, b"print 7")]).output(), "7\n");
    }
}

#[test]
fn a_file_of_a_kind_that_is_not_read_is_called_what_it_is() {
    for (name, kind) in [("clip.mp4", "a video"), ("en.srt", "subtitles")] {
        assert!(refusal(&format!("use {name} as a"), &[(name, b"bytes")]).contains(kind));
    }
}

#[test]
fn spreadsheet_errors_are_named_and_grouped_digits_are_read() {
    let script = "curve c file t.csv\nprint (+ 0)\ncurve-at c";
    for cell in ["#N/A", "#DIV/0!", "#NAME?", "#####"] {
        let table = format!("radius,depth\n\n# A comment, here\n1,0\n{cell},9\n3,0\n");
        assert!(refusal(script, &[("t.csv", table.as_bytes())]).contains("line 5 has"), "{cell}");
    }
    for table in
        ["r;d\n1,2;0,15\n2,3;1.250,5\n", "r,d\n1.2,0.15\n2.3,\"1,250.5\"\n", "r;d\n1,2;0,15\n2,3;1\u{a0}250,5\n"]
    {
        let read = numbers(open_with(script, &[("t.csv", table.as_bytes())]).output());
        assert_eq!(read, [0.0, 1.2, 0.15, 2.3, 1250.5], "{table}");
    }
    assert!(refusal(script, &[("t.csv", b"r;d\n1;0,15\n2;1.250\n")]).contains("line 3 has \"1.250\""));
}

const HORIZONS: &str = "Center body name: Sun (10)\nOutput units    : KM-S\nReference frame : ICRF\n";
const AU: f64 = 149_597_870.7;

/// The date, place and velocity on a circle of one au about the Sun.
fn on_circle(days: f64) -> [f64; 7] {
    let speed = (132_712_440_041.94 / AU).sqrt();
    let (sin, cos) = (days * 86_400.0 * speed / AU).sin_cos();
    [2_460_310.5 + days, AU * cos, AU * sin, 0.0, -speed * sin, speed * cos, 0.0]
}

fn probe(table: &str, days: f64) -> (f64, Vec<String>) {
    let script = format!("body probe table t.txt\nwhere probe from sun on {}", on_circle(days)[0]);
    let project = open_with(&script, &[("t.txt", table.as_bytes())]);
    let found = numbers(project.output());
    let wanted = on_circle(days);
    ((found[0] - wanted[1]).hypot(found[1] - wanted[2]), project.warnings().iter().map(ToString::to_string).collect())
}

fn csv_table(step: f64, headings: &str, row: impl Fn([f64; 7]) -> String) -> String {
    let rows: String = (0..5).map(|index| row(on_circle(step * f64::from(index))) + "\n").collect();
    format!("{HORIZONS}{headings}\n****\n$$SOE\n{rows}$$EOE\n")
}

#[test]
fn horizons_columns_go_by_their_headings_and_labels() {
    let csv = csv_table(1.0, "JDTDB, Calendar Date (TDB), delta-T, X, Y, Z, VX, VY, VZ,", |[t, x, y, z, u, v, w]| {
        format!("{t}, A.D. 2024-Jan-01 00:00:00.0000, 69.18, {x}, {y}, {z}, {u}, {v}, {w},")
    });
    let labelled = csv_table(1.0, "JDTDB delta-T\n X Y Z\n VX VY VZ\n LT RG RR", |[t, x, y, z, u, v, w]| {
        format!(
            "{t} = A.D. 2024-Jan-01 00:00:00.0000 TDB [del_T= 69.18 s]\n X ={x} Y ={y} Z = {z}\n VX={u} VY={v} VZ={w}\n LT= 499 RG= 1 RR= 0"
        )
    });
    let json = serde_json::json!({ "signature": { "version": "1.2" }, "result": labelled }).to_string();
    for table in [&csv, &labelled, &json] {
        assert!(probe(table, 1.5).0 < 1.0, "{table}");
    }
    assert!(refusal("body a table t.txt", &[("t.txt", br#"{"error": "No such record"}"#)]).contains("No such record"));
}

#[test]
fn a_table_of_long_steps_follows_its_orbit_or_says_how_far_off_it_may_be() {
    let whole = csv_table(120.0, "JDTDB, X, Y, Z, VX, VY, VZ,", |row| row.map(|cell| format!("{cell},")).concat());
    let (error, warnings) = probe(&whole, 60.0);
    assert!(error < 100.0 && warnings.is_empty(), "{error} {warnings:?}");

    let places = csv_table(60.0, "JDTDB, X, Y, Z,", |[t, x, y, z, ..]| format!("{t}, {x}, {y}, {z},"));
    let (error, warnings) = probe(&places, 30.0);
    let said: f64 = warnings[0].split("may be ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((error / 2.0..error * 4.0).contains(&said), "{error} {said}");
    assert!(error < AU * (TAU / 6.0).powi(3) / 10.0);
}

#[test]
fn a_material_colour_of_one_number_is_a_grey() {
    let picture = |color: &str| {
        let material = format!("newmtl a\nKd {color}\n");
        let files = [
            ("a.obj", &b"v 0 0 0\nv 1 0 0\nv 0 1 0\nmtllib a.mtl\nusemtl a\nf 1 2 3"[..]),
            ("a.mtl", material.as_bytes()),
        ];
        Picture::of(&open_with("size 64 36\nuse a.obj as m\norbit distance 3\ndraw m fit", &files), 0)
    };
    assert!(picture("0.5") == picture("0.5 0.5 0.5") && picture("0.5") != picture("1 1 1"));
}

fn record(name: &str, residue: &str, number: usize, x: f64, element: &str) -> String {
    format!(
        "ATOM      1 {name:<4} {residue:<4} {number:>4}    {x:8.3}   0.000   0.000  1.00  0.00          {element:>2}\n"
    )
}

fn facts(name: &str, text: &str) -> serde_json::Value {
    serde_json::from_str(&Info::of(folder(&[(name, text.as_bytes())]), name).unwrap().to_json()).unwrap()
}

/// The colour of the one atom of a file.
fn atom_color(record: &str) -> [u8; 4] {
    let script = "size 32 32\nuse a.pdb as m\norbit distance 3\natoms spheres\nfinish unlit 1\nocclusion 0\ndraw m fit";
    Picture::of(&open_with(script, &[("a.pdb", record.as_bytes())]), 0).at(0.0, 0.0)
}

#[test]
fn elements_of_two_letters_are_known_with_or_without_their_column() {
    let [sodium, chlorine, iron, carbon, calcium] =
        [0xa46be8, 0x55d455, 0xd9702e, 0x9aa0a8, 0x6fc23a].map(|rgb: u32| (rgb << 8 | 255).to_be_bytes());
    for (name, residue, element, color) in [
        ("FE", "HEM", "FE", iron),
        ("CL", "CL", "Cl", chlorine),
        ("Na+", "Na+", "", sodium),
        (" NA", " NA", "", sodium),
        (" SOD", "SOD", "", sodium),
        ("Cl-", "Cl-", "", chlorine),
        (" Cl1", "LIG", "", chlorine),
        ("FE", "HEM", "", iron),
        (" CA", "ALA", "", carbon),
        ("CA", "ALA", "", carbon),
        ("CA", "CA", "", calcium),
    ] {
        assert_eq!(atom_color(&record(name, residue, 1, 0.0, element)), color, "{name} in {residue}");
    }
}

#[test]
fn residues_of_one_number_in_a_blank_chain_stay_apart() {
    let protein = record(" N", "THR", 1, 0.0, "N") + &record(" CA", "THR", 1, 1.5, "C");
    let text = protein + "TER\n" + &record(" C1", "LIG", 1, 9.0, "C") + &record(" OW", "SOL", 1, 19.0, "O");
    let facts = facts("a.pdb", &text);
    assert_eq!((facts["atoms"].as_u64(), facts["waters"].as_u64()), (Some(3), Some(1)));
}

#[test]
fn an_mmcif_file_needs_no_unit_cell() {
    let headings = "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z";
    let headings: String = headings.split(' ').map(|name| format!("_atom_site.{name}\n")).collect();
    let text = format!(
        "data_x\n_cell.length_a ?\n_cell.angle_alpha ?\n_symmetry.space_group_name_H-M 'P 1'\nloop_\n{headings}\
         ATOM 1 N N . THR A 1 0 0 0\nATOM 2 C CA . THR A 1 1.5 0 0\n#\n_other.fact ?\n"
    );
    assert_eq!(facts("a.cif", &text)["bonds"], 1);
}

#[test]
fn molecules_from_files_keep_their_places_unless_centred() {
    let [protein, ligand, far] = [100.0, 104.0, 900.0].map(|x| record(" C", "LIG", 1, x, "C"));
    let files = [("p.pdb", protein.as_bytes()), ("l.pdb", ligand.as_bytes()), ("f.pdb", far.as_bytes())];
    let film = |lines: &str| {
        let uses = "use p.pdb as p\nuse l.pdb as l\nuse f.pdb as far\nmolecule part from l\n";
        open_with(&format!("size 108 108\nbackground none\n{uses}scale 50\natoms spheres\n{lines}"), &files)
    };
    let middle = |lines: &str| Picture::of(&film(lines), 0).centroid().0;
    assert_close(middle("draw p\ndraw l"), 100.0, 2.0);
    assert_close(middle("draw l\ndraw p"), -100.0, 2.0);
    assert_close(middle("draw p\ndraw part"), 100.0, 2.0);
    assert_close(middle("draw p\ndraw l centred"), 0.0, 2.0);
    assert_close(middle("draw p\nlayer\nscale 50\ndraw l"), 0.0, 2.0);
    assert!(film("draw p\ndraw l").warnings().is_empty());
    assert!(film("draw p\ndraw far").warnings()[0].message().ends_with("write draw far centred"));
}
