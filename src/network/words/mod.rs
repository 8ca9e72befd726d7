//! A scenario in words and as flags, and the words for the causes that all engines share.

mod shape;

use crate::error::{Error, spelling, suggest};
use crate::network::ALL_SEATS;
use crate::network::timing::{FOR_EVER, FULL_DRIFT};
use crate::network::{
    Aimed, Cause, Count, Damage, Delay, DelayFlaw, GroupDelay, Initiators, MAX_AIMED, MAX_DELAY,
    Refusal, Scenario, Whereabouts, faults,
};
use crate::protocol::{Aim, Fault, Flaw, MAX_PROPERTIES, MAX_TRACED_NODES};
use crate::words::list;
use std::fmt::{self, Display};

/// The error for a model that did `what` at a `step` of some `run`.
pub(crate) fn misbehaves(name: &str, step: u64, run: &str, what: impl Display) -> Error {
    Error::Misbehaviour(format!("{name} misbehaves at step {step} {run}: {what}"))
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Refused(name, why) => Self::Input(refusal(name, why)),
            Cause::Flawed(name, flaw) => Self::Misbehaviour(match flaw {
                Flaw::Count(count) => {
                    format!("{name} has {count} properties; give it from 1 to {MAX_PROPERTIES}")
                }
                Flaw::Repeated(twice) => {
                    format!("{name} has two properties named {twice}; rename one")
                }
                Flaw::CostName(cost) => format!(
                    "{name} has a cost named {cost:?}; give each cost a unique name, other than \
                     time and messages, that starts with a letter and has only a-z, 0-9 and _"
                ),
                Flaw::Goals => {
                    format!("{name} has more than one goal; combine their conditions into one")
                }
                Flaw::Anonymous => {
                    format!(
                        "{name} lists the property largest-wins, but its nodes have no \
                        identities; use Property::standard()"
                    )
                }
            }),
            Cause::Misbehaves(name, step, run, what) => {
                misbehaves(name, step, &run.to_string(), what)
            }
            Cause::Conflates(name, what) => {
                Self::Misbehaviour(format!("{name} misbehaves: {what}"))
            }
            Cause::Unconfirmed(name, what) => Self::Misbehaviour(format!(
                "a violation of {name} could not be reproduced{}; check that its handlers and \
                 conditions are pure, and that Eq, Hash and Ord cover every field that matters",
                what.map_or(String::new(), |what| format!(", as in the second run {what}"))
            )),
            Cause::Asymmetric { algorithm, n, state, seat, image, mirrored } => {
                let (claim, ring) = if mirrored {
                    ("REVERSIBLE", " of the mirrored ring")
                } else {
                    ("ROTATABLE", "")
                };
                Self::Misbehaviour(format!(
                    "{algorithm} declares {claim}, but at n = {n} node {seat} in the state \
                     {state} behaves differently than it would in seat {image}{ring}; set \
                     {claim} to false"
                ))
            }
        }
    }
}

