//! The files that objects name.

use std::{
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use raytile_model::{Form, Mesh, Object};
use raytile_scene::{Document, FileCache, LoadProgress, Loader, Names, Syntax};

use crate::{assert_refused, lower};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn scene_in(folder: &Path, text: &str) -> Document {
    Document::parse(text, Syntax::Toml, &folder.join("scene.toml"), &Names::default()).unwrap()
}

fn mesh_of(object: &Object) -> Arc<Mesh> {
    let Form::Mesh(mesh) = &object.form else { panic!("not a mesh") };
    mesh.clone()
}

#[test]
fn a_file_is_read_once_until_it_changes_or_falls_out_of_use() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.obj");
    fs::write(&path, TRIANGLE).unwrap();
    let text = "objects = [{ type = 'mesh', file = 'a.obj' }, { type = 'mesh', file = './a.obj' }]";
    let document = scene_in(folder.path(), text);
    let heard = Mutex::new(Vec::new());
    let progress = |news: LoadProgress<'_>| heard.lock().unwrap().push((news.done, news.total));
    let mut cache = FileCache::default();
    let mut loader = Loader { progress: &progress, ..Loader::new(&mut cache) };

    let first = document.lower(&mut loader).unwrap();
    let mesh = mesh_of(&first.objects[0]);
    assert_eq!(first.files, std::slice::from_ref(&path));
    assert_eq!(heard.lock().unwrap().last(), Some(&(TRIANGLE.len() as u64, TRIANGLE.len() as u64)));
    assert!(Arc::ptr_eq(&mesh, &mesh_of(&first.objects[1])));
    assert!(Arc::ptr_eq(&mesh, &mesh_of(&document.lower(&mut loader).unwrap().objects[0])));

    fs::write(&path, format!("{TRIANGLE}v 0 0 1\nf 1 2 4\n")).unwrap();
    let edited = mesh_of(&document.lower(&mut loader).unwrap().objects[0]);
    assert_eq!(edited.triangles.len(), 2);
    Document::default().lower(&mut loader).unwrap();
    assert_eq!(Arc::strong_count(&edited), 1);
}

#[test]
fn particles_follow_the_frame_if_their_file_has_several() {
    let folder = tempfile::tempdir().unwrap();
    let frame = |x: u32| format!("1\n\nC {x} 0 0\n");
    fs::write(folder.path().join("one.xyz"), frame(7)).unwrap();
    fs::write(folder.path().join("many.xyz"), [0, 10, 20].map(frame).concat()).unwrap();
    let text = "shutter.frame_step = 0.25
        objects = [
            { type = 'particles', file = 'many.xyz' },
            { type = 'particles', file = 'many.xyz', frame = 1 },
            { type = 'particles', file = 'one.xyz' },
        ]";
    let document = scene_in(folder.path(), text);
    let mut cache = FileCache::default();
    let mut place_and_epoch = |frame| {
        let lowered = document.lower(&mut Loader { frame, ..Loader::new(&mut cache) })?;
        let describe = |object: &Object| {
            let Form::Particles(set) = &object.form else { panic!("not particles") };
            (f64::from(set.centers[0][0]) + set.offset.x, set.epoch)
        };
        Ok::<Vec<_>, raytile_scene::Error>(lowered.objects.iter().map(describe).collect())
    };
    assert_eq!(place_and_epoch(2).unwrap(), [(20.0, 0.5), (10.0, 0.0), (7.0, 0.0)]);
    assert_eq!(place_and_epoch(0).unwrap(), [(0.0, 0.0), (10.0, 0.0), (7.0, 0.0)]);
    assert!(place_and_epoch(3).unwrap_err().to_string().contains("many.xyz"));
}

