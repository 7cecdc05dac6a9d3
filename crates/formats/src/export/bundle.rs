//! `.flyby` files.

use std::io::{Cursor, Write};

use flyby_base::asset::{FORMAT, MANIFEST};
use flyby_base::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// The same files give the same bytes.
pub fn pack<'a>(files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(MANIFEST, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))?;
        writeln!(archive, "{{\"format\": {FORMAT}}}")?;
        for (path, bytes) in files.filter(|(path, _)| *path != MANIFEST) {
            // Large files are stored as they are: they are mostly compressed already, and none can look like a bomb.
            let method = if bytes.len() < 1 << 20 { CompressionMethod::Deflated } else { CompressionMethod::Stored };
            archive.start_file(path, SimpleFileOptions::DEFAULT.compression_method(method))?;
            archive.write_all(bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|error| Error::new(format!("the project cannot be packed: {error}")))
}