fn refusal(name: &str, refusal: Refusal) -> String {
    match refusal {
        Refusal::NoNodes => "n = 0 leaves nobody to elect; use -n 1 or more".to_owned(),
        Refusal::TooManyNodes { n, max } => {
            format!("n = {n} is over the limit for {name}; use -n {max:e} or less")
        }
        Refusal::Anonymous { ids } => {
            format!("{name} has no identities, so --ids does not apply; use -n {ids}")
        }
        Refusal::IdentityCount { ids, n } => {
            format!("--ids names {ids} nodes but n is {n}; leave out -n")
        }
        Refusal::RepeatedIdentity(twice) => {
            format!("the identity {twice} is repeated in --ids; give each node its own")
        }
        Refusal::Shape(misfit) => misfit.words(name),
        Refusal::NoStartState => format!("{name} gives its nodes no start state; make \
            start_states return 1 or more"),
        Refusal::OneStartState => format!("a node of {name} has one start state, so --start-states does not apply; leave it out"),
        Refusal::StartStateCount { given, n } => format!("--start-states lists {given}, but n is {n}; give one for each node"),
        Refusal::NoSuchStartState { number, count } => format!("{name} has no start state {number}; give numbers from 0 to {}", count - 1),
        Refusal::AllInitiate => format!(
            "all nodes of {name} start together, so --initiators does not apply; leave it out"
        ),
        Refusal::InitiatorCount { count, n } => {
            format!("--initiators {count} is out of range for n = {n}; give a count from 1 to {n}")
        }
        Refusal::Fault { fault: Fault::Input, .. } => format!(
            "{name} takes no inputs, so --inputs does not apply; leave it out, or list some in Election::inputs and set TAKES_INPUTS"
        ),
        Refusal::Fault { fault, known } => {
            let known: Vec<_> = known.iter().map(|fault| fault.name()).collect();
            format!("the fault {fault} does not apply to {name}; choose from {}", known.join(", "))
        }
        Refusal::Delay(flaw) => flaw.to_string(),
        Refusal::Property { name: given, known } => {
            format!("{name} has no property {given:?}; {}", suggest(&spelling(&given), known))
        }
        Refusal::LockStep => format!(
            "the nodes of {name} beep in lock step, so --cut, --dead, --unreliable, --delay, \
             --drift, --start, --deadline, --worst-case, --lasting, --max-in-flight and faults \
             with @WHO do not apply; leave them out"
        ),
        Refusal::NoLink { a, b, n } => format!(
            "{name} has no link {a}-{b} at n = {n}; give --cut the numbers of two neighbours, counted from 0"
        ),
        Refusal::NoSeat { flag, seat, n } => {
            format!("there is no node {seat} at n = {n}; give {flag} a number from 0 to {}", n - 1)
        }
        Refusal::Delays { least, most } => format!(
            "{} is not a range of delays; give A..B with 1 <= A <= B <= {MAX_DELAY:e}, or A..inf",
            delays(least, most)
        ),
        Refusal::Drift => "the drift is out of range; give one from 0% to 100%".to_owned(),
        Refusal::NeedsClocks(flag) => {
            format!("without clocks a message or a timer may already take any time, so {flag} does not apply; add --delay A..B")
        }
        Refusal::NoKey => format!("{name} does not implement Machine::key, so every history of \
            inputs is a new state and the search cannot end; add --max-depth STEPS, or implement \
            Machine::key"),
        Refusal::CannotAim(fault) => format!("--fault {fault} cannot be aimed at a node; leave \
            out the @, or use isolate or cut, which can"),
        Refusal::CannotFail(fault) => format!("--fault {fault} is aimed at a service of {name} \
            that never fails; aim it at another node, or use isolate"),
        Refusal::DelayWithoutLink => "--delay names two groups of nodes with no link between \
            them; name nodes that are neighbours".to_owned(),
        Refusal::TooManyAims => format!("more than {MAX_AIMED} faults are aimed with @; give \
            fewer, or use a count, as in crash=2@follower"),
        Refusal::NothingLasts => "--lasting applies only to faults on links; add --fault \
            partition, cut or isolate, or leave it out".to_owned(),
        Refusal::StartRange => format!("the range of --start runs backward or ends too late; give \
            A..B with A <= B <= {MAX_DELAY:e}"),
        Refusal::NoUnit => format!("{name} does not count time in milliseconds; give each time as \
            a plain number of pips (its unit of time), with no unit"),
        Refusal::OwnDeadline => format!("{name} has its own property leader-in-time, which is the name that --deadline adds; rename it"),
        Refusal::UnevenUnitSchedule => {
            "under --schedule unit all nodes start together and all links are alike; give --delay 1..1 instead".to_owned()
        }
        Refusal::UnreliableWithClocks => {
            "--unreliable has no bound on delays; leave it out, and use --fault loss=any with --delay".to_owned()
        }
        Refusal::Undecidable { names, is_declared } => {
            let (network, advice) = match is_declared {
                true => (format!("{name} declares an unreliable network, which"), "add --delay A..B or --schedule any"),
                false => ("--unreliable".to_owned(), "leave it out, or give --delay A..B instead"),
            };
            format!("{network} can decide only invariants and `sometimes` properties, and so not {}; {advice}", names.join(" or "))
        }
        Refusal::TooManyWays { fault, max } => {
            format!("--fault {fault} can happen to {name} in too many ways; use -n {max} or less")
        }
        Refusal::TooManyMoves(n) => format!(
            "stateright lists every way in which {name} can beep and mishear, and n = {n} has too many; use a smaller n, or --engine packed"
        ),
        Refusal::TooLargeForStateright(n) => format!(
            "n = {n} is over the limit for --engine stateright; use -n {MAX_TRACED_NODES} or less"
        ),
        Refusal::Damaged(damage) => {
            let flaw = match damage {
                Damage::Size(n) => format!("n = {n} is not from 1 to {MAX_TRACED_NODES}"),
                Damage::Identities { ids, n } => {
                    format!("it has {ids} identities for {n} nodes of {name}")
                }
                Damage::StartStates => format!("it does not say in which states the nodes of {name} start"),
                Damage::Initiators => "its initiators are not node numbers in increasing order".to_owned(),
                Damage::Step { number, n } => {
                    format!("step {number} names a node that is not among the {n}, or lists nodes out of order")
                }
                Damage::Length { stated, found } => {
                    format!("it has {found} steps, but was saved with {stated}")
                }
                Damage::NoLength => "it does not record how many steps it was saved with".to_owned(),
                Damage::NoViolation => "the steps that it records do not violate its property".to_owned(),
                Damage::Times => "its times are missing, or run backward".to_owned(),
                Damage::Shape => "it does not list its edges, or does not list its swapped nodes \
                    in increasing order".to_owned(),
                Damage::EmptyLoop => "its loop has no steps".to_owned(),
            };
            format!("the trace is damaged: {flaw}; save it again with check --traces DIR")
        }
    }
}

