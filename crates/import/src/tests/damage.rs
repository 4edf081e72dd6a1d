//! Whatever is done to a file, a reader gives an error or a model that the tracer can trust.

use proptest::{prelude::*, sample::Index};
use raytile_model::{Bonds, MeshColors};

use super::*;

fn originals() -> Vec<(&'static str, Vec<u8>)> {
    let triangle = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.5]];
    let obj = "mtllib a.mtl\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 4 1\nvn 0 0 1\nusemtl a\nf 1//1 2//1 3//1 4//1\nf -1 \\\n-2 -3\n";
    let dump = dump_frame(
        "xy xz yz\n0 4 1\n0 4 0\n0 4 0",
        "type xs ys zs radius vx vy vz",
        &["1 0 0 0 1 0 0 0", "2 1 1 1 1 2 3 4"],
    );
    let points = [row("fffB", &[0.0, 1.0, 2.0, 1.0]), row("fffB", &[3.0, 4.0, 5.0, 2.0])];
    let mut files = vec![
        ("a.obj", textures::OBJ.into()),
        ("a.ply", textures::PLY.into()),
        ("a.obj", obj.into()),
        ("a.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0.2\nf 1 2 3\nf 1 3 4 2 3\n".into()),
        ("a.stl", binary_stl("solid", &[triangle; 2])),
        ("a.stl", format!("solid\n{}endsolid\n", stl::facet(triangle).repeat(2)).into()),
        ("a.xyz", "2\nwater\nO 0 0 0\nH 1 0 0\n".repeat(2).into()),
        (
            "a.xyz",
            "2\nProperties=species:S:1:pos:R:3:color:R:3\nO 0 0 0 1 1 1\nH 1 0 0 0 1 0\n".into(),
        ),
        ("a.xyz", "0,0,0,10,20,30\n1,2,3,40,50,60\n".into()),
        ("a.dump", dump.repeat(2).into()),
        ("a.pdb", molecules::PDB.into()),
        ("a.gro", molecules::GRO.repeat(2).into()),
        ("a.data", molecules::DATA.into()),
    ];
    for format in PLY_FORMATS {
        files.push(("a.ply", ply::cluttered(format)));
        files.push(("a.ply", ply::zigzag(format, 4, &[vec![0.0, 1.0, 2.0], vec![2.0, 1.0, 3.0]])));
        let header = format!("element vertex 2\n{PLY_XYZ}property uchar type\n");
        files.push(("a.ply", ply_file(format, &header, &points)));
    }
    files
}

#[derive(Clone, Debug)]
pub(super) enum Damage {
    Truncate(Index),
    Overwrite(Index, u8),
    Delete(Index, usize),
    Repeat(Index, usize),
    ReplaceWord(Index, &'static str),
    Gzip,
}

impl Damage {
    pub fn any() -> impl Strategy<Value = Self> {
        let words = " 0 -1 nan inf 1e29 1e39 1e-44 1e999 99999999 4294967295 -2147483648 \
            18446744073709551615 \n \r \\\n # é list double uint64 vertex face";
        let words = prop::sample::select(Vec::from_iter(words.split(' ')));
        let place = any::<Index>;
        prop_oneof![
            1 => place().prop_map(Self::Truncate),
            4 => (place(), any::<u8>()).prop_map(|(at, byte)| Self::Overwrite(at, byte)),
            2 => (place(), 1..30usize).prop_map(|(at, length)| Self::Delete(at, length)),
            2 => (place(), 1..60usize).prop_map(|(at, length)| Self::Repeat(at, length)),
            8 => (place(), words).prop_map(|(at, word)| Self::ReplaceWord(at, word)),
            1 => Just(Self::Gzip),
        ]
    }

