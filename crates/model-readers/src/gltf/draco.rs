//! Primitives that Draco has compressed.

use draco_core::{DecodeLimits, DecoderBuffer, ErrorKind, Mesh, MeshDecoder};
use flyby_base::{Result, fail, limits};
use serde_json::Value;

use super::damaged;
use super::data::{Data, Numbers};
use super::schema::{Accessor, Primitive, index};

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";
const MOST_BYTES: u64 = 600 << 20;

pub(super) struct Unpacked<'a> {
    mesh: Mesh,
    /// The number that each attribute has in the mesh.
    attributes: &'a Value,
}

impl<'a> Unpacked<'a> {
    /// `None` if the primitive is not compressed.
    pub fn of(primitive: &'a Primitive, data: &mut Data) -> Result<Option<Self>> {
        let own = &primitive.extensions[EXTENSION];
        let Some(view) = index(&own["bufferView"]) else { return Ok(None) };
        let bytes = data.view(view)?;
        let most = limits::MESH_TRIANGLES as u64;
        let bounds =
            DecodeLimits::default().with_max_faces(most).with_max_points(3 * most).with_max_decoded_bytes(MOST_BYTES);
        let mut mesh = Mesh::new();
        match MeshDecoder::new().decode(&mut DecoderBuffer::new(&bytes).with_limits(bounds), &mut mesh) {
            Ok(()) => Ok(Some(Self { mesh, attributes: &own["attributes"] })),
            Err(error) if error.kind() == ErrorKind::LimitExceeded => {
                fail!("it has more than {most} triangles; simplify it")
            }
            Err(error) => Err(damaged(format!("its Draco data cannot be unpacked: {error}"))),
        }
    }

    /// `None` for a cloud of points.
    pub fn indices(&self) -> Option<Vec<u32>> {
        let faces = self.mesh.faces();
        (!faces.is_empty()).then(|| faces.iter().flatten().map(|corner| corner.0).collect())
    }

    /// `None` for an attribute that is stored as usual.
    pub fn attribute(&self, name: &str, accessor: &Accessor, data: &mut Data) -> Result<Option<Numbers>> {
        let id = index(&self.attributes[name]).and_then(|id| u32::try_from(id).ok());
        let Some(attribute) = id.and_then(|id| self.mesh.attribute_by_unique_id(id)) else { return Ok(None) };
        let width = accessor.width()?;
        data.spend(self.mesh.num_points().saturating_mul(width))?;
        let mut values = attribute.read_f32s(self.mesh.num_points(), width);
        accessor.normalise(&mut values);
        Ok(Some(Numbers { values, width }))
    }
}
