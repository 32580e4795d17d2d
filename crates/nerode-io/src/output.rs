//! Writing files so that a failure never damages what was there.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result, examples};

/// Links that are followed before a loop is assumed.
const MOST_LINKS: usize = 40;

/// Fails if `path` cannot be written or is one of the `others`, which the same job reads or
/// writes. Call it before long work.
pub fn check(path: &Path, others: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    let refuse = |problem| Err(Error::in_file(path.display(), problem));
    if path == Path::new("-") {
        return refuse("name a file to write; for standard output that is /dev/stdout");
    }
    let target = resolve(path);
    if target.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return refuse("this is a folder; name a file to write");
    }
    if is_device(path) {
        return Ok(());
    }
    let is_target = |other: PathBuf| {
        let other = if other == Path::new("-") { "/dev/stdin".into() } else { other };
        resolve(&other) == target || is_same_file(&other, path)
    };
    if others.into_iter().flat_map(|other| examples::files(other.as_ref())).any(is_target) {
        return refuse("this is also an input or another output; choose another path");
    }
    if is_stream(path) {
        return Ok(());
    }
    replacement_for(&target).map(drop).map_err(|cause| cannot_write(path, &cause))
}

/// Replaces the file at `path` with what `content` writes, whole or not at all.
pub fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut writer = BufWriter::new(file);
        content(&mut writer)?;
        writer.flush()
    };
    let replace = || {
        if is_stream(path) {
            return fill(&open_stream(path)?);
        }
        let target = resolve(path);
        let temporary = replacement_for(&target)?;
        fill(temporary.as_file())?;
        temporary.as_file().sync_data()?;
        temporary.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    replace().map_err(|cause| cannot_write(path, &cause))
}

/// Follows links, even to a file that is not there yet, so that the file behind one is replaced
/// and not the link.
fn resolve(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MOST_LINKS {
        let Ok(linked) = fs::read_link(&path) else { break };
        path.pop();
        path.push(linked);
    }
    let in_real_folder = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    fs::canonicalize(&path).ok().or_else(in_real_folder).unwrap_or(path)
}

/// Whether two paths name one file, as hard links do.
#[cfg(unix)]
pub(crate) fn is_same_file(first: &Path, second: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(first).is_some_and(|first| identity(second) == Some(first))
}

#[cfg(not(unix))]
pub(crate) fn is_same_file(_: &Path, _: &Path) -> bool {
    false
}

/// A pipe, or a device such as `/dev/null`.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// What must be written to and never replaced. Standard output may be a file that is added to.
fn is_stream(path: &Path) -> bool {
    is_device(path)
        || ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|at| path.starts_with(at))
}

fn open_stream(path: &Path) -> io::Result<File> {
    // Opened anew, a file would have a position of its own, and what is printed next would overwrite it.
    #[cfg(unix)]
    if path == Path::new("/dev/stdout") {
        return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    }
    File::options().append(true).open(path)
}

/// An empty file beside `target` that can take its place.
fn replacement_for(target: &Path) -> io::Result<NamedTempFile> {
    let existing = match fs::metadata(target) {
        Ok(existing) => Some(existing),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    // Renaming asks only the folder, and would get round the file's own protection.
    if let Some(existing) = &existing {
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        File::options().append(true).open(target)?;
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    // Opened by hand, since tempfile's own files ignore the umask and its errors name the temporary path.
    let temporary = tempfile::Builder::new()
        .prefix(".nerode-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        #[cfg(unix)]
        keep_owners(temporary.as_file(), &existing);
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    Ok(temporary)
}

/// Permissions mean something else under another owner. Only root may give a file away, and only a
/// member may give it to a group, so each is done where it is allowed.
#[cfg(unix)]
fn keep_owners(file: &File, existing: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(existing.gid()));
    let _ = fchown(file, Some(existing.uid()), None);
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let remedy = match cause.kind() {
        io::ErrorKind::NotFound => "; create its folder first",
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
            "; choose a path that you may write to"
        }
        _ => "",
    };
    Error::io(
        path.display(),
        io::Error::new(cause.kind(), format!("cannot write: {cause}{remedy}")),
    )
}
