//! Parsers for the values of options.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    ops::RangeInclusive,
    str::FromStr,
};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use raytile::{
    Pass, Rect, SimdLevel,
    output::MAX_SIDE,
    scene::{ColorMap, Filter, LARGEST},
};

/// More workers than any machine has processors would only exhaust it.
const MAX_THREADS: u64 = 4096;

/// Exactly `N` values between separators.
fn list<T: FromStr, const N: usize>(text: &str, separator: &str) -> Option<[T; N]> {
    let values: Option<Vec<T>> =
        text.split(separator).map(|part| part.trim().parse().ok()).collect();
    values?.try_into().ok()
}

/// Numbers that a scene may hold. A larger one would be reported against a line of the scene.
fn finite<const N: usize>(text: &str) -> Option<[f64; N]> {
    list::<f64, N>(text, ",").filter(|values| values.iter().all(|value| value.abs() <= LARGEST))
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    list(&text.replace(['X', '×'], "x"), "x")
        .filter(|sides| sides.iter().all(|side| (1..=MAX_SIDE).contains(side)))
        .ok_or_else(|| format!("expected WxH with sides from 1 to {MAX_SIDE}, such as 1920x1080"))
}

pub fn crop(text: &str) -> Result<Rect, &'static str> {
    list(text, ",")
        .map(|[x, y, width, height]| Rect { x, y, width, height })
        .filter(|crop| crop.area() > 0)
        .ok_or("expected X,Y,W,H in pixels, with W and H from 1, such as 100,50,64,64")
}

pub fn interval(text: &str) -> Result<[f64; 2], &'static str> {
    finite(text)
        .filter(|[start, end]| start <= end)
        .ok_or("expected A,B with A no greater than B, such as 0,0.5")
}

pub fn range(text: &str) -> Result<[f64; 2], &'static str> {
    finite(text)
        .filter(|[low, high]| low != high)
        .ok_or("expected two different numbers, such as -4.5,-3")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a number from 0 to 1, such as 0.01")
}

pub fn frames(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    list(text, "..")
        .or_else(|| text.parse().ok().map(|only| [only; 2]))
        .map(|[first, last]| first..=last)
        .filter(|frames| !frames.is_empty())
        .ok_or("expected A..B with whole numbers from 0 and A no greater than B, such as 0..99")
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|rate| (0.01..=1000.0).contains(rate))
        .ok_or("expected 0.01 to 1000, such as 24")
}

pub fn length(text: &str) -> Result<f64, &'static str> {
    finite(text)
        .map(|[length]| length)
        .filter(|length| *length > 0.0)
        .ok_or("expected a positive number")
}

pub fn angle(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|angle| (0.0..=180.0).contains(angle))
        .ok_or("expected 0 to 180 degrees")
}

pub fn threads() -> impl TypedValueParser<Value = NonZeroUsize> {
    clap::value_parser!(u64).range(1..=MAX_THREADS).try_map(|n| NonZeroUsize::try_from(n as usize))
}

pub fn turn() -> impl TypedValueParser<Value = NonZeroU32> {
    clap::value_parser!(u32).range(1..=1_000_000).try_map(NonZeroU32::try_from)
}

pub fn tile() -> impl TypedValueParser<Value = NonZeroU32> {
    clap::value_parser!(u32).range(1..=i64::from(MAX_SIDE)).try_map(NonZeroU32::try_from)
}

pub fn level() -> impl TypedValueParser<Value = SimdLevel> {
    PossibleValuesParser::new(SimdLevel::NAMES).try_map(|name| name.parse())
}

pub fn pass() -> impl TypedValueParser<Value = Pass> {
    PossibleValuesParser::new(Pass::ALL.map(Pass::name))
        .try_map(|name| serde_json::from_value(name.into()))
}

pub fn filter() -> impl TypedValueParser<Value = Filter> {
    PossibleValuesParser::new(Filter::NAMES).try_map(|name| serde_json::from_value(name.into()))
}

pub fn color_map() -> impl TypedValueParser<Value = ColorMap> {
    PossibleValuesParser::new(ColorMap::NAMES).try_map(|name| serde_json::from_value(name.into()))
}
