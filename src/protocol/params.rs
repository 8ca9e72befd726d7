//! An algorithm's parameters, as `--param KEY=VALUE` sets them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::NonZero;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

/// One parameter that an algorithm takes.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) default: &'static str,
    pub(crate) help: &'static str,
}

impl Parameter {
    /// A parameter's name, its value when none is given, and what `list` says of it.
    pub const fn new(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self { name, default, help }
    }

    /// For [`params!`](crate::params): a field's name, with hyphens for its underscores.
    #[doc(hidden)]
    pub const fn hyphenated<const LENGTH: usize>(field: &str) -> [u8; LENGTH] {
        let (mut name, mut index) = ([b'-'; LENGTH], 0);
        while index < LENGTH {
            if field.as_bytes()[index] != b'_' {
                name[index] = field.as_bytes()[index];
            }
            index += 1;
        }
        name
    }
}

/// The value of every declared parameter: the user's, trimmed and in lower case, or the default.
#[derive(Clone, Debug)]
pub struct Given(pub(crate) BTreeMap<String, String>);

impl Given {
    /// Parses the value of the parameter `name`.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T, String> {
        self.read(name, |text| text.parse().map_err(|why: T::Err| why.to_string()))
    }

    /// Parses the value of the parameter `name` as a [`ParamValue`], as [`params!`](crate::params)
    /// does.
    pub fn value<T: ParamValue>(&self, name: &str) -> Result<T, String> {
        self.read(name, T::parse)
    }

    fn read<T>(&self, name: &str, parse: fn(&str) -> Result<T, String>) -> Result<T, String> {
        let text = self.0.get(name).ok_or_else(|| format!("{name} is not in Params::DECLARED"))?;
        parse(text).map_err(|why| format!("--param {name}={text}: {why}"))
    }
}

/// The parameters of an algorithm. `()` stands for none, and [`params!`](crate::params) declares them
/// in a line each.
pub trait Params: Sized + Send + Sync + 'static {
    /// Every parameter that may be set.
    const DECLARED: &'static [Parameter];

    /// Reads the values, or says what is wrong with them and what to give instead.
    fn read(given: &Given) -> Result<Self, String>;
}

impl Params for () {
    const DECLARED: &'static [Parameter] = &[];

    fn read(_: &Given) -> Result<Self, String> {
        Ok(())
    }
}

/// Declares a struct of parameters, one to a line, and implements [`Params`] for it.
///
/// A line has the field, its type, its default as a user would type it, and what `list` says of it.
/// The type is any [`ParamValue`]. On the command line, hyphens stand for the field's underscores.
/// Each `require` after the struct rejects the values that fail a condition, with a message that
/// says what to give instead.
///
/// ```
/// use std::time::Duration;
///
/// hustings::params! {
///     #[derive(Clone)]
///     pub struct Settings {
///         check_quorum: bool = "off", "if on, a leader without a majority steps down";
///         heartbeat: Duration = "50ms", "the time between heartbeats";
///         priority: Vec<u32> = "0", "the nodes' priorities by seat, as in 0/0/5";
///     }
///     require priority.len() <= 7, "give at most 7 priorities";
/// }
/// ```
#[macro_export]
macro_rules! params {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($field_visibility:vis $field:ident: $type:ty = $default:literal, $help:literal;)*
        }
        $(require $condition:expr, $advice:literal;)*
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $(#[doc = $help] $field_visibility $field: $type,)*
        }

        impl $crate::Params for $name {
            const DECLARED: &'static [$crate::Parameter] =
                &[$($crate::Parameter::new($crate::params!(@name $field), $default, $help)),*];

            fn read(given: &$crate::Given) -> ::std::result::Result<Self, ::std::string::String> {
                $(let $field: $type = given.value($crate::params!(@name $field))?;)*
                $(($condition).then_some(()).ok_or($advice)?;)*
                Ok(Self { $($field),* })
            }
        }
    };
    (@name $field:ident) => {{
        const BYTES: [u8; stringify!($field).len()] = $crate::Parameter::hyphenated(stringify!($field));
        const NAME: &str = match ::std::str::from_utf8(&BYTES) {
            Ok(name) => name,
            Err(_) => stringify!($field),
        };
        NAME
    }};
}

/// A type that a field of [`params!`](crate::params) can have.
///
/// | type | is written as |
/// | --- | --- |
/// | `bool` | `on` or `off` |
/// | whole numbers, their `NonZero` forms, `f64`, `String` | as usual |
/// | `Duration` | `150ms` or `10s`; a bare number is milliseconds |
/// | `Range<T>` | `150..300` |
/// | `Vec<T>` | `0/0/5` or `0,0,5` |
/// | `Option<T>` | `off`, or a `T` |
pub trait ParamValue: Sized {
    /// Reads the text, which is trimmed and in lower case, or says what to give instead.
    fn parse(text: &str) -> Result<Self, String>;
}

