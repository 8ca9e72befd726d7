//! Growth classes, and what `--expect` asks of a cost, as people type them.

use crate::estimate::{Class, Expectation, Growth, Term, UNIT};
use std::str::FromStr;

/// The greatest power of n or of a logarithm.
const MAX_POWER: f64 = 4.0;

/// The powers of n, log n and log log n.
type Powers = [f64; 3];

fn eat(text: &mut &str, words: &[&str]) -> bool {
    let rest = words.iter().find_map(|word| text.strip_prefix(word));
    rest.map(|rest| *text = rest).is_some()
}

fn number(text: &mut &str) -> Option<f64> {
    let digits;
    (digits, *text) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    digits.parse().ok()
}

/// Reads a power such as `^2`, `^1.5` or `^(1/3)`. Without one, the power is 1.
fn exponent(text: &mut &str) -> Option<f64> {
    if !eat(text, &["^"]) {
        return Some(1.0);
    }
    let (is_bracketed, mut power) = (eat(text, &["("]), number(text)?);
    if text.strip_prefix('/').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        eat(text, &["/"]);
        power /= number(text)?;
    }
    (!is_bracketed || eat(text, &[")"])).then_some(power)
}

/// Reads what follows `log` or `sqrt`: `n`, another logarithm, or a product in brackets.
fn argument(text: &mut &str, depth: u8) -> Option<Powers> {
    if eat(text, &["n"]) { Some([1.0, 0.0, 0.0]) } else { base(text, depth.checked_sub(1)?) }
}

fn base(text: &mut &str, depth: u8) -> Option<Powers> {
    if eat(text, &["log_2", "log2", "log", "lg", "ln"]) {
        let power = exponent(text)?;
        match argument(text, depth)? {
            [1.0, 0.0, 0.0] => Some([0.0, power, 0.0]),
            [0.0, 1.0, 0.0] => Some([0.0, 0.0, power]),
            _ => None,
        }
    } else if eat(text, &["sqrt", "√"]) {
        Some(argument(text, depth)?.map(|power| power / 2.0))
    } else if eat(text, &["n", "linear"]) {
        Some([1.0, 0.0, 0.0])
    } else if eat(text, &["quadratic"]) {
        Some([2.0, 0.0, 0.0])
    } else if eat(text, &["("]) {
        product(text, depth.checked_sub(1)?).filter(|_| eat(text, &[")"]))
    } else {
        None
    }
}

/// Reads a product such as `nlog^2(n)`, which has no spaces, from the front of `text`.
fn product(text: &mut &str, depth: u8) -> Option<Powers> {
    if eat(text, &["1", "constant"]) {
        return Some([0.0; 3]);
    }
    let (mut whole, mut sign) = ([0.0; 3], 1.0);
    loop {
        let (factor, power) = (base(text, depth)?, exponent(text)?);
        whole = [0, 1, 2].map(|at| whole[at] + sign * power * factor[at]);
        if text.is_empty() || text.starts_with(')') {
            return Some(whole);
        }
        sign = if eat(text, &["/"]) { -1.0 } else { 1.0 };
        eat(text, &["*", "·", "×", "⋅"]);
    }
}

/// The text in lower case, without spaces or TeX's marks.
fn plain(text: &str) -> String {
    let is_filler = |c: char| c.is_whitespace() || "\\{}$'\"".contains(c);
    let plain = text.to_lowercase().replace(is_filler, "").replace('≤', "<=");
    plain.replace('²', "^2").replace("**", "^")
}

impl FromStr for Class {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = plain(text);
        if ["logn^", "lgn^", "lnn^", "log2n^", "log_2n^"]
            .iter()
            .any(|unclear| text.contains(unclear))
        {
            return Err("log n^2 can be read in two ways; write log^2 n, or log n".to_owned());
        }
        let mut rest = text.as_str();
        let powers = product(&mut rest, 6).filter(|exponents| {
            rest.is_empty() && exponents.iter().all(|exponent| exponent.abs() <= MAX_POWER)
        });
        let term = powers.map(|powers| {
            let [power, logs, loglogs] =
                powers.map(|exponent| (exponent * f64::from(UNIT)).round() as i32);
            Term { power, logs, loglogs }
        });
        term.filter(|&parsed| parsed >= Term::ONE).map(Self).ok_or(format!(
            "that is not a known growth class; choose from {}, or give --class a growing product \
             of n, log n and log log n with powers up to {MAX_POWER}, as in 'sqrt(n) \
             log(n)^1.5'",
            Growth::ALL.map(String::from).join(", ")
        ))
    }
}

