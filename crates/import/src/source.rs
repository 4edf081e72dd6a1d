//! A model file as a stream of lines or bytes.

use std::{
    fmt,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek},
    path::Path,
    sync::Arc,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{
    Location, Progress,
    error::{Fault, Result},
    text::{self, Line, TextBlock},
};

/// The size of a block: small enough that it and what it decodes to stay in a core's cache.
pub(crate) const BLOCK: usize = 96 << 10;

/// The longest line or binary record.
const MAX_RECORD: usize = 32 << 20;

/// How many times over a gzipped file may expand, once it is past `MAX_RECORD` bytes. Real models
/// stay below 50; a bomb nears 1,000.
const MAX_EXPANSION: u64 = 100;

type Reader = Box<dyn Read + Send + Sync>;

/// A file, unzipped as it is read, with a window on what comes next.
pub(crate) struct Source {
    reader: Reader,
    /// The window is `buffer[start..]`.
    buffer: Vec<u8>,
    start: usize,
    /// Why reading stopped. It is reported only once the bytes before it are used up, so the
    /// whole frames of a file that is still being written can be read.
    failure: Option<String>,
    lines_passed: u64,
    bytes_passed: u64,
    /// The file that `reader` decodes, whose position tells the progress.
    file: Arc<File>,
    file_size: u64,
}