    pub fn apply(&self, bytes: &[u8]) -> Vec<u8> {
        let split = |at: &Index| bytes.split_at(at.index(bytes.len() + 1));
        let less = |bytes: &[u8], length: usize| bytes[length.min(bytes.len())..].to_vec();
        match self {
            Self::Truncate(at) => split(at).0.to_vec(),
            Self::Overwrite(at, byte) => [split(at).0, &[*byte], &less(split(at).1, 1)].concat(),
            Self::Delete(at, length) => [split(at).0, &less(split(at).1, *length)].concat(),
            Self::Repeat(at, length) => {
                let start = split(at).0.len().saturating_sub(*length);
                [split(at).0, &bytes[start..]].concat()
            }
            Self::ReplaceWord(at, word) => {
                let (before, after) = split(at);
                let start =
                    before.iter().rposition(u8::is_ascii_whitespace).map_or(0, |space| space + 1);
                let end = after.iter().position(u8::is_ascii_whitespace).unwrap_or(after.len());
                [&before[..start], word.as_bytes(), &after[end..]].concat()
            }
            Self::Gzip => gzip(bytes),
        }
    }
}

fn all_finite(triples: &[[f32; 3]]) -> bool {
    triples.as_flattened().iter().all(|x| x.is_finite())
}

fn are_colors(colors: &[[f32; 3]], count: usize) -> bool {
    colors.len() == count && colors.as_flattened().iter().all(|x| (0.0..=1.0).contains(x))
}

pub(super) fn assert_sound_mesh(mesh: &Mesh) {
    let in_range = |indices: &[[u32; 3]], count| {
        indices.as_flattened().iter().all(|&at| (at as usize) < count)
    };
    assert!(mesh.offset.norm().is_finite() && all_finite(&mesh.positions));
    assert!(in_range(&mesh.triangles, mesh.positions.len()));
    if let Some(texturing) = &mesh.texturing {
        let (count, maps) = (mesh.triangles.len(), &texturing.maps);
        for set in &texturing.uvs {
            assert!(set.corners.len() == count && in_range(&set.corners, set.values.len()));
            assert!(set.values.as_flattened().iter().all(|x| x.is_finite()));
        }
        assert!(texturing.choices.iter().all(|&choice| (choice as usize) < maps.len()));
        for mut maps in maps.iter().cloned() {
            let mut textures = maps.textures_mut().into_iter().flatten();
            assert!(textures.all(|texture| texture.set < texturing.uvs.len()));
        }
    }
    if let Some(normals) = &mesh.normals {
        assert_eq!(normals.corners.len(), mesh.triangles.len());
        assert!(in_range(&normals.corners, normals.normals.len()));
        let mut lengths = normals.normals.iter().map(|&normal| vector(normal).norm());
        assert!(lengths.all(|length| length == 0.0 || (length - 1.0).abs() < 1e-5));
    }
    match &mesh.colors {
        Some(MeshColors::PerVertex(colors)) => assert!(are_colors(colors, mesh.positions.len())),
        Some(MeshColors::PerTriangle(colors)) => assert!(are_colors(colors, mesh.triangles.len())),
        None => {}
    }
}

fn assert_sound_particles(set: &Particles) {
    let count = set.centers.len();
    assert!(set.offset.norm().is_finite() && all_finite(&set.centers));
    assert!(
        set.radii.len() == count && set.radii.iter().all(|radius| (0.0..f32::MAX).contains(radius))
    );
    assert!(set.velocities.iter().all(|all| all.len() == count && all_finite(all)));
    assert!(set.colors.iter().all(|colors| are_colors(colors, count)));
    if let Some(Bonds { radius, pairs, halves }) = &set.bonds {
        let mut ends = halves.iter().map(|half| &half.particle).chain(pairs.as_flattened());
        assert!(radius.is_finite() && ends.all(|&end| (end as usize) < count));
        assert!(halves.iter().all(|half| all_finite(&[half.tip, half.velocity])));
    }
}

fn read_and_check(sample: &Sample) -> Result<(), ReadError> {
    if identify(&sample.path)?.contents == Contents::Mesh {
        return sample.mesh().map(|loaded| assert_sound_mesh(&loaded.model));
    }
    let mut file = ParticleFile::open(&sample.path)?;
    let mut frame = 0;
    while file.has_frame(frame, QUIET)? {
        assert_sound_particles(&file.particles(frame, &ParticleOptions::default())?.model);
        let moving =
            ParticleOptions { frame_time: Some(1.0), ..bonds::bonded(BondRule::Automatic) };
        assert_sound_particles(&file.particles(frame, &moving)?.model);
        frame += 1;
    }
    Ok(())
}

/// Faults of a whole file, which have no place.
const PLACELESS: &[&str] =
    &["is empty", "has no ", "have no ", "no columns give", "a shorter length"];

#[test]
fn damaged_files_give_a_sound_model_or_an_error_with_file_and_place() {
    let library = b"newmtl a\nKd 1 0.5 0\nmap_Kd a.png\n";
    for (name, original) in originals() {
        assert_eq!(read_and_check(&Sample::new(name, &original)), Ok(()));
        proptest!(repeatable(250), |(damages in prop::collection::vec(Damage::any(), 1..4))| {
            let damaged = |bytes: &[u8]| damages.iter().fold(bytes.to_vec(), |bytes, damage| damage.apply(&bytes));
            let sample = Sample::new(name, damaged(&original)).beside("a.mtl", damaged(library));
            let sample = sample.beside("a.png", png([1, 2, 3, 4]));
            if let Err(error) = read_and_check(&sample) {
                prop_assert_eq!(&error.file, &sample.path);
                let is_placeless = PLACELESS.iter().any(|words| error.message.contains(words));
                prop_assert!(error.location.is_some() || is_placeless, "{error}");
                prop_assert!(!error.message.contains(char::is_control), "{error:?}");
            }
        });
    }
}

#[test]
fn a_wrong_checksum_is_an_error() {
    for (name, original) in originals() {
        let mut bytes = gzip(original);
        let checksum = bytes.len() - 8;
        bytes[checksum] ^= 1;
        let error = read_and_check(&Sample::new(name, bytes)).unwrap_err();
        assert!(error.message.contains("checksum"), "{error}");
    }
}

#[test]
fn gzip_bombs_are_refused() {
    // Members of a megabyte each add up to four gigabytes.
    let bomb = |start: &[u8], filler: &[u8]| {
        [gzip(start), gzip(filler.repeat((1 << 20) / filler.len())).repeat(4000)].concat()
    };
    let junk = ply_file(
        "binary_little_endian",
        "element junk 1000000000000\nproperty int a\nelement vertex 0\n",
        &[],
    );
    for (name, bytes) in [
        ("a.obj", bomb(b"v ", b"0")),
        ("a.ply", bomb(&junk, &[0])),
        ("a.xyz", bomb(b"2\n\nH 0 0 0\n", &[[b' '; 255].as_slice(), b"\n"].concat())),
    ] {
        let error = Sample::new(name, bytes).error();
        assert!(error.contains("expands more than") || error.contains("is longer than"), "{error}");
    }
}
