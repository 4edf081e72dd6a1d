//! Lists of vectors in a glTF file's buffers: of any number type, interleaved, or sparse.

use std::ops::Range;

use gltf::json::{
    self, Index,
    accessor::{ComponentType, sparse::Sparse},
    validation::Checked::Valid,
};

use super::file::File;
use crate::error::{Fault, Result};

/// An accessor whose data lie within their buffers.
pub(super) struct Accessor<'a> {
    pub count: usize,
    /// How many numbers an element has.
    pub width: usize,
    /// Without them, every element is zero.
    elements: Option<Elements<'a>>,
    /// How many elements are replaced, their places, and their values.
    sparse: Option<(usize, [Elements<'a>; 2])>,
}

#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    number: ComponentType,
    is_normalized: bool,
}

impl<'a> Accessor<'a> {
    /// Its elements must have at least `least_width` numbers.
    pub fn new(file: &'a File, index: Index<json::Accessor>, least_width: usize) -> Result<Self> {
        let given = file.get("accessors", index)?;
        let fault = |message: &str| Fault::new(format!("accessors[{index}] {message}"));
        let (Valid(number), Valid(kind)) = (given.component_type, given.type_) else {
            return Err(fault("has an unknown type"));
        };
        let (count, width) = (given.count.0, kind.multiplicity());
        if width < least_width {
            return Err(fault(&format!("has {width} numbers an element, not {least_width}")));
        }
        let elements = |view, offset: u64, count: u64, (number, width): (ComponentType, usize)| {
            let ((bytes, stride), size) = (file.view(view)?, number.size() * width);
            let stride = stride.unwrap_or(size);
            let end = u128::from(count.saturating_sub(1)) * stride as u128 + size as u128;
            let bytes =
                bytes.get(offset as usize..).filter(|it| count == 0 || it.len() as u128 >= end);
            let bytes = bytes.ok_or_else(|| fault("reaches past the end of its buffer view"))?;
            Ok(Elements { bytes, stride, number, is_normalized: given.normalized })
        };
        // Zeros take no room in the file, and must not fill the memory.
        if count > file.size.max(1 << 16) {
            return Err(fault("has more elements than the file has bytes"));
        }
        let offset = given.byte_offset.map_or(0, |it| it.0);
        let sparse = |Sparse { count, indices, values, .. }: &Sparse| {
            let Valid(place) = indices.component_type else {
                return Err(fault("has an unknown type"));
            };
            let places =
                elements(indices.buffer_view, indices.byte_offset.0, count.0, (place.0, 1))?;
            let values =
                elements(values.buffer_view, values.byte_offset.0, count.0, (number.0, width))?;
            Ok((count.0 as usize, [Elements { is_normalized: false, ..places }, values]))
        };
        Ok(Self {
            count: count as usize,
            width,
            elements: given
                .buffer_view
                .map(|it| elements(it, offset, count, (number.0, width)))
                .transpose()?,
            sparse: given.sparse.as_ref().map(sparse).transpose()?,
        })
    }

    /// What `convert` makes of the first `N` numbers of some elements, which must all be there.
    pub fn read<const N: usize, T>(
        &self,
        range: Range<usize>,
        convert: impl Fn([f64; N]) -> T,
    ) -> Result<Vec<T>> {
        if range.end > self.count {
            let (index, count) = (range.end - 1, self.count);
            return Err(Fault::new(format!(
                "index {index} is out of range: there are {count} vertices"
            )));
        }
        let element = |index| convert(self.elements.map_or([0.0; N], |all| all.get(index)));
        let mut list: Vec<T> = range.clone().map(element).collect();
        if let Some((count, [places, values])) = self.sparse {
            for index in 0..count {
                let [place] = places.get(index).map(|place| place as usize);
                if range.contains(&place) {
                    list[place - range.start] = convert(values.get(index));
                }
            }
        }
        Ok(list)
    }
}

impl Elements<'_> {
    #[inline(always)]
    fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        #[inline(always)]
        fn numbers<const N: usize, const SIZE: usize, T: Into<f64>>(
            bytes: &[u8],
            read: impl Fn([u8; SIZE]) -> T,
        ) -> [f64; N] {
            let words = &bytes.as_chunks().0[..N];
            std::array::from_fn(|at| read(words[at]).into())
        }

        let bytes = &self.bytes[index * self.stride..];
        let (values, full) = match self.number {
            ComponentType::F32 => return numbers(bytes, f32::from_le_bytes),
            ComponentType::U32 => return numbers(bytes, u32::from_le_bytes),
            ComponentType::I8 => (numbers(bytes, i8::from_le_bytes), f64::from(i8::MAX)),
            ComponentType::U8 => (numbers(bytes, u8::from_le_bytes), f64::from(u8::MAX)),
            ComponentType::I16 => (numbers(bytes, i16::from_le_bytes), f64::from(i16::MAX)),
            ComponentType::U16 => (numbers(bytes, u16::from_le_bytes), f64::from(u16::MAX)),
        };
        if self.is_normalized { values.map(|value| (value / full).max(-1.0)) } else { values }
    }
}
