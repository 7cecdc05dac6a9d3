//! A project's files: read once from the host's folder, and edited in memory.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use super::AssetId;
use crate::source::{Error, Result, Source, did_you_mean, fail, limits, quoted};

/// Where a project's files come from. Paths are relative, use `/`, and never climb out with `..`.
pub trait Folder {
    /// The bytes of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The paths of the files that lie beside `path`, to suggest when it is missing.
    fn neighbours(&self, _path: &str) -> Vec<String> {
        Vec::new()
    }
}

/// A folder held in memory.
impl Folder for BTreeMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn neighbours(&self, _path: &str) -> Vec<String> {
        self.keys().cloned().collect()
    }
}

/// One version of a file, with what has been learnt from it.
pub(crate) struct File {
    pub path: String,
    pub bytes: Arc<[u8]>,
    id: OnceCell<AssetId>,
    source: OnceCell<Arc<Source>>,
    /// What an importer made of it.
    pub decoded: RefCell<Option<Rc<dyn Any>>>,
}

impl File {
    pub fn new(path: &str, bytes: &[u8]) -> Rc<Self> {
        let (id, source, decoded) = Default::default();
        Rc::new(Self { path: path.into(), bytes: bytes.into(), id, source, decoded })
    }

    pub fn id(&self) -> &AssetId {
        self.id.get_or_init(|| AssetId::of_bytes(&self.bytes))
    }

    pub fn source(&self) -> Result<Arc<Source>> {
        if let Some(source) = self.source.get() {
            return Ok(source.clone());
        }
        if self.bytes.len() > limits::SCRIPT_BYTES {
            fail!(
                "{} is longer than {} MB; split it into several scripts",
                quoted(&self.path),
                limits::SCRIPT_BYTES >> 20
            );
        }
        let text = str::from_utf8(&self.bytes).map_err(|error| {
            let good = Source::new(&self.path, String::from_utf8_lossy(&self.bytes[..error.valid_up_to()]));
            Error::new("this file is not UTF-8 text; save it with the encoding UTF-8")
                .at(&good.span(good.text.len()..good.text.len()))
        })?;
        Ok(self.source.get_or_init(|| Source::new(&self.path, text)).clone())
    }
}

pub(crate) struct Files {
    folder: Box<dyn Folder>,
    pub open: RefCell<BTreeMap<String, Rc<File>>>,
}

impl Files {
    pub fn new(folder: impl Folder + 'static) -> Self {
        Self { folder: Box::new(folder), open: RefCell::default() }
    }

    pub fn get(&self, path: &str) -> Result<Rc<File>> {
        if let Some(file) = self.open.borrow().get(path) {
            return Ok(file.clone());
        }
        match self.folder.read(path) {
            Ok(bytes) => self.put(path, &bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let known = self
                    .folder
                    .neighbours(path)
                    .into_iter()
                    .chain(self.open.borrow().keys().cloned().collect::<Vec<_>>());
                let known: Vec<String> = known.collect();
                let hint =
                    match known.iter().find(|other| other.strip_prefix(path).is_some_and(|it| it.starts_with('.'))) {
                        Some(longer) => format!("; did you mean {}?", quoted(longer)),
                        None => did_you_mean(path, known, "put it in the film's folder"),
                    };
                fail!("there is no file {}{hint}", quoted(path))
            }
            Err(error) => fail!("{} cannot be read: {error}", quoted(path)),
        }
    }

    pub fn put(&self, path: &str, bytes: &[u8]) -> Result<Rc<File>> {
        if bytes.len() as u64 > limits::FILE_BYTES {
            fail!("{} is larger than the limit of {} MB", quoted(path), limits::FILE_BYTES >> 20);
        }
        let file = File::new(path, bytes);
        self.open.borrow_mut().insert(path.into(), file.clone());
        Ok(file)
    }
}

/// The project path of `path`, as written in the file `beside`.
pub(crate) fn resolve(beside: &str, path: &str) -> Result<String> {
    let outside =
        || Error::new(format!("{} lies outside the film's folder; move it there and name it from there", quoted(path)));
    if path.starts_with(['/', '\\', '~']) || path.contains(':') {
        return Err(outside());
    }
    let mut parts: Vec<&str> = beside.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
