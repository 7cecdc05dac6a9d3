//! glTF as it is found: compressed, with the extensions of materials, and with all that the specification allows.

use std::fs;

use flyby::{Compiled, Project};
use serde_json::{Value, json};

use crate::support::{Picture, assert_close, folder, open_with, png, root, shared};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A square 2 wide that faces +z, with a map that is red on the left and blue on the right. `changes` are merged in.
fn square(changes: Value) -> Value {
    let accessor = |offset: usize, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 4 });
    let mut document = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "buffers": [{ "uri": "a.bin", "byteLength": 80 }], "bufferViews": [{ "buffer": 0, "byteLength": 80 }],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2")],
        "meshes": [{ "primitives": [{ "mode": 5, "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "images": [{ "uri": "a.png" }], "textures": [{ "source": 0 }],
        "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 }, "extensions": { "KHR_materials_specular": { "specularFactor": 0 } } }],
    });
    merge(&mut document, changes);
    document
}

fn merge(into: &mut Value, changes: Value) {
    match (into, changes) {
        (Value::Object(own), Value::Object(fields)) => {
            fields.into_iter().for_each(|(name, value)| merge(own.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(own), Value::Array(items)) if items.iter().all(Value::is_object) => {
            own.resize(own.len().max(items.len()), Value::Null);
            own.iter_mut().zip(items).for_each(|(own, item)| merge(own, item));
        }
        (into, changes) => *into = changes,
    }
}

fn material(own: Value) -> Value {
    json!({ "materials": [own] })
}

fn textured() -> Value {
    material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }))
}

fn opened(document: &Value, lines: &str) -> Result<Project, flyby::Error> {
    let corners = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0f32];
    let numbers = corners.into_iter().chain([0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    let buffer: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    let script = format!("size 108 108\nbackground none\nuse a.gltf as it\n{lines}");
    let image = png(4, 4, |x, _| if x < 2 { RED } else { BLUE });
    let text = document.to_string();
    let mut files =
        folder(&[("film.fly", script.as_bytes()), ("a.gltf", text.as_bytes()), ("a.bin", &buffer), ("a.png", &image)]);
    let project = Project::open(files.clone(), "film.fly")?;
    // Whatever a file says must last through compiling.
    files.insert("a.flym".into(), Compiled::of(files.clone(), "a.gltf")?.bytes);
    files.insert("film.fly".into(), script.replace("a.gltf", "a.flym").into());
    assert!(Picture::of(&project, 0) == Picture::of(&Project::open(files, "film.fly")?, 0));
    Ok(project)
}

fn drawn(changes: Value, lines: &str) -> Picture {
    Picture::of(&opened(&square(changes), lines).unwrap_or_else(|error| panic!("{error:#}")), 0)
}

const LIT: &str = "light sun 0 0 1\nscale 400\ndraw it";
const DARK: &str = "light sun 0 0 -1\nscale 400\ndraw it";

fn sides(picture: &Picture) -> [[u8; 3]; 2] {
    [-200.0, 200.0].map(|x| picture.at(x, 0.0)[..3].try_into().unwrap())
}

#[test]
fn compressed_files_draw_as_the_file_that_they_were_made_from() {
    let dome = |name: &str| {
        let bytes = fs::read(root().join("tests/models").join(name).with_extension("glb")).unwrap();
        let project = open_with("size 96 96\nuse a.glb as it\ncamera 1 1 4\ndraw it frame 8", &[("a.glb", &bytes)]);
        assert!(project.warnings().is_empty(), "{name}: {}", project.warnings()[0]);
        Picture::of(&project, 0)
    };
    let plain = dome("plain");
    for (name, most) in [("draco", 0.2), ("quantised", 0.2), ("meshopt", 0.2), ("uastc", 0.5), ("etc1s", 1.5)] {
        let apart: f64 = dome(name).0.rgba().iter().zip(plain.0.rgba()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
        assert!(apart / (96.0 * 96.0 * 3.0) < most, "{name}: {apart}");
    }
}

#[test]
fn a_spoilt_compressed_file_is_drawn_or_refused() {
    let mut random = fastrand::Rng::with_seed(1981);
    for name in ["draco", "meshopt", "uastc", "etc1s"] {
        let whole = fs::read(root().join("tests/models").join(name).with_extension("glb")).unwrap();
        let data = 28 + u32::from_le_bytes(whole[12..16].try_into().unwrap()) as usize;
        for _ in 0..150 {
            let mut bytes = whole.clone();
            bytes[random.usize(data..whole.len())] = random.u8(..);
            let script = b"size 8 8\ncamera 0 0 4\nlight sun 0 0 1\nuse a.glb as it\ndraw it";
            match Project::open(folder(&[("film.fly", script), ("a.glb", &bytes)]), "film.fly") {
                Ok(project) => assert_eq!(Picture::of(&project, 0).pixels().len(), 64),
                Err(error) => assert!(error.to_string().contains("a.glb"), "{error}"),
            }
        }
    }
}

#[test]
fn maps_colour_glow_and_shade_a_surface() {
    assert_eq!(sides(&drawn(textured(), LIT)), [RED, BLUE]);
    let glowing = material(json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 0 } }));
    assert_eq!(sides(&drawn(glowing, DARK)), [RED, BLUE]);
    let glossy = json!({ "diffuseTexture": { "index": 0 }, "specularFactor": [0, 0, 0] });
    let glossy = material(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": glossy } }));
    assert_eq!(sides(&drawn(glossy, LIT)), [RED, BLUE]);

    // Its red is the share of the sky that is seen, and it leaves lamps alone.
    let hidden = || material(json!({ "occlusionTexture": { "index": 0, "strength": 0.5 } }));
    let under_sky = drawn(hidden(), "light sky\nscale 400\ndraw it");
    assert_close(under_sky.light_at(200.0, 0.0) / under_sky.light_at(-200.0, 0.0), 0.5, 0.01);
    assert_eq!(sides(&drawn(hidden(), LIT)), [[255; 3]; 2]);
}

