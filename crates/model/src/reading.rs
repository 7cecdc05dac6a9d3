//! What a reader of models asks of the project. In the browser, they are in different modules, and share only bytes.

/// Answers one of the questions below, about some bytes.
pub type Host<'a> = dyn FnMut(u8, &[u8]) -> Option<Vec<u8>> + 'a;

/// The file at a path, if it is beside the model.
pub const NEIGHBOUR: u8 = 0;
/// Why an image cannot be decoded, if it cannot.
pub const IMAGE_FAULT: u8 = 1;
/// Anything, if an image looks like a normal map.
pub const IS_NORMAL_MAP: u8 = 2;
/// No answer is needed. It names something that the file has and the model does not.
pub const SKIPPED: u8 = 3;
/// A KTX2 image as a PNG, if it can be read.
pub const TRANSCODED: u8 = 4;

/// An image that starts with this is used as its texels are stored, whatever it says of its camera and its colours.
pub const AS_STORED: &[u8] = b"\x89texels\0";
