//! The messages of HTTP/1.1 (RFC 9112), for requests that state their length.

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
    /// The path and the query.
    pub target: String,
    /// The host in the request's line, which outranks the header.
    host: Option<String>,
    is_1_0: bool,
    headers: Vec<(String, String)>,
}

impl Head {
    /// The next request of a connection, or `None` if it has been closed or left idle.
    pub fn read(stream: &mut impl BufRead) -> Result<Option<Self>, Response> {
        let (mut bytes, mut stream) = (Vec::new(), stream.take(MAX_HEAD));
        while !bytes.ends_with(b"\n\r\n") && !bytes.ends_with(b"\n\n") {
            // Empty lines may come before a request.
            if bytes.trim_ascii_start().is_empty() {
                bytes.clear();
            }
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
        let (host, target) = split_target(request.path.unwrap_or_default());
        Ok(Some(Self {
            method: request.method.unwrap_or_default().into(),
            target: target.into(),
            host: host.map(String::from),
            is_1_0: request.version == Some(0),
            headers: request.headers.iter().map(header).collect(),
        }))
    }

    /// The value of the header with this lower-case name, which may be given only once.
    pub fn header(&self, name: &str) -> Result<Option<&str>, Response> {
        match self.values(name).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [value] => Ok(Some(value)),
            _ => Err(Response::malformed(format_args!("`{name}` is given twice"))),
        }
    }

    /// The name that the server was asked by. Only HTTP/1.0 may give none.
    pub fn host(&self) -> Result<Option<&str>, Response> {
        match self.header("host")? {
            None if !self.is_1_0 => Err(Response::malformed("`host` is missing")),
            header => Ok(self.host.as_deref().or(header)),
        }
    }

    /// Whether the connection ends with the answer.
    pub fn is_last(&self) -> bool {
        self.is_1_0 || self.lists("connection", "close")
    }

    /// Reads the body from `stream`, and first asks for it on `reply` if the client waits for that.
    pub fn read_body(
        &self,
        stream: &mut impl Read,
        reply: &mut impl Write,
    ) -> Result<Vec<u8>, Response> {
        if self.values("transfer-encoding").next().is_some() {
            return Err(Response::refusal(411, "a request must state its length"));
        }
        let digits = self.header("content-length")?.unwrap_or("0");
        let length = digits.parse::<u64>().ok().filter(|_| !digits.starts_with('+'));
        let length = length.ok_or_else(|| Response::malformed("its length is no number"))?;
        if length > MAX_BODY {
            let limit = MAX_BODY >> 20;
            return Err(Response::refusal(413, format!("a request may have at most {limit} MiB")));
        }
        if !self.is_1_0 && self.lists("expect", "100-continue") {
            reply.write_all(b"HTTP/1.1 100 \r\n\r\n").map_err(Response::malformed)?;
        }
        let mut body = vec![0; length as usize];
        stream.read_exact(&mut body).map_err(Response::malformed)?;
        Ok(body)
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn lists(&self, name: &str, token: &str) -> bool {
        let mut tokens = self.values(name).flat_map(|value| value.split(','));
        tokens.any(|given| given.trim().eq_ignore_ascii_case(token))
    }
}

/// The host, if the target is a whole address, and the rest.
fn split_target(target: &str) -> (Option<&str>, &str) {
    match target.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => {
            let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            (Some(host), path)
        }
        _ => (None, target),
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

    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Writes the answer to a request of this method.
    pub fn write(&self, stream: &mut impl Write, method: &str, is_last: bool) -> io::Result<()> {
        let Self { status, content_type, body } = self;
        let (length, connection) = (body.len(), if is_last { "close" } else { "keep-alive" });
        let head = format!(
            "HTTP/1.1 {status} \r\nContent-Type: {content_type}\r\nContent-Length: {length}\r\n\
             Connection: {connection}\r\n{POLICY}\r\n"
        );
        stream.write_all(head.as_bytes())?;
        if method == "HEAD" { Ok(()) } else { stream.write_all(body) }
    }
}
