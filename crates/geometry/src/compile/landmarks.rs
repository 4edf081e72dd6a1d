//! Lists where a scene's objects are, to tell which of them a camera sees.

use raytile_math::nalgebra::Affine3;
use raytile_model::{Form, Object};

use super::{
    BuildError,
    space::SpinSpace,
    survey::{Size, Survey},
};
use crate::{affine::translation, precision::Landmark};

/// How many operands are looked at, beyond the top-level objects.
const MOST_OPERANDS: usize = 1 << 20;

impl Survey<'_> {
    /// The landmarks of top-level objects, given with their sizes.
    pub fn landmarks<'a>(
        &mut self,
        objects: impl Iterator<Item = (&'a Object, &'a Size)>,
    ) -> Result<Vec<Landmark>, BuildError> {
        let (mut landmarks, mut budget) = (Vec::new(), MOST_OPERANDS);
        let now = self.shutter[0].midpoint(self.shutter[1]);
        for (object, size) in objects {
            let mut waiting = Vec::new();
            let mut next = Some((object, Affine3::identity(), *size));
            while let Some((object, parent, size)) = next {
                let parts = match &object.form {
                    _ if !size.is_scattered() => &[],
                    Form::Union(all) | Form::Group(all) => &all[..],
                    Form::Difference(all) | Form::Intersection(all) => &all[..1],
                    Form::Instance(shape) => std::slice::from_ref(&**shape),
                    _ => &[],
                };
                if (1..=budget).contains(&parts.len()) {
                    budget -= parts.len();
                    let spin = object.spin.map(|spin| SpinSpace::new(&spin, now));
                    let turn =
                        spin.map_or(Affine3::identity(), |spin| spin.to_parent * spin.from_parent);
                    let own = parent * translation(object.velocity * now) * turn * object.transform;
                    for part in parts {
                        waiting.push((part, own, self.object(part, 0)?.transformed(&own)));
                    }
                } else if size.bounds.is_finite() {
                    let (center, radius) = (size.bounds.center(), size.bounds.size().norm() / 2.0);
                    landmarks.push(Landmark { center, radius });
                } else {
                    landmarks.push(Landmark { center: size.anchor, radius: 0.0 });
                }
                next = waiting.pop();
            }
        }
        Ok(landmarks)
    }
}
