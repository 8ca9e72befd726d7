//! What pages, plots and diagrams share.

use maud::Markup;

/// A length to a tenth of a pixel.
pub(super) fn px(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

pub(super) fn file_text(markup: Markup) -> String {
    markup.into_string().chars().map(super::render::for_xml).chain(['\n']).collect()
}
