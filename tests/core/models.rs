//! Users' model files: the samples against their published figures, and small ones made here.

use std::collections::BTreeMap;
use std::fs;

use flyby::{Compiled, Info, Project};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::command_line::Workshop;
use crate::support::{Picture, assert_close, folder, open_with, png, render, root, seeded, shared};

/// A sample and the files beside it.
fn sample(path: &str) -> Option<(BTreeMap<String, Vec<u8>>, String)> {
    let file = shared(&format!("samples/{path}"))?;
    let entries = fs::read_dir(file.parent()?).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
    let files = entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()));
    Some((files.collect(), file.file_name()?.to_str()?.into()))
}

fn facts(files: BTreeMap<String, Vec<u8>>, name: &str) -> Value {
    serde_json::from_str(&Info::of(files, name).unwrap_or_else(|error| panic!("{error}")).to_json()).unwrap()
}

fn refusal(name: &str, bytes: &[u8]) -> String {
    Info::of(folder(&[(name, bytes)]), name).err().unwrap().to_string()
}

fn film(mut files: BTreeMap<String, Vec<u8>>, script: &str) -> Project {
    files.insert("film.fly".into(), script.into());
    Project::open(files, "film.fly").unwrap_or_else(|error| panic!("{error:#}"))
}

#[test]
fn every_sample_model_gives_its_published_figures() {
    for (path, triangles, area, bounds) in [
        ("obj/cornell_box.obj", Some(36), Some(1.9896e6), [0.0, 0.0, 0.0, 556.0, 548.8, 559.2]),
        ("obj/concave.obj", Some(16), Some(12.541), [-1.458, -0.364, -1.0, 0.542, 0.364, 1.0]),
        ("obj/box-objects-groups-materials.obj", Some(36), Some(72.0), [-1.0, -1.0, -6.0, 6.0, 1.0, 1.0]),
        ("obj/wallhole.obj", Some(66), Some(721.42), [0.0, 0.0, -10.0, 10.0, 15.0, 0.0]),
        ("stl/angle_block.STL", Some(704), Some(9.387), [-0.669, 0.0, -1.352, 0.669, 1.0, 0.0]),
        ("stl/multibody.stl", Some(32), Some(0.367), [-0.511, -0.719, -0.052, 0.125, 0.370, 0.288]),
        ("gltf/AnimatedCube/AnimatedCube.gltf", Some(12), Some(24.0), [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0]),
        ("gltf/OrientationTest.glb", Some(524), None, [-5.331, -5.331, -5.331, 5.331, 5.331, 5.331]),
        ("patches/teapot.bpt", None, Some(63.53), [-3.0, -2.0, 0.0, 3.434, 2.0, 4.2]),
    ] {
        let Some((files, name)) = sample(path) else { return };
        let found = facts(files, &name);
        assert!(triangles.is_none_or(|count| found["triangles"] == count), "{path}: {found}");
        assert!(
            area.is_none_or(|area: f64| (found["area"].as_f64().unwrap() / area - 1.0).abs() < 0.001),
            "{path}: {found}"
        );
        for (at, expected) in bounds.into_iter().enumerate() {
            assert_close(found[["min", "max"][at / 3]][at % 3].as_f64().unwrap(), expected, 0.0006);
        }
    }
}

#[test]
fn every_sample_image_gives_its_published_pixels() {
    let Some((files, _)) = sample("images/basn4a08.png") else { return };
    // The background is the picture's own size, so each of its pixels is one of the frame's.
    let drawn = |name: &str| {
        let size = facts(files.clone(), name);
        let width = size["width"].as_u64().unwrap() as usize;
        let height = size["height"].as_u64().unwrap() as usize;
        let script =
            format!("size {width} {height}\nbackground none\nuse {name} as it\nscale (/ 1080 {height})\ndraw it");
        (Picture::of(&film(files.clone(), &script), 0), width, height)
    };
    for (name, at, expected) in [
        ("tbbn3p08.png", 16 * 33, [158, 158, 158, 255]),
        ("basn2c16.png", 0, [255, 255, 0, 255]),
        ("basn2c16.png", 16 * 33, [123, 123, 8, 255]),
        ("basn4a08.png", 16 * 33, [123, 123, 123, 131]),
    ] {
        let pixel = drawn(name).0.pixels()[at];
        assert!(pixel.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1), "{name}: {pixel:?}");
    }
    assert_eq!(drawn("tbbn3p08.png").0.pixels().iter().filter(|pixel| pixel[3] == 0).count(), 454);
    for (name, size) in [("Landscape_6.jpg", (1800, 1200)), ("Landscape_progressive.jpg", (451, 301))] {
        let (picture, width, height) = drawn(name);
        assert_eq!((width, height), size);
        let quarter: Vec<_> =
            picture.pixels().chunks(width).take(height / 2).flat_map(|row| &row[..width / 2]).collect();
        for (channel, mean) in [138.0, 168.0, 203.0].into_iter().enumerate() {
            assert_close(
                quarter.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>() / quarter.len() as f64,
                mean,
                1.5,
            );
        }
    }
}

