//! The server as its page and as strangers meet it, over a loopback socket.

mod client;
mod editing;
mod guards;
mod protocol;
mod rendering;
