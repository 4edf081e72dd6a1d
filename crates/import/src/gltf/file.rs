//! The JSON of a glTF file, and the bytes that it refers to.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, alphabet, engine};
use gltf::{
    Glb,
    json::{self, Index, Root, Value, root::Get},
};
use percent_encoding::percent_decode_str;

use crate::{
    Progress,
    error::{Fault, Result, quote, within_limit},
    named_file::locate,
    source::Source,
};

/// The most bytes in the file, and in all its buffers.
const MAX_BYTES: u64 = u32::MAX as u64;

const EXTENSIONS: [&str; 11] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

pub(super) struct File {
    pub root: Root,
    folder: PathBuf,
    buffers: Vec<Arc<Vec<u8>>>,
    /// The size of the buffers together.
    pub size: u64,
}

/// What a URI stands for.
pub(super) enum Target<'a> {
    Inline(&'a str),
    File(PathBuf),
    /// It is never fetched.
    Remote,
}

impl File {
    pub fn open(path: &Path, progress: Progress<'_>, warnings: &mut Vec<Fault>) -> Result<Self> {
        let bytes = Source::open(path)?.read_all(MAX_BYTES, progress)?;
        let (text, binary) = split(&bytes)?;
        let root = parse(&text)?;
        let is_unknown = |name: &&String| !EXTENSIONS.contains(&name.as_str());
        if let Some(name) = root.extensions_required.iter().find(is_unknown) {
            let advice = "which raytile lacks; export the model without it";
            return Err(Fault::new(format!("it requires the extension {}, {advice}", quote(name))));
        }
        let ignored = root.extensions_used.iter().filter(is_unknown);
        let ignored: Vec<_> =
            ignored.filter(|name| name.starts_with("KHR_materials_")).take(20).map(quote).collect();
        if !ignored.is_empty() {
            warnings
                .push(Fault::new(format!("materials are shown without {}", ignored.join(", "))));
        }
        let folder = path.parent().unwrap_or(Path::new("")).into();
        let mut file = Self { root, folder, buffers: Vec::new(), size: 0 };
        let (mut binary, mut known) = (binary.map(Cow::into_owned), BTreeMap::new());
        for index in 0..file.root.buffers.len() {
            let buffer = file.read_buffer(index, binary.take(), &mut known);
            file.buffers.push(buffer.map_err(|it| Fault::new(format!("buffers[{index}]: {it}")))?);
        }
        Ok(file)
    }

    /// One without data is empty, and an error only if it is used.
    fn read_buffer(
        &mut self,
        index: usize,
        binary: Option<Vec<u8>>,
        known: &mut BTreeMap<PathBuf, Arc<Vec<u8>>>,
    ) -> Result<Arc<Vec<u8>>, String> {
        let uri = self.root.buffers[index].uri.as_deref();
        let bytes = match uri.map(|uri| self.target(uri)) {
            None => Arc::new(binary.unwrap_or_default()),
            Some(Target::Inline(data)) => Arc::new(decode_inline(data)?),
            Some(Target::Remote) => return Err(never_fetched(uri.unwrap_or_default())),
            Some(Target::File(path)) => match known.entry(path) {
                Entry::Occupied(entry) => return Ok(entry.get().clone()),
                Entry::Vacant(entry) => {
                    let name = quote(uri.unwrap_or_default());
                    let metadata = fs::metadata(entry.key()).ok().filter(fs::Metadata::is_file);
                    let size = metadata.ok_or_else(|| format!("the file {name} is missing"))?.len();
                    within_limit(self.size + size, MAX_BYTES as usize, "bytes of buffers")?;
                    let bytes =
                        fs::read(entry.key()).map_err(|error| format!("{name}: {error}"))?;
                    entry.insert(Arc::new(bytes)).clone()
                }
            },
        };
        self.size += bytes.len() as u64;
        Ok(bytes)
    }

