//! Plots as SVG that stands by itself, with no style sheet, script or font to fetch.

use super::axis::Scale;
use crate::compact::sort_by;
use crate::report::figure::{Dot, Plot, Series};
use crate::report::markup::{file_head, file_text, px};
use crate::report::text::{lines_within, shortened};
use maud::{Markup, html};

/// Okabe and Ito's colours, which readers with any colour vision tell apart, and one more.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a63c2"];
/// Paths about their centre. With the colours they tell 35 series apart, and five in grey print.
const MARKERS: [&str; 5] = [
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.8-2.8h5.6v5.6h-5.6z",
    "m0-3.8l3.6 6.2h-7.2z",
    "m0-3.9l3.9 3.9l-3.9 3.9l-3.9-3.9z",
    "m0 3.8l3.6-6.2h-7.2z",
];

/// What tells apart the curves that have one colour.
const DASHES: [Option<&str>; 3] = [None, Some("2 3"), Some("9 3 2 3")];
/// The quantiles that are marked on each distribution function.
const QUANTILES: [(&str, f64); 2] = [("p50", 0.5), ("p99", 0.99)];

/// A panel fits a phone's screen without shrinking its text.
const WIDTH: f64 = 360.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = WIDTH - 26.0;
/// The frame's top and bottom, below the title.
const TOP: f64 = 8.0;
const BOTTOM: f64 = 218.0;
/// Where the legend starts, and the height of a line of text.
const LEGEND: f64 = BOTTOM + 60.0;
const LINE: f64 = 16.0;

impl Dot {
    fn is_lower_bound(&self) -> bool {
        self.bar.is_some_and(|[_, high]| high == f64::INFINITY)
    }
}

fn points(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    let mut points = Vec::from_iter(points.into_iter().map(|point| point.map(px)));
    points.dedup();
    points.iter().map(|[x, y]| format!("{x},{y} ")).collect()
}

