//! What pages, plots and diagrams share.

use maud::{Markup, PreEscaped, html};

/// The colours of diagrams and plots on a dark ground.
pub(super) const DARK: &str = include_str!("dark.css");

/// Gives a page or an SVG file those colours on a screen in dark mode, but not in print.
pub(super) fn dark_style() -> Markup {
    html! { style { "@media screen and (prefers-color-scheme: dark) {\n" (PreEscaped(DARK)) "}" } }
}

/// A length to a tenth of a pixel.
pub(super) fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

pub(super) fn file_text(markup: Markup) -> String {
    markup.into_string().chars().map(super::render::for_xml).chain(['\n']).collect()
}