impl FromStr for Expectation {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain = plain(text);
        let form = "write COST=CLASS in quotes, as in 'messages=n log n' or 'time=O(n)'";
        let (cost, class) = plain.split_once('=').ok_or(form)?;
        let (cost, is_bound) = cost.strip_suffix('<').map_or((cost, false), |cost| (cost, true));
        let deviation = cost.strip_prefix("sd(").and_then(|rest| rest.strip_suffix(')'));
        let cost =
            Some(deviation.unwrap_or(cost)).filter(|&name| name != "beeps").unwrap_or("messages");
        let class = class.strip_prefix('=').unwrap_or(class);
        let within = |name| class.strip_prefix(name).filter(|rest: &&str| rest.starts_with('('));
        let (class, is_bound) = match (within("o"), within("θ").or(within("theta"))) {
            (Some(rest), _) => (rest, true),
            (_, exact) => (exact.unwrap_or(class), is_bound),
        };
        Ok(Self {
            cost: cost.to_owned(),
            is_deviation: deviation.is_some(),
            class: class.parse()?,
            is_bound,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::estimate::Cost;
    use proptest::prelude::*;
    use proptest::sample::select;

    /// Each class in several spellings, with a space wherever one may stand.
    const SPELLINGS: [&[&str]; 8] = [
        &["1", "constant"],
        &["log n", "ln n", "lg n", "log ( n )", "log2 n", "log_2 ( n )", "\\log n"],
        &["log^2 n", "log ² n", "ln ^ 2 ( n )", "( log n ) ^2", "log(n) ** 2", "log n * log n"],
        &["sqrt n", "sqrt ( n )", "√ n", "n ^ 0.5", "n^(1/2)", "\\sqrt{n}"],
        &["n", "linear", "( n )"],
        &["n log n", "n ln n", "n * log ( n )", "n · lg n", "log(n) n", "n \\log n"],
        &["n log^2 n", "n ln ² n", "n ( log n ) ²", "n * log(n)^2"],
        &["n^2", "n ²", "n ** 2", "n * n", "quadratic", "n^{2}"],
    ];

    fn typed() -> impl Strategy<Value = (String, Expectation)> {
        let class = (0..8usize).prop_flat_map(|at| (Just(at), select(SPELLINGS[at])));
        let wrap =
            select(&[("= #", false), ("= Θ ( # )", false), ("= O ( # )", true), ("<= #", true)]);
        let quirks = prop::collection::vec((any::<bool>(), select(&["", " ", "  ", "\u{a0}"])), 60);
        (select(&Cost::BOTH), class, wrap, quirks).prop_map(
            |(cost, (at, class), (wrap, is_bound), quirks)| {
                let text = format!(" {} {} ", cost.name(), wrap.replace('#', class));
                let retype = |(c, &(is_upper, gap)): (char, &(bool, &str))| match c {
                    ' ' => gap.to_owned(),
                    c if is_upper => c.to_uppercase().to_string(),
                    c => c.to_string(),
                };
                let text = text.chars().zip(&quirks).map(retype).collect();
                let (cost, class) = (cost.name().to_owned(), Growth::ALL[at].into());
                (text, Expectation { cost, is_deviation: false, class, is_bound })
            },
        )
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn a_class_is_read_however_it_is_typed((text, meant) in typed()) {
            prop_assert_eq!(text.parse(), Ok(meant.clone()));
            prop_assert_eq!(meant.to_string().parse(), Ok(meant));
        }

        #[test]
        fn any_text_is_read_or_refused_with_advice(class in "(n|log|sqrt|[nlo123.^*/()² ]){0,12}") {
            match format!("time={class}").parse::<Expectation>() {
                Ok(read) => prop_assert_eq!(read.to_string().parse(), Ok(read)),
                Err(why) => prop_assert!(why.contains("log^2 n")),
            }
        }
    }

    #[test]
    fn what_is_not_a_class_is_refused() {
        let wrong =
            ["", "n^22", "2n", "1n", "n2", "log n^2", "n+1", "log n / n", "n^1/0", "log log log n"];
        for class in wrong.into_iter().chain(["O(n", "O()", "n)", "log"]) {
            assert!(format!("time={class}").parse::<Expectation>().is_err(), "{class}");
        }
    }

    #[test]
    fn a_class_of_the_users_has_one_name_however_it_is_typed() {
        for (name, spellings) in [
            ("sqrt n log^1.5 n", ["sqrt(n) log(n)^1.5", "n^(1/2) * ln^(3/2) n", "√(n log^3 n)"]),
            ("log log n", ["loglog n", "ln(ln(n))", "lg lg n"]),
            ("n^(2/3) / log n", ["n^2/3 / ln n", "n / (n^(1/3) log n)", "n^(2/3)/log(n)"]),
        ] {
            for text in spellings.into_iter().chain([name]) {
                assert_eq!(text.parse::<Class>().map(String::from).as_deref(), Ok(name), "{text}");
            }
        }
    }
}
