//! A geometry as bytes: six counts, then each list as it lies in memory, little-endian. Second texture coordinates
//! come last and have no count, since the first formats lack them.
//!
//! Compiled models store this, so a change to it needs a new version of their format.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use flyby_base::{Error, Result, fail};

use super::Geometry;

const _: () = assert!(cfg!(target_endian = "little"));

fn take<T: Pod>(bytes: &mut &[u8], count: u32) -> Result<Vec<T>> {
    let part = (count as usize).checked_mul(size_of::<T>()).and_then(|length| bytes.split_off(..length));
    part.map(pod_collect_to_vec).ok_or_else(|| Error::new("a mesh ends too soon"))
}

impl Geometry {
    pub fn encode(&self) -> Vec<u8> {
        let Self { vertices, triangles, colors, second_uvs, bindings, targets, guides } = self;
        let counts = [vertices.len(), triangles.len(), colors.len(), bindings.len(), guides.len(), targets.len()];
        let counts = counts.map(|count| count as u32);
        let mut lists: Vec<&[u8]> = vec![cast_slice(&counts), cast_slice(vertices), cast_slice(triangles)];
        lists.extend([cast_slice::<_, u8>(colors), cast_slice(bindings), cast_slice(guides)]);
        lists.extend(targets.iter().map(|target| cast_slice::<_, u8>(target)));
        lists.push(cast_slice(second_uvs));
        lists.concat()
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self> {
        let bytes = &mut bytes;
        let [vertices, triangles, colors, bindings, guides, targets] = take::<[u32; 6]>(bytes, 1)?[0];
        if vertices == 0 || ![colors, bindings].iter().all(|count| [0, vertices].contains(count)) {
            fail!("a mesh's lists differ in length");
        }
        let geometry = Self {
            vertices: take(bytes, vertices)?,
            triangles: take(bytes, triangles)?,
            colors: take(bytes, colors)?,
            bindings: take(bytes, bindings)?,
            guides: take(bytes, guides)?,
            targets: (0..targets).map(|_| take(bytes, vertices)).collect::<Result<_>>()?,
            second_uvs: if bytes.is_empty() { Vec::new() } else { take(bytes, vertices)? },
        };
        geometry.check().map(|()| geometry)
    }

    /// Makes sure that a geometry from a file can be drawn.
    pub fn check(&self) -> Result<()> {
        let mut indices = self.triangles.as_flattened().iter().chain(self.guides.as_flattened());
        if let Some(index) = indices.find(|&&index| index as usize >= self.vertices.len()) {
            fail!("a face uses vertex {index}, and there are only {}", self.vertices.len());
        }
        let weights = self.bindings.iter().flat_map(|binding| &binding.weights);
        let moves = self.targets.iter().flat_map(|target| cast_slice::<_, f32>(target));
        let mut numbers = cast_slice(&self.vertices)
            .iter()
            .chain(self.colors.as_flattened())
            .chain(weights)
            .chain(moves)
            .chain(self.second_uvs.as_flattened());
        if let Some(number) = numbers.find(|number: &&f32| number.is_nan() || number.abs() > 1e15) {
            fail!("a vertex holds the number {number}, and the limit is 1e15");
        }
        Ok(())
    }
}
