//! The beeping algorithms against their Lean models: node by node, and as whole networks.

use super::listing::{Answer, Listing};
use crate::network::Scenario;
use crate::protocol::{Beepers, Beeping, Control};
use crate::system::BeepSystem;
use std::sync::Arc;

/// Compares the control for `n` nodes on every input in every state. Returns the number of lines.
pub fn compare_nodes<B: Beeping>(
    params: &B::Params,
    lean_name: &str,
    n: u64,
) -> Result<usize, String> {
    let inputs = [(false, false), (false, true), (true, false), (true, true)];
    let rust = Listing::of_graph(
        |state: &B::State| {
            format!("{state:?} {:?} {:?} {}", state.act(), state.role(), state.finished())
        },
        vec![(String::new(), B::new(params, n).start())],
        |state| {
            inputs
                .map(|(beeped, heard)| (format!("{beeped} {heard}"), state.next(beeped, heard)))
                .into()
        },
    );
    rust.compare(&Answer::to(format!("{lean_name} node {n}")))
}

/// Compares networks of `n` in which any coin may fall either way. Returns the number of steps.
pub fn compare_networks<B: Beeping>(
    params: &Arc<B::Params>,
    lean_name: &str,
    n: u64,
) -> Result<usize, String> {
    let beepers = Beepers::of::<B>(params.clone());
    let scenario = Scenario { n, ..Scenario::default() };
    let system = BeepSystem::new(
        beepers.sized(n).expect("the model behaves"),
        beepers.medium,
        &[],
        &scenario,
        false,
    );
    let rust = Listing::of_system(&system, |_| String::new());
    rust.compare(&Answer::to(format!("{lean_name} network {n}")))
}
