//! The images of a glTF file, and how its materials lay them on.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use gltf::json::{
    self, Index,
    extensions::texture::TextureTransform,
    material::NormalTexture,
    texture::{Info, MagFilter, WrappingMode},
    validation::Checked::{self, Valid},
};
use image::ImageFormat;
use raytile_model::{MipMap, Texture, Wrap};

use super::file::{File, Target, decode_inline, never_fetched};
use crate::{
    error::{Fault, Result},
    images::{Encoded, decode_all, unknown_format},
};

/// An image's index, and whether it holds colours.
type Wanted = (Index<json::Image>, bool);

pub(super) struct Textures<'a> {
    file: &'a File,
    wanted: BTreeSet<Wanted>,
    images: BTreeMap<Wanted, Option<Arc<MipMap>>>,
}

impl<'a> Textures<'a> {
    /// Runs `make` twice: to learn which images it wants, and when those have all been decoded.
    pub fn resolve<T>(
        file: &'a File,
        warnings: &mut Vec<Fault>,
        make: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut textures = Self { file, wanted: BTreeSet::new(), images: BTreeMap::new() };
        make(&mut textures)?;
        let encoded = textures.wanted.iter().map(|&wanted| open(file, wanted, warnings));
        let decoded = decode_all(&encoded.collect::<Result<Vec<_>>>()?)?;
        textures.images = textures.wanted.iter().copied().zip(decoded).collect();
        make(&mut textures)
    }

    pub fn colors(&mut self, info: &Option<Info>) -> Result<Option<Texture>> {
        self.of_info(info, true)
    }

    pub fn numbers(&mut self, info: &Option<Info>) -> Result<Option<Texture>> {
        self.of_info(info, false)
    }

    pub fn normals(&mut self, info: &NormalTexture) -> Result<Option<Texture>> {
        let transform =
            info.extensions.as_ref().and_then(|it| it.others.get("KHR_texture_transform"));
        let transform = transform.cloned().map(json::deserialize::from_value).transpose();
        self.texture(info.index, info.tex_coord, transform.map_err(Fault::new)?.as_ref(), false)
    }

    fn of_info(&mut self, info: &Option<Info>, is_color: bool) -> Result<Option<Texture>> {
        let Some(Info { index, tex_coord, extensions, .. }) = info else { return Ok(None) };
        let transform = extensions.as_ref().and_then(|it| it.texture_transform.as_ref());
        self.texture(*index, *tex_coord, transform, is_color)
    }

    fn texture(
        &mut self,
        index: Index<json::Texture>,
        set: u32,
        transform: Option<&TextureTransform>,
        is_color: bool,
    ) -> Result<Option<Texture>> {
        let given = self.file.get("textures", index)?;
        // The parser's mark for a texture with no image.
        if given.source.value() == u32::MAX as usize {
            return Ok(None);
        }
        self.wanted.insert((given.source, is_color));
        let Some(Some(image)) = self.images.get(&(given.source, is_color)) else { return Ok(None) };
        let mut texture = Texture { set: set as usize, ..image.clone().into() };
        if let Some(sampler) = given.sampler {
            let sampler = self.file.get("samplers", sampler)?;
            texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(wrap);
            texture.is_blocky = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
        }
        if let Some(TextureTransform { offset, rotation, scale, tex_coord, .. }) = transform {
            let ((sine, cosine), [x, y]) = (libm::sincosf(rotation.0), scale.0);
            texture.transform =
                [[cosine * x, sine * y, offset.0[0]], [-sine * x, cosine * y, offset.0[1]]];
            texture.set = tex_coord.unwrap_or(set) as usize;
        }
        Ok(Some(texture))
    }
}

fn wrap(mode: Checked<WrappingMode>) -> Wrap {
    match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    }
}

fn open<'a>(
    file: &'a File,
    (index, is_color): Wanted,
    warnings: &mut Vec<Fault>,
) -> Result<Option<Encoded<'a>>> {
    let (image, name) = (file.get("images", index)?, format!("images[{index}]"));
    let mut mime_type = image.mime_type.as_ref().map(|it| it.0.as_str());
    let bytes: Cow<'a, [u8]> = match (image.buffer_view, &image.uri) {
        (Some(view), _) => file.view(view)?.0.into(),
        (None, None) => return Err(Fault::new(format!("{name} has no data"))),
        (None, Some(uri)) => match file.target(uri) {
            Target::File(path) => return Encoded::open(&path, is_color, warnings),
            Target::Inline(data) => {
                mime_type = mime_type.or(data.split([';', ',']).next());
                decode_inline(data).map_err(|it| Fault::new(format!("{name}: {it}")))?.into()
            }
            Target::Remote => {
                warnings.push(Fault::new(format!("{name}: {}", never_fetched(uri))));
                return Ok(None);
            }
        },
    };
    let claimed = mime_type.and_then(ImageFormat::from_mime_type);
    let encoded = Encoded::new(name.clone(), bytes, claimed, is_color)?;
    warnings.extend(encoded.is_none().then(|| unknown_format(&name)));
    Ok(encoded)
}
