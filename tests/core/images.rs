//! Images as cameras and other programs save them.

use std::io::Cursor;

use flyby::Project;
use image::codecs::gif::GifEncoder;
use image::codecs::png::PngEncoder;
use image::{Delay, ExtendedColorType, Frame, ImageEncoder, ImageFormat, RgbImage, RgbaImage};

use crate::support::{Picture, folder, open_with, shared};

fn shown(name: &str, file: &[u8]) -> Project {
    open_with(&format!("size 108 108\nfps 10\nuse {name} as a\nshot one 9\ndraw a fit"), &[(name, file)])
}

fn refusal(name: &str, file: &[u8]) -> String {
    let files = folder(&[("film.fly", format!("use {name} as a").as_bytes()), (name, file)]);
    Project::open(files, "film.fly").err().unwrap().to_string()
}

/// Red at its left, and blue at its right.
fn halves(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let image = RgbImage::from_fn(width, height, |x, _| if x < width / 2 { [255, 0, 0] } else { [0, 0, 255] }.into());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[track_caller]
fn assert_color(found: [u8; 4], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3), "{found:?} is not {expected:?}");
}

/// An ICC profile of these primaries, under D50, and this gamma.
fn profile(primaries: [[f64; 3]; 3], gamma: f64) -> Vec<u8> {
    let fixed = |values: [f64; 3]| values.map(|value| ((value * 65536.0).round() as i32).to_be_bytes()).concat();
    let xyz = |values| [b"XYZ \0\0\0\0", &fixed(values)[..]].concat();
    let curve = [&b"curv\0\0\0\0\0\0\0\x01"[..], &((gamma * 256.0).round() as u16).to_be_bytes(), &[0; 6]].concat();
    let white = [0.9642, 1.0, 0.8249];
    let [red, green, blue] = primaries.map(xyz);
    let names = [b"rXYZ", b"gXYZ", b"bXYZ", b"wtpt", b"rTRC", b"gTRC", b"bTRC"];
    let tags = [red, green, blue, xyz(white), curve.clone(), curve.clone(), curve];
    let mut file = vec![0; 128];
    file[8] = 2;
    file[12..24].copy_from_slice(b"mntrRGB XYZ ");
    file[36..40].copy_from_slice(b"acsp");
    file[68..80].copy_from_slice(&fixed(white));
    file.extend(7u32.to_be_bytes());
    for (name, index) in names.into_iter().zip(0u32..) {
        file.extend([*name, (216 + 20 * index).to_be_bytes(), 20u32.to_be_bytes()].concat());
    }
    file.extend(tags.concat());
    let length = (file.len() as u32).to_be_bytes();
    file[..4].copy_from_slice(&length);
    file
}

#[test]
fn a_colour_profile_is_followed() {
    // In Adobe RGB (1998), sRGB's red is 219, 0, 0 and its green is 144, 255, 60.
    let adobe = [[0.60974, 0.31111, 0.01947], [0.20528, 0.62567, 0.06087], [0.14919, 0.06322, 0.74457]];
    for (stored, expected) in [([219, 0, 0], [255, 0, 0]), ([144, 255, 60], [0, 255, 0]), ([127; 3], [128; 3])] {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        encoder.set_icc_profile(profile(adobe, 2.2)).unwrap();
        encoder.write_image(&stored, 1, 1, ExtendedColorType::Rgb8).unwrap();
        assert_color(Picture::of(&shown("a.png", &file), 0).at(0.0, 0.0), expected);
    }
    let Some(case) = shared("cases/display-p3") else { return };
    let paths = std::fs::read_dir(case).unwrap().map(|entry| entry.unwrap().path());
    let photograph = paths.into_iter().find(|path| path.extension().unwrap() != "fly").unwrap();
    let name = photograph.file_name().unwrap().to_str().unwrap();
    assert_color(Picture::of(&shown(name, &std::fs::read(&photograph).unwrap()), 0).at(-200.0, 0.0), [255, 0, 0]);
}

#[test]
fn webp_and_gif_are_read_whatever_their_names_say() {
    for (name, format) in [("a.webp", ImageFormat::WebP), ("a.gif", ImageFormat::Gif), ("a.jpg", ImageFormat::WebP)] {
        let file = halves(16, 16, format);
        let picture = Picture::of(&shown(name, &file), 0);
        assert_color(picture.at(-300.0, 0.0), [255, 0, 0]);
        assert_color(picture.at(300.0, 0.0), [0, 0, 255]);
        assert!(refusal(name, &file[..file.len() / 2]).contains("damaged"), "{name}");
    }
}

#[test]
fn an_animated_gif_plays_at_its_own_pace_and_loops() {
    let mut file = Vec::new();
    let frame = |color: [u8; 4], milliseconds| {
        Frame::from_parts(RgbaImage::from_pixel(4, 4, color.into()), 0, 0, Delay::from_numer_denom_ms(milliseconds, 1))
    };
    GifEncoder::new(&mut file).encode_frames([frame([255, 0, 0, 255], 100), frame([0, 0, 255, 255], 300)]).unwrap();
    let film = shown("a.gif", &file);
    let reds: Vec<u8> = (0..9).map(|frame| Picture::of(&film, frame).at(0.0, 0.0)[0] / 255).collect();
    assert_eq!(reds, [1, 0, 0, 0, 1, 0, 0, 0, 1]);
}

#[test]
fn a_very_wide_image_is_reduced_and_keeps_its_size() {
    for (name, format) in [("a.png", ImageFormat::Png), ("a.jpg", ImageFormat::Jpeg), ("a.gif", ImageFormat::Gif)] {
        let script = format!("size 1080 1080\nbackground none\nuse {name} as a\nscale 0.05 1 1\ndraw a");
        let picture = Picture::of(&open_with(&script, &[(name, &halves(16_400, 40, format))]), 0);
        assert_eq!(picture.bounds(), [-410.0, -20.0, 410.0, 20.0], "{name}");
        assert_color(picture.at(-5.0, 0.0), [255, 0, 0]);
        assert_color(picture.at(5.0, 0.0), [0, 0, 255]);
    }
}

#[test]
fn heic_is_told_how_to_convert_whatever_its_name() {
    for name in ["IMG_1.HEIC", "a.jpg"] {
        let told = refusal(name, b"\0\0\0\x18ftypheic\0\0\0\0mif1heic");
        assert!(told.contains("HEIC photograph") && told.contains("convert it to JPEG"), "{told}");
    }
}

#[test]
fn a_jpeg_that_is_cut_short_is_named() {
    let file = halves(256, 256, ImageFormat::Jpeg);
    assert!(shown("a.jpg", &[&file[..], b"\xff\xda and a film"].concat()).warnings().is_empty());
    assert!(shown("a.jpg", &file[..file.len() - 300]).warnings()[0].message().contains("cut short"));
}
