//! Records and constants that are declared once, in Rust, and written out as WGSL for the shaders that read them.

use std::fmt::Write;

use flyby_picture::Quad;
use flyby_picture::lanes::{LaneMap, Lanes, Lanes3};
use glam::{Affine3A, DVec3, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4};

/// The words in an entry of the heap of shapes, and in the alignment of a record.
pub const ROW: usize = 4;

/// A value that is laid out as WGSL lays it out in a uniform buffer. Sizes are in words of 32 bits.
pub trait Field {
    const ALIGN: usize;
    const WORDS: usize;

    fn type_name() -> String;

    fn declare(_declarations: &mut Declarations) {}

    fn write(&self, words: &mut [u32]);

    /// An expression that makes it from rows named w0, w1 and so on.
    fn read(offset: usize) -> String;
}

macro_rules! plain_fields {
    ($($kind:ty: $name:literal, $words:literal, $align:literal;)*) => {$(
        impl Field for $kind {
            const ALIGN: usize = $align;
            const WORDS: usize = $words;

            fn type_name() -> String {
                $name.into()
            }

            fn write(&self, words: &mut [u32]) {
                words[..$words].copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(self)));
            }

            fn read(offset: usize) -> String {
                format!("bitcast<{}>(w{}.{})", $name, offset / ROW, &"xyzw"[offset % ROW..][..$words])
            }
        }
    )*};
}

plain_fields! {
    f32: "f32", 1, 1;
    u32: "u32", 1, 1;
    Vec2: "vec2f", 2, 2;
    UVec2: "vec2u", 2, 2;
    Vec3: "vec3f", 3, 4;
    Vec4: "vec4f", 4, 4;
    glam::UVec4: "vec4u", 4, 4;
}

/// An expression that joins so many values, which lie a row apart.
fn rows_of<Part: Field>(name: &str, offset: usize, count: usize) -> String {
    let parts: Vec<String> = (0..count).map(|index| Part::read(offset + index * ROW)).collect();
    format!("{name}({})", parts.join(", "))
}

impl<Part: Field, const COUNT: usize> Field for [Part; COUNT] {
    const ALIGN: usize = ROW;
    const WORDS: usize = {
        assert!(Part::ALIGN == ROW && Part::WORDS <= ROW, "each part of an array must fill one row");
        ROW * COUNT
    };

    fn type_name() -> String {
        format!("array<{}, {COUNT}>", Part::type_name())
    }

    fn write(&self, words: &mut [u32]) {
        self.iter().zip(words.chunks_mut(ROW)).for_each(|(part, row)| part.write(row));
    }

    fn read(offset: usize) -> String {
        rows_of::<Part>("array", offset, COUNT)
    }
}

impl Field for Mat3 {
    const ALIGN: usize = ROW;
    const WORDS: usize = 3 * ROW;

    fn type_name() -> String {
        "mat3x3f".into()
    }

    fn write(&self, words: &mut [u32]) {
        [self.x_axis, self.y_axis, self.z_axis].write(words);
    }

    fn read(offset: usize) -> String {
        rows_of::<Vec3>("mat3x3f", offset, 3)
    }
}

/// It is held as its three rows, which takes a row less than its four columns would.
impl Field for Affine3A {
    const ALIGN: usize = ROW;
    const WORDS: usize = 3 * ROW;

    fn type_name() -> String {
        "mat3x4f".into()
    }

    fn write(&self, words: &mut [u32]) {
        [0, 1, 2].map(|row| Mat4::from(*self).row(row)).write(words);
    }

    fn read(offset: usize) -> String {
        rows_of::<Vec4>("mat3x4f", offset, 3)
    }
}

/// Declares structs that shaders read.
macro_rules! records {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        $visibility struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        impl $crate::record::Field for $name {
            const ALIGN: usize = $crate::record::ROW;
            const WORDS: usize = {
                let mut end = 0usize;
                $(end = end.next_multiple_of(<$kind as $crate::record::Field>::ALIGN)
                    + <$kind as $crate::record::Field>::WORDS;)*
                end.next_multiple_of($crate::record::ROW)
            };

            fn type_name() -> String {
                stringify!($name).into()
            }

            fn declare(declarations: &mut $crate::record::Declarations) {
                let fields = [$((stringify!($field), declarations.type_of::<$kind>())),*];
                declarations.structure(stringify!($name), &fields);
            }

            fn write(&self, words: &mut [u32]) {
                let mut end = 0;
                $($crate::record::Field::write(&self.$field, &mut words[$crate::record::place::<$kind>(&mut end)..]);)*
            }

            fn read(offset: usize) -> String {
                let mut end = offset;
                let fields = [$(<$kind as $crate::record::Field>::read($crate::record::place::<$kind>(&mut end))),*];
                format!("{}({})", stringify!($name), fields.join(", "))
            }
        }
    )*};
}

/// Gives the offset of the next field, and moves `end` past it.
pub fn place<Kind: Field>(end: &mut usize) -> usize {
    let start = end.next_multiple_of(Kind::ALIGN);
    *end = start + Kind::WORDS;
    start
}

