//! Serves a scene from a folder of its own, and sends it raw requests.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpStream},
    thread,
};

use raytile::Renderer;
use raytile_viewer::Viewer;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub struct Client {
    pub folder: TempDir,
    pub host: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: Vec<u8>,
}

impl Client {
    /// Views `scene.toml`, which has `used.obj` and `private.obj` beside it.
    pub fn of(scene: &str) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in
            [("scene.toml", scene), ("used.obj", TRIANGLE), ("private.obj", TRIANGLE)]
        {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let (renderer, path) =
            (Renderer::builder().build().unwrap(), folder.path().join("scene.toml"));
        let document = renderer.open(&path).unwrap();
        let server = Viewer::new(renderer, path, document).listen(0).unwrap();
        let url = server.url();
        thread::spawn(move || server.run());
        let parts: Vec<&str> = url.split('/').collect();
        Self { folder, host: parts[2].into(), token: parts[3].into() }
    }

    pub fn connect(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// Sends one request exactly as it is given.
    pub fn send(&self, request: &str) -> Reply {
        let mut stream = self.connect(request);
        stream.shutdown(Shutdown::Write).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Reply { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send(&format!("GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.host))
    }

    pub fn post(&self, name: &str, value: &Value) -> Reply {
        let (Self { host, token, .. }, body) = (self, value.to_string());
        let head = format!("Host: {host}\r\nContent-Length: {}", body.len());
        self.send(&format!("POST /{token}/{name} HTTP/1.1\r\n{head}\r\n\r\n{body}"))
    }

    /// The scene, as the page gets it.
    pub fn scene(&self) -> Value {
        self.post("source", &Value::Null).json()["scene"].take()
    }

    /// Starts a render, and returns its number.
    pub fn render(&self, scene: &Value) -> Value {
        self.post("render", &json!({ "scene": scene })).json()["number"].take()
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Why a scene was refused.
    #[track_caller]
    pub fn fault(&self) -> Value {
        assert_eq!(self.status, 422, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The header of an answer that has pixels, and the pixels.
    #[track_caller]
    pub fn with_pixels(&self) -> (Value, Vec<u8>) {
        assert_eq!(self.status, 200, "{}", self.text());
        let (length, rest) = self.body.split_first_chunk().unwrap();
        let (header, pixels) = rest.split_at(u32::from_le_bytes(*length) as usize);
        (serde_json::from_slice(header).unwrap(), pixels.into())
    }
}
