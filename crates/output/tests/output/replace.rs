//! The output's name only ever holds a whole image.

use std::fs;

use raytile_output::{Error, Output};
use raytile_scheduler::Schedule;
use tempfile::tempdir;

use crate::{complete, keyed, names, render, write};

#[test]
fn the_old_file_stays_until_the_new_one_is_finished() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.png");
    fs::write(&path, "old").unwrap();
    let unrendered = Output::create(&path, &keyed("1")).unwrap();
    assert!(matches!(unrendered.finish(), Err(Error::Incomplete { .. })));
    assert_eq!(names(folder.path()), ["a.png"]);

    let output = Output::create(&path, &keyed("1")).unwrap();
    render(&output, &Schedule::default(), 2).unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    output.finish().unwrap();
    assert!(fs::read(&path).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(names(folder.path()), ["a.png"]);
}

#[test]
fn a_second_render_is_refused_and_does_no_harm() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.png");
    let first = Output::create(&path, &keyed("1")).unwrap();
    let second = Output::create(&folder.path().join("./a.png"), &keyed("2"));
    assert!(matches!(second, Err(Error::Busy { .. })));
    assert_eq!(complete(first, &path), write(&path, &keyed("1")));
}

#[test]
fn an_unwritable_output_fails_at_once() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.png")).unwrap();
    for name in ["missing/a.png", "folder.png", "new.png/", &format!("{}.png", "a".repeat(300))] {
        let error = Output::create(&folder.path().join(name), &keyed("1")).err().unwrap();
        assert!(
            matches!(error, Error::Write { .. }) && error.to_string().contains(name),
            "{error}"
        );
    }
    assert_eq!(names(folder.path()), ["folder.png"]);
}

#[test]
fn the_longest_name_can_be_written() {
    let folder = tempdir().unwrap();
    let name = format!("{}.ppm", "a".repeat(251));
    write(&folder.path().join(&name), &keyed("1"));
    assert_eq!(names(folder.path()), [name]);
}

#[cfg(unix)]
#[test]
fn permissions_are_ordinary_and_links_and_old_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempdir().unwrap();
    let [plain, image, link] = ["plain", "a.png", "link.png"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    let old = write(&image, &keyed("1"));
    assert_eq!(mode(&image), mode(&plain));

    fs::set_permissions(&image, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("a.png", &link).unwrap();
    write(&link, &keyed("2"));
    assert!(link.is_symlink() && fs::read(&image).unwrap() != old);
    assert_eq!(mode(&image), 0o600);

    symlink("plain", folder.path().join("a.png.raytile-draft")).unwrap();
    assert!(Output::create(&image, &keyed("1")).is_err());
    assert!(fs::read(&plain).unwrap().is_empty());
}
