use super::*;

fn edges(text: &str) -> Vec<(u32, u32)> {
    parse(text).unwrap_or_else(|why| panic!("{why:?}: {text}")).edges().collect()
}

#[test]
fn a_path_is_read_however_it_is_written() {
    for text in [
        "0 1\n1 2\n",
        "1 2\r\n\r\n  0\t1  \r\n1 0",
        "0 1\r1 2\r",
        "1,2\n2,3\n,\n",
        "1; 2; 0,5\n2 ; 3 ; 1,5\n",
        "a\t\tb\nb\tc\n",
        "Paris, FR;Rome, IT\n\"Rome, IT\";Oslo\n",
        "# a comment\n1 2 # another\n2 3\n% and a third",
        "0 1 {}\n1 2 {'weight': 3, 'colour': 'red'}\n",
        "0,1,{}\n1,2,{'weight': 3, 'colour': 'red'}\n",
        "0 1 0.5\n1 2 7\n",
        "0 1 0.5\n1 2\n",
        "1,2.0\n2,3.0\n",
        "Source,Target,Weight\n10,20,1\n20,30,1\n",
        ",source,target\n0,5,6\n1,6,7\n",
        "kind;target;source;note\r\nfibre;1;2;\r\n;2;3;\"a; b\"\r\n",
        "from,to\nNew York,Boston\nBoston,New Haven\n",
        "from  to\n0 1\n1 2\n",
        "from,to # a path\n0,1 # one, of two\n1,2 % the other\n",
        "from,to\n0,1 {'weight': 3, 'colour': 'red'}\n1,2 {}\n",
        "from,to\nC#,\"room #2\"\n\"room #2\",F#\n",
        "node_1,node_2\n0,1\n1,2\n",
        "Node 1,Node 2\na,b\nb,c\n",
        "node1,node2\nnode2,node3\n",
        "u,v,weight\n0,1,4\n1,2,4\n",
        "0,1\na,b\nb,c\n",
        "0,1\n0,1\n1,2\n",
        ",0,1\n0,5,6\n1,6,7\n",
        "0-1\n1--2\n",
        "a -- b;\nb -> c;\n",
        "(0, 1),\n(1, 2)\n",
        "(0, 0) (0, 1) {}\n(0, 1) (0, 2) {}\n",
        "(0, 0),(0, 1)\n(0, 1),(0, 2)\n",
        "\"New York\",db-1\ndb-1,Zürich\n",
        "'New York' \"a \"\"b\"\"\"\n\"a \"\"b\"\"\" O'Hare\n",
        "00 01\n1 2\n",
    ] {
        assert_eq!(edges(text), [(0, 1), (1, 2)], "{text}");
    }
}

#[test]
fn a_name_may_hold_a_space_where_spaces_do_not_separate() {
    for (separator, end) in
        [(",", ""), ("\t", ""), (";", ""), (", ", ""), (",", ",{}"), ("\t", "\t7")]
    {
        let text =
            String::from_iter((1..4).map(|leaf| format!("hub{separator}Node {leaf}{end}\n")));
        assert_eq!(edges(&text), [(0, 1), (0, 2), (0, 3)], "{text}");
    }
}

#[test]
fn a_file_that_can_mean_two_graphs_is_refused() {
    for (text, line, why) in [
        ("0,1\n1,2\n2,3\n", 1, Ambiguity::Heading),
        ("0\t1\n5\t6\n6\t7\n", 1, Ambiguity::Heading),
        ("start,end\nstart,a\na,end\n", 1, Ambiguity::Heading),
        ("4 3\n0 1\n1 2\n2 3\n", 1, Ambiguity::Counts),
        ("0,2,1\n1,2,0\n2,3,1\n", 1, Ambiguity::Index),
        ("hub Node 1\nhub Node 2\n", 2, Ambiguity::Space),
        ("from,to\n0,1 5\n0,2 5\n", 2, Ambiguity::Space),
        ("a b 0,5\nb c 1,5\n", 1, Ambiguity::Space),
        ("hub,Room #1\nhub,Room #2\n", 1, Ambiguity::Comment),
        ("0 1 2\n1 3\n", 1, Ambiguity::ThirdNode),
    ] {
        let written = text.lines().nth(line - 1).unwrap().to_owned();
        assert_eq!(parse(text).err(), Some(Malformed::Ambiguous(line, written, why)), "{text}");
    }
}

#[test]
fn what_is_no_connected_graph_is_refused_with_its_line() {
    for (text, flaw) in [
        ("# nothing\n", Malformed::Empty),
        ("source,target\n", Malformed::Empty),
        ("0 1\n\n2\n", Malformed::NoEdge(3, "2".into())),
        ("0 1 2 3\n", Malformed::NoEdge(1, "0 1 2 3".into())),
        ("a b c\n", Malformed::NoEdge(1, "a b c".into())),
        ("a b\nb,c 1\n", Malformed::NoEdge(2, "b,c 1".into())),
        ("a,b\nb c\n", Malformed::NoEdge(2, "b c".into())),
        ("a,\"b\nb,c\n", Malformed::NoEdge(1, "a,\"b".into())),
        ("from,to\n0,1,2\n", Malformed::NoEdge(2, "0,1,2".into())),
        ("0-1-2\n", Malformed::NoEdge(1, "0-1-2".into())),
        ("{\"nodes\": []}\n", Malformed::NoEdge(1, "{\"nodes\": []}".into())),
        ("é\n", Malformed::NoEdge(1, "é".into())),
        ("a b\nb b\n", Malformed::Loop(2, "b".into())),
        ("1 2\n8 7\n2 3\n", Malformed::Disconnected(2, "1".into(), "7".into())),
    ] {
        assert_eq!(parse(text).err(), Some(flaw), "{text}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 3000,
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_line_is_one_row(text in "[01aé,;\t \"'(){}:#\r\n\u{feff}-]{0,24}") {
        if let Ok(table) = Table::of(&text) {
            assert_eq!(table.rows().count(), table.lines.len());
            parse(&text).ok();
        }
    }
}
