//! STL files, binary or text.

use std::io::Cursor;

use flyby_base::asset::plain_text;
use flyby_base::{Error, Result, fail};
use flyby_mesh::{Builder, CREASE, Corner};
use flyby_model::{Model, Piece};
use glam::{Vec2, Vec3};

use crate::count_triangles;

const HEADER: usize = 80;

/// The file as the library needs it. It takes any header that starts with "solid" for text, and reads only one solid.
fn plain(bytes: &[u8]) -> Result<Vec<u8>> {
    let count = bytes.get(HEADER..).and_then(|rest| rest.first_chunk()).map(|count| u32::from_le_bytes(*count));
    // Four bytes of text would count more facets than a file can hold.
    if let Some(count) = count.filter(|count| count >> 24 == 0 && !bytes.starts_with(&[0xff, 0xfe])) {
        let room = (bytes.len() - HEADER - 4) / 50;
        if room < count as usize {
            fail!("it should have {count} facets, and has room for {room}; is it cut short?");
        }
        count_triangles(count as usize)?;
        return Ok([&[0; HEADER], &bytes[HEADER..]].concat());
    }
    let text = plain_text(bytes)?.to_lowercase();
    if !text.trim_start().starts_with("solid") {
        fail!("it is not an STL file; export it again");
    }
    if !text.trim_end().rsplit('\n').next().is_some_and(|last| last.contains("endsolid")) {
        fail!("its last line is not endsolid; is it cut short?");
    }
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    // Its normals are not used, and exporters write "nan" there for a sliver.
    let lines = lines.map(|line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
    Ok(["solid all"].into_iter().chain(lines).chain(["endsolid"]).collect::<Vec<_>>().join("\n").into())
}

pub(crate) fn read(bytes: &[u8]) -> Result<Model> {
    let mut file = Cursor::new(plain(bytes)?);
    let mut builder = Builder::default();
    let damaged = |facet: usize, error: std::io::Error| {
        Error::new(format!("facet {facet} is damaged ({error}); export it again"))
    };
    for (facet, number) in stl_io::create_stl_reader(&mut file).map_err(|error| damaged(1, error))?.zip(1..) {
        let corners = facet.map_err(|error| damaged(number, error))?.vertices;
        let corners =
            corners.map(|corner| builder.corner(Corner::new(Vec3::from(corner.0) + 0.0, Vec3::ZERO, Vec2::ZERO)));
        builder.face(&corners, &[]);
        count_triangles(number)?;
    }
    let mut model = Model::default();
    let shape = model.keep_mesh(&builder.finish(CREASE).with_flat_mapping())?;
    model.pieces.extend(shape.map(|shape| Piece::still(shape, None)));
    Ok(model)
}
