//! `--html`.

use crate::command::{hustings, hustings_in};
use roxmltree::Document;

/// How many figures a page has. It must be well formed, and need no other file.
pub fn plots(page: &str) -> usize {
    let (head, rest) = page.split_once("</head>").unwrap();
    assert!(
        !["<script", "<link", "url(", "@import"].iter().any(|forbidden| head.contains(forbidden))
    );
    let page = Document::parse(rest.trim_end().strip_suffix("</html>").unwrap()).unwrap();
    for node in page.descendants() {
        assert!(!matches!(node.tag_name().name(), "script" | "link" | "img"));
        assert!(
            node.attributes().all(|attribute| !attribute.value().contains("NaN")
                && !attribute.value().contains("inf"))
        );
        if let Some(address) = node.attribute("href").filter(|address| !address.starts_with('#')) {
            let svg = address.strip_prefix("data:image/svg+xml;charset=utf-8,").unwrap();
            Document::parse(svg).unwrap();
        }
    }
    page.descendants().filter(|node| node.has_tag_name("figure")).count()
}

fn page(folder: &std::path::Path, arguments: &str, code: i32) -> String {
    let run = hustings_in(folder, &format!("{arguments} --html 'a page.html'"));
    assert!(run.code == code && !run.out.is_empty(), "{}{}", run.out, run.err);
    std::fs::read_to_string(folder.join("a page.html")).unwrap()
}

#[test]
fn a_page_compares_the_algorithms_and_says_how_it_was_made() {
    let folder = tempfile::tempdir().unwrap();
    let command = "estimate algorithm-d le-lann --effort 0.02 --seed 7";
    let page = page(folder.path(), command, 0);
    assert_eq!(plots(&page), 3);
    let made = format!(
        "{} with <code>hustings {command} --html 'a page.html'</code>.",
        env!("CARGO_PKG_VERSION")
    );
    for words in [&made, "Seed 7.", "le-lann: 1 n²", "time ≈ 2 n + 1", "nodes, n", "not a proof"]
    {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn a_page_shows_a_violation_and_runs_that_never_end() {
    let folder = tempfile::tempdir().unwrap();
    let page = page(folder.path(), "survey beep-feedback beep-fixed --param f=1", 1);
    assert!(plots(&page) == 3 && page.contains("<span class=\"failed\">violated</span>"));
    assert!(!page.contains(['\u{1b}', '\u{fffd}']));
}

#[test]
fn a_name_from_a_file_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let saved = hustings("simulate le-lann franklin -n 1,2,8,16,32 --trials 1 --format json").out;
    let saved = saved.replace("le-lann", r#"<script>'\"&\u0001#%"#);
    std::fs::write(folder.path().join("a&b.json"), saved).unwrap();
    let page = page(folder.path(), "estimate --from 'a&b.json'", 0);
    assert!(plots(&page) == 3 && page.contains("&lt;script&gt;'&quot;&amp;"));
}

#[test]
fn a_page_that_cannot_be_written_is_refused_before_the_work() {
    for command in ["survey --all", "estimate --effort 10000", "reproduce --trials 1e6"] {
        hustings(&format!("{command} --html no/such/folder.html")).is_refused_with("cannot write");
    }
}

#[test]
fn a_sweep_draws_a_lower_bound_apart_from_its_curve() {
    let folder = tempfile::tempdir().unwrap();
    let job = "simulate raft --for 3000 --at 2000:crash=leader --trials 30";
    let page =
        page(folder.path(), &format!("{job} --sweep timeout=150..300,200..400,950..1500"), 0);
    let failover =
        page.split("<svg").find(|plot| plot.contains("<title>failover, ms, by")).unwrap();
    assert_eq!(failover.matches(r#"data-mark="lower bound""#).count(), 1);
    let curve = failover.split("<polyline points=\"").nth(1).unwrap().split('"').next().unwrap();
    assert_eq!(curve.split_whitespace().count(), 2);
}

/// The sentences at the top of a command's page.
fn banner(arguments: &str, code: i32) -> String {
    let page = page(tempfile::tempdir().unwrap().path(), arguments, code);
    page.lines().filter_map(|line| Some(line.split_once("<p class=\"verdict ")?.1)).collect()
}

#[test]
fn a_banner_claims_no_more_than_was_searched() {
    let check = "check chang-roberts";
    assert!(banner(&format!("{check} -n 3"), 0).contains("every property holds at n = 3"));
    for (flags, words) in [
        ("-n 3 --property terminates --property largest-wins", "terminates hold at n = 3"),
        ("--ids 3,1,2", "only for the identities 3,1,2"),
        ("-n 3 --shard 1/2", "this shard found no violation"),
        ("-n 3 --shard 9/9", "only one shard"),
    ] {
        let banner = banner(&format!("{check} {flags}"), 0);
        assert!(banner.contains(words) && !banner.contains("every property"), "{banner}");
    }
    let simulate = "simulate chang-roberts -n 3 --trials 4";
    assert!(
        banner(&format!("{simulate} --property terminates"), 0)
            .contains("violated terminates at n = 3.")
    );
    assert!(banner(&format!("{simulate} --shard 1/2"), 0).contains("only one shard"));
}

#[test]
fn a_sweeps_banner_names_what_is_violated_at_every_point() {
    for (job, code, words) in [
        ("check algorithm-p -n 2 --fault loss --sweep fault.duplicate=0,1", 1, "end is violated"),
        (
            "simulate algorithm-p -n 2 --fault loss=0.3 --sweep fault.duplicate=0,0.3",
            1,
            "end is violated",
        ),
        ("exact beep-fixed -n 2 --sweep fault.missed-beep=0.1,0.2", 0, "violate one-leader-at-end"),
    ] {
        let banner = banner(job, code);
        assert!(banner.contains(&format!("{words} at n = 2, at every point")), "{banner}");
    }
}

#[test]
fn a_counterexample_is_explained_in_a_sentence_also_in_a_sweep() {
    let folder = tempfile::tempdir().unwrap();
    let lease = "check lease -n 3 --param lease=30 --param renew=20 --param retry=10 --delay 1..1";
    let page = page(
        folder.path(),
        &format!("{lease} --sweep fault.pause=0,1 --property at-most-one-leader"),
        1,
    );
    for words in [
        "nodes 1 and 2 both lead, after node ",
        " pauses (step ",
        "Node 0 is a service",
        ">service</text>",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn rates_lie_at_their_values_and_equal_distributions_share_a_curve() {
    let folder = tempfile::tempdir().unwrap();
    let swept =
        page(folder.path(), "exact beep-fixed -n 2 --sweep fault.missed-beep=1/2,10%,1/5", 0);
    let curve = swept.split("<polyline points=\"").nth(1).unwrap().split('"').next().unwrap();
    let across =
        curve.split_whitespace().map(|point| point.split(',').next().unwrap().parse().unwrap());
    let [tenth, fifth, half]: [f64; 3] = Vec::from_iter(across).try_into().unwrap();
    assert!(((half - fifth) / (fifth - tenth) - 3.0).abs() < 0.05, "{curve}");
    let equal = page(folder.path(), "exact algorithm-p chang-roberts -n 2 --distribution", 0);
    assert!(equal.contains("algorithm-p, n = 2; also chang-roberts, n = 2"));
}

#[test]
fn a_dead_node_is_not_named_among_the_leaders() {
    let bully = "check bully -n 3 --dead 2 --delay 1..5 --param timeout=10 --property at-most-one-live-leader";
    let page = page(tempfile::tempdir().unwrap().path(), bully, 1);
    assert!(page.contains("nodes 0 and 1 both lead, with no fault during the run."), "{page}");
}
