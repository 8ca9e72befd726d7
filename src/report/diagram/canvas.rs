//! What a diagram is drawn on: lanes, layers, text of a known width, and the key.

use super::mark::{Ink, Mark, Point};
use crate::report::markup::px;
use crate::report::text::{lines_within, shortened};
use maud::{Markup, html};
use std::collections::BTreeSet;
use unicode_width::UnicodeWidthStr;

/// The width of a column of text. Text is held to it whatever the reader's font.
pub(super) const COLUMN: f64 = 7.2;
/// The height of a line of text.
pub(super) const LINE: f64 = 17.0;
pub(super) const MARGIN: f64 = 8.0;
/// The room between a mark's centre and its label.
pub(super) const GAP: f64 = 15.0;

pub(super) fn width_of(text: &str) -> f64 {
    text.width() as f64 * COLUMN
}

/// Each covers those before it.
#[derive(Clone, Copy)]
pub(super) enum Layer {
    Tints,
    Lanes,
    Arrows,
    Marks,
    Text,
}

#[derive(Default)]
pub(super) struct Canvas {
    /// The edges of the lanes, taken together.
    pub left: f64,
    pub right: f64,
    /// The width of one lane.
    pub lane: f64,
    /// How far down the drawing has come.
    pub y: f64,
    layers: [Vec<Markup>; 5],
    used: BTreeSet<Mark>,
}

impl Canvas {
    pub fn new(left: f64, lane: f64, n: u32) -> Self {
        Self { left, right: left + lane * f64::from(n), lane, y: MARGIN, ..Self::default() }
    }

    /// Where a node's lane crosses the present row.
    pub fn at(&self, node: u32) -> Point {
        [self.left + self.lane * (f64::from(node) + 0.5), self.y]
    }

    /// Adds a shape, which the key explains as `mark`.
    pub fn add(&mut self, layer: Layer, mark: Mark, shape: Markup) {
        self.used.insert(mark);
        self.layers[layer as usize].push(html! { g data-mark=(mark.meaning()) class=[(mark == Mark::Leader).then_some("leader")] { (shape) } });
    }

    pub fn mark(&mut self, mark: Mark, point: Point) {
        self.add(Layer::Marks, mark, mark.at(point));
    }

    /// Draws a faint line across the diagram, above the present row.
    pub fn rule(&mut self, above: f64) {
        let path = format!("M{MARGIN} {:.1}H{:.1}", self.y - above, self.right);
        let line = html! { path d=(path) stroke="currentColor" opacity="0.25" {} };
        self.layers[Layer::Tints as usize].push(Ink::Quiet.paint(line));
    }

    /// Writes text that ends at `x`, in the present row.
    pub fn flush_right(&mut self, x: f64, ink: Ink, text: &str) {
        self.write([x - width_of(text), self.y], ink, text);
    }

    /// Writes from `x` onwards, over whatever is drawn there.
    pub fn write(&mut self, [x, y]: Point, ink: Ink, text: &str) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let width = px(width_of(&text));
        self.layers[Layer::Text as usize].extend((width > 0.0).then(|| ink.paint(html! {
            text x=(px(x)) y=(px(y + 4.0)) textLength=(width) lengthAdjust="spacingAndGlyphs" { (text) }
        })));
    }

    /// Clears the ground for text of some width.
    fn clear(&mut self, [x, y]: Point, width: f64) {
        self.layers[Layer::Text as usize].push(html! {
            rect.paper x=(px(x - 2.0)) y=(px(y - 7.5)) width=(px(width + 4.0)) height="15" rx="3" fill="#fff" opacity="0.85" {}
        });
    }

    /// Writes across a node's lane, in the present row.
    pub fn centre(&mut self, node: u32, ink: Ink, text: &str) {
        let text = shortened(text, ((self.lane - 4.0) / COLUMN) as usize);
        let start = [self.at(node)[0] - width_of(&text) / 2.0, self.y];
        self.clear(start, width_of(&text));
        self.write(start, ink, &text);
    }

    /// Labels a mark in the present row, on the side that is asked for if it fits there. A row has
    /// one label and it stays among the lanes, so no two can meet.
    pub fn label(&mut self, x: f64, on_right: bool, ink: Ink, text: &str) {
        let room = |on_right| if on_right { self.right - x } else { x - self.left } - GAP;
        let fits = width_of(text) <= room(on_right) || room(on_right) >= room(!on_right);
        let on_right = on_right == fits;
        let text = shortened(text, (room(on_right) / COLUMN).max(1.0) as usize);
        let start = [if on_right { x + GAP } else { x - GAP - width_of(&text) }, self.y];
        self.clear(start, width_of(&text));
        self.write(start, ink, &text);
    }

    /// Writes lines between two edges, and moves down to the last.
    pub fn paragraph(&mut self, [left, right]: [f64; 2], ink: Ink, text: &str) {
        for (row, line) in lines_within(text, ((right - left) / COLUMN) as usize).iter().enumerate()
        {
            self.y += if row > 0 { LINE } else { 0.0 };
            self.write([left, self.y], ink, line);
        }
    }

    /// Explains each mark that was used.
    pub fn key(&mut self, width: f64) {
        self.y += 8.0;
        let mut x = f64::INFINITY;
        for mark in std::mem::take(&mut self.used) {
            let length = 32.0 + width_of(mark.meaning());
            if x + length > width - MARGIN {
                (x, self.y) = (MARGIN, self.y + 26.0);
            }
            self.layers[Layer::Marks as usize].push(mark.sample([x + 12.0, self.y]));
            self.write([x + 32.0, self.y], Ink::Quiet, mark.meaning());
            x += length + 16.0;
        }
    }

    pub fn finish(self, title: &str, width: f64, head: Markup) -> Markup {
        let (width, height) = (width.ceil(), (self.y + 18.0).ceil());
        html! {
            svg.diagram xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                fill="currentColor" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12" {
                title { (title) } (head)
                rect.paper width=(width) height=(height) fill="#fff" {}
                @for shape in self.layers.iter().flatten() { (shape) "\n" }
            }
        }
    }
}
