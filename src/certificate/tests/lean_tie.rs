//! What the checker accepts and rejects.

use super::super::file::{StateBox, Swap};
use super::super::find::{OMITTED, SideCondition};
use super::super::{Checker, verify};
use super::*;

fn rejections(certificates: Vec<(Rules, Certificate)>) -> Vec<Option<String>> {
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/proofs/.lake/build/bin/hustings-checker");
    let verified = verify(certificates, &Checker(program.into())).unwrap();
    verified.into_iter().map(|verification| verification.rejection).collect()
}

/// The Rust pass finds nothing wrong with any of them, and the checker rejects each.
#[track_caller]
fn assert_lean_rejects(rules: &Rules, certificates: impl IntoIterator<Item = Certificate>) {
    let all = rejections(certificates.into_iter().map(|own| (rules.clone(), own)).collect());
    let is_by_lean = |why: &Option<String>| why.as_ref().is_some_and(|why| why.contains("Lean"));
    assert!(!all.is_empty() && all.iter().all(is_by_lean), "{all:?}");
}

fn with_boxes(
    certificate: &Certificate,
    change: impl FnOnce(&mut Vec<StateBox>, &mut Vec<Swap>),
) -> Certificate {
    let mut changed = certificate.clone();
    let Cover::Boxes { boxes, swaps, .. } = &mut changed.arrangements[0].cover else {
        unreachable!()
    };
    change(boxes, swaps);
    changed
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn the_certificates_of_random_protocols_and_the_samples_are_accepted() {
    let certified = small_questions().take(300).map(|small| {
        let holding = small.verdicts().into_iter().filter(|(_, holds)| *holds);
        let properties = holding.map(|(name, _)| name).chain(["no-panic".into()]).collect();
        let subject = Subject::new(&small.rules, &Job { properties, ..small.job }).unwrap();
        (small.rules, find(&subject, true, 0, Limits::default()).unwrap())
    });
    let all = Vec::from_iter(certified.chain(samples()).chain([ring(), raft()]));
    let has_boxes = |own: &Certificate| matches!(own.arrangements[0].cover, Cover::Boxes { .. });
    assert!((50..250).contains(&all.iter().filter(|(_, own)| has_boxes(own)).count()));
    assert_eq!(rejections(all), vec![None; 304]);
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_certificate_without_any_one_of_its_states_is_rejected() {
    let (rules, whole) = ring();
    let Cover::States(states) = &whole.arrangements[5].cover else { unreachable!() };
    let without = |at: usize| {
        let mut changed = whole.clone();
        changed.arrangements[5].cover = Cover::States([&states[..at], &states[at + 1..]].concat());
        changed
    };
    assert_lean_rejects(&rules, (0..states.len()).map(without));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_certificate_without_a_box_a_local_state_or_a_row_is_rejected() {
    let (rules, whole) = raft();
    let no_box = with_boxes(&whole, |boxes, _| drop(boxes.pop()));
    let no_state = with_boxes(&whole, |boxes, _| _ = boxes[0].nodes[0].pop());
    let mut no_row = whole.clone();
    let rows = &mut no_row.arrangements[0].rows;
    // Leaving out a row that changes nothing keeps the numbers of the others.
    let is_idle = |row: &file::Row| row.moves.len() == 1 && row.moves[0].target == row.state;
    rows.remove(rows.iter().rposition(is_idle).unwrap());
    assert_lean_rejects(&rules, [no_box, no_state, no_row]);
}

/// A box lists its dead messages as sent. A finder could also forget them, and neither way passes.
#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_live_message_that_is_called_dead_is_rejected() {
    let (rules, whole) = raft();
    let request_for_votes = whole.arrangements[0].rows[0].moves[0].sends[0];
    let listed = with_boxes(&whole, |boxes, _| boxes[0].messages.push(request_for_votes));
    let forgotten = with_boxes(&whole, |boxes, _| {
        boxes.iter_mut().for_each(|own| own.messages.retain(|&sent| sent != request_for_votes))
    });
    assert_lean_rejects(&rules, [listed, forgotten]);
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_wrong_permutation_is_rejected_even_if_no_exit_uses_it() {
    let (rules, whole) = raft();
    let with_swap = |change: fn(&mut Swap)| {
        with_boxes(&whole, |_, swaps| {
            swaps.push(swaps[0].clone());
            change(swaps.last_mut().unwrap());
        })
    };
    let fixes_a_pair = |swap: &mut Swap| {
        let moved = (0..).zip(&swap.messages).find(|&(own, &image)| own != image);
        let (own, &image) = moved.unwrap();
        (swap.messages[own as usize], swap.messages[image as usize]) = (own, image);
    };
    assert_lean_rejects(
        &rules,
        [with_swap(fixes_a_pair), with_swap(|swap| swap.messages.reverse())],
    );
    let wrong_states = with_swap(|swap| swap.states.swap(0, 1));
    assert!(rejections(vec![(rules, wrong_states)])[0].is_some());
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_certificate_from_a_search_without_a_side_condition_is_rejected() {
    let rules = built_in("raft", &[("terms", "1")]);
    let scenario = Scenario { n: 3, faults: [(Fault::Crash, 1)].into(), ..Scenario::default() };
    let job = Job { scenario, properties: vec!["no-panic".into()], ..Job::default() };
    let subject = Subject::new(&rules, &job).unwrap();
    let without = |condition| {
        OMITTED.set(condition);
        certify(&subject, false, &unlimited()).ok().unwrap()
    };
    assert_eq!(rejections(vec![(rules.clone(), without(None))]), [None]);
    use SideCondition::*;
    let all = [SilentMoveSendsNothingNew, LargerBoxHasTheMessages];
    assert_lean_rejects(&rules, all.map(Some).map(without));
}

#[test]
#[ignore = "needs Lean; .ci/lean runs it"]
fn a_certificate_is_rejected_past_the_bound_that_it_was_made_for() {
    let (rules, _) = ring();
    let scenario = Scenario { n: 3, ..Scenario::default() };
    let job = Job { scenario, properties: vec!["largest-wins".into()], ..Job::default() };
    let within = |depth, in_flight| {
        let job = Job { bounds: Bounds { depth, in_flight }, ..job.clone() };
        find(&Subject::new(&rules, &job).unwrap(), true, 0, Limits::default()).unwrap()
    };
    let (shallow, narrow) = (within(Some(2), None), within(None, Some(1)));
    assert_eq!(
        rejections(vec![(rules.clone(), shallow.clone()), (rules.clone(), narrow.clone())]),
        [None, None]
    );
    let deeper = Certificate { max_depth: Some(3), ..shallow };
    assert_lean_rejects(&rules, [deeper, Certificate { max_in_flight: None, ..narrow }]);
}
