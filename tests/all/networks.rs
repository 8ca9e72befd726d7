//! `--graph` and `--unoriented`, as a user types them.

use crate::command::{hustings, hustings_in, results};
use hustings::models::{AlgorithmP, EchoExtinction, FloodMax};
use hustings::{Algorithm, Graph, Shape};
use serde_json::{Value, json};

#[test]
fn flood_max_sends_a_message_each_way_over_each_edge_in_each_round() {
    for (graph, edges, diameter) in
        [("line", 15, 15), ("star", 15, 2), ("grid", 24, 6), ("Torus", 32, 4), ("hypercube", 32, 4)]
    {
        let job = format!("simulate flood-max -n 16 --graph {graph} --trials 3");
        let (unit, delayed) =
            (&results(&job, 0)[0], &results(&format!("{job} --delay 1..9"), 0)[0]);
        assert_eq!(unit["time"]["mean"], f64::from(diameter), "{graph}");
        for result in [unit, delayed] {
            assert_eq!(result["messages"]["mean"], f64::from(2 * edges * diameter), "{graph}");
        }
    }
}

#[test]
fn echo_extinction_elects_on_large_graphs_within_its_bound() {
    let echo = Algorithm::of::<EchoExtinction>();
    let runs = echo.simulate(300).graph(Shape::Random { degree: 4, seed: 1 }).trials(5).assert();
    assert!(runs.messages.min > 3.0 * 600.0 && runs.messages.max <= 2.0 * 600.0 * 301.0);
    let lone = echo.simulate(300).graph(Shape::Tree).initiators(1).trials(5);
    assert_eq!(lone.delay(hustings::Delay::Uniform(1, 9)).assert().violations, 0);
}

#[test]
fn every_connected_graph_is_checked_once_and_shards_share_them() {
    let whole = hustings("check beep-fixed -n 5 --graph all --property terminates --format json");
    let whole: Value = serde_json::from_str(&whole.out).unwrap();
    assert_eq!(whole["results"][0]["scope"]["arrangements"], 21);
    let folder = tempfile::tempdir().unwrap();
    let job = "check flood-max -n 3 --graph all";
    for index in 1..=2 {
        let shard = hustings(&format!("{job} --shard {index}/2 --format json")).out;
        std::fs::write(folder.path().join(index.to_string()), shard).unwrap();
    }
    assert_eq!(hustings_in(folder.path(), "merge 1 2").out, hustings(job).out);
}

