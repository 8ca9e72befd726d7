//! One HTML page that needs no other file.

use super::markup::document;
use super::plot::{Plot, svg};
use super::{Case, Outcome, Report};
use anstream::adapter::{WinconBytes, strip_str};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

/// Results that can be shown as a page.
pub(crate) trait Illustrated: Report {
    fn page(&self) -> Page;

    /// A sentence on each case that has this outcome.
    fn headlines(&self, outcome: Outcome) -> Vec<String> {
        let headline = |Case { suite, name, detail, .. }| {
            let detail = strip_str(&detail).to_string();
            match detail.lines().next().unwrap_or_default() {
                summary if summary.starts_with(&suite) => summary.to_owned(),
                summary => format!("{suite}, {name}: {summary}"),
            }
        };
        self.cases().into_iter().filter(|it| it.outcome == outcome).map(headline).collect()
    }

    /// The page as a file's text. If it gives no verdict of its own, it opens with the cases that
    /// went worst. It names the `command` that made it, and what `stop`ped that early.
    fn html(&self, command: &str, stop: Option<&str>) -> String {
        const MAX_TOLD: usize = 3;
        let (mut page, worst) = (self.page(), self.outcome());
        if page.verdicts.is_empty() && worst != Outcome::Held {
            let headlines = self.headlines(worst);
            headlines.iter().take(MAX_TOLD).for_each(|it| page.verdict(worst, it));
            if headlines.len() > MAX_TOLD {
                page.verdict(worst, &format!("And {} more.", headlines.len() - MAX_TOLD));
            }
        }
        if self.is_shard() {
            page.verdict(
                Outcome::Inconclusive,
                "This is one shard alone. Merge all shards for the verdict of the whole job.",
            );
        }
        if let Some(stop) = stop {
            page.verdict(Outcome::Inconclusive, &format!("This page is not whole: {stop}"));
        }
        page.finish(command)
    }
}

/// A page that is being written. All text that it is given stays text, and keeps its
/// [tint](super::text::tinted).
pub(crate) struct Page {
    title: &'static str,
    /// As in "Seed 1", or empty.
    seeds: String,
    verdicts: Vec<Markup>,
    body: Vec<Markup>,
    figures: u32,
}

/// In the order of the outcomes.
const CLASSES: [(Outcome, &str); 3] =
    [(Outcome::Held, "held"), (Outcome::Inconclusive, "inconclusive"), (Outcome::Failed, "failed")];

fn styled(text: &str) -> Markup {
    html! {
        @for (style, text) in WinconBytes::new().extract_next(text.trim_end().as_bytes()) {
            @let tint = CLASSES.iter().find(|(outcome, _)| outcome.style() == style);
            @if style.is_plain() { (text) } @else { span class=(tint.map_or("bold", |it| it.1)) { (text) } }
        }
    }
}

impl Page {
    pub(super) fn new(title: &'static str, seeds: String) -> Self {
        Self { title, seeds, verdicts: Vec::new(), body: Vec::new(), figures: 0 }
    }

    /// Adds a sentence that answers the page's question, which is shown before all else.
    pub(super) fn verdict(&mut self, outcome: Outcome, text: &str) {
        self.verdicts.push(
            html! { p class={ "verdict " (CLASSES[outcome as usize].1) } { (styled(text)) } },
        );
    }

    /// Adds a run's diagram beside the lines that tell it.
    pub(super) fn diagram(&mut self, svg: String, lines: &str) {
        self.body
            .push(html! { div.run { pre { (styled(lines)) } div.wide { (PreEscaped(svg)) } } });
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.body.push(html! { h2 { (text) } });
    }

    pub(super) fn paragraph(&mut self, text: &str) {
        self.body.push(html! { p { (styled(text)) } });
    }

    /// Adds lines as a terminal shows them, if there are any.
    pub(super) fn lines(&mut self, text: &str) {
        self.body.push(html! { @if !text.is_empty() { pre { (styled(text)) } } });
    }

    /// Takes what [`table`](super::text::table) takes.
    pub(super) fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let class = |heading: &str| heading.starts_with('>').then_some("number");
        let names = Vec::from_iter(headings.iter().map(|it| it.trim_start_matches('>').trim()));
        let rows = Vec::from_iter(rows);
        let width = |(at, name): (usize, &&str)| {
            let cells = rows
                .iter()
                .filter_map(|row| row.get(at))
                .map(|it| strip_str(it).to_string().width());
            cells.chain(name.lines().map(str::width)).max().unwrap_or(0) + 2
        };
        // On a phone, each row of a wider table is laid out as a card.
        let is_wide = names.iter().enumerate().map(width).sum::<usize>() > 44;
        self.body.push(html! {
            div.wide { table.cards[is_wide] {
                thead { tr { @for (it, name) in headings.iter().zip(&names) { th class=[class(it)] { (name) } } } }
                tbody { @for row in &rows {
                    tr { @for ((cell, it), name) in row.iter().zip(headings).zip(&names) {
                        td class=[class(it)] data-name=(name.replace('\n', " ")) { (styled(cell)) }
                    } }
                } }
            } }
        });
    }

    /// Folds away what `fill` adds, under a `summary` that opens it.
    pub(super) fn fold(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        let outside = self.body.len();
        fill(self);
        let inside = self.body.split_off(outside);
        self.body
            .push(html! { details { summary { (styled(summary)) } @for it in inside { (it) } } });
    }

    /// Adds plots, side by side if the screen is wide, with a link that saves them as a file.
    pub(super) fn figure(&mut self, plots: &[Plot], caption: &str) {
        self.figures += 1;
        let address = document(svg(plots, plots)).replace('%', "%25").replace('#', "%23");
        self.body.push(html! {
            figure { div.panels { @for plot in plots.chunks(1) { (svg(plot, plots)) } } figcaption {
                (styled(caption)) " "
                a download={ "plot-" (self.figures) ".svg" } href={ "data:image/svg+xml;charset=utf-8," (address) } { "Save as SVG" }
            } }
        });
    }

    fn finish(self, command: &str) -> String {
        let version = env!("CARGO_PKG_VERSION");
        document(html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style {
                        (PreEscaped(include_str!("page.css")))
                        "@media screen and (prefers-color-scheme: dark) {\n" (PreEscaped(super::diagram::DARK)) "}"
                    }
                }
                body {
                    h1 { (self.title) }
                    @for it in self.verdicts.iter().chain(&self.body) { (it) "\n" }
                    footer {
                        "Made by hustings " (version) " with " code { (command) } "."
                        @if !self.seeds.is_empty() { " " (self.seeds) "." }
                    }
                }
            }
        })
    }
}