#[test]
fn faults_and_warnings_name_the_file_that_has_them() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.csg"), "cube(1);\n\nbevel(r = 1);").unwrap();
    fs::write(folder.path().join("b.csg"), "cube(1);\nsquare(1);").unwrap();
    let model = |file: &str| {
        lower(&scene_in(folder.path(), &format!("[[objects]]\ntype = 'model'\nfile = '{file}'")))
    };
    assert_refused(model("absent.csg"), 3, &["scene.toml", "cannot read", "absent.csg"]);
    assert_refused(model("a.csg"), 3, &["a.csg:3", "`bevel` is not supported"]);
    let [warning] = &model("b.csg").unwrap().warnings[..] else { panic!("not one warning") };
    assert!(warning.contains("b.csg:2: `square` is 2D"), "{warning}");
}

#[test]
fn a_cutter_with_no_inside_is_named_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.obj"), TRIANGLE).unwrap();
    let open = "polyhedron(points = [[0,0,0], [1,0,0], [0,1,0]], faces = [[0,1,2]]);";
    fs::write(folder.path().join("a.csg"), format!("difference() {{ cube(1); {open} }}")).unwrap();
    let text = "shapes.blade = { type = 'plane', normal = [0, 1, 0] }
        objects = [
            { type = 'mesh', file = 'a.obj' },
            { type = 'intersection', of = [{ type = 'sphere', radius = 1 }, { type = 'instance', shape = 'blade' }] },
            { type = 'difference', of = [
                { type = 'mesh', file = 'a.obj' },
                { type = 'union', of = [{ type = 'mesh', file = 'a.obj', name = 'drill' }] },
                { type = 'instance', shape = 'blade' },
            ] },
            { type = 'model', file = 'a.csg' },
        ]";
    let warnings = lower(&scene_in(folder.path(), text)).unwrap().warnings;
    let expected = [
        ":7: `objects[2].of[1].of[0]` (\"drill\") cuts nothing: a.obj is open, with a hole at (",
        ":1: `shapes.blade` cuts nothing: a plane has no inside; use a `halfspace`",
        ":10: `objects[3]` cuts nothing: a polyhedron of a.csg is open",
    ];
    assert_eq!(warnings.len(), expected.len(), "{warnings:#?}");
    assert!(warnings.iter().zip(expected).all(|(it, phrase)| it.contains(phrase)), "{warnings:#?}");
}

#[test]
fn a_mesh_is_repaired_once_and_only_where_its_inside_matters() {
    let folder = tempfile::tempdir().unwrap();
    let faces = "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 3 1 4";
    fs::write(folder.path().join("a.obj"), format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n{faces}"))
        .unwrap();
    let text = "materials.glass.glass = true
        objects = [{ type = 'mesh', file = 'a.obj' }, { type = 'mesh', file = 'a.obj', material = 'glass' }]";
    let (document, mut cache) = (scene_in(folder.path(), text), FileCache::default());
    let [first, second] =
        [0, 1].map(|_| document.lower(&mut Loader::new(&mut cache)).unwrap().objects);
    assert_eq!([0, 1].map(|index| mesh_of(&first[index]).triangles.len()), [5, 4]);
    assert!(Arc::ptr_eq(&mesh_of(&first[1]), &mesh_of(&second[1])));
}

#[test]
fn appending_frames_changes_a_frames_digest_only_with_its_picture() {
    let folder = tempfile::tempdir().unwrap();
    let text = "objects = [{ type = 'particles', file = 'a.xyz', color_by = '5' }]";
    let (document, mut cache) = (scene_in(folder.path(), text), FileCache::default());
    let mut film = String::new();
    let digests = [[0, 2], [1, 1], [1, 3]].map(|[a, b]| {
        film += &format!("2\n\nC 0 0 0 {a}\nC 1 0 0 {b}\n");
        fs::write(folder.path().join("a.xyz"), &film).unwrap();
        let lowered = document.lower(&mut Loader::new(&mut cache)).unwrap();
        assert_eq!(lowered.digests, lower(&document).unwrap().digests);
        lowered.digests[&lowered.files[0]]
    });
    assert!(digests[0] == digests[1] && digests[1] != digests[2]);
}
