use super::*;
use crate::seeded;
use proptest::prelude::*;

/// One of the ways in which people write `digits` times ten to the `power`.
fn spelt(digits: u64, power: u32, style: u8) -> String {
    let zeros = "0".repeat(power as usize);
    match style % 5 {
        0 => format!("{digits}{zeros}"),
        1 => format!(" {digits}_{zeros}\t"),
        2 => format!("{digits}e{power}"),
        3 => format!("{digits}E+{power}\r"),
        _ => format!("{}.{:02}e{}", digits / 100, digits % 100, power + 2),
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn every_spelling_of_a_number_has_its_value(digits in 1..99_999u64, power in 0..20u32, style: u8) {
        let value = digits.checked_mul(10u64.pow(power));
        prop_assert_eq!(whole(&spelt(digits, power, style)).ok(), value);
    }

    #[test]
    fn a_number_that_is_read_is_what_a_float_parser_reads(text in "[0-9.e_+-]{1,7}") {
        if let Ok(number) = whole(&text) {
            prop_assert_eq!(text.replace('_', "").parse(), Ok(number as f64));
        }
    }

    #[test]
    fn a_range_has_both_ends_and_every_step(from in 1..50u64, to in 1..500u64, step in 1..9u64, style: u8) {
        let text = format!("{}..{}:{step}", spelt(from, 0, style), spelt(to, 0, style / 5));
        let expected = Vec::from_iter((from..=to).step_by(step as usize));
        prop_assert_eq!(sizes(&text).ok(), (from <= to).then_some(Sizes(expected)));
    }

    #[test]
    fn sizes_that_are_read_are_distinct_and_within_the_limits(text in "([0-9]{1,3}|[.,:e=_ -]|\\.\\.){0,8}") {
        if let Ok(Sizes(sizes)) = sizes(&text) {
            prop_assert!((1..=MAX_SIZES).contains(&sizes.len()));
            prop_assert!(sizes.iter().all(|n| (1..=MAX_COUNTED_NODES).contains(n)));
            prop_assert_eq!(IndexSet::<_>::from_iter(&sizes).len(), sizes.len());
        }
    }

    #[test]
    fn a_budget_is_read_in_any_case_or_refused(kind in 0..6usize, count in 0..300u64, shouts: bool) {
        let (fault, name) = (crate::network::faults::all().nth(kind).unwrap(), crate::network::faults::all().nth(kind).unwrap().name());
        let name = if shouts { name.to_uppercase().replace('-', "_") } else { name.to_owned() };
        let expected = u8::try_from(count).ok().map(|count| (fault.into(), count.into()));
        prop_assert_eq!(budget(&format!(" {name} = {count} ")).ok(), expected);
    }

    #[test]
    fn text_with_a_stray_character_is_refused(before in "[0-9.,:e/=]{0,5}", stray in "[!#?é٣😀]", after in "\\PC{0,5}") {
        let text = format!("{before}{stray}{after}");
        prop_assert!(sizes(&text).is_err() && ids(&text).is_err() && shard(&text).is_err());
        prop_assert!(budget(&("loss=".to_owned() + &text)).is_err());
        prop_assert!(memory(&text).is_err() && seconds(&text).is_err());
    }
}
