//! Copying whatever NumPy can make an array of.

use pyo3::{
    buffer::{Element, PyBuffer},
    exceptions::PyValueError,
    prelude::*,
    types::PyString,
};
use raytile::scene::models::{Array, Items};

type Any<'py> = Bound<'py, PyAny>;

/// Whether a value has items, and is no text.
pub fn is_list(value: &Any<'_>) -> bool {
    !value.is_instance_of::<PyString>() && value.len().is_ok()
}

/// An array or one of NumPy's scalars, as Python's own lists and numbers.
pub fn to_lists<'py>(value: &Any<'py>) -> PyResult<Any<'py>> {
    let array = unmasked(value)?;
    // Python has no number for a long double to become.
    let array = if kind(&array)? == 'f' { array.call_method1("astype", ("f8",))? } else { array };
    match kind(&array)? {
        'b' | 'i' | 'u' | 'f' | 'U' => array.call_method0("tolist"),
        _ => Err(unusable(&array)?),
    }
}

/// The array that is given for a model's `key`, whatever its type, strides and byte order.
pub fn copy(key: &str, value: &Any<'_>) -> PyResult<Array> {
    let numpy = value.py().import("numpy")?;
    let mut array = unmasked(value)?;
    let shape: Vec<usize> = array.getattr("shape")?.extract()?;
    Array::admit(key, &shape).map_err(PyValueError::new_err)?;
    if matches!(kind(&array)?, 'O' | 'T') {
        // Tables hold strings, and sometimes numbers, as objects.
        array = numpy.call_method1("array", (array.call_method0("tolist")?,))?;
        if array.getattr("shape")?.extract::<Vec<usize>>()? != shape {
            return Err(PyValueError::new_err("expected one array, not an array of lists"));
        }
    }
    let size: usize = array.getattr("itemsize")?.extract()?;
    let items = match (kind(&array)?, size) {
        ('f', ..=4) => Items::Single(items(&array, "f4")?),
        ('f', _) => Items::Double(items(&array, "f8")?),
        ('u', 1) => Items::Bytes(items(&array, "u1")?),
        ('b' | 'i' | 'u', _) => Items::Whole(items(&array, "i8")?),
        (kind @ ('U' | 'S'), _) => {
            let mut text = array.call_method0("flatten")?;
            if kind == 'U' && !shape.contains(&0) {
                text = numpy.getattr("char")?.call_method1("encode", (text, "utf-8"))?;
            }
            Items::Words(items(&text.call_method1("view", ("u1",))?, "u1")?)
        }
        _ => return Err(unusable(&array)?),
    };
    Ok(Array::new(shape, items))
}

/// All the items in order, as the type that NumPy calls `dtype`.
pub fn items<T: Element + Copy>(array: &Any<'_>, dtype: &str) -> PyResult<Vec<T>> {
    let py = array.py();
    if array.getattr("size")?.extract::<usize>()? == 0 {
        return Ok(Vec::new());
    }
    let plain = py.import("numpy")?.call_method1("require", (array, dtype, "CA"))?;
    PyBuffer::get(&plain.call_method0("ravel")?)?.to_vec(py)
}

fn unmasked<'py>(value: &Any<'py>) -> PyResult<Any<'py>> {
    let numpy = value.py().import("numpy")?;
    // `asarray` would bring back what the mask hides.
    if value.hasattr("_mask")?
        && numpy.getattr("ma")?.call_method1("is_masked", (value,))?.is_truthy()?
    {
        return Err(PyValueError::new_err("has masked items; leave their rows out, or fill them"));
    }
    numpy.call_method1("asarray", (value,))
}

fn kind(array: &Any<'_>) -> PyResult<char> {
    array.getattr("dtype")?.getattr("kind")?.extract()
}

fn unusable(array: &Any<'_>) -> PyResult<PyErr> {
    let dtype = array.getattr("dtype")?;
    Ok(PyValueError::new_err(format!("expected real numbers, found the type `{dtype}`")))
}