impl Display for DelayFlaw {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Backward(from, to) => {
                write!(f, "the delay {from}..{to} runs backward; write uniform:{to}..{from}")
            }
            Self::Instant(most) => {
                write!(f, "a message takes at least one unit of time; write uniform:1..{}", most.max(1))
            }
            Self::Endless => f.write_str(
                "a delay cannot be drawn uniformly up to inf; give a finite upper end, or exp:MEAN",
            ),
            Self::TooLong => f.write_str("the delay is over the limit; give 1e9 or less"),
            Self::Percentiles => f.write_str(
                "a log-normal delay takes its median and then its 99th percentile, both from 0.001 to 1e6, as in lognormal:5:40",
            ),
            Self::Mean(mean) => {
                write!(f, "the mean delay {mean:?} is out of range; give one from 0.001 to 10000")
            }
        }
    }
}

impl Display for Whereabouts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Size(n) => write!(f, "with n = {n}"),
            Self::Arrangement(scenario) => write!(f, "of a run with {scenario}"),
            Self::Trace => write!(f, "of the trace"),
        }
    }
}

/// An arrangement, as in "n = 2, identities 2,1, loss=1".
impl Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "n = {}", self.n)?;
        if let Some(ids) = &self.ids {
            write!(f, ", identities {}", list(ids))?;
        }
        if let Initiators::At(seats) = &self.initiators {
            write!(f, ", initiators at {}", list(seats))?;
        }
        self.all_faults()
            .try_for_each(|(fault, &count)| write!(f, ", {}", fault.spelled(amount(count))))?;
        self.conditions().iter().try_for_each(|words| write!(f, ", {words}"))
    }
}

impl Display for Aimed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.aim {
            Aim::Any => self.kind.fmt(f),
            aim => write!(f, "{}@{aim}", self.kind),
        }
    }
}

impl Aimed {
    /// As `--fault` takes it, as in `crash=2@leader`.
    pub fn spelled(self, amount: impl Display) -> String {
        match self.aim {
            Aim::Any => format!("{}={amount}", self.kind),
            aim => format!("{}={amount}@{aim}", self.kind),
        }
    }
}

/// A fault's count, as it is typed.
pub(crate) fn amount(count: Count) -> String {
    if count == faults::ANY { "any".to_owned() } else { count.to_string() }
}

/// One end of a cut, as it is typed.
pub(crate) fn end_of_cut(seat: u32) -> String {
    if seat == ALL_SEATS { "all".to_owned() } else { seat.to_string() }
}

impl GroupDelay {
    /// Its two groups of seats, as they are typed.
    pub(crate) fn groups(&self) -> [String; 2] {
        self.between.each_ref().map(|seats| list(&Vec::from_iter(seats.iter().copied())))
    }
}

