//! Blinn's first two passes: projects every primitive, and sorts it into the bands that it touches.

use flyby_mesh::{Mesh, Vertex};
use flyby_picture::BAND_ROWS;
use flyby_picture::lanes::{Each, ZERO};
use glam::{DMat4, DVec2, DVec4};

use super::item::{SceneItem, Wireframe};
use super::screen::{GUARD, NEAR, STEPS, ScreenVertex, area, clipped, divided, dot, inside, is_out_of_view, span};
use super::stencil::{COLUMNS, Window, extents};
use super::tessellate::ItemShape;
use super::view::CameraSpace;

/// A primitive goes in bins as high as one band, or this many times higher, or higher again: at most a few of them.
const LEVELS: [usize; 3] = [BAND_ROWS, BAND_ROWS << 3, BAND_ROWS << 7];
/// This stands in place of an item's number, in the entry for a loose triangle.
const LOOSE: u32 = u32::MAX;
/// An entry has its triangle's contours above this many bits for its number.
const FACE_BITS: u32 = 29;
/// A triangle that spans more columns than this is narrowed to those that it has in each band.
const WIDE: usize = 16;
const BEYOND_GUARD: u8 = 16;
const ALL_EDGES: u8 = 0b111;

#[derive(Clone, Copy)]
pub(super) struct BinnedPrimitive {
    pub item: u32,
    /// Its triangle. A quadric has 0 for its side and 1 for its caps.
    pub face: u32,
    /// A bit for each edge beyond which its surface does not go on across the screen.
    pub contours: u8,
    /// Its dots are not the corners of its face.
    pub is_clipped: bool,
    /// The first and the end of the frame's columns that it spans, and of the band's rows.
    pub columns: [u16; 2],
    pub rows: [u8; 2],
    /// A quadric or a field of blobs has the corners of its bounds in the first two.
    pub dots: [ScreenVertex; 3],
}

impl BinnedPrimitive {
    /// What it spans of the tile that has this pixel of the frame at its top left.
    #[inline(always)]
    pub fn window(&self, [left, top]: [usize; 2]) -> Window {
        let [first, end] = self.columns.each(usize::from);
        let [first_row, end_row] = self.rows.each(usize::from);
        Window { columns: first.saturating_sub(left)..(end - left).min(COLUMNS), rows: first_row..end_row, left, top }
    }
}

pub(super) struct Bins {
    /// For each level and bin, an item and a triangle of its mesh.
    levels: [Vec<Vec<[u32; 2]>>; 3],
    /// For each item, its mesh's vertices.
    dots: Vec<Vec<ScreenVertex>>,
    /// Each item that has a mesh, and those of its triangles that are in bins.
    filed: Vec<(usize, Vec<u32>)>,
    /// Quadrics, and triangles that no mesh holds: clipped ones, and those that make up lines.
    loose: Vec<BinnedPrimitive>,
    size: [i32; 2],
}

impl Bins {
    pub fn new(items: &[SceneItem], view: &CameraSpace) -> Self {
        let levels = LEVELS.each(|rows| vec![Vec::new(); (view.size.y as usize).div_ceil(rows)]);
        let size = view.size.as_ivec2().to_array();
        let mut bins = Self { levels, dots: vec![Vec::new(); items.len()], filed: Vec::new(), loose: Vec::new(), size };
        for (item, index) in items.iter().zip(0..) {
            let corners = item.body.bounds().corners(&item.pose).map(|corner| view.projection * corner.extend(1.0));
            if !corners.iter().all(|corner| corner.is_finite()) || is_out_of_view(&corners, view.size, GUARD / 4.0) {
                continue;
            }
            let projection = view.projection * DMat4::from(item.pose);
            match (&item.body, item.stroke) {
                (ItemShape::Quadric(_), _) if item.inverse.is_none() => {}
                (ItemShape::Cluster(_), _) => {}
                (ItemShape::Quadric(_) | ItemShape::Field(_), _) => bins.add_quadric(index, &corners, view),
                (ItemShape::Mesh(mesh), Some(stroke)) => bins.add_lines(index, mesh, stroke, projection, view),
                (ItemShape::Mesh(mesh), None) => bins.add_mesh(index, item, mesh, projection, view.size),
            }
        }
        bins
    }

