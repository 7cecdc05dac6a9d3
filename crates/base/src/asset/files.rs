//! A project's files: read once from the host's folder, and edited in memory.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;
use std::sync::Arc;

use super::AssetId;
use crate::{Error, Result, Source, accents, did_you_mean, fail, limits, quoted};

/// Where a project's files come from. Paths are relative, use `/`, and never climb out with `..`.
pub trait Folder {
    /// The bytes of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// At least the first `count` bytes of a file, and its size. A folder that can do this without reading the whole
    /// file lets a film with a long sound open in little memory.
    fn read_start(&self, path: &str, _count: u64) -> io::Result<(Arc<[u8]>, u64)> {
        self.read(path).map(|bytes| (bytes[..].into(), bytes.len() as u64))
    }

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
pub struct File {
    pub path: String,
    pub bytes: Arc<[u8]>,
    id: OnceCell<AssetId>,
    source: OnceCell<Arc<Source>>,
    /// What an importer made of it.
    pub decoded: RefCell<Option<Rc<dyn Any>>>,
}

impl File {
    pub fn new(path: &str, bytes: impl Into<Arc<[u8]>>) -> Rc<Self> {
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

/// The start of a file, and the size of all of it.
pub struct Start {
    pub path: String,
    pub bytes: Arc<[u8]>,
    pub size: u64,
}

pub fn is_wav(path: &str) -> bool {
    path.to_lowercase().ends_with(".wav")
}

pub fn refuse_if_large(path: &str, size: u64) -> Result<()> {
    let limit = if is_wav(path) { limits::WAV_BYTES } else { limits::FILE_BYTES };
    if size > limit {
        fail!("{} is larger than the limit of {} MB", quoted(path), limit >> 20);
    }
    Ok(())
}

/// A version of a file that the host keeps. It is read only when a film uses it.
pub struct Shelved {
    /// The host's name for this version.
    pub id: String,
    pub size: u64,
    /// Gives so many bytes from its start.
    pub read: Box<dyn Fn(u64) -> io::Result<Vec<u8>>>,
}

/// One version of a file of the project.
#[derive(Clone)]
pub enum FileVersion {
    Held(Rc<File>),
    Shelved(Rc<Shelved>),
}

impl FileVersion {
    /// Whether they are one version, and not only equal.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Held(a), Self::Held(b)) => Rc::ptr_eq(a, b),
            (Self::Shelved(a), Self::Shelved(b)) => a.id == b.id,
            _ => false,
        }
    }

    /// A name for this version: its hash, or the id under which the host keeps it.
    pub fn id(&self) -> String {
        match self {
            Self::Held(file) => file.id().to_string(),
            Self::Shelved(file) => file.id.clone(),
        }
    }

    pub fn held_bytes(&self) -> usize {
        if let Self::Held(file) = self { file.bytes.len() } else { 0 }
    }

    /// Its text, if it is held and is one.
    pub fn text(&self) -> Option<Arc<Source>> {
        if let Self::Held(file) = self { file.source().ok() } else { None }
    }
}

impl PartialEq for FileVersion {
    fn eq(&self, other: &Self) -> bool {
        self.is(other) || matches!((self, other), (Self::Held(a), Self::Held(b)) if a.bytes == b.bytes)
    }
}

pub struct Files {
    folder: Box<dyn Folder>,
    pub open: RefCell<BTreeMap<Rc<str>, FileVersion>>,
    /// The version of each shelved file that was read last, with what has been learnt from it.
    unshelved: RefCell<BTreeMap<String, (String, Rc<File>)>>,
    /// How much of its images has been decoded to look for damage.
    pub checked_pixels: Cell<u64>,
}

impl Files {
    pub fn new(folder: impl Folder + 'static) -> Self {
        Self {
            folder: Box::new(folder),
            open: RefCell::default(),
            unshelved: RefCell::default(),
            checked_pixels: Cell::new(0),
        }
    }

