//! A file or standard input as text: decompressed, decoded, and with `\n` ending every line.
//!
//! ```
//! # fn main() -> nerode_io::Result<()> {
//! use nerode_io::read::source::Source;
//!
//! let mut source = Source::from_reader("visits", &b"home cart\r\nhome"[..], None)?;
//! let mut lines = Vec::new();
//! source.for_each_line(nerode::Progress::NONE, |number, line| {
//!     lines.push(format!("{number}: {line}"));
//!     Ok(())
//! })?;
//! assert_eq!(lines, ["1: home cart", "2: home"]);
//! # Ok(()) }
//! ```

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr, memrchr2};
use nerode::Progress;

use super::limits;
use super::stream::{Content, Stream, unreadable};
use crate::{Error, Result};

/// Text is handed out in blocks of about this size, which a core's cache holds.
pub(super) const BLOCK_BYTES: usize = 256 << 10;
/// How much of a file decides its format.
const HEAD_BYTES: usize = 64 << 10;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// What `copy a+b` leaves at the end of a file on Windows.
const END_OF_FILE: u8 = 0x1a;

/// Whole lines of a [`Source`].
#[derive(Debug, Default)]
pub struct Block {
    /// The lines, each ended by `\n`.
    pub text: String,
    /// The 1-based number of the first.
    pub first_line: u64,
    /// The last is the file's last, and had no end of its own.
    pub(super) unfinished: bool,
}

impl Block {
    /// Each line with its number, and without its end.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        (self.first_line..).zip(self.text.split_terminator('\n'))
    }

    /// The number of the line that holds the byte at `offset`.
    pub(super) fn line_at(&self, offset: usize) -> u64 {
        self.first_line + line_ends(&self.text.as_bytes()[..offset])
    }
}

/// An open input.
pub struct Source {
    name: String,
    pub(super) stream: Stream,
    /// Text that has been looked at, but not handed out.
    head: String,
    /// Bytes that have been read after the last whole line.
    rest: Vec<u8>,
    /// The number of the line that `rest` begins.
    line: u64,
    /// The last block ended in `\r`, so a `\n` that follows is no new line.
    after_return: bool,
    ended: bool,
    /// The last line has been read, and had no end.
    unfinished: bool,
    /// The last read found less than it asked for.
    drained: bool,
    size: Option<u64>,
    /// Blocks end before a tag, since XML may be all one line.
    markup: bool,
}