    #[inline(always)]
    fn file(&mut self, dots: &[ScreenVertex; 3], entry: [u32; 2]) -> bool {
        let rows = span(dots.each(|dot| dot.y), self.size[1]);
        let shows = !rows.is_empty() && !span(dots.each(|dot| dot.x), self.size[0]).is_empty();
        if shows {
            let level = usize::from(rows.len() > 4 * LEVELS[0]) + usize::from(rows.len() > 4 * LEVELS[1]);
            let shift = LEVELS[level].trailing_zeros();
            self.levels[level][rows.start >> shift..=(rows.end - 1) >> shift]
                .iter_mut()
                .for_each(|bin| bin.push(entry));
        }
        shows
    }

    /// A bit for each side of the frame that a corner lies beyond, or else `BEYOND_GUARD` if it must be clipped.
    #[inline(always)]
    fn sides_beyond(&self, dot: &ScreenVertex) -> u8 {
        let [width, height] = self.size.each(|side| side * STEPS);
        let sides = u8::from(dot.x < 0)
            | u8::from(dot.y < 0) << 1
            | u8::from(dot.x > width) << 2
            | u8::from(dot.y > height) << 3;
        if dot.nearness > 0.0 { sides } else { BEYOND_GUARD }
    }

    fn add_loose(&mut self, item: u32, face: u32, dots: [ScreenVertex; 3]) {
        self.file(&dots, [LOOSE, self.loose.len() as u32]);
        self.loose.push(BinnedPrimitive {
            item,
            face,
            contours: ALL_EDGES,
            is_clipped: true,
            columns: [0; 2],
            rows: [0; 2],
            dots,
        });
    }

