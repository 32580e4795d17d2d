//! An input's bytes, decompressed and turned into UTF-8.

use std::io::{self, BufReader, Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::wording::quoted;
use crate::{Error, Result};

type Bytes = Box<dyn Read + Send>;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// The frame with which pzstd starts.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";
/// The magic number and the first byte of Thrift, so that an event called `PAR1` is none.
const PARQUET: &[u8] = b"PAR1\x15";
const XML: [&[u8]; 7] = [b"<?xml", b"<log ", b"<log>", b"<log\n", b"<log\r", b"<!--", b"<!DOCTYPE"];

/// What the first bytes show an input to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Text,
    Xml,
    Parquet,
}

pub(super) struct Stream {
    bytes: Bytes,
    consumed: Arc<AtomicU64>,
    pub(super) content: Content,
    pub(super) compressed: bool,
    /// The encoding that the user or an XML declaration names.
    pub(super) encoding: Option<&'static Encoding>,
    pub(super) is_empty: bool,
}

impl Stream {
    pub(super) fn new(
        name: &str,
        reader: impl Read + Send + 'static,
        encoding: Option<&str>,
    ) -> Result<Self> {
        let encoding = encoding.map(encoding_named).transpose()?;
        Self::unwrap(reader, encoding).map_err(|cause| unreadable(name, 1, cause))
    }

    /// How many of the input's own bytes have been read.
    pub(super) fn consumed(&self) -> u64 {
        self.consumed.load(Ordering::Relaxed)
    }

    fn unwrap(
        reader: impl Read + Send + 'static,
        encoding: Option<&'static Encoding>,
    ) -> io::Result<Self> {
        let consumed = Arc::default();
        let counted = Box::new(Counted { reader, count: Arc::clone(&consumed) });
        let (start, bytes) =
            peek(counted, |start| may_become(start, &[GZIP, ZSTD, ZSTD_SKIPPABLE]))?;
        let buffered = |bytes| BufReader::with_capacity(32 << 10, bytes);
        let (compressed, bytes): (_, Bytes) = if start.starts_with(GZIP) {
            (true, Box::new(flate2::bufread::MultiGzDecoder::new(buffered(bytes))))
        } else if start.starts_with(ZSTD) || start.starts_with(ZSTD_SKIPPABLE) {
            (true, Box::new(zstd::Decoder::with_buffer(buffered(bytes))?))
        } else {
            (false, bytes)
        };
        let in_declaration = |start: &[u8]| start.starts_with(XML[0]) && !start.contains(&b'>');
        let (start, bytes) =
            peek(bytes, |start| may_become(start, &[PARQUET, XML[0]]) || in_declaration(start))?;
        if start.starts_with(PARQUET) {
            return Ok(Self {
                bytes,
                consumed,
                content: Content::Parquet,
                compressed,
                encoding: None,
                is_empty: false,
            });
        }
        let encoding = encoding.or_else(|| declared_encoding(&start));
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
        // The decoder waits for the three bytes of a mark, which a pipe's first line may not have.
        let is_plain = encoding.is_none() && start.is_ascii();
        let bytes = if is_plain { bytes } else { Box::new(decoder.build(bytes)) };
        let (start, bytes) = peek(bytes, |start| may_become(start.trim_ascii_start(), &XML))?;
        let is_xml = XML.iter().any(|tag| start.trim_ascii_start().starts_with(tag));
        let content = if is_xml { Content::Xml } else { Content::Text };
        Ok(Self { bytes, consumed, content, compressed, encoding, is_empty: start.is_empty() })
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

/// The error for a read that failed at `line`.
pub(super) fn unreadable(name: &str, line: u64, cause: io::Error) -> Error {
    if cause.raw_os_error().is_some() {
        return Error::io(name, cause);
    }
    let problem = format!("the compressed data is cut off or damaged ({cause}); copy it again");
    Error::at_line(name, line, problem)
}

struct Counted<R> {
    reader: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.reader.read(buffer)?;
        self.count.fetch_add(read as u64, Ordering::Relaxed);
        Ok(read)
    }
}

/// The first bytes, and all of them again. It never waits for a pipe longer than it must.
fn peek(mut bytes: Bytes, wants_more: impl Fn(&[u8]) -> bool) -> io::Result<(Vec<u8>, Bytes)> {
    const ENOUGH: usize = 4096;
    let (mut start, mut buffer) = (Vec::new(), [0; ENOUGH]);
    while start.len() < ENOUGH && wants_more(&start) {
        match bytes.read(&mut buffer) {
            Ok(0) => break,
            Ok(read) => start.extend_from_slice(&buffer[..read]),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

fn may_become(start: &[u8], signatures: &[&[u8]]) -> bool {
    signatures.iter().any(|signature| start.len() < signature.len() && signature.starts_with(start))
}

/// What an XML declaration names, unless that is UTF-8 or, being readable as ASCII, cannot be true.
fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let declaration = start.strip_prefix(XML[0])?.split(|&byte| byte == b'>').next()?;
    let named = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    let label = named.split(|byte| b"\"'".contains(byte)).nth(1)?;
    Encoding::for_label(label).filter(|&found| found != UTF_8 && found.is_ascii_compatible())
}

fn encoding_named(label: &str) -> Result<&'static Encoding> {
    // Python's spellings, such as latin-1 and utf_8, differ only in their punctuation.
    let label = label.trim_end_matches("-sig");
    let spellings = [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], "")];
    let found =
        spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    found.ok_or_else(|| {
        let problem = format!(
            "no encoding is called {}; try windows-1252, latin2, utf-16le, shift_jis or gbk",
            quoted(label)
        );
        nerode::Error::InvalidOption(problem).into()
    })
}