impl Series {
    fn colour(&self) -> &'static str {
        if self.is_quoted { "currentColor" } else { COLOURS[self.pen % COLOURS.len()] }
    }

    fn line(&self, through: impl IntoIterator<Item = [f64; 2]>) -> Markup {
        let dashes = DASHES[self.pen / COLOURS.len() % DASHES.len()];
        html! {
            polyline points=(points(through)) fill="none"
                stroke=(self.colour()) stroke-width="1.6" stroke-dasharray=[if self.is_quoted { Some("6 4") } else { dashes }] {}
        }
    }

    fn mark(&self, [x, y]: [f64; 2], size: f64, bar: Option<[f64; 2]>) -> Markup {
        let (fill, size) =
            if self.is_quoted { ("#fff", 1.25 * size) } else { (self.colour(), size) };
        html! {
            g.paper[self.is_quoted] stroke=(self.colour()) fill=(fill) {
                @if let Some([low, high]) = bar { path d=(format!("M{:.1} {low:.1}h5m-2.5 0V{high:.1}m-2.5 0h5", x - 2.5)) {} }
                path d=(MARKERS[self.pen % MARKERS.len()]) transform=(format!("translate({x:.1} {y:.1}) scale({size})")) {}
            }
        }
    }

    fn lower_bound(&self, [x, y]: [f64; 2], size: f64) -> Markup {
        html! {
            g data-mark="lower bound" stroke=(self.colour()) fill="none" stroke-width="1.3" {
                path d=(format!("M{x:.1} {:.1}v-10m-3.5 4l3.5-4l3.5 4", y - 3.5)) {}
                path d=(MARKERS[self.pen % MARKERS.len()]) transform=(format!("translate({x:.1} {y:.1}) scale({size})")) {}
            }
        }
    }

    /// Whether most of this series' points lie where those of `other` do.
    fn is_under(&self, other: &Self, y: &Scale) -> bool {
        let height = |dot: &Dot| y.place(dot.y).unwrap_or(BOTTOM);
        let covers = |a: &Dot, b: &Dot| a.x == b.x && (height(a) - height(b)).abs() < 1.0;
        let covered = self.dots.iter().filter(|a| other.dots.iter().any(|b| covers(a, b)));
        !self.is_quoted && 3 * covered.count() > 2 * self.dots.len()
    }

    /// The steps of the distribution function across the whole frame, with a mark at each quantile.
    fn steps(&self, x: &Scale, y: &Scale) -> Markup {
        let height = |sum: f64| y.place(sum.min(1.0)).unwrap_or(BOTTOM);
        let (mut corners, mut marks, mut sum) = (vec![[LEFT, height(0.0)]], Vec::new(), 0.0);
        for &[value, mass] in self.masses.iter().filter(|[value, _]| value.is_finite()) {
            let at = x.place(value).unwrap_or(LEFT);
            corners.extend([[at, height(sum)], [at, height(sum + mass)]]);
            sum += mass;
            // Rounding must not take a sum that is exactly at a level below it.
            let reached =
                QUANTILES.iter().skip(marks.len()).take_while(|(_, level)| sum >= level - 1e-9);
            marks.extend(reached.map(|&(name, level)| (name, [at, height(level)])));
        }
        html! {
            (self.line(corners.into_iter().chain([[RIGHT, height(sum)]])))
            @for (name, place) in marks { g data-mark=(name) { (self.mark(place, 1.0, None)) } }
        }
    }

    /// The curve through some `dots`, in the band of their bars.
    fn band(&self, dots: &[&Dot], x: &Scale, y: &Scale) -> Markup {
        let placed = |dot: &&Dot| {
            let ends = dot.bar.unwrap_or([dot.y; 2]).map(|end| y.place(end).unwrap_or(BOTTOM));
            Some((x.place(dot.x)?, y.place(dot.y)?, ends))
        };
        let dots = Vec::from_iter(dots.iter().filter_map(placed));
        let edge = |end: usize| dots.iter().map(move |&(x, _, ends)| [x, ends[end]]);
        html! {
            polygon points=(points(edge(0).chain(edge(1).rev()))) fill=(self.colour()) opacity="0.22" {}
            (self.line(dots.iter().map(|&(x, y, _)| [x, y])))
        }
    }

    /// Its points are larger if the series drawn `later` would hide them.
    fn draw(&self, x: &Scale, y: &Scale, later: &[Self]) -> Markup {
        let size =
            1.0 + 0.5 * later.iter().filter(|other| self.is_under(other, y)).take(2).count() as f64;
        let place = |&[at, value]: &[f64; 2]| Some([x.place(at)?, y.place(value)?]);
        let mut dots = Vec::from_iter(&self.dots);
        sort_by(&mut dots, |a, b| a.x.total_cmp(&b.x));
        let stretches = || dots.chunk_by(|a, b| !a.is_lower_bound() && !b.is_lower_bound());
        let has_band = |stretch: &[&Dot]| self.is_joined && stretch.len() > 1;
        let mark = |dot: &Dot, has_band: bool| {
            if dot.is_lower_bound() {
                return Some(self.lower_bound(place(&[dot.x, dot.y])?, size));
            }
            // A bar that reaches below the frame runs to its foot.
            let bar = dot.bar.map(|ends| ends.map(|end| y.place(end).unwrap_or(BOTTOM)));
            let bar = bar.filter(|[low, high]| low - high > 6.0 && !has_band);
            Some(self.mark(place(&[dot.x, dot.y])?, size, bar))
        };
        html! {
            @for stretch in stretches().filter(|stretch| has_band(stretch)) { (self.band(stretch, x, y)) }
            @if !self.masses.is_empty() { (self.steps(x, y)) }
            @if !self.curve.is_empty() { (self.line(self.curve.iter().filter_map(place))) }
            @for stretch in stretches() {
                @for marker in stretch.iter().filter_map(|dot| mark(dot, has_band(stretch))) { (marker) }
            }
        }
    }

    /// Its entry in the legend, which moves `y` on to the next.
    fn key(&self, y: &mut f64) -> Markup {
        let (top, lines) = (*y, lines_within(&self.label, 46));
        *y += LINE * lines.len() as f64;
        let has_line = self.is_joined || !self.curve.is_empty() || !self.masses.is_empty();
        html! {
            @if !lines.is_empty() {
                @if has_line { (self.line([[6.0, top], [30.0, top]])) }
                @if !self.dots.is_empty() || !self.masses.is_empty() { (self.mark([18.0, top], 1.0, None)) }
            }
            @for (row, line) in (0..).zip(lines) { text x="36" y=(top + 4.0 + LINE * f64::from(row)) { (line) } }
        }
    }
}

