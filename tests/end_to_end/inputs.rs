//! No output replaces a file that the input names.

use std::fs;

use crate::harness::Sandbox;

const TEXELS: &[u8] = b"P6 1 1 255 rgb";

#[test]
fn a_texture_is_an_input() {
    let obj = "mtllib maps/tex.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n";
    let ply = "ply\nformat ascii 1.0\ncomment TextureFile Tex 2.png\nelement vertex 3\nproperty float x\n\
        property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\n\
        end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    for (input, statement, texture) in [
        ("tex.obj", "map_Kd ../tex.png", "tex.png"),
        ("tex.obj", "map_Kd tex.png # beside the OBJ", "tex.png"),
        ("tex.obj", "map_Ks -clamp on -s 2 2 1 my tex.png", "maps/my tex.png"),
        ("tex.obj", "newmtl unused\nBump -bm 0.5 C:\\art\\TEX.PNG", "maps/tex.png"),
        ("scene.toml", "map_d tex.png", "maps/tex.png"),
        ("tex.ply", "", "Tex 2.png"),
    ] {
        let sandbox = Sandbox::with_scene("objects = [{ type = 'mesh', file = 'tex.obj' }]");
        fs::create_dir(sandbox.path("maps")).unwrap();
        sandbox.write("tex.obj", obj);
        sandbox.write("tex.ply", ply);
        sandbox.write("maps/tex.mtl", format!("newmtl a\n{statement}\n"));
        sandbox.write(texture, TEXELS);
        for option in ["-o", "--stats"] {
            let mut command =
                sandbox.command(&format!("render {input} --size 8x8 -o a.png {option}"));
            assert_eq!(
                command.arg(texture).output().unwrap().status.code(),
                Some(2),
                "{statement}"
            );
        }
        assert_eq!(fs::read(sandbox.path(texture)).unwrap(), TEXELS);
    }
}