impl Source {
    /// Opens `path`, or standard input for `-`. Text is UTF-8 unless a byte-order mark or
    /// `encoding` says otherwise; gzip and zstd are known by their content.
    pub fn open(path: &Path, encoding: Option<&str>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_reader("standard input", io::stdin(), encoding);
        }
        let refused = |cause| Error::io(path.display(), cause);
        let file = File::open(path).map_err(refused)?;
        let metadata = file.metadata().map_err(refused)?;
        if metadata.is_dir() {
            let problem =
                format!("this is a folder; name its files, as in {}", path.join("*").display());
            return Err(Error::in_file(path.display(), problem));
        }
        let source = Self::from_reader(&path.display().to_string(), file, encoding)?;
        Ok(Self { size: metadata.is_file().then_some(metadata.len()), ..source })
    }

    /// Like [`Source::open`] for any stream of bytes, which errors call `name`.
    pub fn from_reader(
        name: &str,
        reader: impl Read + Send + 'static,
        encoding: Option<&str>,
    ) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            stream: Stream::new(name, reader, encoding)?,
            head: String::new(),
            rest: Vec::new(),
            line: 1,
            after_return: false,
            ended: false,
            unfinished: false,
            drained: false,
            size: None,
            markup: false,
        })
    }

    /// What errors call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first lines that have not been handed out: 64 kB or more, unless the input is shorter.
    pub fn head(&mut self) -> Result<&str> {
        while self.head.len() < HEAD_BYTES && self.extend_head()? {}
        Ok(&self.head)
    }

    /// Like [`Source::head`], but waits only for one line that is not blank.
    pub(super) fn early_head(&mut self) -> Result<&str> {
        while self.head.len() < HEAD_BYTES && self.head.trim().is_empty() && self.extend_head()? {}
        Ok(&self.head)
    }

    /// Drops the first `bytes` of the head, which must end with a line.
    pub(super) fn skip(&mut self, bytes: usize) {
        self.head.drain(..bytes);
    }

    /// Gives back the end of the last block, from `offset`.
    pub(super) fn put_back(&mut self, block: &mut Block, offset: usize) {
        block.unfinished = false;
        self.head.insert_str(0, block.text.drain(offset..).as_str());
    }

    /// Makes blocks end before a tag, and not after a line.
    pub(super) fn expect_markup(&mut self) {
        self.markup = true;
    }

    /// The number of the next line to be handed out.
    pub(super) fn next_line(&self) -> u64 {
        self.line - line_ends(self.head.as_bytes())
    }

    /// Whether the bytes can be read from the path itself, in any order.
    pub(super) fn is_plain_file(&self) -> bool {
        self.is_file() && !self.stream.compressed
    }

    /// Whether the path can be opened again, and reading never waits for a writer.
    pub(crate) fn is_file(&self) -> bool {
        self.size.is_some()
    }

    /// Whether this is lines of text, and not XML or Parquet.
    pub(crate) fn has_lines(&self) -> bool {
        self.stream.content == Content::Text
    }

    /// Whether nothing is left but characters that are `blank`. If something is, the head
    /// starts no later than its line.
    pub(crate) fn is_all(&mut self, blank: impl Fn(char) -> bool) -> Result<bool> {
        while self.head()?.chars().all(&blank) {
            if self.ended {
                return Ok(true);
            }
            self.head.clear();
        }
        Ok(false)
    }

    /// Whether this is a pipe whose writer has nothing more for now.
    pub(super) fn may_stall(&self) -> bool {
        !self.is_file() && self.drained && self.head.is_empty() && !self.ended
    }

    /// Replaces `block` with the next lines, and returns false at the end.
    pub fn next_block(&mut self, block: &mut Block) -> Result<bool> {
        block.first_line = self.next_line();
        block.text = match std::mem::take(&mut self.head) {
            head if head.is_empty() => self.read_lines(std::mem::take(&mut block.text))?,
            head => head,
        };
        block.unfinished = self.unfinished;
        Ok(!block.text.is_empty())
    }

    /// Adds the next lines to `block`, and returns false at the end.
    pub(super) fn extend_block(&mut self, block: &mut Block) -> Result<bool> {
        let mut more = Block::default();
        let found = self.next_block(&mut more)?;
        block.text.push_str(&more.text);
        block.unfinished = more.unfinished;
        Ok(found)
    }

    /// Calls `each` with the 1-based number and the text of every line that is left.
    pub fn for_each_line(
        &mut self,
        progress: Progress<'_>,
        mut each: impl FnMut(u64, &str) -> Result<()>,
    ) -> Result<()> {
        let mut block = Block::default();
        while self.next_block(&mut block)? {
            self.report(progress)?;
            block.lines().try_for_each(|(number, line)| each(number, line))?;
        }
        Ok(())
    }

    /// Tells `progress` how much of the file has been read.
    pub fn report(&self, progress: Progress<'_>) -> Result<()> {
        Ok(progress.report("reading", self.stream.consumed(), self.size)?)
    }

    /// Adds more lines to the head, and returns false at the end.
    pub(super) fn extend_head(&mut self) -> Result<bool> {
        let more = self.read_lines(String::new())?;
        let found = !more.is_empty();
        if self.head.is_empty() {
            self.head = more;
        } else {
            self.head.push_str(&more);
        }
        Ok(found)
    }

    /// Reads at least one more line, unless the input has ended, into the memory of `spare`.
    fn read_lines(&mut self, spare: String) -> Result<String> {
        let mut bytes = spare.into_bytes();
        bytes.resize(bytes.len().max(self.rest.len()), 0);
        bytes[..self.rest.len()].copy_from_slice(&self.rest);
        let mut filled = self.rest.len();
        let mut whole = 0;
        while whole == 0 && !self.ended {
            if filled > limits::LINE_BYTES {
                let problem = format!(
                    "this line is longer than the limit of {} MB; put one sequence or row on each line",
                    limits::LINE_BYTES >> 20
                );
                return Err(Error::at_line(&self.name, self.line, problem));
            }
            let fresh = self.read_more(&mut bytes, filled)?;
            let new = &bytes[filled..filled + fresh];
            if let Some(offset) = memchr(0, new) {
                return Err(self.not_text(&bytes[..=filled + offset]));
            }
            let cut = match self.markup {
                true => memrchr(b'<', new),
                false => memrchr2(b'\n', b'\r', new).map(|end| end + 1),
            };
            whole = cut.map_or(0, |cut| filled + cut);
            filled += fresh;
        }
        bytes.truncate(filled);
        if whole == 0 && filled > 0 {
            bytes.pop_if(|last| *last == END_OF_FILE);
            self.unfinished = !bytes.is_empty();
            bytes.push(b'\n');
            whole = bytes.len();
        }
        self.rest.clear();
        self.rest.extend(bytes.drain(whole..));
        self.after_return = self.rest.is_empty() && bytes.last() == Some(&b'\r');
        unify_line_ends(&mut bytes);
        let text = self.text_of(bytes)?;
        self.line += line_ends(text.as_bytes());
        Ok(text)
    }

    /// Checks whole lines, and drops the byte-order marks of files that were joined.
    fn text_of(&self, bytes: Vec<u8>) -> Result<String> {
        let text = String::from_utf8(bytes)
            .map_err(|bad| self.not_text(&bad.as_bytes()[..=bad.utf8_error().valid_up_to()]))?;
        let find = |mark: char| memmem::find(text.as_bytes(), mark.to_string().as_bytes());
        if let Some(encoding) = self.stream.encoding
            && let Some(at) = find(char::REPLACEMENT_CHARACTER)
        {
            let problem = format!("this is not {}; pass another --encoding", encoding.name());
            let line = self.line + line_ends(&text.as_bytes()[..at]);
            return Err(Error::at_line(&self.name, line, problem));
        }
        if find(BYTE_ORDER_MARK).is_none() {
            return Ok(text);
        }
        let lines = text.split_inclusive('\n');
        Ok(lines.map(|line| line.trim_start_matches(BYTE_ORDER_MARK)).collect())
    }

    /// Reads once into `bytes[filled..]`, and returns how many bytes came.
    fn read_more(&mut self, bytes: &mut Vec<u8>, filled: usize) -> Result<usize> {
        // A small file never pays for a large buffer.
        let wanted = (self.stream.consumed() as usize * 4).clamp(8192, BLOCK_BYTES);
        bytes.resize(filled + wanted, 0);
        let room = &mut bytes[filled..];
        let mut fresh = loop {
            match self.stream.read(room) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                read => break read.map_err(|cause| unreadable(&self.name, self.line, cause))?,
            }
        };
        (self.ended, self.drained) = (fresh == 0, fresh < wanted);
        if fresh > 0 && std::mem::take(&mut self.after_return) && room[0] == b'\n' {
            room.copy_within(1..fresh, 0);
            fresh -= 1;
        }
        Ok(fresh)
    }

    /// The error for the last of `bytes`, which start at `self.line`.
    fn not_text(&self, bytes: &[u8]) -> Error {
        let problem = match bytes {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                "this is a spreadsheet or a zip archive; save it as CSV, or unpack it".to_owned()
            }
            [0xfd, b'7', b'z', ..] | [b'B', b'Z', b'h', ..] | [b'7', b'z', 0xbc, ..] => {
                "this is compressed with neither gzip nor zstd; unpack it, or pipe it in".to_owned()
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] => {
                "this is an Arrow or Feather file; save it as Parquet".to_owned()
            }
            [.., 0] => "a zero byte: this is binary data, or text in another encoding; \
                for UTF-16 without a byte-order mark pass --encoding utf-16le or utf-16be"
                .to_owned(),
            _ => format!(
                "the byte 0x{:02X} is not UTF-8, so the file has another encoding; \
                 name it, as in --encoding windows-1252",
                bytes[bytes.len() - 1]
            ),
        };
        Error::at_line(&self.name, self.line + line_ends(bytes), problem)
    }
}

fn line_ends(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// Turns `\r\n` and `\r` into `\n`.
fn unify_line_ends(bytes: &mut Vec<u8>) {
    let Some(first) = memchr(b'\r', bytes) else { return };
    let (mut from, mut to) = (first, first);
    while let Some(length) = memchr2(b'\r', b'\n', &bytes[from..]) {
        let pair = bytes[from + length..].starts_with(b"\r\n");
        bytes.copy_within(from..from + length, to);
        bytes[to + length] = b'\n';
        from += length + 1 + usize::from(pair);
        to += length + 1;
    }
    bytes.truncate(to);
}