    pub fn get(&self, path: &str) -> Result<Rc<File>> {
        let Start { path, bytes, size } = self.start(path, 0)?;
        let entry = self.open.borrow().get(&*path).cloned();
        if let Some(file) = entry.as_ref().and_then(|entry| self.loaded(&path, entry)) {
            return Ok(file);
        }
        refuse_if_large(&path, size)?;
        let bytes = if bytes.len() as u64 == size { bytes } else { self.start(&path, size)?.bytes };
        let Some(FileVersion::Shelved(shelved)) = entry else { return self.put(&path, bytes) };
        let file = File::new(&path, bytes);
        self.unshelved.borrow_mut().insert(path, (shelved.id.clone(), file.clone()));
        Ok(file)
    }

    fn loaded(&self, path: &str, entry: &FileVersion) -> Option<Rc<File>> {
        match entry {
            FileVersion::Held(file) => Some(file.clone()),
            FileVersion::Shelved(shelved) => {
                self.unshelved.borrow().get(path).filter(|known| known.0 == shelved.id).map(|known| known.1.clone())
            }
        }
    }

    pub fn paths(&self) -> Vec<String> {
        self.open.borrow().keys().map(ToString::to_string).collect()
    }

    /// Every file that has been read or given.
    pub fn all(&self) -> Result<BTreeMap<String, Rc<File>>> {
        self.paths().into_iter().map(|path| self.get(&path).map(|file| (path, file))).collect()
    }

    fn read_start(&self, path: &str, count: u64) -> io::Result<(Arc<[u8]>, u64)> {
        let Some(entry) = self.open.borrow().get(path).cloned() else { return self.folder.read_start(path, count) };
        match (self.loaded(path, &entry), entry) {
            (None, FileVersion::Shelved(shelved)) if count == 0 => Ok((Arc::default(), shelved.size)),
            (None, FileVersion::Shelved(shelved)) => {
                Ok(((shelved.read)(count.min(shelved.size))?.into(), shelved.size))
            }
            (file, _) => Ok(file.map(|file| (file.bytes.clone(), file.bytes.len() as u64)).unwrap_or_default()),
        }
    }

    /// At least the first `count` bytes of a file. A Mac keeps accents apart from their letters, and other systems join
    /// them, so either spelling finds it.
    pub fn start(&self, path: &str, count: u64) -> Result<Start> {
        let respelt = (!path.is_ascii()).then(|| [accents::joined(path), accents::apart(path)]);
        for spelling in [path].into_iter().chain(respelt.iter().flatten().map(String::as_str)) {
            match self.read_start(spelling, count) {
                Ok((bytes, size)) => return Ok(Start { path: spelling.into(), bytes, size }),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => fail!("{} cannot be read: {error}", quoted(path)),
            }
        }
        let mut known = self.folder.neighbours(path);
        known.extend(self.paths());
        let hint = match known.iter().find(|other| other.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'))) {
            Some(longer) => format!("; did you mean {}?", quoted(longer)),
            None if cfg!(target_arch = "wasm32") => did_you_mean(path, known, "drop it on the page"),
            None => did_you_mean(path, known, "put it in the film's folder"),
        };
        fail!("there is no file {}{hint}", quoted(path))
    }

    pub fn put(&self, path: &str, bytes: impl Into<Arc<[u8]>>) -> Result<Rc<File>> {
        let bytes: Arc<[u8]> = bytes.into();
        refuse_if_large(path, bytes.len() as u64)?;
        let file = File::new(path, bytes);
        self.open.borrow_mut().insert(path.into(), FileVersion::Held(file.clone()));
        Ok(file)
    }
}

/// The project path of `path`, as written in the file `beside`.
pub fn resolve(beside: &str, path: &str) -> Result<String> {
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

/// The text of a file whose words are shown, so that none of them may be misread.
pub fn whole_text(bytes: &[u8]) -> Result<String> {
    let sound =
        str::from_utf8(bytes).map_or_else(|error| error.valid_up_to(), |text| text.find('\0').unwrap_or(text.len()));
    if sound < bytes.len() {
        let line = plain_text(&bytes[..sound]).unwrap_or_default().split('\n').count();
        fail!("line {line} is not UTF-8 text; save the file with the encoding UTF-8");
    }
    plain_text(bytes)
}

/// The text of a model or a table. Only its names can be in another encoding, and nothing hangs on their spelling.
pub fn plain_text(bytes: &[u8]) -> Result<String> {
    if bytes.contains(&0) {
        fail!("it is not UTF-8 text; save it with the encoding UTF-8");
    }
    Ok(String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