/// Bounds on a delay, as they are typed.
pub(crate) fn delays(least: u64, most: u64) -> String {
    if most == FOR_EVER { format!("{least}..inf") } else { format!("{least}..{most}") }
}

impl<A> Scenario<A> {
    /// The drift, as it is typed.
    pub(crate) fn drift_in_percent(&self) -> String {
        format!("{}%", f64::from(self.drift) / f64::from(FULL_DRIFT / 100))
    }

    /// Whatever sets the network apart from a whole, reliable one without clocks.
    pub(crate) fn conditions(&self) -> Vec<String> {
        let cuts =
            self.links.two_way_cuts().map(|(a, b)| format!("link {a}-{} cut", end_of_cut(b)));
        let dead = self.dead.iter().map(|seat| format!("node {seat} dead"));
        let timing = match self.links.delay {
            Some(Delay::Unit) => Some("the unit schedule".to_owned()),
            Some(Delay::Uniform(least, most)) => {
                Some(format!("delays of {} {}", delays(least, most), self.unit))
            }
            _ => self.unreliable.then(|| "an unreliable network".to_owned()),
        };
        let drift = (self.drift > 0).then(|| format!("a drift of {}", self.drift_in_percent()));
        let one_way = self
            .links
            .one_way_cuts()
            .map(|(from, to)| format!("link {}-to-{} cut", end_of_cut(from), end_of_cut(to)));
        let lasting = self.lasting.then(|| "faults on links need not heal".to_owned());
        let start =
            self.start.map(|(first, last)| format!("starts within {first}..{last} {}", self.unit));
        let by_group = self.links.by_group.iter().map(|group| {
            let ([a, b], delay) = (group.groups(), group.delay);
            let (least, most) = delay.bounds();
            format!("{} {} between {a} and {b}", delays(least, most), self.unit)
        });
        let deadline = self.deadline.map(|limit| format!("a deadline of {limit} {}", self.unit));
        let links = deadline
            .into_iter()
            .chain(cuts)
            .chain(one_way)
            .chain(lasting)
            .chain(dead)
            .chain(start)
            .chain(by_group);
        let starts = (!self.start_states.is_empty())
            .then(|| format!("start states {}", list(&self.start_states)));
        self.layout().into_iter().chain(starts).chain(links).chain(timing).chain(drift).collect()
    }
}

/// The flags that give a network its cuts, dead seats and timing.
pub(crate) fn condition_flags<A>(network: &Scenario<A>) -> Vec<String> {
    let cuts = network.links.two_way_cuts().map(|(a, b)| format!("--cut {a}-{}", end_of_cut(b)));
    let one_way = network
        .links
        .one_way_cuts()
        .map(|(from, to)| format!("--cut {}-to-{}", end_of_cut(from), end_of_cut(to)));
    let by_group = network.links.by_group.iter().map(|group| {
        let ([one, other], delay) = (group.groups(), group.delay);
        match delay {
            Delay::Uniform(least, most) => format!("--delay {one}-{other}={}", delays(least, most)),
            _ => format!("--delay {one}-{other}={delay}"),
        }
    });
    let start = network.start.map(|(first, last)| format!("--start {first}..{last}"));
    let deadline = network.deadline.map(|limit| format!("--deadline {limit}"));
    let dead = network.dead.iter().map(|seat| format!("--dead {seat}"));
    let timing = match network.links.delay {
        Some(Delay::Unit) => Some("--schedule unit".to_owned()),
        Some(Delay::Uniform(least, most)) => Some(format!("--delay {}", delays(least, most))),
        _ => network.unreliable.then(|| "--unreliable".to_owned()),
    };
    let drift = (network.drift > 0).then(|| format!("--drift {}", network.drift_in_percent()));
    let layout =
        network.layout_flags().into_iter().map(|(name, value)| format!("--{name} {value}"));
    let flags = layout
        .chain(cuts)
        .chain(one_way)
        .chain(dead)
        .chain(timing)
        .chain(by_group)
        .chain(drift)
        .chain(start)
        .chain(deadline);
    flags.flat_map(|flag| Vec::from_iter(flag.split_whitespace().map(str::to_owned))).collect()
}