impl Plot {
    fn scales(&self) -> [Scale<'_>; 2] {
        let (mut across, mut up) = (Vec::new(), vec![0.0]);
        for series in &self.series {
            across.extend(series.dots.iter().map(|dot| dot.x));
            across.extend(series.curve.iter().chain(&series.masses).map(|point| point[0]));
            up.extend(
                series
                    .dots
                    .iter()
                    .map(|dot| dot.y)
                    .chain(series.curve.iter().map(|point| point[1])),
            );
            up.extend(series.masses.first().iter().flat_map(|first| [first[1], 1.0]));
        }
        // An interval may reach below zero where no value can.
        let floor = if up.iter().any(|&value| value < 0.0) { f64::MIN } else { 0.0 };
        let bars =
            self.series.iter().flat_map(|series| &series.dots).filter_map(|dot| dot.bar).flatten();
        let up = up.into_iter().chain(bars.filter(|end| end.is_finite()).map(|end| end.max(floor)));
        let mut x = self.x.scale(across.iter().copied(), [LEFT, RIGHT]);
        x.is_whole = across.iter().all(|value| value.fract() == 0.0);
        // An arrow needs room below the title.
        let has_arrow = self.series.iter().flat_map(|series| &series.dots).any(Dot::is_lower_bound);
        [x, self.y.scale(up, [BOTTOM, if has_arrow { TOP + 12.0 } else { TOP }])]
    }

    /// The panel above its legend, and their height. Its title has room for `lines` or more.
    fn draw(&self, lines: usize) -> (Markup, f64) {
        let ([x, y], title) = (self.scales(), self.heading());
        let (top, mut end) = (LINE * title.len().max(lines) as f64 + 6.0, LEGEND);
        let has_masses = self.series.iter().any(|series| !series.masses.is_empty());
        let panel = html! {
            @for (row, line) in (1..).zip(title) {
                text x="6" y=(LINE * f64::from(row)) font-size="13" font-weight="bold" { (line) }
            }
            g transform={ "translate(0 " (top) ")" } {
                @for (at, label) in x.ticks() {
                    path d=(format!("M{at:.1} {TOP}V{}", BOTTOM + 4.0)) stroke="currentColor" opacity="0.14" {}
                    text x=(px(at)) y=(BOTTOM + 22.0) text-anchor="middle" { (label) }
                }
                @for (at, label) in y.ticks() {
                    path d=(format!("M{} {at:.1}H{RIGHT}", LEFT - 4.0)) stroke="currentColor" opacity="0.14" {}
                    text x=(LEFT - 6.0) y=(px(at + 4.0)) text-anchor="end" { (label) }
                }
                @for (name, level) in QUANTILES.into_iter().filter(|_| has_masses) {
                    @let at = px(y.place(level).unwrap_or(TOP));
                    path d={ "M" (LEFT) " " (at) "H" (RIGHT) } stroke="currentColor" stroke-dasharray="1 3" opacity="0.6" {}
                    text x=(RIGHT + 3.0) y=(at + 4.0) font-size="11" { (name) }
                }
                path d=(format!("M{LEFT} {TOP}V{BOTTOM}H{RIGHT}")) fill="none" stroke="currentColor" {}
                g text-anchor="middle" {
                    text x=(LEFT.midpoint(RIGHT)) y=(BOTTOM + 40.0) { (shortened(&self.x.label, 44)) }
                    text x=(-TOP.midpoint(BOTTOM)) y="11" transform="rotate(-90)" { (shortened(&self.y.label, 38)) }
                }
                @for (row, series) in self.series.iter().enumerate() {
                    (series.draw(&x, &y, &self.series[row + 1..])) (series.key(&mut end))
                }
            }
        };
        (panel, top + end)
    }

    fn heading(&self) -> Vec<&str> {
        lines_within(&self.title, 44)
    }
}

