//! What pages, plots and diagrams share.

use maud::{Markup, PreEscaped, html};

/// The colours of diagrams and plots on a dark ground.
pub(super) const DARK: &str = include_str!("dark.css");

/// Gives a page or an SVG file those colours on a screen in dark mode, but not in print.
pub(super) fn dark_style() -> Markup {
    html! { style { "@media screen and (prefers-color-scheme: dark) {\n" (PreEscaped(DARK)) "}" } }
}

/// What an SVG file needs, as it has no page around it. Without a viewport, a phone's browser
/// takes the file to be 980 pixels wide, and shrinks it to match.
pub(super) fn file_head(width: f64) -> Markup {
    html! {
        // If the file is pasted into a page, a `meta` without its prefix would end the drawing.
        metadata {
            html:meta xmlns:html="http://www.w3.org/1999/xhtml" name="viewport" content={ "width=" (width.ceil()) } {}
        }
        (dark_style())
    }
}

/// A length to a tenth of a pixel.
pub(super) fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

pub(super) fn file_text(markup: Markup) -> String {
    markup.into_string().chars().map(super::render::for_xml).chain(['\n']).collect()
}
