//! `--html` and `--plots`.

use super::output::{Output, or_interrupt};
use crate::error::Error;
use crate::files::{Draft, prepare};
use crate::report::{Document, Outcome, Report, command_line, document_until, html};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub(super) struct PagedOutput {
    #[command(flatten)]
    output: Output,
    /// Also write the results as a self-contained HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also save each plot and diagram as an SVG file in this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

/// The command that is running, without the folder that the program is in.
fn command() -> String {
    let program = super::program();
    let name = Path::new(&program).file_stem().unwrap_or_default().to_owned();
    let words = [name].into_iter().chain(std::env::args_os().skip(1));
    command_line(words.map(|word| word.to_string_lossy().into_owned()))
}

fn save_plots(document: &Document, folder: &Path) -> Result<(), Error> {
    let files = html::svg_files(document);
    if files.is_empty() {
        super::warn(
            "--plots saved nothing, as these results have no plot: check draws only \
             counterexamples, and exact needs several sizes or --distribution",
        );
    }
    files.iter().try_for_each(|(name, svg)| Ok(Draft::new(&folder.join(name))?.finish(svg)?))
}

impl PagedOutput {
    /// The file that it writes, with its flag.
    pub fn page(&self) -> (&'static str, Option<&Path>) {
        ("--html", self.html.as_deref())
    }

    /// Does the `work` once the page is known to be writable, and prints and writes its results.
    pub fn emit<R: Report>(
        &self,
        work: impl FnOnce() -> Result<R, Error>,
    ) -> Result<Outcome, Error> {
        self.emit_until(|| Ok((work()?, None)))
    }

    /// The same, for work that may be stopped with some of its results finished.
    pub fn emit_until<R: Report>(
        &self,
        work: impl FnOnce() -> Result<(R, Option<Error>), Error>,
    ) -> Result<Outcome, Error> {
        let draft = self.html.as_deref().map(Draft::new).transpose()?;
        self.plots.as_deref().map(prepare).transpose()?;
        let (report, stop) = work()?;
        let stop = or_interrupt(stop);
        let document = document_until(&report, stop.as_ref());
        let outcome = self.output.print(&report, &document, stop);
        draft.map_or(Ok(()), |draft| draft.finish(&html::page(&document, &command())))?;
        self.plots.iter().try_for_each(|folder| save_plots(&document, folder))?;
        outcome
    }
}
