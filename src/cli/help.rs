//! What `--help` and a refused command line say.

use super::Cli;
use crate::compact::sort_by;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command, CommandFactory, FromArgMatches};

/// The headings of `--help`, each with its flags in their order.
const GROUPS: [(&str, &str); 7] = [
    ("Network", "n ids start-states graph unoriented initiators param sweep"),
    ("Faults", "fault lasting inputs at cut dead unreliable"),
    ("Timing", "schedule delay drift start for"),
    (
        "Question",
        "all trace from property deadline worst-case cost worst expect class distribution",
    ),
    ("Method", "engine no-reduce float trials trial effort seed shard threads"),
    ("Limits", "max-depth max-in-flight max-states max-steps max-memory timeout"),
    (
        "Output",
        "format reductions html plots svg traces certificate witness samples points export port help",
    ),
];

/// What to type in place of a combination with one of these flags.
const ADVICE: [(&str, &str); 4] = [
    (
        "--trace",
        "a trace names its own algorithm and network; type `explore --trace FILE` alone, or with --port",
    ),
    (
        "--from",
        "--from runs nothing; give the other flag to `simulate --format json`, and its file to --from",
    ),
    ("--all", "type `survey --all` for the whole catalog, or `survey NAME...` for some of it"),
    (
        "--trial",
        "--trial shows a single run; leave it out to run them all, or leave out the other flag",
    ),
];

/// The numbers of a flag's heading, and of the flag under it.
fn place(flag: &Arg) -> Option<(usize, usize)> {
    let name = flag.get_long().unwrap_or(flag.get_id().as_str());
    let under = |(group, (_, flags)): (_, &(_, &str))| {
        Some((group, flags.split(' ').position(|flag| flag == name)?))
    };
    GROUPS.iter().enumerate().find_map(under)
}

/// clap lists the headings in the order in which it meets them.
fn grouped(command: Command) -> Command {
    let help =
        Arg::new("help").short('h').long("help").action(clap::ArgAction::Help).help("Print help");
    let command = command.disable_help_flag(true).arg(help);
    let mut flags = Vec::from_iter(
        command
            .get_arguments()
            .filter_map(|argument| Some((place(argument)?, argument.get_id().clone()))),
    );
    sort_by(&mut flags, Ord::cmp);
    // Changing a flag moves it to the end.
    flags.into_iter().fold(command, |command, ((group, order), id)| {
        command.mut_arg(id, |flag| flag.help_heading(GROUPS[group].0).display_order(order))
    })
}

/// What to type instead, where clap does not say.
fn advice(error: &clap::Error) -> Option<String> {
    let named = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (given, prior) = (named(ContextKind::InvalidArg), named(ContextKind::PriorArg));
    let name = |flag: &str| flag.split([' ', '=', ',']).next().unwrap_or_default().to_owned();
    match error.kind() {
        ErrorKind::ArgumentConflict if given == prior => {
            Some(format!("give {} once", name(&given)))
        }
        ErrorKind::ArgumentConflict => {
            let known = ADVICE
                .iter()
                .find(|(flag, _)| [name(&given), name(&prior)].iter().any(|named| named == flag));
            Some(known.map_or(
                format!("leave out either {} or {}", name(&given), name(&prior)),
                |advice| advice.1.to_owned(),
            ))
        }
        ErrorKind::UnknownArgument => {
            let (all, flag) = (Cli::command(), name(&given));
            let has = |command: &&Command| {
                command.get_arguments().any(|argument| {
                    argument.get_long().is_some_and(|long| flag.strip_prefix("--") == Some(long))
                })
            };
            let owners = Vec::from_iter(all.get_subcommands().filter(has).map(Command::get_name));
            let first = owners.first()?;
            Some(format!(
                "{flag} is a flag of {}; leave it out, or see `{first} --help`",
                owners.join(", ")
            ))
        }
        _ => None,
    }
}

/// Reads the command line, or ends the process with its help or with what is wrong.
pub(super) fn parse() -> Cli {
    let matches = Cli::command().mut_subcommands(grouped).try_get_matches();
    matches.and_then(|matches| Cli::from_arg_matches(&matches)).unwrap_or_else(|mut error| {
        if let Some(advice) = advice(&error) {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![advice.into()]));
        }
        error.exit()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_has_a_heading() {
        let all = Cli::command();
        let flags = all
            .get_subcommands()
            .flat_map(Command::get_arguments)
            .filter(|argument| !argument.is_positional());
        let lost =
            Vec::from_iter(flags.filter(|argument| place(argument).is_none()).map(Arg::get_id));
        assert!(lost.is_empty(), "add to GROUPS: {lost:?}");
    }
}
