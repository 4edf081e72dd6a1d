//! The materials of a glTF file.

use gltf::json::{
    self, Index,
    extensions::material::{Material as Extensions, Volume},
    material::AlphaMode,
    validation::Checked::Valid,
};
use raytile_math::Rgb;
use raytile_model::{Finish, Mapped, Maps, Material, Texture};

use super::{file::File, textures::Textures};
use crate::error::Result;

/// As in a scene, so that sums of light stay finite.
pub(super) const BRIGHTEST: f32 = 1e9;

/// A material: what holds all over a surface, and what varies.
pub(super) struct Appearance {
    pub material: Material,
    /// Its textures name sets of coordinates by the file's numbers.
    pub maps: Maps,
    /// Whether alpha counts.
    pub has_alpha: bool,
    /// Glass without a volume is a thin wall, which does not refract.
    pub is_thin_glass: bool,
}

/// The colour and its alpha, the roughness, and the metalness.
struct Base {
    color: [f32; 4],
    color_texture: Option<Texture>,
    roughness_metalness: Mapped<[f32; 2]>,
}

impl Appearance {
    pub fn new(
        file: &File,
        index: Option<Index<json::Material>>,
        textures: &mut Textures<'_>,
    ) -> Result<Self> {
        // The standard's default is a white metal, which nobody means by giving no material.
        let mut plain = json::Material::default();
        plain.pbr_metallic_roughness.metallic_factor.0 = 0.0;
        plain.pbr_metallic_roughness.base_color_factor.0[..3].fill(0.8);
        let given = index.map_or(Ok(&plain), |index| file.get("materials", index))?;
        let extensions = &given.extensions.clone().unwrap_or_default();
        let Base { color, color_texture, roughness_metalness } =
            Base::new(given, extensions, textures)?;
        let ([red, green, blue, alpha], [roughness, metalness]) =
            (color, roughness_metalness.factor);

        let strength =
            extensions.emissive_strength.as_ref().map_or(1.0, |it| it.emissive_strength.0);
        let mut emission = given.emissive_factor.0.map(|it| within(it * strength, BRIGHTEST));
        let glow =
            if emission == [0.0; 3] { None } else { textures.colors(&given.emissive_texture)? };
        // Such an image is mostly black, so without it nothing glows.
        if given.emissive_texture.is_some() && glow.is_none() {
            emission = [0.0; 3];
        }
        let transmission =
            match extensions.transmission.as_ref().filter(|it| it.transmission_factor.0 > 0.0) {
                Some(given) => Some(Mapped {
                    factor: share(given.transmission_factor.0),
                    texture: textures.numbers(&given.transmission_texture)?,
                }),
                None => None,
            };
        let volume = extensions.volume.as_ref().filter(|it| it.thickness_factor.0 > 0.0);
        let ior = extensions.ior.as_ref().map_or(1.5, |it| it.ior.0.clamp(1.0, 100.0));
        let material = Material {
            roughness,
            metallic: metalness > 0.5 && roughness_metalness.texture.is_none(),
            reflectance: if extensions.unlit.is_some() {
                0.0
            } else {
                ((ior - 1.0) / (ior + 1.0)).powi(2)
            },
            glass: transmission.is_some(),
            ior,
            absorption: volume.filter(|_| transmission.is_some()).map_or([0.0; 3], absorption),
            tint: [red, green, blue],
            emission,
            is_mapped: true,
            ..Material::PLAIN
        };

        let has_alpha = matches!(given.alpha_mode, Valid(AlphaMode::Mask | AlphaMode::Blend));
        let mut maps = Maps::default();
        if has_alpha {
            let texture = color_texture.clone().filter(|it| it.image.has_alpha);
            maps.opacity = Mapped { factor: alpha, texture };
        }
        if given.alpha_mode == Valid(AlphaMode::Mask) {
            maps.cutoff = Some(given.alpha_cutoff.map_or(0.5, |it| it.0));
        }
        if let Some(normals) = &given.normal_texture {
            maps.normal = Mapped { factor: normals.scale, texture: textures.normals(normals)? };
        }
        maps.color = Mapped { factor: [red, green, blue], texture: color_texture };
        maps.finish = Some(Finish { roughness_metalness, emission: glow, transmission });
        Ok(Self { material, maps, has_alpha, is_thin_glass: material.glass && volume.is_none() })
    }
}

impl Base {
    fn new(
        given: &json::Material,
        extensions: &Extensions,
        textures: &mut Textures<'_>,
    ) -> Result<Self> {
        if let Some(older) = &extensions.pbr_specular_glossiness {
            // An image of gloss is not read, and its factor is mostly one.
            let has_image = older.specular_glossiness_texture.is_some();
            let gloss = share(older.glossiness_factor.0) * if has_image { 0.5 } else { 1.0 };
            return Ok(Self {
                color: older.diffuse_factor.0.map(share),
                color_texture: textures.colors(&older.diffuse_texture)?,
                roughness_metalness: [1.0 - gloss, 0.0].into(),
            });
        }
        let pbr = &given.pbr_metallic_roughness;
        let mut roughness_metalness = Mapped::from([1.0, 0.0]);
        if extensions.unlit.is_none() {
            let texture = textures.numbers(&pbr.metallic_roughness_texture)?;
            // Beside an image the factors are mostly one, and say nothing.
            let is_lost = pbr.metallic_roughness_texture.is_some() && texture.is_none();
            let metalness = if is_lost { 0.0 } else { pbr.metallic_factor.0 };
            roughness_metalness =
                Mapped { factor: [pbr.roughness_factor.0, metalness].map(share), texture };
        }
        let color_texture = textures.colors(&pbr.base_color_texture)?;
        Ok(Self { color: pbr.base_color_factor.0.map(share), color_texture, roughness_metalness })
    }
}

fn absorption(volume: &Volume) -> Rgb {
    let rate = |left: f32| -libm::logf(left.max(1e-6)) / volume.attenuation_distance.0;
    volume.attenuation_color.0.map(|left| within(rate(left), BRIGHTEST))
}

pub(super) fn share(value: f32) -> f32 {
    within(value, 1.0)
}

/// From zero to `most`, even for what is not a number.
pub(super) fn within(value: f32, most: f32) -> f32 {
    if value > 0.0 { value.min(most) } else { 0.0 }
}
