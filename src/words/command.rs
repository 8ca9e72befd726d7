//! Commands for the user to run next.

/// A command line for this platform's shell, in which every word stays one word.
pub(crate) fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = if cfg!(windows) { for_windows } else { for_posix };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn is_plain(word: &str, marks: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn for_posix(word: &str) -> String {
    // shlex also quotes `=` and `,`, which no shell treats specially after the first word.
    if is_plain(word, "-_./=,:@") {
        return word.to_owned();
    }
    shlex::try_quote(&word.replace('\0', "")).expect("it has no NUL").into_owned()
}

/// Double quotes, which cmd and PowerShell both take. Backslashes are doubled only before a quote.
fn for_windows(word: &str) -> String {
    if is_plain(word, "-_./=,:\\") {
        return word.to_owned();
    }
    let closed = |part: &str| {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        format!("{part}{backslashes}\"")
    };
    format!("\"{}", word.split('"').map(closed).collect::<Vec<_>>().join("\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_gets_its_own_quotes() {
        for (word, posix, windows) in [
            ("loss=1", "loss=1", "loss=1"),
            ("", "''", r#""""#),
            ("my traces", "'my traces'", r#""my traces""#),
            (r"target\hustings.exe", r#""target\\hustings.exe""#, r"target\hustings.exe"),
            (r"a b\", r#""a b\\""#, r#""a b\\""#),
            (r#"say "hi""#, r#"'say "hi"'"#, r#""say ""hi""""#),
        ] {
            assert_eq!((for_posix(word).as_str(), for_windows(word).as_str()), (posix, windows));
        }
    }
}
