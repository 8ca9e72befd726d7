//! Files that are written whole or not at all.

use crate::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A path that cannot be written, and why.
#[derive(Debug)]
pub(crate) struct Unwritable(pub PathBuf, pub io::Error);

impl From<Unwritable> for Error {
    fn from(Unwritable(path, why): Unwritable) -> Self {
        let name = path.display();
        Self::Input(match why.kind() {
            ErrorKind::IsADirectory => {
                format!("{name} is a folder; give the name of a file")
            }
            ErrorKind::AlreadyExists => {
                format!("cannot make the folder {name}, as a file has that name; give another")
            }
            ErrorKind::FileTooLarge if why.raw_os_error().is_none() => {
                format!("{name} is not saved: {why}; use a smaller n")
            }
            _ => format!(
                "cannot write {name}: {why}; give a path that can be written, in a folder that exists"
            ),
        })
    }
}

/// Whether two paths lead to one file, which need not exist yet.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    let place = |path: &Path| {
        let path = replaceable(path).ok()??;
        Some(folder_of(&path).canonicalize().ok()?.join(path.file_name()?))
    };
    place(a).is_some_and(|a| place(b) == Some(a))
}

/// Makes `folder` if need be, and refuses one in which no file can be made.
pub(crate) fn prepare(folder: &Path) -> Result<(), Unwritable> {
    let tried = fs::create_dir_all(folder).and_then(|()| Temporary::new(folder));
    tried.map(drop).map_err(|why| Unwritable(folder.to_owned(), why))
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the files that are being filled, and lets no other begin while `exit` ends the process.
pub(crate) fn abandon(exit: impl FnOnce()) {
    let unfinished = unfinished();
    unfinished.iter().for_each(|path| drop(fs::remove_file(path)));
    exit();
}

/// A file that is being filled, which [`abandon`] knows of.
struct Temporary(PathBuf, File);

impl Temporary {
    fn new(folder: &Path) -> io::Result<Self> {
        let mut unfinished = unfinished();
        // `make_in`, unlike `tempfile_in`, gives the file the usual permissions.
        let (file, path) =
            tempfile::Builder::new().make_in(folder, |at| File::create_new(at))?.keep()?;
        unfinished.push(path.clone());
        Ok(Self(path, file))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        // It is gone already if it was put in place.
        fs::remove_file(&self.0).ok();
        unfinished().retain(|path| *path != self.0);
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."))
}

/// The plain file that `path` leads to through any links, whether or not it exists yet. `None` is
/// for a device, a pipe or an open descriptor such as `/dev/stdout`, which cannot be replaced.
fn replaceable(path: &Path) -> io::Result<Option<PathBuf>> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => return Ok(None),
        Ok(found) if found.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Ok(_) => drop(File::options().append(true).open(path)?),
        Err(why) if why.kind() != ErrorKind::NotFound => return Err(why),
        Err(_) if path.to_string_lossy().ends_with(std::path::is_separator) => {
            return Err(ErrorKind::IsADirectory.into());
        }
        Err(why) if path.file_name().is_none() => return Err(why),
        Err(_) => {}
    }
    let mut path = path.to_owned();
    loop {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return fs::metadata(path).map(|_| None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
}

/// A file that appears, whole, when it is finished. Making the draft before the work shows at once
/// whether the path can be written.
pub(crate) struct Draft<'a>(&'a Path);

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path) -> Result<Self, Unwritable> {
        let tried =
            || replaceable(path)?.map(|target| Temporary::new(folder_of(&target))).transpose();
        tried().map(|_| Self(path)).map_err(|why| Unwritable(path.to_owned(), why))
    }

    /// Has `write` fill the file, and then puts it in place.
    pub fn fill(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Unwritable> {
        let pour = |file: &File| {
            let mut buffer = BufWriter::new(file);
            write(&mut buffer).and_then(|()| buffer.flush())
        };
        let fill = || {
            let Some(place) = replaceable(self.0)? else {
                return match pour(&File::options().append(true).open(self.0)?) {
                    Err(why) if why.kind() == ErrorKind::BrokenPipe => Ok(()),
                    poured => poured,
                };
            };
            let temporary = Temporary::new(folder_of(&place))?;
            if let Ok(old) = fs::metadata(&place) {
                temporary.1.set_permissions(old.permissions())?;
            }
            pour(&temporary.1)?;
            fs::rename(&temporary.0, place)
        };
        fill().map_err(|why| Unwritable(self.0.to_owned(), why))
    }

    pub fn finish(self, text: &str) -> Result<(), Unwritable> {
        self.fill(|file| file.write_all(text.as_bytes()))
    }
}