    /// An entry of the list that is called `list`.
    pub fn get<T>(&self, list: &str, index: Index<T>) -> Result<&T>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| Fault::new(format!("there is no {list}[{index}]")))
    }

    /// The bytes of a view, and its stride.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get("bufferViews", index)?;
        self.get("buffers", view.buffer)?;
        let (start, buffer) =
            (view.byte_offset.map_or(0, |it| it.0), &self.buffers[view.buffer.value()]);
        let bytes =
            buffer.get(start as usize..).and_then(|it| it.get(..view.byte_length.0 as usize));
        let bytes = bytes.ok_or_else(|| {
            let size = buffer.len();
            Fault::new(format!("bufferViews[{index}] reaches past the {size} bytes of its buffer"))
        })?;
        Ok((bytes, view.byte_stride.map(|it| it.0).filter(|&stride| stride > 0)))
    }

    pub fn target<'a>(&self, uri: &'a str) -> Target<'a> {
        // One letter is a drive.
        let is_scheme =
            |word: &str| word.len() > 1 && word.bytes().all(|it| it.is_ascii_alphanumeric());
        let name = match uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
            Some((scheme, data)) if scheme.eq_ignore_ascii_case("data") => {
                return Target::Inline(data);
            }
            Some((scheme, name)) if scheme.eq_ignore_ascii_case("file") => {
                name.strip_prefix("//").unwrap_or(name)
            }
            None if !uri.starts_with("//") => uri,
            _ => return Target::Remote,
        };
        // Not all writers encode, and a name may hold a percent sign.
        let places = [Cow::from(percent_decode_str(name)), name.as_bytes().into()]
            .map(|name| locate(&self.folder, &name));
        Target::File(places.iter().find(|path| path.is_file()).unwrap_or(&places[0]).clone())
    }

    /// The buffers and images in files of their own, even those that are unused or missing.
    pub fn named_files(&self) -> BTreeSet<PathBuf> {
        let buffers = self.root.buffers.iter().map(|it| &it.uri);
        let uris = buffers.chain(self.root.images.iter().map(|it| &it.uri)).flatten();
        let files = uris.filter_map(|uri| match self.target(uri) {
            Target::File(path) if path.is_file() || !path.exists() => Some(path),
            _ => None,
        });
        files.collect()
    }
}

pub(super) fn never_fetched(uri: &str) -> String {
    format!("{} is not a local file, and is not fetched", quote(uri))
}

/// The bytes of what follows `data:`.
pub(super) fn decode_inline(data: &str) -> Result<Vec<u8>, String> {
    const ANY_PADDING: engine::GeneralPurposeConfig = engine::GeneralPurposeConfig::new()
        .with_decode_padding_mode(engine::DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let (kind, data) = data.split_once(',').ok_or("its inline data has no comma")?;
    let data = Cow::from(percent_decode_str(data));
    if !kind.ends_with(";base64") {
        return Ok(data.into_owned());
    }
    let bytes = engine::GeneralPurpose::new(&alphabet::STANDARD, ANY_PADDING).decode(data);
    bytes.map_err(|error| format!("its inline data is not base64: {error}"))
}

type Bytes<'a> = Cow<'a, [u8]>;

/// The JSON, and a binary file's own buffer.
fn split(bytes: &[u8]) -> Result<(Bytes<'_>, Option<Bytes<'_>>)> {
    let ([[b'g', b'l', b'T', b'F'], version, length, ..], _) = bytes.as_chunks() else {
        return Ok((bytes.into(), None));
    };
    let length = match (u32::from_le_bytes(*version), u32::from_le_bytes(*length)) {
        (2, length @ 20..) => length as usize,
        (2, _) => return Err(Fault::new("its header is damaged")),
        (version, _) => return Err(other_version(&version.to_string())),
    };
    let whole = bytes.get(..length).ok_or_else(|| {
        Fault::new(format!("the file is cut short: it has {} of its {length} bytes", bytes.len()))
    })?;
    let Glb { json, bin, .. } = Glb::from_slice(whole).map_err(Fault::new)?;
    Ok((json, bin))
}

fn parse(text: &[u8]) -> Result<Root> {
    // Some writers pad with zeros.
    let text = &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if text.trim_ascii().is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    let root = Root::from_slice(text);
    let version = match &root {
        Ok(root) => Some(root.asset.version.clone()),
        Err(_) => json::deserialize::from_slice::<Value>(text).ok().and_then(|all| {
            let version = &all["asset"]["version"];
            version.as_str().map(Into::into).or(version.as_f64().map(|it| it.to_string()))
        }),
    };
    match version {
        Some(version) if !version.starts_with('2') => Err(other_version(&version)),
        _ => root.map_err(|error| {
            Fault::new(format!(
                "not valid glTF: {}",
                error.to_string().replace(char::is_control, "")
            ))
        }),
    }
}

fn other_version(version: &str) -> Fault {
    Fault::new(format!("its version of glTF is {}, and only 2 is read", quote(version)))
}
