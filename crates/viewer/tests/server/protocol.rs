//! The rules of RFC 9112.

use std::io::{Read, Write};

use crate::client::Client;

/// All that the server sends until it closes the connection, which the client leaves open.
fn until_closed(client: &Client, requests: &str) -> String {
    let mut text = String::new();
    client.connect(&requests.replace("TOKEN", &client.token)).read_to_string(&mut text).unwrap();
    text
}

const CLOSING: &str =
    "GET /TOKEN/icon.svg HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

#[test]
fn head_gets_the_headers_of_get_and_no_body() {
    let client = Client::of("objects = []");
    for path in [format!("/{}/", client.token), format!("/{}/none", client.token), "/".into()] {
        let head = client.send(&format!("HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"));
        assert_eq!((head.head, head.body), (client.get(&path).head, Vec::new()));
    }
    let text = until_closed(
        &client,
        &format!("HEAD /TOKEN/ HTTP/1.1\r\nHost: localhost\r\n\r\n{CLOSING}"),
    );
    assert!(text.split_once("\r\n\r\n").unwrap().1.starts_with("HTTP/1.1 200 "), "{text}");
}

#[test]
fn close_and_http_1_0_end_the_connection_after_one_answer() {
    let client = Client::of("objects = []");
    for request in [
        "HTTP/1.1\r\nHost: localhost\r\nConnection: close",
        "HTTP/1.1\r\nHost: localhost\r\nConnection: TE\r\nconnection: x, Close",
        "HTTP/1.0\r\nHost: localhost",
        "HTTP/1.0",
    ] {
        let text =
            until_closed(&client, &format!("GET /TOKEN/icon.svg {request}\r\n\r\n{CLOSING}"));
        assert!(text.starts_with("HTTP/1.1 200 ") && text.contains("Connection: close"), "{text}");
        assert_eq!(text.matches("HTTP/1.1").count(), 1, "{request}");
    }
}

#[test]
fn the_host_and_the_length_are_told_once_and_a_whole_address_outranks_the_header() {
    let client = Client::of("objects = []");
    for (request, status) in [
        ("\r\n\r\nGET /TOKEN/ HTTP/1.1\r\nHost: LOCALHOST", 200),
        ("GET http://localhost:1/TOKEN/ HTTP/1.1\r\nHost: other.invalid", 200),
        ("GET http://other.invalid/TOKEN/ HTTP/1.1\r\nHost: localhost", 403),
        ("GET /TOKEN/ HTTP/1.1\r\nHost: localhost\r\nHost: other.invalid", 400),
        ("GET /TOKEN/ HTTP/1.0\r\nHost: other.invalid", 403),
        ("GET /TOKEN/ HTTP/1.0\r\nOrigin: null", 403),
        ("GET / HTTP/1.0", 403),
        ("GET /TOKEN/ HTTP/1.0\r\nContent-Length: 0\r\nContent-Length: 5", 400),
        ("GET /TOKEN/ HTTP/1.0\r\nContent-Length: +0", 400),
        ("PUT /TOKEN/ HTTP/1.0", 501),
    ] {
        let reply = client.send(&format!("{}\r\n\r\n", request.replace("TOKEN", &client.token)));
        assert_eq!(reply.status, status, "{request}");
    }
}

#[test]
fn a_client_that_waits_is_asked_for_its_body() {
    let client = Client::of("objects = []");
    let headers = "Host: localhost\r\nExpect: 100-continue\r\nContent-Length: 4";
    let mut stream =
        client.connect(&format!("POST /{}/source HTTP/1.1\r\n{headers}\r\n\r\n", client.token));
    let mut start = [0; 17];
    stream.read_exact(&mut start).unwrap();
    assert_eq!(&start, b"HTTP/1.1 100 \r\n\r\n");
    stream.write_all(b"null").unwrap();
    stream.read_exact(&mut start).unwrap();
    assert!(start.starts_with(b"HTTP/1.1 200 "));
}
