//! As much of HTTP/1.1 as a browser on the same machine needs.

use std::{
    fmt::Display,
    io::{self, BufRead, Read, Write},
};

/// The most bytes in a request's line and headers. Other local servers' cookies count too.
const MAX_HEAD: u64 = 64 << 10;
/// The most bytes in a request's body: a scene, or the pixels of the largest picture.
const MAX_BODY: u64 = 64 << 20;

/// The page may load and reach nothing but this server, and no other page may embed any of it.
const POLICY: &str = "\
    Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    Referrer-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Cache-Control: no-store\r\n";

/// A request, less its body.
pub(crate) struct Head {
    pub method: String,
    pub target: String,
    headers: Vec<(String, String)>,
}

impl Head {
    /// The next request of a connection, or `None` if it has been closed or left idle.
    pub fn read(stream: &mut impl BufRead) -> Result<Option<Self>, Response> {
        let (mut bytes, mut stream) = (Vec::new(), stream.take(MAX_HEAD));
        while !bytes.ends_with(b"\n\r\n") && !bytes.ends_with(b"\n\n") {
            match stream.read_until(b'\n', &mut bytes) {
                Ok(1..) => {}
                _ if stream.limit() > 0 => return Ok(None),
                _ => return Err(Response::refusal(431, "the request's headers are too long")),
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&bytes).map_err(Response::malformed)?;
        let header = |header: &httparse::Header<'_>| {
            (header.name.to_ascii_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        };
        Ok(Some(Self {
            method: request.method.unwrap_or_default().into(),
            target: request.path.unwrap_or_default().into(),
            headers: request.headers.iter().map(header).collect(),
        }))
    }

    /// The value of the header with this lower-case name.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn read_body(&self, stream: &mut impl Read) -> Result<Vec<u8>, Response> {
        if self.header("transfer-encoding").is_some() {
            return Err(Response::refusal(411, "a request must state its length"));
        }
        let length = self.header("content-length").unwrap_or("0");
        let length: u64 = length.parse().map_err(Response::malformed)?;
        if length > MAX_BODY {
            let limit = MAX_BODY >> 20;
            return Err(Response::refusal(413, format!("a request may have at most {limit} MiB")));
        }
        let mut body = vec![0; length as usize];
        stream.read_exact(&mut body).map_err(Response::malformed)?;
        Ok(body)
    }
}

/// An answer to a request. That of a failed one is a message for the user.
#[derive(Debug)]
pub(crate) struct Response {
    status: u16,
    content_type: &'static str,
    body: Vec<u8>,
}

impl Response {
    pub const BYTES: &str = "application/octet-stream";
    pub const TEXT: &str = "text/plain; charset=utf-8";

    pub fn ok(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, content_type, body: body.into() }
    }

    pub fn json(value: &serde_json::Value) -> Self {
        Self::ok("application/json", value.to_string())
    }

    pub fn refusal(status: u16, message: impl Display) -> Self {
        Self { status, content_type: Self::TEXT, body: message.to_string().into() }
    }

    /// For a request that the page would not send.
    pub fn malformed(error: impl Display) -> Self {
        Self::refusal(400, format_args!("malformed request: {error}"))
    }

    /// For a scene that cannot be shown.
    pub fn invalid(error: impl Display) -> Self {
        Self::refusal(422, error)
    }

    pub fn write(&self, stream: &mut impl Write, is_last: bool) -> io::Result<()> {
        let Self { status, content_type, body } = self;
        let (length, connection) = (body.len(), if is_last { "close" } else { "keep-alive" });
        let head = format!(
            "HTTP/1.1 {status} \r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\
             Connection: {connection}\r\n{POLICY}\r\n"
        );
        stream.write_all(head.as_bytes())?;
        stream.write_all(body)
    }
}