#[test]
fn webp_images_are_read() {
    let mut webp = std::io::Cursor::new(Vec::new());
    let halves = image::RgbImage::from_fn(4, 4, |x, _| if x < 2 { BLUE } else { RED }.into());
    halves.write_to(&mut webp, image::ImageFormat::WebP).unwrap();
    let mut document = square(textured());
    document["extensionsRequired"] = json!(["EXT_texture_webp"]);
    document["textures"] = json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }]);
    let escaped: String = webp.get_ref().iter().map(|byte| format!("%{byte:02x}")).collect();
    document["images"][0]["uri"] = format!("data:image/webp,{escaped}").into();
    assert_eq!(sides(&Picture::of(&opened(&document, LIT).unwrap(), 0)), [BLUE, RED]);
}

#[test]
fn a_texture_is_moved_wrapped_and_filtered_as_its_file_says() {
    let with = |placing: Value, sampler: Value| {
        let slot = json!({ "index": 0, "extensions": { "KHR_texture_transform": placing } });
        let mut changes = material(json!({ "pbrMetallicRoughness": { "baseColorTexture": slot } }));
        merge(&mut changes, json!({ "textures": [{ "sampler": 0 }], "samplers": [sampler] }));
        drawn(changes, LIT)
    };
    assert_eq!(sides(&with(json!({ "offset": [0.5, 0] }), json!({}))), [BLUE, RED]);
    assert_eq!(sides(&with(json!({ "offset": [0.5, 0] }), json!({ "wrapS": 33071 }))), [BLUE, BLUE]);
    assert_eq!(sides(&with(json!({ "offset": [1, 0] }), json!({ "wrapS": 33648 }))), [BLUE, RED]);
    // A quarter turn takes u to the old v, which runs down.
    let turned = with(json!({ "rotation": std::f64::consts::FRAC_PI_2 }), json!({}));
    assert_eq!([turned.at(0.0, 200.0), turned.at(0.0, -200.0)], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    assert_eq!(with(json!({}), json!({ "magFilter": 9728 })).at(-25.0, 0.0), [255, 0, 0, 255]);
    assert!(with(json!({}), json!({})).at(-25.0, 0.0)[2] > 100);
}

#[test]
fn a_face_has_one_side_unless_it_is_given_two() {
    let area = |changes: Value, moves: &str| drawn(changes, &format!("{moves}\n{LIT}")).coverage();
    assert_close(area(json!({}), "rotate 180 y"), 0.0, 0.0);
    assert_close(area(json!({}), "scale -1 1 1"), 6400.0, 1.0);
    assert_close(area(material(json!({ "doubleSided": true })), "rotate 180 y"), 6400.0, 1.0);
}

#[test]
fn glass_shows_what_is_behind_it_in_its_own_colour() {
    let glass = json!({ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 1], "roughnessFactor": 0 },
        "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } });
    for samples in [1, 4] {
        let picture = drawn(material(glass.clone()), &format!("samples {samples}\n{DARK}\ncard 1 1 at 0 0 -1"));
        assert_eq!(picture.at(0.0, 0.0), [255, 188, 0, 255]);
    }
}

#[test]
fn a_clear_coat_mirrors_four_hundredths() {
    let coated = json!({ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] },
        "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1 } } });
    assert_close(
        drawn(material(coated), "light sky\nrotate -10 x\nscale 400\ndraw it").light_at(0.0, 0.0),
        0.04,
        0.002,
    );
}

#[test]
fn lines_and_points_are_drawn() {
    let as_mode = |mode: u32| drawn(json!({ "meshes": [{ "primitives": [{ "mode": mode }] }] }), LIT);
    let is_covered = |picture: &Picture, x: f64, y: f64| [-5.0, 5.0].iter().any(|by| picture.at(x + by, y + by)[3] > 0);
    let [points, lines, strip] = [0, 1, 3].map(as_mode);
    assert!(is_covered(&points, 400.0, 400.0) && !is_covered(&points, 0.0, 400.0));
    assert!(is_covered(&lines, 0.0, 400.0) && !is_covered(&lines, 0.0, 0.0));
    assert!(is_covered(&strip, 0.0, 0.0) && !is_covered(&strip, 200.0, 200.0));
}

#[test]
fn a_models_own_camera_and_lights_are_used() {
    let equipped = json!({
        "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{}, { "camera": 0, "translation": [0, 0, 4], "extensions": { "KHR_lights_punctual": { "light": 0 } } }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": std::f64::consts::FRAC_PI_2, "znear": 0.1 } }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "color": [1, 0, 0], "intensity": 500 }] } },
    });
    let picture = drawn(equipped.clone(), "model-camera it\ndraw it");
    assert_close(picture.coverage(), 27.0 * 27.0, 1.0);
    assert!(picture.at(0.0, 0.0)[0] - picture.at(0.0, 0.0)[1] > 70, "{:?}", picture.at(0.0, 0.0));
    let unlit = drawn(equipped, "model-camera it\ndraw it lights off").at(0.0, 0.0);
    assert!(unlit[0].abs_diff(unlit[1]) < 8);
    assert!(
        opened(&square(json!({})), "model-camera it\ndraw it").err().unwrap().to_string().contains("has no camera")
    );
}

