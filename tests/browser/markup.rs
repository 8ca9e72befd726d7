//! A model whose name, states and messages all print as markup, for the test in a browser.

use hustings::stateright::actor::{Actor, Id, Out};
use hustings::{About, Algorithm, Catalog, Election, Role, Seat, Side, Topology};
use std::borrow::Cow;
use std::fmt;

/// Every node takes its neighbour's greeting as a sign that it leads.
struct Vain(Seat);

#[derive(Clone, Eq, Hash, Ord, PartialEq, PartialOrd)]
struct Bold;

impl fmt::Debug for Bold {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<b>x</b>")
    }
}

/// Waits for the file that `GATE` names, if any. A search gets here, with a node's second greeting,
/// and a page at the start does not, so a test can make the search as slow as it wants.
fn wait_at_gate() {
    while std::env::var_os("GATE").is_some_and(|gate| !std::path::Path::new(&gate).exists()) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

impl Actor for Vain {
    type Msg = Bold;
    type State = Option<Bold>;
    type Timer = ();
    type Random = ();
    type Storage = ();

    fn on_start(&self, _: Id, _: &Option<()>, o: &mut Out<Self>) -> Option<Bold> {
        o.send(self.0.neighbour(Side::Right), Bold);
        o.send(self.0.neighbour(Side::Right), Bold);
        None
    }

    fn on_msg(&self, _: Id, state: &mut Cow<Option<Bold>>, _: Id, msg: Bold, _: &mut Out<Self>) {
        if state.is_some() {
            wait_at_gate();
        }
        *state.to_mut() = Some(msg);
    }
}

impl Election for Vain {
    type Params = ();
    const ABOUT: About = About::new("<i>vain</i>", "everyone leads");
    const TOPOLOGY: Topology = Topology::OneWayRing;

    fn new(_: &(), seat: Seat) -> Self {
        Self(seat)
    }

    fn role(state: &Option<Bold>) -> Role {
        state.as_ref().map_or(Role::Undecided, |_| Role::Leader)
    }
}

fn main() -> std::process::ExitCode {
    hustings::cli::run(Catalog::new().with(Algorithm::of::<Vain>()))
}
