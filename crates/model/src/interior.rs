//! Divides objects by what is inside them.
//!
//! A union has no wall between operands with equal insides. One that mixes glass with opaque
//! operands is several solids, each with the booleans around it repeated:
//!
//! ```text
//! (glass ∪ steel) − cutter   →   steel − cutter,  glass − cutter
//! ```

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::{Form, Look, Material, MaterialId, Object, Paint};

/// In the order that solids are listed, so that an opaque one wins where faces coincide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Interior {
    Opaque,
    /// A mesh with some translucent triangles. Its shells may be a case and a core, so they stay.
    Shells,
    /// Glass or a translucent solid, by its material and its colour's opacity.
    Clear(MaterialId, Coloring),
    /// A member of a group, which merges with nothing: a room does not swallow its furniture.
    Apart {
        is_clear: bool,
    },
}

impl Interior {
    fn is_clear(self) -> bool {
        matches!(self, Self::Clear(..) | Self::Apart { is_clear: true })
    }
}

/// What matters of a paint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Coloring {
    None,
    Opaque,
    Translucent([u32; 4]),
}

impl From<Option<Paint>> for Coloring {
    fn from(paint: Option<Paint>) -> Self {
        match paint {
            None => Self::None,
            Some(Paint::Translucent([r, g, b], a)) => {
                Self::Translucent([r, g, b, a].map(f32::to_bits))
            }
            Some(_) => Self::Opaque,
        }
    }
}

#[derive(Clone)]
enum Division<T> {
    /// Holds nothing.
    Empty,
    Whole(Interior),
    Parts(Vec<(Interior, T)>),
}

/// Divides the top-level objects of one scene.
pub struct Interiors {
    /// For each material, the first that equals it, if light passes through.
    clear: Vec<Option<MaterialId>>,
    /// By the shape's address and what it inherits. Holding the shape keeps the address taken.
    shapes: HashMap<ShapeKey, (Arc<Object>, Division<Arc<Object>>)>,
    /// Whether any colour so far lets light through.
    pub has_translucent_colors: bool,
}

type ShapeKey = (usize, Option<MaterialId>, Coloring);

impl Interiors {
    /// For objects whose looks refer to these materials.
    pub fn new(materials: &[Material]) -> Self {
        let mut firsts = HashMap::new();
        let first_alike = |(id, material): (MaterialId, &Material)| {
            let Material { glass, ior, opacity, absorption: [a, b, c], tint: [d, e, f], .. } =
                *material;
            let key = (glass, [ior, opacity, a, b, c, d, e, f].map(f32::to_bits));
            (glass || opacity < 1.0).then(|| *firsts.entry(key).or_insert(id))
        };
        let clear = (0..).zip(materials).map(first_alike).collect();
        Self { clear, shapes: HashMap::new(), has_translucent_colors: false }
    }

    /// Marks a top-level object as see-through if it is, or makes it a [`Form::Group`] if it has
    /// several insides.
    pub fn divide(&mut self, object: Object) -> Object {
        let solid = |interior: Interior, object: Object| Object {
            is_see_through: interior.is_clear(),
            ..object
        };
        match self.object(&object, Look::default()) {
            Division::Empty => object,
            Division::Whole(interior) => solid(interior, object),
            Division::Parts(parts) => {
                Form::Group(parts.into_iter().map(|(inside, part)| solid(inside, part)).collect())
                    .into()
            }
        }
    }

    fn object(&mut self, object: &Object, parent: Look) -> Division<Object> {
        let look = object.look.or(parent);
        self.form(&object.form, look).map(|form| Object { form, ..*object })
    }

    fn form(&mut self, form: &Form, look: Look) -> Division<Form> {
        let coloring = Coloring::from(look.paint);
        match form {
            Form::Union(operands) => self.union(operands, look),
            Form::Group(members) => self.group(members, look),
            Form::Difference(operands) | Form::Intersection(operands) => {
                let Some((first, rest)) = operands.split_first() else { return Division::Empty };
                // A later operand has no say in the inside, but may paint a face.
                rest.iter().for_each(|operand| drop(self.object(operand, look)));
                let is_difference = matches!(form, Form::Difference(_));
                let boolean = if is_difference { Form::Difference } else { Form::Intersection };
                let with_rest =
                    |part| boolean([part].into_iter().chain(rest.iter().cloned()).collect());
                self.object(first, look).map(with_rest)
            }
            Form::Instance(shape) => {
                let key = (Arc::as_ptr(shape).addr(), look.material, coloring);
                if !self.shapes.contains_key(&key) {
                    let division = self.object(shape, look).map(Arc::new);
                    self.shapes.insert(key, (shape.clone(), division));
                }
                self.shapes[&key].1.clone().map(Form::Instance)
            }
            _ => {
                let has_shells = coloring == Coloring::None
                    && matches!(form, Form::Mesh(mesh) if mesh.is_translucent());
                let is_translucent = matches!(coloring, Coloring::Translucent(_));
                self.has_translucent_colors |= has_shells || is_translucent;
                Division::Whole(match self.clear[look.material.unwrap_or(0) as usize] {
                    material if is_translucent => Interior::Clear(material.unwrap_or(0), coloring),
                    Some(material) => Interior::Clear(material, Coloring::None),
                    None if has_shells => Interior::Shells,
                    None => Interior::Opaque,
                })
            }
        }
    }

    fn group(&mut self, members: &[Object], look: Look) -> Division<Form> {
        let mut parts: Vec<_> =
            members.iter().flat_map(|member| self.object(member, look).parts(member)).collect();
        parts.sort_by_key(|&(inside, _)| inside);
        let apart = |(inside, part): (Interior, Object)| {
            (Interior::Apart { is_clear: inside.is_clear() }, Form::Union(vec![part]))
        };
        Division::Parts(parts.into_iter().map(apart).collect())
    }

    fn union(&mut self, operands: &[Object], look: Look) -> Division<Form> {
        let divisions: Vec<_> = operands.iter().map(|operand| self.object(operand, look)).collect();
        let mut filled = divisions.iter().filter(|each| !matches!(each, Division::Empty));
        match filled.next() {
            None => return Division::Empty,
            Some(&Division::Whole(first))
                if filled.all(|each| matches!(each, Division::Whole(own) if *own == first)) =>
            {
                return Division::Whole(first);
            }
            _ => {}
        }
        let mut members: BTreeMap<Interior, Vec<Object>> = BTreeMap::new();
        for (operand, division) in operands.iter().zip(divisions) {
            for (interior, part) in division.parts(operand) {
                members.entry(interior).or_default().push(part);
            }
        }
        let mut parts = Vec::new();
        for (inside, all) in members {
            match inside {
                Interior::Apart { .. } => {
                    parts.extend(all.into_iter().map(|one| (inside, Form::Union(vec![one]))));
                }
                _ => parts.push((inside, Form::Union(all))),
            }
        }
        Division::Parts(parts)
    }
}

impl Division<Object> {
    fn parts(self, whole: &Object) -> Vec<(Interior, Object)> {
        match self {
            Self::Empty => Vec::new(),
            Self::Whole(interior) => vec![(interior, whole.clone())],
            Self::Parts(parts) => parts,
        }
    }
}

impl<T> Division<T> {
    fn map<U>(self, mut wrap: impl FnMut(T) -> U) -> Division<U> {
        match self {
            Self::Empty => Division::Empty,
            Self::Whole(interior) => Division::Whole(interior),
            Self::Parts(parts) => Division::Parts(
                parts.into_iter().map(|(inside, part)| (inside, wrap(part))).collect(),
            ),
        }
    }
}