/// Some panels of a `figure` in rows of two, with their frames level.
fn svg(plots: &[Plot], figure: &[Plot], head: fn(f64) -> Markup) -> Markup {
    let lines = figure.iter().map(|plot| plot.heading().len()).max().unwrap_or(0);
    let panels = Vec::from_iter(plots.iter().map(|plot| plot.draw(lines)));
    let row = panels.iter().map(|panel| panel.1).fold(0.0, f64::max);
    let (width, height) = (WIDTH * plots.len().min(2) as f64, row * plots.len().div_ceil(2) as f64);
    html! {
        svg.plot xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            role="img" color="#222" fill="currentColor" font-size="12" font-family="Helvetica, Arial, sans-serif" {
            title { (Vec::from_iter(plots.iter().map(|plot| plot.title.as_str())).join("; ")) } (head(width))
            rect.paper width=(width) height=(height) fill="#fff" {}
            @for (at, (panel, _)) in panels.iter().enumerate() {
                g transform={ "translate(" (WIDTH * (at % 2) as f64) " " (row * (at / 2) as f64) ")" } { (panel) }
            }
        }
    }
}

/// One plot of a `figure` on a page.
pub(super) fn panel(plot: &Plot, figure: &[Plot]) -> Markup {
    svg(std::slice::from_ref(plot), figure, |_| Markup::default())
}

/// Plots as the text of an SVG file.
pub(super) fn file(plots: &[Plot]) -> String {
    file_text(svg(plots, plots, file_head))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::figure::Axis;

    /// The corners of the only shape of a kind, as values on the axes.
    fn corners(series: Series, tag: &str, values: &[[f64; 2]]) -> [String; 2] {
        let [x, y] = [(); 2].map(|()| Axis::new("", false));
        let plot = Plot { title: String::new(), x, y, series: vec![series] };
        let ([x, y], panel) = (plot.scales(), plot.draw(0).0.into_string());
        let drawn = panel.split(&format!("<{tag} points=\"")).nth(1).unwrap().split('"').next();
        let wanted = values.iter().map(|&[a, b]| [x.place(a).unwrap(), y.place(b).unwrap()]);
        [drawn.unwrap().to_owned(), points(wanted)]
    }

    #[test]
    fn a_distribution_function_rises_by_each_mass_and_no_further() {
        let series = Series { masses: vec![[8.0, 0.5], [9.0, 0.25]], ..Series::default() };
        let steps = [[8.0, 0.0], [8.0, 0.5], [9.0, 0.5], [9.0, 0.75]];
        let [drawn, wanted] = corners(series, "polyline", &steps);
        assert!(drawn.contains(&wanted), "{drawn}");
        assert_eq!(drawn.rsplit(',').next(), wanted.rsplit(',').next());
    }

    #[test]
    fn a_quantile_is_marked_at_the_first_value_that_reaches_it() {
        let masses = Vec::from_iter((1..=10).map(|value| [value.into(), 0.1]));
        let [x, y] = [(); 2].map(|()| Axis::new("", false));
        let plot = Plot {
            title: String::new(),
            x,
            y,
            series: vec![Series { masses, ..Series::default() }],
        };
        let ([x, y], panel) = (plot.scales(), plot.draw(0).0.into_string());
        for (value, level) in [(5.0, 0.5), (10.0, 0.99)] {
            let [x, y] = [x.place(value).unwrap(), y.place(level).unwrap()];
            assert!(panel.contains(&format!("translate({x:.1} {y:.1})")), "{panel}");
        }
    }

    #[test]
    fn a_band_runs_along_the_ends_of_the_bars() {
        let dot = |x, y: f64| Dot { x, y, bar: Some([y - 1.0, y + 2.0]) };
        let series = Series {
            dots: vec![dot(2.0, 5.0), dot(1.0, -3.0)],
            is_joined: true,
            ..Series::default()
        };
        let edge = [[1.0, -4.0], [2.0, 4.0], [2.0, 7.0], [1.0, -1.0]];
        let [drawn, wanted] = corners(series, "polygon", &edge);
        assert_eq!(drawn, wanted);
    }
}
