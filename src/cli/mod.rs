//! The whole command line, for the built-in algorithms or your own.

mod check;
mod estimate;
mod estimate_from;
mod exact;
mod explore;
mod graph;
mod help;
mod html;
mod list;
mod merge;
mod options;
mod output;
mod progress;
mod replay;
#[cfg(feature = "catalog")]
mod reproduce;
mod sampling;
mod search;
mod signals;
mod simulate;
mod survey;
mod verify;
mod worst;

use crate::catalog::Catalog;
use crate::error::Error;
use crate::report::Outcome;
use crate::report::text::tinted;
use clap::{CommandFactory, Parser, Subcommand};
use signals::Signals;
use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

/// Checks leader-election algorithms exhaustively on small networks, and measures them on huge ones.
#[derive(Parser)]
#[command(
    name = "hustings",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  hustings survey
  hustings check algorithm-p -n 2..5 --fault duplicate
  hustings simulate beep-sweep -n 100,1e6,1e12

Time is in milliseconds for a model with timers, such as raft, and in steps for nodes that beep.
Otherwise it is in pips, an abstract unit: by default, a message takes one pip.

Exit codes: 0 success; 1 a property or expectation failed; 2 bad usage or input; 3 inconclusive."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Survey(survey::Survey),
    List(list::List),
    Check(check::Check),
    Explore(explore::Explore),
    Replay(replay::Replay),
    Verify(verify::Verify),
    Simulate(simulate::Simulate),
    Exact(exact::Exact),
    Worst(worst::Worst),
    Estimate(estimate::Estimate),
    #[cfg(feature = "catalog")]
    Reproduce(reproduce::Reproduce),
    Merge(merge::Merge),
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example:\n  source <(hustings completions bash)")]
    Completions {
        /// The shell to print the script for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with, on the algorithms of `catalog`.
///
/// ```no_run
/// use hustings::{Algorithm, Catalog, models::AlgorithmP};
///
/// fn main() -> std::process::ExitCode {
///     hustings::cli::run(Catalog::new().with(Algorithm::of::<AlgorithmP>()))
/// }
/// ```
pub fn run(catalog: Catalog) -> ExitCode {
    crate::stored::hold_program();
    let command = help::parse().command;
    let signals = Signals::catch(Duration::from_secs(match command {
        Command::Explore(_) | Command::Replay(_) | Command::Verify(_) | Command::Merge(_) => 0,
        _ => 10,
    }));
    let outcome = match command {
        Command::Survey(command) => command.run(&catalog),
        Command::Estimate(command) => command.run(&catalog),
        Command::Worst(command) => command.run(&catalog),
        Command::List(command) => command.run(&catalog),
        Command::Exact(command) => command.run(&catalog),
        Command::Simulate(command) => command.run(&catalog),
        Command::Check(command) => command.run(&catalog),
        Command::Explore(command) => command.run(&catalog),
        Command::Replay(command) => command.run(&catalog),
        Command::Verify(command) => command.run(&catalog),
        #[cfg(feature = "catalog")]
        Command::Reproduce(command) => command.run(),
        Command::Merge(command) => command.run(&catalog),
        Command::Completions { shell } => complete(shell, &catalog),
    };
    let code = match outcome {
        Ok(Outcome::Held) => 0,
        Ok(Outcome::Failed) => 1,
        Ok(Outcome::Inconclusive) => 3,
        Err(error) => {
            complain(&error);
            if matches!(error, Error::OutOfReach(_)) { 3 } else { 2 }
        }
    };
    signals.obey();
    ExitCode::from(code)
}

/// If standard error is closed too, only the exit code can report the failure.
fn complain(error: &impl std::fmt::Display) {
    writeln!(anstream::stderr(), "{} {error}", tinted(Outcome::Failed, "error:")).ok();
}

fn warn(doubt: &str) {
    writeln!(anstream::stderr(), "{} {doubt}", tinted(Outcome::Inconclusive, "warning:")).ok();
}

/// The program as the user named it, for commands that they can run next.
fn program() -> String {
    std::env::args_os().next().map_or("hustings".into(), |name| name.to_string_lossy().into_owned())
}

/// Writes to standard output. A reader that has gone away is no error.
fn print(text: &str) -> Result<(), Error> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(why) if why.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Input(format!("cannot write the results: {why}; send them elsewhere")))
        }
        _ => Ok(()),
    }
}

fn complete(shell: clap_complete::Shell, catalog: &Catalog) -> Result<Outcome, Error> {
    let names: Vec<_> = catalog.algorithms.iter().map(|algorithm| algorithm.about.name).collect();
    let offer = |arg: clap::Arg| match arg.get_id().as_str() {
        "algorithm" | "algorithms" => arg.value_parser(names.clone()),
        _ => arg,
    };
    let mut command = Cli::command().mut_subcommands(|command| command.mut_args(offer));
    let (mut script, program) = (Vec::new(), program());
    let name = std::path::Path::new(&program).file_stem().unwrap_or_default().to_string_lossy();
    clap_complete::generate(shell, &mut command, name, &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| Outcome::Held)
}