#[test]
fn sample_materials_and_animation_reach_the_picture() {
    let Some((files, name)) = sample("obj/box-objects-groups-materials.obj") else { return };
    let picture = Picture::of(&film(files, &format!("use {name} as it\nlight sun 0 0 1\nscale 100\ndraw it")), 0);
    let strongest = |x: f64| (0..3).max_by_key(|&channel| picture.at(x, 0.0)[channel]).unwrap();
    assert_ne!(strongest(0.0), strongest(500.0));

    // A quarter of a second is an eighth of a turn, which shows the cube's diagonal.
    let Some((files, name)) = sample("gltf/AnimatedCube/AnimatedCube.gltf") else { return };
    let cube = film(files, &format!("size 400 1080\nbackground none\nuse {name} as it\nscale 100\ndraw it"));
    assert_eq!(cube.frames(), 49);
    for (frame, width) in [(0, 1.0), (6, 2f64.sqrt()), (12, 1.0), (42, 2f64.sqrt()), (48, 1.0)] {
        assert_close(Picture::of(&cube, frame).coverage() / 4e4, width, 0.002);
    }
}

#[test]
fn the_teapots_collapsed_edges_are_lit_like_their_surroundings() {
    let Some((files, _)) = sample("patches/teapot.bpt") else { return };
    let view = "size 64 64\nuse teapot.bpt as it\ncamera 0 0 5 at 0 0 0\nfov 1\nfinish shine 0\nlight sun 0 0 1 intensity 0.5\ndraw it";
    assert!(Picture::of(&film(files, view), 0).pixels().iter().all(|pixel| pixel[1].abs_diff(188) <= 1));
}

const L: &str =
    "mtllib a.mtl\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nusemtl red\nf -6 -5 -4 -3 -2 -1\nv 9 9 9\n";

#[test]
fn an_obj_as_people_save_it_reads_the_same() {
    let read =
        |text: &str| facts(folder(&[("a.OBJ", text.as_bytes()), ("a.mtl", b"newmtl red\n  Kd 1 0 0 # red")]), "a.OBJ");
    assert_eq!(read(L), json!({ "triangles": 4, "area": 3.0, "min": [0.0, 0.0, 0.0], "max": [2.0, 2.0, 0.0] }));
    for text in [
        L.replace('\n', "\r\n"),
        L.replace('\n', "\r"),
        format!("\u{feff}{L}"),
        L.replace(' ', "\t"),
        L.replace("-4 ", "-4 \\\n"),
        L.replace("-1", "-1 # L"),
    ] {
        assert_eq!(read(&text), read(L), "{text:?}");
    }
}

#[test]
fn what_is_left_out_is_named_and_comes_back_with_its_file() {
    let mut project =
        open_with("size 64 64\nuse a.obj as it\nscale 300\ndraw it", &[("a.obj", format!("{L}l 1 2\n").as_bytes())]);
    let warning = project.warnings()[0].to_string();
    assert!(
        warning.contains("film.fly:2:5") && warning.contains("a.mtl") && warning.contains("lines and points"),
        "{warning}"
    );
    project.write("a.mtl", b"newmtl red\nKs 0 0 0\nKd 1 1 1\nmap_Kd -s 2 2 C:\\maps\\my red.png").unwrap();
    project.write("my red.png", &png(2, 2, |_, _| [255, 0, 0])).unwrap();
    assert!(matches!(Picture::of(&project, 0).at(100.0, 100.0), [100..=255, 0, 0, 255]));
}

