//! A mesh from arrays.

use std::path::Path;

use raytile_model::Mesh;

use super::{MeshOptions, raw::RawMesh};
use crate::{Arrays, Loaded, ReadError, error::Result, positions::Positions};

impl Arrays {
    /// Checks the arrays, and gives what a file with them would. Messages call it `name`.
    pub fn mesh(&self, name: &Path, options: &MeshOptions) -> Result<Loaded<Mesh>, ReadError> {
        let crease_angle = options.smooth.then_some(options.crease_angle);
        let loaded = self.raw_mesh().and_then(|raw| raw.finish(name, crease_angle));
        Ok(Loaded { files: Vec::new(), ..loaded.map_err(|fault| fault.in_file(name))? })
    }

    fn raw_mesh(&self) -> Result<RawMesh> {
        let vertices = self.required("vertices")?.rows(3)?.finite()?;
        let given = self.required("faces")?;
        let width = given.array.shape().get(1).map_or(3, |&corners| corners.max(3));
        let faces = given.rows(width)?.indices(vertices.count, "vertices")?;
        if faces.count == 0 {
            return Err(given.fault("is empty"));
        }

        let mut raw =
            RawMesh { positions: Positions::new(vertices.triples()), ..RawMesh::default() };
        let mut corners = Vec::new();
        for face in 0..faces.count {
            corners.clear();
            corners.extend((0..width).map(|corner| faces.get(face, corner) as u32));
            raw.faces.push(&corners).map_err(|why| given.fault(format!("is too large: {why}")))?;
        }
        if let Some(normals) = self.get("normals") {
            let normals = normals.for_each_of(vertices.count, 3)?.finite()?;
            raw.normals = normals.triples().map(|normal| normal.map(|part| part as f32)).collect();
        }
        match (self.get("colors"), self.get("face_colors")) {
            (Some(_), Some(both)) => return Err(both.fault("cannot be given with `colors`")),
            (Some(colors), None) => {
                raw.vertex_colors = Some(colors.colors(vertices.count, &mut raw.warnings)?);
            }
            (None, Some(colors)) => {
                let colors = colors.colors(faces.count, &mut raw.warnings)?.into_iter();
                raw.faces.colors =
                    colors.flat_map(|it| std::iter::repeat_n(it, width - 2)).collect();
            }
            (None, None) => {}
        }
        Ok(raw)
    }
}
