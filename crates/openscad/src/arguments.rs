//! The arguments of a node, by name and type.

use raytile_math::Point;
use raytile_model::LARGEST;

use crate::{
    error::Fault,
    facets::Fineness,
    parse::{Node, Value},
};

/// Arguments that any node may have.
pub(crate) const COMMON: [&str; 5] = ["$fn", "$fa", "$fs", "$fe", "convexity"];

pub(crate) struct Arguments<'a> {
    node: &'a Node<'a>,
    /// The node's parameters, in the order that unnamed arguments fill them.
    parameters: &'static [&'static str],
}

impl<'a> Arguments<'a> {
    /// Refuses an argument that would otherwise be ignored.
    pub fn of(node: &'a Node<'a>, parameters: &'static [&'static str]) -> Result<Self, Fault> {
        for (place, (name, _)) in node.arguments.iter().enumerate() {
            let fault = match *name {
                Some(name) if !parameters.contains(&name) && !COMMON.contains(&name) => node
                    .fault(format!("unknown argument `{name:.60}`"))
                    .with_help(format!("expected one of `{}`", parameters.join("`, `"))),
                None if place >= parameters.len() => node.fault("too many arguments"),
                _ => continue,
            };
            return Err(fault);
        }
        Ok(Self { node, parameters })
    }

    /// The argument, unless it is absent or `undef`.
    pub fn get<T: FromValue>(&self, name: &str) -> Result<Option<T>, Fault> {
        let mut arguments = self.node.arguments.iter().enumerate();
        let found = arguments
            .find(|(place, (key, _))| key.unwrap_or_else(|| self.parameters[*place]) == name);
        let Some((_, (_, value))) = found.filter(|(_, (_, value))| *value != Value::Undefined)
        else {
            return Ok(None);
        };
        let wrong = || self.fault(&format!("`{name}` must be {}", T::expected()));
        T::from_value(value).map(Some).ok_or_else(wrong)
    }

    pub fn or<T: FromValue>(&self, name: &str, default: T) -> Result<T, Fault> {
        Ok(self.get(name)?.unwrap_or(default))
    }

    /// A list of `N` numbers, or one number for all.
    pub fn spread<const N: usize>(&self, name: &str, default: f64) -> Result<[f64; N], Fault> {
        self.or(name, default).map(|all| [all; N]).or_else(|_| self.or(name, [default; N]))
    }

    pub fn fineness(&self) -> Result<Fineness, Fault> {
        let fineness =
            Fineness::new(self.or("$fn", 0.0)?, self.or("$fa", 12.0)?, self.or("$fs", 2.0)?);
        Ok(fineness.with_error(self.or("$fe", 0.0)?))
    }

    /// Refuses an index that is not that of a point.
    pub fn check_indices(&self, lists: &[Vec<u32>], points: usize) -> Result<(), Fault> {
        match lists.iter().flatten().find(|index| **index as usize >= points) {
            Some(index) => Err(self.fault(&format!("no point {index} among its {points}"))),
            None => Ok(()),
        }
    }

    pub fn fault(&self, message: &str) -> Fault {
        self.node.fault(format!("`{}`: {message}", self.node.name))
    }
}

/// A type that an argument can have.
pub(crate) trait FromValue: Sized {
    fn expected() -> String;
    fn from_value(value: &Value) -> Option<Self>;
}

impl FromValue for bool {
    fn expected() -> String {
        "true or false".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        if let Value::Bool(flag) = value { Some(*flag) } else { None }
    }
}

impl FromValue for f64 {
    fn expected() -> String {
        format!("a number within ±{LARGEST:e}")
    }

    fn from_value(value: &Value) -> Option<Self> {
        match *value {
            Value::Number(number) if number.abs() <= LARGEST => Some(number),
            _ => None,
        }
    }
}

impl FromValue for u32 {
    fn expected() -> String {
        "a whole number from 0".into()
    }

    fn from_value(value: &Value) -> Option<Self> {
        let number = f64::from_value(value)?;
        Some(number as Self).filter(|whole| f64::from(*whole) == number)
    }
}

/// As in OpenSCAD, z may be left out.
impl FromValue for Point {
    fn expected() -> String {
        format!("a list of 2 or 3, each {}", f64::expected())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let flat = || <[f64; 2]>::from_value(value).map(|[x, y]| [x, y, 0.0]);
        <[f64; 3]>::from_value(value).or_else(flat).map(Self::from)
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn expected() -> String {
        format!("a list, each item {}", T::expected())
    }

    fn from_value(value: &Value) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().map(T::from_value).collect()
    }
}

impl<T: FromValue, const N: usize> FromValue for [T; N] {
    fn expected() -> String {
        format!("a list of {N}, each {}", T::expected())
    }

    fn from_value(value: &Value) -> Option<Self> {
        Vec::from_value(value)?.try_into().ok()
    }
}