impl ParamValue for bool {
    fn parse(text: &str) -> Result<Self, String> {
        match text {
            "on" | "true" => Ok(true),
            "off" | "false" => Ok(false),
            _ => Err("give on or off".to_owned()),
        }
    }
}

macro_rules! whole_numbers {
    ($($type:ty)*) => {$(
        impl ParamValue for $type {
            fn parse(text: &str) -> Result<Self, String> {
                text.parse().map_err(|_| whole_number(&Self::MIN, &Self::MAX))
            }
        }
    )*};
}

whole_numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
whole_numbers!(NonZero<u8> NonZero<u16> NonZero<u32> NonZero<u64> NonZero<usize>);

fn whole_number(least: &dyn Display, most: &dyn Display) -> String {
    format!("give a whole number from {least} to {most}")
}

impl ParamValue for f64 {
    fn parse(text: &str) -> Result<Self, String> {
        let number = text.parse().ok().filter(|number: &Self| number.is_finite());
        number.ok_or_else(|| "give a number, as in 0.25".to_owned())
    }
}

impl ParamValue for String {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.to_owned())
    }
}

impl ParamValue for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        match (number.trim().parse::<u32>(), unit) {
            (Ok(number @ 1..), "" | "ms") => Ok(Self::from_millis(number.into())),
            (Ok(number @ 1..), "s") => Ok(Self::from_secs(number.into())),
            _ => Err(
                "give a whole number of milliseconds or seconds, at least 1, as in 150ms or 10s"
                    .to_owned(),
            ),
        }
    }
}

impl<T: ParamValue + PartialOrd> ParamValue for Range<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let refusal = "give a range A..B in which A is less than B";
        let (start, end) = text.split_once("..").ok_or(refusal)?;
        let range = T::parse(start.trim())?..T::parse(end.trim())?;
        if range.is_empty() { Err(refusal.to_owned()) } else { Ok(range) }
    }
}

impl<T: ParamValue> ParamValue for Vec<T> {
    fn parse(text: &str) -> Result<Self, String> {
        let item = |text: &str| T::parse(text.trim());
        let items: Result<_, _> = text.split(['/', ',']).map(item).collect();
        items.map_err(|why| why + ", or several separated by /")
    }
}

impl<T: ParamValue> ParamValue for Option<T> {
    fn parse(text: &str) -> Result<Self, String> {
        (text != "off").then(|| T::parse(text)).transpose().map_err(|why| why + ", or off")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    crate::params! {
        #[derive(Debug, PartialEq)]
        struct Settings {
            check_quorum: bool = "off", "a switch";
            terms: NonZero<u32> = "2", "a count";
            timeout: Range<Duration> = "150..2s", "a range of times";
            priority: Vec<i64> = "0/-1, 5", "a list";
            probe: Option<f64> = "off", "a number, or none";
        }
        require check_quorum || probe != Some(1.0), "give check-quorum=on";
    }

    fn read(name: &str, value: &str) -> Result<Settings, String> {
        let defaults = Settings::DECLARED.iter().map(|declared| (declared.name, declared.default));
        let given = defaults.chain([(name, value)]);
        Settings::read(&Given(given.map(|(name, value)| (name.into(), value.into())).collect()))
    }

    #[test]
    fn each_line_declares_a_parameter_and_reads_it() {
        let expected = Settings {
            check_quorum: true,
            terms: NonZero::new(2).unwrap(),
            timeout: Duration::from_millis(150)..Duration::from_secs(2),
            priority: vec![0, -1, 5],
            probe: None,
        };
        assert_eq!(read("check-quorum", "on"), Ok(expected));
        assert_eq!(read("probe", "0.5").unwrap().probe, Some(0.5));
        assert_eq!(read("probe", "1"), Err("give check-quorum=on".to_owned()));
    }

    #[test]
    fn a_bad_value_is_refused_with_what_to_give() {
        for (name, value, advice) in [
            ("check-quorum", "2", "give on or off"),
            ("terms", "0", "from 1 to"),
            ("timeout", "300..150", "A is less than B"),
            ("timeout", "1..2h", "as in 150ms or 10s"),
            ("priority", "0//5", "several separated by /"),
            ("probe", "nan", "or off"),
        ] {
            let why = read(name, value).unwrap_err();
            assert!(why.starts_with(&format!("--param {name}={value}: ")), "{why}");
            assert!(why.contains(advice), "{why}");
        }
    }
}