#[test]
fn what_the_specification_allows_is_never_damaged() {
    let mut no_scenes = square(json!({}));
    no_scenes.as_object_mut().unwrap().remove("scenes");
    for document in [
        no_scenes,
        square(json!({ "scenes": [{}, {}] })),
        square(json!({ "extensionsUsed": ["ACME_sparkle"], "nodes": [{ "extensions": { "ACME_sparkle": 3 } }] })),
        square(json!({ "nodes": [{ "mesh": 0.0, "name": "", "extras": [null] }] })),
        square(
            json!({ "meshes": [{ "primitives": [{ "attributes": { "_HEAT": 1 } }, { "attributes": { "TEXCOORD_0": 1 } }] }] }),
        ),
        square(json!({ "textures": [{}, {}], "materials": [{ "emissiveTexture": { "index": 1 } }] })),
        square(json!({ "accessors": [{}, {}, { "componentType": 5126, "type": "VEC3", "count": 4 }],
            "meshes": [{ "primitives": [{ "targets": [{ "POSITION": 2 }] }] }] })),
        square(json!({ "asset": { "version": "2.1", "minVersion": "2.0" } })),
    ] {
        let project = opened(&document, LIT).unwrap_or_else(|error| panic!("{error:#} in {document}"));
        assert_close(Picture::of(&project, 0).coverage(), 6400.0, 1.0);
    }
    let needy = square(json!({ "extensionsRequired": ["ACME_sparkle"] }));
    assert!(opened(&needy, LIT).err().unwrap().to_string().contains("ACME_sparkle"));
}

#[test]
fn an_oversized_model_is_refused_before_it_is_read() {
    let mut document = square(json!({ "accessors": [{ "count": 4_000_000_000u32 }] }));
    document["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    let message = opened(&document, LIT).err().unwrap().to_string();
    assert!(message.contains("a.gltf") && message.contains("more than"), "{message}");
}

#[test]
fn the_recorded_cases_come_out_as_in_three_js() {
    let case = |name: &str, frame: u32| {
        let entries = fs::read_dir(shared(&format!("cases/gltf-{name}"))?).unwrap().map(Result::unwrap);
        let files = entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap()));
        let mut project = Project::open(files.collect::<std::collections::BTreeMap<_, _>>(), "film.fly").unwrap();
        project.set_size(192, 108).unwrap();
        Some(Picture::of(&project, frame))
    };
    let is_red = |[red, green, blue, _]: [u8; 4]| red > 190 && green < 100 && blue < 100;
    let is_blue = |[red, green, blue, _]: [u8; 4]| blue > 190 && green < 100 && red < 100;
    for name in ["draco", "webp", "spec-gloss", "emissive"] {
        let Some(picture) = case(name, 0) else { return };
        let halves = [-150.0, 150.0].map(|x| picture.at(x, 0.0));
        assert!(halves.into_iter().any(is_red) && halves.into_iter().any(is_blue), "{name}: {halves:?}");
    }
    assert!(is_red(case("glass", 0).unwrap().at(0.0, 0.0)));
    let nearest = case("nearest", 0).unwrap();
    assert!(is_red(nearest.at(-60.0, 60.0)) && is_blue(nearest.at(30.0, 60.0)));
    assert!(case("empty-scene", 0).unwrap().at(0.0, 0.0)[1] > 200);
    // The photograph's sky is on its left, as it is stored.
    let photograph = case("exif", 0).unwrap();
    assert!(photograph.at(-270.0, -200.0)[2] > photograph.at(270.0, 250.0)[2] + 60);
    let [start, later] = [0, 12].map(|frame| case("three-clips", frame).unwrap());
    for third in [-720..-240, -240..240, 240..720] {
        let column =
            |x: i32| (-50..50).any(|y| start.at(x.into(), f64::from(y * 10)) != later.at(x.into(), f64::from(y * 10)));
        assert!(third.step_by(10).any(column));
    }
}
