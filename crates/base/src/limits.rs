//! What a film may ask for. `docs/limits.md` states these for users.

/// Under a fuzzer's counters, an endless loop would take minutes to spend a whole budget.
const HURRY: u64 = if cfg!(fuzzing) { 2000 } else { 1 };

/// Pixels along either side of a frame, and of an image once it is reduced.
pub const SIDE: u32 = 8192;
/// An image as its file has it, with all its frames counted.
pub const IMAGE_SIDE: u32 = 65_535;
pub const IMAGE_PIXELS: u64 = 300_000_000;
pub const IMAGE_FRAMES: usize = 5000;
pub const FRAMES: u32 = 1_000_000;
pub const FILE_BYTES: u64 = 256 << 20;
/// An hour of stereo at 48 kHz and 24 bits.
pub const WAV_BYTES: u64 = 1000 << 20;
pub const SCRIPT_BYTES: usize = 16 << 20;
pub const LOAD_DEPTH: usize = 32;
/// Blocks inside blocks, and objects that draw objects.
pub const BLOCK_DEPTH: usize = 64;
/// Parentheses inside parentheses.
pub const LIST_DEPTH: usize = 200;
/// Symbols defined through other symbols.
pub const SYMBOL_DEPTH: usize = 64;
/// Commands run while a script is read.
pub const COMMANDS: u64 = 2_000_000 / HURRY;
/// The budget for reading a script, which either its commands or its Scheme instructions can use up alone.
pub const SCRIPT_STEPS: u64 = 200_000_000 / HURRY;
pub const SCRIPT_MEMORY: u64 = 1024 << 20;
/// The budget of a frame, for all that can be foreseen of its rendering.
pub const FRAME_WORK: u64 = 2_000_000_000;
pub const FRAME_MEMORY: u64 = 1536 << 20;
/// The ends of shots are evaluated as a script is read, to find mistakes early, until this many steps are spent.
pub const CHECK_STEPS: u64 = 60_000_000 / HURRY;
/// Likewise, images are decoded whole as they are brought in, up to this many pixels.
pub const CHECKED_PIXELS: u64 = 200_000_000;
/// Commands run and symbols read for one frame.
pub const FRAME_STEPS: u64 = 10_000_000 / HURRY.isqrt();
pub const PASSES: usize = 20_000;
pub const SOLIDS: usize = 200_000;
/// The most triangles in one model file, and in one frame with every copy counted.
pub const MESH_TRIANGLES: usize = 5_000_000;
pub const FRAME_TRIANGLES: usize = 20_000_000;
/// The most lines and points in one model file.
pub const MESH_WIRES: usize = 2_000_000;
/// Of an HDR or EXR file. It is enough for a panorama 16,384 wide.
pub const RADIANCE_PIXELS: u64 = 140_000_000;
pub const PATCHES: usize = 100_000;
/// The most cells along a side of a terrain.
pub const TERRAIN_CELLS: u32 = 1500;
/// The most points of one polygon, profile, outline or line.
pub const POINTS: usize = 10_000;
/// Bends and twists inside each other.
pub const WARPS: usize = 8;
/// Transparent surfaces behind each other. Any more are not seen.
pub const CLEAR_LAYERS: usize = 64;
pub const SAMPLES: u32 = 1024;
pub const BODIES: usize = 200;
pub const SHOTS: usize = 10_000;
pub const LAYERS: usize = 1000;
pub const PUSHES: usize = 10_000;
pub const LIGHTS: usize = 16;
pub const TEXT_CHARACTERS: usize = 10_000;
/// What a script prints.
pub const OUTPUT_BYTES: usize = 64 << 20;
/// Scheme instructions run for one reading of the script, or for one console entry.
pub const SCHEME_STEPS: u64 = 1_000_000_000 / HURRY;
pub const SCHEME_BYTES: usize = 256 << 20;
/// Scheme calls that are not tail calls, inside each other.
pub const SCHEME_CALLS: usize = 1_000_000;
/// Scheme code inside code, once its macros are expanded.
pub const CODE_DEPTH: usize = 400;
/// The work of expanding the macros of one top-level form.
pub const EXPANSION_STEPS: usize = 5_000_000;
pub const CUSTOM_COMMANDS: usize = 1000;
pub const CALLBACKS: usize = 100;
/// A `.flyby` file, once expanded.
pub const BUNDLE_BYTES: u64 = 1 << 30;
pub const BUNDLE_FILES: usize = 10_000;
/// The most strokes in one cel.
pub const STROKES: usize = 5000;
pub const CEL_POINTS: usize = 500_000;
pub const BUCKETS: usize = 200;
/// Of the strokes of a drawing that has buckets.
pub const CROSSINGS: usize = 100_000;
/// The most poses in one sequence.
pub const POSES: usize = 10_000;
/// The cels of a pose, and the sequences alongside one.
pub const PARTS: usize = 64;
/// The most atoms in one molecule, and in one frame with every copy counted.
pub const ATOMS: usize = 1_000_000;
pub const FRAME_ATOMS: usize = 4_000_000;
/// The most copies in one biological assembly.
pub const COPIES: usize = 10_000;
pub const BASES: usize = 5000;
/// The most modules in one simulation.
pub const MODULES: usize = 4000;
/// Its steps times the modules that each touches.
pub const SIMULATION_WORK: u64 = 200_000_000 / HURRY;
pub const OVERLAYS: usize = 1000;
pub const SOUNDS: usize = 200;
/// Of an off-screen picture, and of a frame that is filtered.
pub const PICTURE_PIXELS: usize = 4096 * 4096;
/// Pictures in one frame, and pictures that use pictures.
pub const PICTURES: usize = 200;
pub const PICTURE_DEPTH: usize = 16;
pub const SPOTS: u32 = 100_000;
pub const CURVE_POINTS: usize = 1_000_000;
pub const TABLE_CELLS: usize = 2_000_000;
/// In one file.
pub const SUBTITLES: usize = 20_000;
/// The entrances, exits and other acts of one shot.
pub const ACTS: usize = 5000;
/// The most cells along a side of a surface.
pub const SURFACE_CELLS: u32 = 400;
pub const CONTROLS: usize = 1000;
/// Commands that one entry of a tool or the listener issues.
pub const ISSUED: usize = 10_000;

pub fn holds_picture(width: u32, height: u32) -> bool {
    [width, height].iter().all(|side| (1..=SIDE).contains(side)) && (width * height) as usize <= PICTURE_PIXELS
}
