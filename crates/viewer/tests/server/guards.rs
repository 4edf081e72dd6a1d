//! What the server refuses.

use std::fs;

use serde_json::{Value, json};

use crate::client::Client;

const SCENE: &str = r#"objects = [{ type = "mesh", file = "used.obj" }]"#;

#[test]
fn it_listens_on_loopback_with_a_new_token_each_time() {
    let (first, second) = (Client::of(SCENE), Client::of(SCENE));
    assert!(first.host.starts_with("127.0.0.1:"), "{}", first.host);
    assert_eq!(first.token.len(), 32);
    assert_ne!(first.token, second.token);
}

#[test]
fn every_path_needs_the_whole_token() {
    let client = Client::of(SCENE);
    let token = &client.token;
    assert_eq!(client.get(&format!("/{token}/")).status, 200);
    let wrong = ["", "0".repeat(32).as_str(), &token[..31], &format!("{token}0")].map(String::from);
    for path in
        wrong.iter().map(|token| format!("/{token}/")).chain(["/".into(), "/main.js".into()])
    {
        let reply = client.get(&path);
        assert_eq!(reply.status, 403, "{path}");
        assert!(!reply.text().contains(token.as_str()));
    }
    let stranger = Client { token: "0".repeat(32), ..client };
    assert_eq!(stranger.post("source", &Value::Null).status, 403);
}

#[test]
fn the_host_must_be_loopback_on_any_port_and_the_origin_must_be_the_host() {
    let client = Client::of(SCENE);
    for (headers, status) in [
        ("Host: localhost:8700\r\n", 200),
        ("Host: [::1]:8700\r\nOrigin: http://[::1]:8700\r\n", 200),
        ("Host: 127.0.0.1:8700\r\nOrigin: http://127.0.0.1:8700\r\n", 200),
        ("", 400),
        ("Host: other.invalid\r\n", 403),
        ("Host: localhost.other.invalid:8700\r\n", 403),
        ("Host: other.invalid:8700\r\nOrigin: http://other.invalid:8700\r\n", 403),
        ("Host: 127.0.0.1:8700\r\nOrigin: http://other.invalid\r\n", 403),
        ("Host: 127.0.0.1:8700\r\nOrigin: http://127.0.0.1:8701\r\n", 403),
        ("Host: 127.0.0.1:8700\r\nOrigin: null\r\n", 403),
    ] {
        let request = format!("POST /{}/about HTTP/1.1\r\n{headers}\r\n", client.token);
        assert_eq!(client.send(&request).status, status, "{headers}");
    }
}

#[test]
fn the_page_may_reach_nothing_else_and_may_not_be_framed() {
    let client = Client::of(SCENE);
    let head = client.get(&format!("/{}/", client.token)).head;
    for rule in ["default-src 'self'", "frame-ancestors 'none'", "Referrer-Policy: same-origin"] {
        assert!(head.contains(rule), "{head}");
    }
}

#[test]
fn only_the_pages_own_files_are_served() {
    let client = Client::of(SCENE);
    for name in ["scene.toml", "used.obj", "../Cargo.toml", "panels/../main.js"] {
        assert_eq!(client.get(&format!("/{}/{name}", client.token)).status, 404, "{name}");
    }
}

#[test]
fn oversized_and_malformed_requests_are_refused() {
    let client = Client::of(SCENE);
    let padding = format!("Cookie: {}", "x".repeat(65 << 10));
    for (header, status) in [
        ("Content-Length: 67108865", 413),
        ("Content-Length: -1", 400),
        ("Content-Length: 10", 400),
        ("Transfer-Encoding: chunked", 411),
        ("no colon", 400),
        (&padding, 431),
    ] {
        let start = format!("POST /{}/preview HTTP/1.1\r\nHost: localhost", client.token);
        assert_eq!(
            client.send(&format!("{start}\r\n{header}\r\n\r\n")).status,
            status,
            "{header:.30}"
        );
    }
    assert_eq!(client.post("preview?1", &json!(7)).status, 422);
    assert_eq!(client.post("png?[[2,2],true]", &json!(7)).status, 400);
    assert_eq!(client.post("preview?1", &client.scene()).status, 200);
}

#[test]
fn a_picture_past_the_limit_is_refused() {
    let client = Client::of(SCENE);
    let mut scene = client.scene();
    for (size, status) in [([4096, 4096], 200), ([4097, 4096], 422), ([8193, 1], 422)] {
        scene["image"]["size"] = json!(size);
        assert_eq!(client.post("preview?1", &scene).status, status, "{size:?}");
    }
    let reply = client.post("render", &json!({ "scene": scene }));
    assert!(reply.text().contains("too large for the viewer"), "{}", reply.text());
    assert_eq!(client.post("png?[[9000,9000],true]", &Value::Null).status, 422);
}

#[test]
fn the_page_can_name_only_files_that_the_scene_file_has() {
    let client = Client::of(SCENE);
    let mesh = |file: &str| json!({ "type": "mesh", "file": file });
    let texture = json!({ "texture": "private.png" });
    let absolute = client.folder.path().join("private.obj");
    for scene in [
        json!({ "objects": [mesh("private.obj")] }),
        json!({ "objects": [mesh("missing.obj")] }),
        json!({ "objects": [mesh("used.obj/../private.obj")] }),
        json!({ "objects": [mesh(absolute.to_str().unwrap())] }),
        json!({ "objects": [{ "type": "particles", "file": "private.obj" }] }),
        json!({ "objects": [{ "type": "model", "file": "private.obj" }] }),
        json!({ "objects": [{ "type": "union", "of": [mesh("used.obj"), mesh("private.obj")] }] }),
        json!({ "shapes": { "hidden": mesh("private.obj") } }),
        json!({ "objects": [{ "type": "model", "file": "private.scad" }] }),
        // A file that is named, but not as a design for OpenSCAD to help with.
        json!({ "objects": [{ "type": "model", "file": "used.obj" }] }),
        json!({ "objects": [{ "type": "model", "file": "private.glb" }] }),
        json!({ "objects": [{ "type": "mesh", "file": "used.obj", "color": texture }] }),
        json!({ "objects": [{ "type": "union", "of": [mesh("used.obj")], "color": texture }] }),
        json!({ "shapes": { "hidden": { "type": "mesh", "file": "used.obj", "color": texture } } }),
        json!({ "materials": { "hidden": { "color": texture } } }),
        json!({ "lighting": { "environment": "private.hdr" } }),
        json!({ "lighting": { "environment": { "file": "private.exr" } } }),
    ] {
        for request in ["preview?1", "toml", "bounds", "studio"] {
            assert_eq!(client.post(request, &scene).status, 403, "{request} {scene}");
        }
        assert_eq!(client.post("render", &json!({ "scene": scene })).status, 403);
    }

    assert_eq!(client.post("inventory", &json!("private.obj")).status, 403);

    fs::write(client.folder.path().join("scene.toml"), SCENE.replace("used", "private")).unwrap();
    assert_eq!(client.scene()["objects"][0]["file"], "private.obj");
    let both = json!({ "objects": [mesh("used.obj"), mesh("private.obj")] });
    assert_eq!(client.post("preview?1", &both).status, 200);
}
