//! Reading the files that objects name.

/// What has been read from files. Keep it across frames and edits to read each file once.
#[derive(Debug, Default)]
pub struct FileCache {}