#[test]
fn a_trace_keeps_its_graph_once_the_file_is_gone_and_the_diagram_draws_it() {
    let folder = tempfile::tempdir().unwrap();
    let (list, run) = (folder.path().join("my edges.csv"), |arguments: &str| {
        hustings_in(folder.path(), arguments)
    });
    std::fs::write(&list, "\u{feff}Source,Target\r\nb,a\r\nb,c\r\n").unwrap();
    let job = "check beep-fixed --graph 'my edges.csv' --property at-most-one-leader";
    let saved: Value =
        serde_json::from_str(&run(&format!("{job} --traces . --format json")).out).unwrap();
    std::fs::remove_file(list).unwrap();
    let path = saved["results"][0]["properties"][0]["trace"].as_str().unwrap();
    let text = std::fs::read_to_string(folder.path().join(path)).unwrap();
    let mut trace: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&trace["format"], &trace["network"]["graph"]),
        (&json!(3), &json!([[0, 1], [0, 2]]))
    );
    assert_eq!(run(&format!("replay {path} --svg d.svg")).code, 1);
    let svg = std::fs::read_to_string(folder.path().join("d.svg")).unwrap();
    assert_eq!(svg.matches(r#"data-mark="edge of the graph""#).count(), 2 + 3, "edges and nodes");
    for (graph, words) in [(json!("all"), "damaged"), (json!([[0, 1], [2, 3]]), "connected")] {
        trace["network"]["graph"] = graph;
        std::fs::write(folder.path().join("bad.json"), trace.to_string()).unwrap();
        run("replay bad.json").is_refused_with(words);
    }
}

#[test]
fn the_stored_traces_of_a_graph_and_of_an_unoriented_ring_still_replay() {
    for name in ["trace-graph.json", "trace-unoriented.json"] {
        let run =
            hustings(&format!("replay '{}/tests/samples/{name}'", env!("CARGO_MANIFEST_DIR")));
        assert_eq!(run.code, 1, "{}{}", run.out, run.err);
    }
}

#[test]
fn a_failing_trial_on_a_graph_is_run_again_on_that_graph() {
    let out = hustings("simulate beep-fixed --graph 0-1,1-2,2-3 --trials 20").out;
    let again =
        out.split("hustings ").find(|command| command.contains("--trial ")).unwrap().lines().next();
    assert!(again.unwrap().contains("--graph 0-1,1-2,2-3"), "{out}");
    assert_eq!(hustings(again.unwrap()).code, 1);
}

#[test]
fn p_elects_on_large_unoriented_rings_at_the_same_cost() {
    let runs = || Algorithm::of::<AlgorithmP>().simulate(50).trials(1000);
    let [a, b] = [runs(), runs().unoriented()].map(|simulation| simulation.assert().messages);
    let error = a.sd.unwrap() * (2.0f64 / 1000.0).sqrt();
    assert!(a.mean != b.mean && (a.mean - b.mean).abs() < 4.0 * error, "{a:?} {b:?}");
}

#[test]
fn p_and_d_cost_exactly_the_same_on_unoriented_rings() {
    for (algorithm, mean) in [("algorithm-p", "71/6"), ("algorithm-d", "49/3")] {
        let result = &results(&format!("exact {algorithm} -n 4 --unoriented"), 0)[0];
        assert_eq!(
            (&result["messages"]["fraction"], &result["unoriented"]),
            (&json!(mean), &json!(true))
        );
    }
}

#[test]
fn exact_means_on_graphs_are_those_that_are_worked_out_by_hand_or_sampled() {
    // The path takes 2 rounds of 4 messages, and the triangle 1 of 6.
    let both = Algorithm::of::<FloodMax>().exact(3).graph(Shape::All).run().unwrap();
    assert_eq!((both.messages.mean, both.time.mean), (7.0, 1.5));
    for job in [
        "echo-extinction -n 4 --graph all",
        "echo-extinction -n 4 --graph star --initiators 1",
        "beep-fixed -n 4 --graph all",
        "franklin -n 4 --unoriented",
    ] {
        let json = |text: String| serde_json::from_str::<Value>(&hustings(&text).out).unwrap();
        let exact = json(format!("exact {job} --format json"));
        let sampled = json(format!("simulate {job} --trials 1000 --format json"));
        for cost in ["time", "messages"] {
            let of =
                |document: &Value, field| document["results"][0][cost][field].as_f64().unwrap();
            let (gap, error) = (of(&exact, "mean") - of(&sampled, "mean"), of(&exact, "sd") / 31.6);
            assert!(gap.abs() <= 4.0 * error + 1e-9, "{job}: {cost} is off by {gap}");
        }
    }
}

#[test]
fn what_is_no_network_for_the_algorithm_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("apart"), "0 1\n# two parts\n2 3\n").unwrap();
    std::fs::write(folder.path().join("bad"), "0 1\n1\n").unwrap();
    for (arguments, words) in [
        (
            "check flood-max --graph apart",
            r#"not connected: no path leads from node "0" to node "2" of line 3"#,
        ),
        ("check flood-max --graph bad", "bad: line 2"),
        ("check flood-max --graph missing.txt", "cannot read missing.txt"),
        ("check flood-max --graph gird", "did you mean grid?"),
        ("check flood-max --graph 0-1 -n 3", "has 2 nodes"),
        ("check flood-max --graph all -n 9", "-n 8 or less"),
        ("check flood-max --graph all --dead 0", "give one graph"),
        ("check flood-max --graph line -n 3 --cut 0-2", "no edge 0-2"),
        ("simulate flood-max -n 4 --cut 0-2", "0-2"),
        ("check flood-max --graph line -n 3 --delay 1..2 --delay 0-2=5..6", "no link between them"),
        ("simulate flood-max -n 4 --delay 0-2=5..6", "no link between them"),
        ("simulate flood-max --graph star -n 3 --for 9 --at 1:cut=1-2", "does not have at n = 3"),
        ("simulate flood-max -n 4 --for 9 --at 1:cut=0-to-2", "does not have at n = 4"),
        ("simulate flood-max --graph random:1", "random:2"),
        ("simulate flood-max --graph complete -n 1e5", "over the limit"),
        ("simulate beep-fixed --graph line -n 1e9", "over the limit"),
        ("estimate flood-max --graph all", "give a shape"),
        ("check algorithm-p --graph line", "for a ring"),
        ("simulate raft --graph line", "--cut"),
        ("simulate chang-roberts --unoriented", "two-way ring"),
    ] {
        hustings_in(folder.path(), arguments).is_refused_with(words);
    }
    let error = |edges: &[_]| Graph::from_edges(edges.iter().copied()).unwrap_err().to_string();
    assert!(error(&[(0, 2)]).contains("to node 1") && error(&[(0, 0)]).contains("itself"));
    assert!(error(&[(0, u32::MAX)]).contains("over the limit"));
    assert!(Algorithm::of::<FloodMax>().check([3]).unoriented().run().is_err());
}

#[test]
fn no_output_takes_the_place_of_the_edge_list() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("g.txt");
    std::fs::write(&file, "0 1\n1 2\n").unwrap();
    let pages =
        ["check", "exact", "simulate", "estimate", "survey"].map(|command| (command, "--html"));
    for (command, flag) in
        pages.into_iter().chain([("exact", "--export"), ("simulate", "--samples")])
    {
        hustings_in(folder.path(), &format!("{command} flood-max --graph g.txt {flag} ./g.txt"))
            .is_refused_with(&format!("{flag} would overwrite g.txt"));
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), "0 1\n1 2\n");
}