    fn add_mesh(&mut self, item: u32, own: &SceneItem, mesh: &Mesh, projection: DMat4, size: DVec2) {
        let swell = own.swell;
        // The sign of the area of the faces that cannot be seen.
        let back = if own.hides_inside || own.hides_backs() { own.handedness as i64 } else { 0 };
        let project = |vertex: &Vertex| {
            let position = if swell > 0.0 { vertex.position + vertex.normal * swell } else { vertex.position };
            projection * position.as_dvec3().extend(1.0)
        };
        let on_screen = |point: DVec4| match inside(point, size, GUARD).iter().all(|&by| by >= 0.0) {
            true => divided(point, size),
            false => ScreenVertex::default(),
        };
        let all: Vec<ScreenVertex> = mesh.geometry.vertices.iter().map(|vertex| on_screen(project(vertex))).collect();
        let shows = |dots: &[ScreenVertex; 3]| ![0, back].contains(&area(dots).signum());
        // The sign of each triangle's area, or `CLIPPED`. It is 0 outside the frame.
        const CLIPPED: i8 = 2;
        let sides: Vec<u8> = all.iter().map(|dot| self.sides_beyond(dot)).collect();
        let sign = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.each(|index| sides[index as usize]);
            match (a & b & c & !BEYOND_GUARD, (a | b | c) & BEYOND_GUARD) {
                (0, 0) => area(&triangle.each(|index| all[index as usize])).signum() as i8,
                (0, _) => CLIPPED,
                _ => 0,
            }
        };
        let signs: Vec<i8> = mesh.geometry.triangles.iter().map(sign).collect();
        let mut filed = Vec::new();
        let adjacency = if own.may_settle { mesh.adjacency() } else { &[] };
        for ((triangle, &sign), face) in mesh.geometry.triangles.iter().zip(&signs).zip(0..) {
            if sign == 0 || i64::from(sign) == back {
                continue;
            }
            if sign != CLIPPED {
                let beyond = adjacency.get(face as usize).unwrap_or(&[Mesh::RIM; 3]);
                let [a, b, c] = beyond.each(|other| u32::from(signs.get(other as usize) != Some(&sign)));
                let entry = [item, face | (a | b << 1 | c << 2) << FACE_BITS];
                if self.file(&triangle.each(|index| all[index as usize]), entry) {
                    filed.push(face);
                }
                continue;
            }
            let corners = triangle.each(|index| project(&mesh.geometry.vertices[index as usize]));
            if !is_out_of_view(&corners, size, 0.0) {
                let fan: Vec<ScreenVertex> =
                    clipped(&corners, size, GUARD).into_iter().map(|corner| divided(corner, size)).collect();
                for dots in fan.array_windows().skip(1).map(|&[b, c]| [fan[0], b, c]).filter(shows) {
                    self.add_loose(item, face, dots);
                }
            }
        }
        self.dots[item as usize] = all;
        self.filed.push((item as usize, filed));
    }

    fn add_quadric(&mut self, item: u32, corners: &[DVec4; 8], view: &CameraSpace) {
        const FACES: [[usize; 4]; 6] =
            [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let outline = match corners.iter().all(|corner| corner.w > NEAR) {
            true => corners.to_vec(),
            false => FACES.iter().flat_map(|face| clipped(&face.each(|at| corners[at]), view.size, GUARD)).collect(),
        };
        let dots = outline.iter().map(|&corner| divided(corner, view.size));
        let bounds = dots.map(|dot| [dot; 2]).reduce(|[min, max], [dot, _]| {
            [
                ScreenVertex { x: min.x.min(dot.x), y: min.y.min(dot.y), ..min },
                ScreenVertex { x: max.x.max(dot.x), y: max.y.max(dot.y), ..max },
            ]
        });
        if let Some([min, max]) = bounds {
            self.add_loose(item, 0, [min, max, max]);
        }
    }

    /// Each line is a thin rectangle, a little nearer than the surface that it lies on.
    fn add_lines(
        &mut self,
        item: u32,
        mesh: &Mesh,
        (stroke, width): (Wireframe, f64),
        projection: DMat4,
        view: &CameraSpace,
    ) {
        let edges = match stroke {
            Wireframe::Guides => mesh.geometry.guides.clone(),
            // The eye is what the projection takes to no place on the screen.
            Wireframe::Outline => {
                let rows = projection.transpose();
                let x = rows.x_axis;
                let y = rows.y_axis;
                let w = rows.w_axis;
                let minor = |axis| DMat4::from_cols(x, y, w, axis).determinant();
                mesh.outline(DVec4::from_array(DVec4::AXES.each(minor))).collect()
            }
        };
        let lift = if stroke == Wireframe::Outline { 4.0 } else { 3.0 };
        for (edge, face) in edges.into_iter().zip(0..) {
            let ends = edge.each(|at| projection * mesh.geometry.vertices[at as usize].position.as_dvec3().extend(1.0));
            let seen = clipped(&ends, view.size, GUARD / 4.0);
            let is_dot = edge[0] == edge[1];
            let other = |a: &DVec4| seen.iter().find(|b| *b != a || is_dot);
            let Some((&a, &b)) = seen.first().and_then(|a| Some((a, other(a)?))) else { continue };
            let [a, b] = [a, b].each(|end| end.truncate() / end.w);
            let along = (b - a).truncate().normalize_or(DVec2::X) * width / 2.0;
            let [p, q, r, s] =
                [(a, -1.0, -1.0), (a, -1.0, 1.0), (b, 1.0, 1.0), (b, 1.0, -1.0)].each(|(end, out, side)| {
                    let place = end.truncate() + along * (out * if is_dot { 1.0 } else { 0.5 }) + along.perp() * side;
                    dot(place.x, place.y, end.z + f64::from(view.nearness_step(end.z as f32, lift)))
                });
            for dots in [[p, q, r], [p, r, s]].into_iter().filter(|dots| area(dots) != 0) {
                self.add_loose(item, face, dots);
            }
        }
    }

    /// The corners on the screen of an item's mesh. There are none if it is out of view.
    pub fn vertices(&mut self, item: usize) -> &mut [ScreenVertex] {
        &mut self.dots[item]
    }

    /// Calls `take` with every primitive that shows, of the items that are wanted.
    #[inline(always)]
    pub fn each_primitive(
        &self,
        items: &[SceneItem],
        wanted: &[bool],
        mut take: impl FnMut(&SceneItem, &[ScreenVertex; 3]),
    ) {
        for primitive in self.loose.iter().filter(|primitive| wanted[primitive.item as usize]) {
            take(&items[primitive.item as usize], &primitive.dots);
        }
        for (index, run) in self.filed.iter().filter(|(index, _)| wanted[*index]) {
            let item = &items[*index];
            let all = &self.dots[*index];
            let Some(geometry) = item.body.geometry() else { continue };
            for &face in run {
                take(item, &geometry.triangles[face as usize].each(|at| all[at as usize]));
            }
        }
    }

    /// The primitives that may touch each tile of the band that starts at row `top`. An empty band has no tiles.
    pub fn in_tiles(&self, items: &[SceneItem], top: usize) -> Vec<Vec<BinnedPrimitive>> {
        let bins = [0, 1, 2].each(|level: usize| &self.levels[level][top / LEVELS[level]]);
        if bins.iter().all(|bin| bin.is_empty()) {
            return Vec::new();
        }
        let mut tiles = vec![Vec::new(); (self.size[0] as usize).div_ceil(COLUMNS)];
        let room = 16 + 2 * bins[0].len() / tiles.len();
        let mut add = |mut primitive: BinnedPrimitive| {
            let rows = span(primitive.dots.each(|dot| dot.y), self.size[1]);
            if rows.start < top + BAND_ROWS && rows.end > top {
                let mut columns = span(primitive.dots.each(|dot| dot.x), self.size[0]);
                if columns.len() > WIDE
                    && rows.len() > BAND_ROWS
                    && items[primitive.item as usize].body.geometry().is_some()
                {
                    let corners = primitive.dots.each(|dot| dot.place([0, top]));
                    let [least, most] = extents(&corners, ZERO, BAND_ROWS as f32).each(|ends| ends.to_array()[0]);
                    columns = columns.start.max(least as usize)..columns.end.min((most + 1.0) as usize);
                    if columns.is_empty() {
                        return;
                    }
                }
                primitive.rows =
                    [rows.start.saturating_sub(top), (rows.end - top).min(BAND_ROWS)].each(|row| row as u8);
                primitive.columns = [columns.start as u16, columns.end as u16];
                for tile in &mut tiles[columns.start / COLUMNS..columns.end.div_ceil(COLUMNS)] {
                    if tile.is_empty() {
                        tile.reserve(room);
                    }
                    tile.push(primitive);
                }
            }
        };
        // The triangles of a band lie all over their mesh. Fetching them in a loop of its own lets the waits overlap.
        const FETCHED: usize = 128;
        let mut triangles = Vec::new();
        let mut corners = Vec::new();
        for run in bins.into_iter().flat_map(|bin| bin.chunk_by(|a, b| a[0] == b[0])) {
            let item = run[0][0];
            let Some(geometry) = items.get(item as usize).and_then(|item| item.body.geometry()) else {
                run.iter().for_each(|&[_, index]| add(self.loose[index as usize]));
                continue;
            };
            let all = &self.dots[item as usize];
            for run in run.chunks(FETCHED) {
                triangles.clear();
                triangles.extend(run.iter().map(|[_, face]| geometry.triangles[(face % (1 << FACE_BITS)) as usize]));
                corners.clear();
                corners.extend(triangles.iter().map(|triangle| triangle.each(|index| all[index as usize])));
                for (&[_, face], &dots) in run.iter().zip(&corners) {
                    let contours = (face >> FACE_BITS) as u8;
                    let face = face % (1 << FACE_BITS);
                    add(BinnedPrimitive {
                        item,
                        face,
                        contours,
                        is_clipped: false,
                        columns: [0; 2],
                        rows: [0; 2],
                        dots,
                    });
                }
            }
        }
        tiles
    }
}