impl Source {
    /// Opens a file that starts with text, obeying any byte order mark.
    pub fn open(path: &Path) -> Result<Self> {
        let raw = Self::open_binary(path)?;
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw.reader);
        Ok(Self { reader: Box::new(text), ..raw })
    }

    pub fn open_binary(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(Fault::new)?;
        if !metadata.is_file() {
            return Err(Fault::new("not a regular file"));
        }
        let file = Arc::new(File::open(path).map_err(Fault::new)?);
        let mut bytes = BufReader::new(file.clone());
        let reader: Reader = match bytes.fill_buf().map_err(Fault::new)? {
            [0x1f, 0x8b, 8, ..] => Box::new(MultiGzDecoder::new(bytes)),
            _ => Box::new(bytes),
        };
        Ok(Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            failure: None,
            lines_passed: 0,
            bytes_passed: 0,
            file,
            file_size: metadata.len(),
        })
    }

    pub fn file_size(&self) -> u64 {
        self.file_size
    }

    pub fn report(&self, progress: Progress<'_>) {
        progress((&*self.file).stream_position().unwrap_or(0).min(self.file_size), self.file_size);
    }

    /// The number of the next line.
    pub fn line_number(&self) -> u64 {
        self.lines_passed + 1
    }

    /// The place of the next byte.
    pub fn byte_location(&self) -> Location {
        Location::Byte(self.bytes_passed)
    }

    /// The bytes that have been read ahead.
    pub fn window(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// A window of at least a block, or all that is left.
    pub fn head(&mut self) -> Result<&[u8]> {
        if self.window().len() < BLOCK {
            self.widen()
                .or_else(|fault| if self.window().is_empty() { Err(fault) } else { Ok(false) })?;
        }
        Ok(self.window())
    }

    /// Reads further ahead. False at the end of the file.
    pub fn widen(&mut self) -> Result<bool> {
        let known = self.window().len();
        if known > MAX_RECORD {
            let message = format!("a line or record is longer than {} MiB", MAX_RECORD >> 20);
            return Err(Fault::at(self.byte_location(), message));
        }
        self.buffer.drain(..self.start);
        self.start = 0;
        if self.failure.is_none() {
            self.failure = self.read(known.max(BLOCK)).err().map(|error| error.to_string());
        }
        match &self.failure {
            Some(failure) if self.buffer.len() == known => {
                let end = Location::Byte(self.bytes_passed + known as u64);
                Err(Fault::at(end, format_args!("cannot read on: {failure}")))
            }
            _ => Ok(self.buffer.len() > known),
        }
    }

    fn read(&mut self, length: usize) -> io::Result<()> {
        let allowed = (MAX_EXPANSION * self.file.stream_position()?).max(MAX_RECORD as u64);
        if self.bytes_passed > allowed {
            let message = format!("it expands more than {MAX_EXPANSION} times; unzip it first");
            return Err(io::Error::other(message));
        }
        // Unlike `read_to_end`, this asks the system for the whole block at once.
        let mut end = self.buffer.len();
        self.buffer.resize(end + length, 0);
        let outcome = loop {
            match self.reader.read(&mut self.buffer[end..]) {
                Ok(count) if count > 0 && end + count < self.buffer.len() => end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                last => break last.map(|count| end += count),
            }
        };
        self.buffer.truncate(end);
        outcome
    }

    /// All that is left, which may be `limit` bytes.
    pub fn read_all(&mut self, limit: u64, progress: Progress<'_>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while self.file_size.max(bytes.len() as u64) <= limit {
            if !self.widen()? && self.window().is_empty() {
                return Ok(bytes);
            }
            bytes.extend_from_slice(self.take(self.window().len()));
            self.report(progress);
        }
        Err(Fault::new(format!("the file is larger than the limit of {limit} bytes")))
    }

    /// Moves past the window's first bytes.
    pub fn take(&mut self, length: usize) -> &[u8] {
        self.start += length;
        self.bytes_passed += length as u64;
        &self.buffer[self.start - length..self.start]
    }

    /// The length of the line that starts `from` bytes into the window, without and with its ending.
    #[inline]
    fn measure_line(&mut self, from: usize) -> Result<Option<(usize, usize)>> {
        loop {
            let left = self.window().len() - from;
            let lengths = text::measure_line(&self.window()[from..]);
            // A line that reaches the window's end may go on, if only from `\r` to `\n`.
            if lengths.1 < left || self.window()[from..].ends_with(b"\n") || !self.widen()? {
                return Ok((left > 0).then_some(lengths));
            }
        }
    }

    /// The next line, even if it is blank.
    pub fn any_line(&mut self) -> Result<Option<Line>> {
        let Some((length, whole)) = self.measure_line(0)? else { return Ok(None) };
        self.lines_passed += 1;
        Ok(Some(Line::new(self.lines_passed, &self.take(whole)[..length])))
    }

    /// Moves past blank lines and comments, and shows the line after them.
    pub fn peek_line(&mut self) -> Result<Option<Line>> {
        while let Some((length, whole)) = self.measure_line(0)? {
            if !text::is_blank(&self.window()[..length]) {
                return Ok(Some(Line::new(self.line_number(), &self.window()[..length])));
            }
            self.lines_passed += 1;
            self.take(whole);
        }
        Ok(None)
    }

    /// The next line that is not blank. If there is none, the error says what was `expected`.
    pub fn expect_line(&mut self, expected: &str) -> Result<Line> {
        self.peek_line()?;
        let line = self.any_line()?;
        line.ok_or_else(|| {
            Fault::on_line(self.line_number(), format!("the file ends before {expected}"))
        })
    }

    /// The next block of a file that is all lines.
    pub fn next_lines(&mut self, progress: Progress<'_>) -> Result<Option<TextBlock>> {
        self.report(progress);
        self.text_block(u64::MAX)
    }

    /// About a block of whole lines, of which at most `most_rows` are not blank.
    pub fn text_block(&mut self, most_rows: u64) -> Result<Option<TextBlock>> {
        self.lines_until(most_rows, |_| false)
    }

    /// About a block of the lines before one that `is_end`. `None` once that or nothing is next.
    pub fn lines_before(&mut self, is_end: impl Fn(&[u8]) -> bool) -> Result<Option<TextBlock>> {
        self.lines_until(u64::MAX, is_end)
    }

    fn lines_until(
        &mut self,
        most_rows: u64,
        is_end: impl Fn(&[u8]) -> bool,
    ) -> Result<Option<TextBlock>> {
        let first_line = self.line_number();
        let (mut size, mut rows, mut continued) = (0, 0, false);
        while rows < most_rows && (size < BLOCK || continued) {
            let Some((length, whole)) = self.measure_line(size)? else { break };
            let line = &self.window()[size..size + length];
            if is_end(line) {
                break;
            }
            rows += u64::from(!text::is_blank(line));
            continued = text::continuation(line).is_some();
            self.lines_passed += 1;
            size += whole;
        }
        Ok((size > 0).then(|| TextBlock { bytes: self.take(size).to_vec(), first_line, rows }))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("at", &self.bytes_passed).finish_non_exhaustive()
    }
}
