//! JUnit XML: a test suite for each algorithm, with its scope as a property.

use super::for_xml;
use crate::report::{Case, Document, Outcome};
use anstream::adapter::strip_str;
use indexmap::IndexMap;

fn escape(text: &str) -> String {
    let text: String = strip_str(text).flat_map(str::chars).map(for_xml).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// An inconclusive case is an error and not a skip, so that no CI system shows it as a pass.
fn test_case(case: &Case) -> String {
    let [suite, name, summary, detail] =
        [&case.suite, &case.name, &case.summary(), &case.detail].map(|text| escape(text));
    let result = match case.outcome {
        Outcome::Held if detail.is_empty() => String::new(),
        Outcome::Held => format!("<system-out>{detail}</system-out>"),
        Outcome::Inconclusive => format!(r#"<error message="{summary}">{detail}</error>"#),
        Outcome::Failed => format!(r#"<failure message="{summary}">{detail}</failure>"#),
    };
    format!(r#"<testcase name="{name}" classname="{suite}">{result}</testcase>"#)
}

/// How many cases there are, how many are inconclusive, and how many failed.
fn counts(cases: &[&Case]) -> [usize; 3] {
    let with = |outcome| cases.iter().filter(|case| case.outcome == outcome).count();
    [cases.len(), with(Outcome::Inconclusive), with(Outcome::Failed)]
}

pub(in crate::report) fn render(document: &Document, command: &str) -> String {
    let mut suites = IndexMap::<&str, Vec<&Case>>::new();
    document.cases.iter().for_each(|case| suites.entry(&case.suite).or_default().push(case));
    let [tests, errors, failures] = counts(&Vec::from_iter(&document.cases));
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        format!(
            r#"<testsuites name="hustings {command}" tests="{tests}" failures="{failures}" errors="{errors}">"#
        ),
    ];
    for (suite, cases) in suites {
        let (name, [tests, errors, failures]) = (escape(suite), counts(&cases));
        lines.push(format!(
            r#"    <testsuite name="{name}" tests="{tests}" skipped="0" errors="{errors}" failures="{failures}">"#
        ));
        let scope = escape(&document.scope_of(suite).join(" ").replace('\n', " "));
        lines.extend((!scope.is_empty()).then(|| {
            format!(r#"        <properties><property name="scope" value="{scope}"/></properties>"#)
        }));
        lines.extend(cases.iter().map(|case| format!("        {}", test_case(case))));
        lines.push("    </testsuite>".to_owned());
    }
    lines.join("\n") + "\n</testsuites>\n"
}
