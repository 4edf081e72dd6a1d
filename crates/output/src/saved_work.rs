//! Sparing the saved work of other renders, and telling the user of it.

use std::path::Path;

use crate::{
    Error, Key,
    draft::Draft,
    journal::{self, Owner},
    noisy::Noisy,
    slot::{Slot, length},
};

/// The last release of each earlier pixel version.
const RELEASES: [(u32, &str); 1] = [(1, "raytile 0.1.0")];

/// Locks the draft that the render of `key` left for `output`, or else one that holds no saved work.
pub(crate) fn claim_draft(output: &Path, key: &Key) -> Result<Draft, Error> {
    let first = Draft::open(output)?;
    let own = Slot::own(&first.target, key);
    let is_foreign = match journal::owner(&first.slot) {
        Owner::Nobody => false,
        Owner::Render(saved) => key.difference(&saved).is_some(),
        Owner::Unknown => true,
    };
    if is_foreign || own.is_taken() { first.switch(output, own) } else { Ok(first) }
}

/// A line for each other unfinished render of the draft's output.
pub(crate) fn notices(draft: &Draft, key: &Key, noisy: Option<&Path>) -> Vec<String> {
    let own = [Some(draft.slot.draft.clone()), noisy.map(|path| Slot::first(path).draft)];
    let slots = Slot::taken(&draft.target)
        .filter(|slot| !own.iter().flatten().any(|own| *own == slot.draft));
    let waiting = Noisy::all(&draft.target).filter(|path| Some(&**path) != noisy).map(|path| {
        format!(
            "{} of saved work stay in {}, from a render with other settings that is yet to be \
             denoised; finish it with its own command, or delete the file",
            size(length(&path)),
            path.display()
        )
    });
    drafts(slots, key).chain(waiting).collect()
}

fn drafts(slots: impl Iterator<Item = Slot>, key: &Key) -> impl Iterator<Item = String> {
    slots.filter_map(|slot| {
        let (origin, finisher) = match journal::owner(&slot) {
            Owner::Nobody => return None,
            Owner::Render(saved) if saved.pixel_version() == key.pixel_version() => (
                format!("a render with other settings ({} has changed)", key.difference(&saved)?),
                String::from("its own command"),
            ),
            Owner::Render(saved) if saved.pixel_version().is_some() => {
                ("another release, whose pixels differ".into(), release(&saved))
            }
            Owner::Render(_) | Owner::Unknown => {
                ("another program or release".into(), "that".into())
            }
        };
        let (draft, journal, size) =
            (slot.draft.display(), slot.journal.display(), size(slot.bytes()));
        Some(format!(
            "{size} of saved work stay in {draft} and {journal}, from {origin}; \
             finish it with {finisher}, or delete both files"
        ))
    })
}

fn release(saved: &Key) -> String {
    let is_it = |version| {
        Key::default().with_pixel_version(version).pixel_version() == saved.pixel_version()
    };
    let known = RELEASES.into_iter().find(|&(version, _)| is_it(version));
    known.map_or("the release that began it".into(), |(version, name)| {
        format!("{name} (pixel version {version})")
    })
}

fn size(bytes: u64) -> String {
    let units = [(1e9, "GB"), (1e6, "MB")];
    let (unit, name) =
        units.into_iter().find(|(unit, _)| bytes as f64 >= *unit).unwrap_or((1e3, "kB"));
    format!("{:.1} {name}", bytes as f64 / unit)
}
