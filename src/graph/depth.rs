//! Depth-first search, which keeps no edges and gives up at the first cycle.

use super::{Failure, Findings, Goal, Witness};
use crate::protocol::members;
use crate::system::{Edge, Space};

/// A run this long may be a descent into an infinite space, past violations near the start.
const DEEPEST: usize = 200_000;

#[derive(Clone, Copy, Eq, PartialEq)]
enum Mark {
    Unseen,
    OnPath,
    Done,
}

struct Frame {
    state: u32,
    /// Where the state's edges begin, and the next to follow.
    first: usize,
    next: usize,
}

/// A depth-first search, whose memory serves one space after another.
#[derive(Default)]
pub(crate) struct DepthFirst {
    marks: Vec<Mark>,
    path: Vec<Frame>,
    edges: Vec<Edge>,
}

impl DepthFirst {
    /// Searches until the `goal` is over or nothing is left. A complete
    /// search shows that every run is finite; a cycle gives [`Failure::Irreducible`].
    pub fn search<S: Space>(
        &mut self,
        space: &mut S,
        goal: Goal,
    ) -> Result<Findings<S::Move>, Failure> {
        let (mut findings, mut unbroken) = (Findings::default(), goal.wanted);
        let Self { marks, path, edges } = self;
        marks.clear();
        path.clear();
        edges.clear();
        let (looks_everywhere, mut state) = (!space.violations_are_stable(), 0);
        'search: loop {
            let first = edges.len();
            let at_end = match space.expand(state, edges) {
                Ok(at_end) => at_end,
                Err(stop) => {
                    findings.limit = Some(Failure::sift(stop, path.len() + 1)?);
                    break;
                }
            };
            findings.ends |= at_end;
            if looks_everywhere || at_end || edges.len() == first {
                let seen = space.judge(state, at_end, unbroken);
                findings.seen |= seen;
                for property in members(seen.flagged) {
                    let taken: Vec<_> =
                        path.iter().map(|at| (at.state, at.next - 1 - at.first)).collect();
                    findings.witnesses.push(Witness::new(property, space.route(&taken), false));
                    unbroken ^= 1 << property;
                }
                if goal.is_over(goal.wanted ^ unbroken) {
                    break;
                }
            }
            if marks.len() < space.size() {
                marks.resize(2 * space.size() + 64, Mark::Unseen);
            }
            marks[state as usize] = Mark::OnPath;
            path.push(Frame { state, first, next: first });
            if path.len() > DEEPEST {
                return Err(Failure::Irreducible);
            }
            state = loop {
                let Some(frame) = path.last_mut() else { break 'search };
                let Some(edge) = edges.get(frame.next) else {
                    marks[frame.state as usize] = Mark::Done;
                    edges.truncate(frame.first);
                    path.pop();
                    continue;
                };
                frame.next += 1;
                match marks[edge.to as usize] {
                    Mark::Unseen => break edge.to,
                    Mark::OnPath => return Err(Failure::Irreducible),
                    Mark::Done => {}
                }
            };
        }
        Ok(Findings { states: space.size() as u64, boundary: space.boundary(), ..findings })
    }
}