#[test]
fn a_damaged_model_gets_its_place_and_cause() {
    for (name, bytes, cause) in [
        ("a.obj", &b"v 0 0 0\nv 1,5 0 0\n"[..], "line 2 has a comma"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 3\n", "does not have"),
        ("a.obj", b"v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "NaN"),
        ("a.obj", b"v 0 0 0\n", "no faces"),
        ("a.stl", &[[0; 80].as_slice(), &9u32.to_le_bytes(), &[0; 60]].concat(), "9 facets, and has room for 1"),
        ("a.stl", b"solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0\nendsolid", "facet 1"),
        ("a.bpt", b"1\n3 3\n0 0 zero", "line 3"),
        ("a.gltf", b"{\n\"asset\": [}", "line 2"),
        ("a.gltf", br#"{"asset": {"version": "2.0"}, "extensionsRequired": ["ACME_holograms"]}"#, "ACME_holograms"),
        ("a.glb", b"glTF\x02\0\0\0\xff\0\0\0", "cut short"),
        ("a.fbx", b"Kaydara", "export it as GLB"),
        ("a.flym", b"\x89FLYM\r\n\0\x05\0\0\0--------------------------------", "version 5"),
    ] {
        let message = refusal(name, bytes);
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}

/// A strip 1 wide and 2 high. A joint at height 1 holds its top, and the morph target "wide" doubles its width. The
/// clip "lift" raises the joint by 1 in a second, and "swell" eases the target in.
fn figure() -> (Value, Vec<u8>) {
    let points = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [1.0, 2.0, 0.0]];
    let matrices =
        [glam::Mat4::IDENTITY, glam::Mat4::from_translation(-glam::Vec3::Y)].map(|matrix| matrix.to_cols_array());
    let lists: [(&str, Vec<f32>); 8] = [
        ("VEC3", points.concat()),
        ("VEC3", points.map(|[x, ..]| [x, 0.0, 0.0]).concat()),
        ("VEC4", points.map(|[_, y, _]| [y / 2.0, 0.0, 0.0, 0.0]).concat()),
        ("VEC4", [[1.0, 0.0, 0.0, 0.0]; 4].concat()),
        ("MAT4", matrices.as_flattened().to_vec()),
        ("SCALAR", vec![0.0, 1.0]),
        ("VEC3", vec![0.0, 1.0, 0.0, 0.0, 2.0, 0.0]),
        ("SCALAR", vec![0.0, 0.0, 0.0, 0.0, 1.0, 0.0]),
    ];
    let mut buffer = Vec::<u8>::new();
    let mut accessors = Vec::new();
    for (kind, numbers) in lists {
        let width =
            [("VEC3", 3), ("VEC4", 4), ("MAT4", 16)].iter().find(|known| known.0 == kind).map_or(1, |known| known.1);
        accessors.push(json!({ "bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126, "type": kind,
            "count": numbers.len() / width, "min": [0, 0, 0], "max": [1, 2, 0] }));
        buffer.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let clip = |name, output, blend, node, path| {
        json!({ "name": name, "samplers": [{ "input": 5, "output": output, "interpolation": blend }],
        "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] })
    };
    let document = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }], "accessors": accessors,
        "buffers": [{ "uri": "the%20data.bin", "byteLength": buffer.len() }], "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "nodes": [{ "mesh": 0, "skin": 0 }, { "children": [2] }, { "name": "Upper arm", "translation": [0, 1, 0] }],
        "skins": [{ "joints": [1, 2], "inverseBindMatrices": 4 }],
        "meshes": [{ "extras": { "targetNames": ["wide"] }, "primitives": [
            { "mode": 5, "attributes": { "POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3 }, "targets": [{ "POSITION": 1 }] }] }],
        "animations": [clip("lift", 6, "LINEAR", 2, "translation"), clip("swell", 7, "CUBICSPLINE", 0, "weights")],
    });
    (document, buffer)
}

fn figure_files(document: &Value, buffer: &[u8]) -> BTreeMap<String, Vec<u8>> {
    folder(&[("a.gltf", document.to_string().as_bytes()), ("the data.bin", buffer)])
}

#[test]
fn skins_morphs_and_clips_can_be_offset_switched_and_keyed() {
    let (document, buffer) = figure();
    let mut files = figure_files(&document, &buffer);
    files.insert("a.flym".into(), Compiled::of(files.clone(), "a.gltf").unwrap().bytes);
    for (script, frame, area) in [
        // The two clips move different things, so they play together.
        ("draw it", 12, 2.5 * 1.5),
        ("draw it clip lift", 12, 2.5),
        ("draw it clip lift\nshot one 99", 98, 3.0),
        ("draw it clip lift loop\nshot one 99", 54, 2.25),
        ("draw it clip lift frame (+ frame 18)", 0, 2.75),
        ("draw it clip none\nshot one 30", 12, 2.0),
        ("draw it clip swell", 6, 2.0 * (1.0 + 5.0 / 32.0)),
        ("draw it clip move\nshots one 13 two 13\nswitch move one \"lift\" two \"swell\"", 25, 3.0),
        ("draw it clip none as a\nset a.wide 0.25", 0, 2.5),
        ("draw it clip none as a\nset a.Upper-arm.turn-x 60", 0, 1.5),
    ] {
        for file in ["a.gltf", "a.flym"] {
            let project =
                film(files.clone(), &format!("size 600 1080\nbackground none\nuse {file} as it\nscale 100\n{script}"));
            assert_close(Picture::of(&project, frame).coverage() / 1e4, area, 0.003);
        }
    }
}

/// Every value of a JSON document that is not a list or a record.
fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_spoilt_gltf_is_drawn_or_refused(place in 0..1000usize, with in prop::sample::select(vec![json!(0), json!(1), json!(3), json!(7), json!(5121), json!(4e9 as u64), json!(-1), json!(1e38), json!("VEC2"), json!(null)])) {
        let (mut document, buffer) = figure();
        let mut leaves = leaves(&mut document);
        let count = leaves.len();
        *leaves[place % count] = with;
        let mut files = figure_files(&document, &buffer);
        files.insert("film.fly".into(), b"size 16 16\ncamera 0 0 5\nuse a.gltf as it\ndraw it frame 9".into());
        match Project::open(files, "film.fly") {
            Ok(project) => prop_assert_eq!(Picture::of(&project, 0).pixels().len(), 256),
            Err(error) => prop_assert!(error.place().is_some()),
        }
    }
}

const MODEL: &str = "color tomato\nsphere 0.6\ncolor teal\nrepeat i 0 19\npolygon (/ i 10) 1 0  (/ (+ i 1) 10) 1 0.1  (/ i 10) 2 0\nend\n\
                     finish metal 1\ntexture checker\ntwist 40\ntranslate -1.5 0 0\nbox 0.5 2 0.5\n";
const VIEW: &str = "size 160 90\ncamera 1 2 7\n";

#[test]
fn a_compiled_script_draws_the_same_in_this_version_and_from_the_first() {
    let workshop = Workshop::with(MODEL);
    assert!(workshop.run("compile film.fly").status.success());
    let info: Value = serde_json::from_slice(&workshop.run("info film.flym --json").stdout).unwrap();
    assert_close(info["max"][1].as_f64().unwrap(), 2.0, 1e-6);

    let expected = render(&format!("{VIEW}{MODEL}"));
    for file in [workshop.0.path().join("film.flym"), root().join("tests/formats/1.flym")] {
        let bytes = fs::read(file).unwrap();
        let found = Picture::of(&open_with(&format!("{VIEW}use a.flym as it\ndraw it"), &[("a.flym", &bytes)]), 0);
        assert!(found.0.rgba().iter().zip(expected.0.rgba()).all(|(a, b)| a.abs_diff(*b) <= 1));
        assert!(refusal("a.flym", &bytes[..bytes.len() - 1]).contains("cut short"));
    }
}

#[test]
fn compiled_letters_of_each_version_are_those_of_the_script() {
    let expected = render(&format!("{VIEW}letters \"Fly 81\" align left spacing 0.1"));
    for name in ["1-letters.flym", "2.flym", "3.flym", "4.flym"] {
        let bytes = fs::read(root().join("tests/formats").join(name)).unwrap();
        let found = Picture::of(&open_with(&format!("{VIEW}use a.flym as it\ndraw it"), &[("a.flym", &bytes)]), 0);
        assert!(found.0.rgba().iter().zip(expected.0.rgba()).all(|(a, b)| a.abs_diff(*b) <= 1), "{name}");
    }
}
