//! PLY files, and models that come in a ZIP.

use std::io::{Cursor, Write};

use flyby::{Info, Project};

use crate::support::{Picture, assert_close, folder, open_with, png};

const HEADER: &str = "ply\nformat ascii 1.0\ncomment a red square\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
    property list uchar int vertex_indices\nend_header\n";
const CORNERS: [[f32; 3]; 4] = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

fn text() -> String {
    let points: String = CORNERS.iter().map(|[x, y, z]| format!("{x} {y} {z} 200 0 50\n")).collect();
    format!("{HEADER}{points}4 0 1 2 3\n")
}

fn binary(order: &str) -> Vec<u8> {
    let word = |bytes: [u8; 4]| if order == "big" { u32::from_le_bytes(bytes).to_be_bytes() } else { bytes };
    let points =
        CORNERS.iter().flat_map(|point| point.iter().flat_map(|part| word(part.to_le_bytes())).chain([200, 0, 50]));
    let face = [4].into_iter().chain((0..4u32).flat_map(|index| word(index.to_le_bytes())));
    HEADER.replace("ascii", &format!("binary_{order}_endian")).bytes().chain(points).chain(face).collect()
}

fn project(name: &str, bytes: &[u8]) -> Project {
    let script =
        format!("size 108 108\nbackground none\nuse {name} as it\nfinish shine 0\nlight sun 0 0 1\nscale 400\ndraw it");
    open_with(&script, &[(name, bytes)])
}

fn refusal(name: &str, bytes: &[u8]) -> String {
    Info::of(folder(&[(name, bytes)]), name).err().unwrap().to_string()
}

#[test]
fn a_ply_file_reads_the_same_however_it_is_saved() {
    let texts = [text(), text().replace('\n', "\r\n"), format!("\u{feff}{}\n\n", text()), text().replace(' ', "  \t")];
    for bytes in texts.map(String::into_bytes).into_iter().chain(["little", "big"].map(binary)) {
        let picture = Picture::of(&project("a.ply", &bytes), 0);
        assert_close(picture.coverage(), 6400.0, 1.0);
        assert_eq!(picture.at(0.0, 0.0), [200, 0, 50, 255]);
    }
}

#[test]
fn a_ply_file_with_no_faces_is_a_cloud_of_points() {
    let cloud = text().replace("face 1", "face 0").replace("4 0 1 2 3\n", "");
    let picture = Picture::of(&project("a.ply", cloud.as_bytes()), 0);
    assert!(picture.coverage() > 0.0 && picture.at(0.0, 0.0)[3] == 0);
    assert_close(picture.centroid().0, 0.0, 3.0);
}

#[test]
fn a_damaged_or_oversized_ply_file_gets_its_cause() {
    for (bytes, cause) in [
        (text().replace("2 3\n", "2 9\n").into_bytes(), "vertex 9"),
        (binary("little")[..HEADER.len() + 40].to_vec(), "cut short"),
        (text().replace("face 1", "face 900000000").into_bytes(), "more than"),
        (b"solid".to_vec(), "no PLY file"),
    ] {
        let message = refusal("a.ply", &bytes);
        assert!(message.contains("a.ply") && message.contains(cause), "{message}");
    }
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        archive.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_zip_gives_its_model_with_the_images_wherever_they_lie() {
    let obj = b"mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nusemtl own\nf 1/1 2/1 3/1\n";
    let mtl = b"newmtl own\nKd 1 1 1\nKs 0 0 0\nmap_Kd C:\\work\\Wood.png\n";
    let wood = png(2, 2, |_, _| [0, 200, 0]);
    let parts = [("thing/a.obj", &obj[..]), ("thing/a.mtl", mtl), ("__MACOSX/thing/._a.obj", &[0; 400])];
    let beside = zipped(&[&parts[..], &[("thing/wood.png", &wood)]].concat());
    let nested = zipped(&[("source/thing.zip", &zipped(&parts)), ("textures/wood.png", &wood)]);
    for archive in [beside, nested] {
        let project = project("a.zip", &archive);
        assert!(project.warnings().is_empty(), "{}", project.warnings()[0]);
        assert_eq!(Picture::of(&project, 0).at(0.0, 0.0), [0, 200, 0, 255]);
    }
    assert!(refusal("a.zip", &zipped(&[("chair.fbx", b"Kaydara")])).contains("chair.fbx"));
    assert!(refusal("a.zip", &zipped(&[("a.obj", b"v 1,5 0 0")])).contains("line 1"));
    assert!(refusal("a.zip", &zipped(&parts)[..90]).contains("damaged"));
}