/// The words of some records, one after the other.
pub fn words_of<Record: Field>(records: impl IntoIterator<Item = Record>) -> Vec<u32> {
    let mut words = Vec::new();
    for record in records {
        let start = words.len();
        words.resize(start + Record::WORDS, 0);
        record.write(&mut words[start..]);
    }
    words
}

/// Gives Rust's constants to a shader, under their own names.
macro_rules! constants {
    ($declarations:expr; $($name:ident),* $(,)?) => {{
        $($declarations.constant(stringify!($name), $name);)*
    }};
}

/// Declares flags, each a bit from `first` on, and a function that gives them to a shader.
macro_rules! flags {
    ($declare:ident from $first:literal: $($(#[$doc:meta])* $name:ident),* $(,)?) => {
        flags!(@bits $first; $($(#[$doc])* $name)*);

        pub fn $declare(declarations: &mut $crate::record::Declarations) {
            constants!(declarations; $($name),*);
        }
    };
    (@bits $bit:expr;) => {};
    (@bits $bit:expr; $(#[$doc:meta])* $name:ident $($rest:tt)*) => {
        $(#[$doc])*
        pub const $name: u32 = 1 << $bit;
        flags!(@bits ($bit + 1); $($rest)*);
    };
}

/// Joins the flags whose conditions hold.
pub fn flags_if<const COUNT: usize>(flags: [(u32, bool); COUNT]) -> u32 {
    flags.into_iter().filter(|(_, holds)| *holds).fold(0, |all, (flag, _)| all | flag)
}

/// A constant as WGSL spells it.
pub trait Literal {
    fn spelt(self) -> String;
}

macro_rules! literals {
    ($($kind:ty: $value:ident => $spelling:expr;)*) => {$(
        impl Literal for $kind {
            fn spelt(self) -> String {
                let $value = self;
                $spelling
            }
        }
    )*};
}

literals! {
    f32: value => format!("{value:e}f");
    f64: value => (value as f32).spelt();
    i32: value => format!("{value}i");
    u32: value => format!("{value}u");
    usize: value => format!("{value}u");
    [f32; 2]: value => format!("vec2f({})", value.map(Literal::spelt).join(", "));
    [f32; 3]: value => format!("vec3f({})", value.map(Literal::spelt).join(", "));
    [f32; 4]: value => format!("vec4f({})", value.map(Literal::spelt).join(", "));
    (f32, f32): value => <[f32; 2]>::from(value).spelt();
    Vec3: value => value.to_array().spelt();
}

/// The text that goes before a shader's own.
#[derive(Default)]
pub struct Declarations {
    pub text: String,
    structs: Vec<&'static str>,
}

impl Declarations {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    pub fn constant(&mut self, name: &str, value: impl Literal) {
        self.line(format_args!("const {name} = {};", value.spelt()));
    }

    /// Declares a type, and gives its name.
    pub fn type_of<Kind: Field>(&mut self) -> String {
        Kind::declare(self);
        Kind::type_name()
    }

    pub fn structure(&mut self, name: &'static str, fields: &[(&str, String)]) {
        if !self.structs.contains(&name) {
            self.structs.push(name);
            let fields: Vec<String> = fields.iter().map(|(field, kind)| format!("{field}: {kind}")).collect();
            self.line(format_args!("struct {name} {{ @align(16) {} }}", fields.join(", ")));
        }
    }

    /// Declares the record of one draw, which its shader reads as `own`.
    pub fn own<Record: Field>(&mut self) {
        let name = self.type_of::<Record>();
        self.line(format_args!("@group(0) @binding(2) var<uniform> own: {name};"));
    }

    /// Declares a record, and a function that reads one from a list in the heap of shapes.
    pub fn stored<Record: Field>(&mut self) {
        let name = self.type_of::<Record>();
        let rows = Record::WORDS / ROW;
        self.line(format_args!("fn stored_{name}(list: u32, index: u32) -> {name} {{"));
        self.line(format_args!("    let at = list + index * {rows}u;"));
        (0..rows).for_each(|row| self.line(format_args!("    let w{row} = shapes[at + {row}u];")));
        self.line(format_args!("    return {};\n}}", Record::read(0)));
    }
}

/// The processor's renderers hold a value in all four lanes. This gives it once.
pub trait Single {
    type Value;

    fn single(&self) -> Self::Value;
}

macro_rules! singles {
    ($($kind:ty => $single:ty: $value:ident => $make:expr;)*) => {$(
        impl Single for $kind {
            type Value = $single;

            fn single(&self) -> $single {
                let $value = self;
                $make
            }
        }
    )*};
}

singles! {
    Lanes => f32: lanes => lanes.to_array()[0];
    Lanes3 => Vec3: lanes => lanes.vectors()[0];
    Quad => Vec4: quad => quad.rgb.single().extend(quad.alpha.single());
    LaneMap => Affine3A: map => {
        let [x, y, z] = map.columns.map(|column| column.single());
        Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), map.shift.single())
    };
}

/// The part of a map that moves directions.
pub fn axes(map: &LaneMap) -> Mat3 {
    map.single().matrix3.into()
}

/// A unit vector in 32 bits, or else zero.
pub fn direction(vector: DVec3) -> Vec3 {
    vector.normalize_or_zero().as_vec3()
}
