//! Tests that values which `Eq` calls equal behave alike.
//!
//! The tables keep one value of each class, so an `Eq` that hides a field would hide runs. They
//! therefore keep some of the others too, as aliases. Every call is made again with those, and must
//! do the same.

use super::tables::{Call, Effect, Local, Tables};
use crate::network::Input;
use crate::protocol::Token;
use crate::protocol::conduct::{Breach, Deed, Misconduct, Parting, guard};
use crate::protocol::cost::Event;
use rustc_hash::FxHashMap;
use std::fmt::{self, Write};

/// The most aliases of one value.
const MAX_ALIASES: usize = 32;

/// `Debug` may hide a field too, so the first values to recur keep an alias that prints alike.
const MAX_LOOKALIKES: usize = 256;

/// What each of the model's own costs makes of some events, unless one panics.
type Charges = Option<Vec<Vec<u64>>>;

/// The aliases of one kind of value, by its number.
pub(super) struct Classes<T> {
    /// How the value that the tables keep prints, and then each alias with its print.
    members: FxHashMap<u32, (String, Vec<(String, T)>)>,
    lookalikes: usize,
    /// Whether some alias prints differently.
    pub differ: bool,
    /// The last print. Few are kept, and making a new string for each would take a tenth of a small search.
    text: String,
}

/// Appends a value's print to a string.
type Print<T> = fn(&T, &mut String) -> fmt::Result;

fn printed<T>(value: &T, print: Print<T>) -> String {
    let mut text = String::new();
    print(value, &mut text).expect(PRINTS);
    text
}

const PRINTS: &str = "writing to a string does not fail";

impl<T> Default for Classes<T> {
    fn default() -> Self {
        Self { members: FxHashMap::default(), lookalikes: 0, differ: false, text: String::new() }
    }
}

impl<T> Classes<T> {
    pub fn add(&mut self, number: u32, kept: &T, alias: T, print: Print<T>) {
        let (own, aliases) =
            self.members.entry(number).or_insert_with(|| (printed(kept, print), Vec::new()));
        if aliases.len() >= MAX_ALIASES {
            return;
        }
        let text = &mut self.text;
        text.clear();
        print(&alias, text).expect(PRINTS);
        let alike =
            usize::from(own == text) + aliases.iter().filter(|alias| alias.0 == *text).count();
        if alike == 0 || alike <= 2 && self.lookalikes < MAX_LOOKALIKES {
            self.lookalikes += usize::from(alike > 0);
            self.differ |= alike == 0;
            aliases.push((text.clone(), alias));
        }
    }

    pub fn of(&self, number: u32) -> &[(String, T)] {
        self.members.get(&number).map_or(&[], |class| &class.1)
    }

    /// Shows `differs` the `kept` values of these `numbers` with aliases in their places: one at a
    /// time, and then all at once. Where it finds a difference, tells a place and its two values.
    pub fn substitute<'a>(
        &'a self,
        numbers: &[u32],
        kept: &[&'a T],
        differs: &dyn Fn(&[&'a T]) -> bool,
    ) -> Result<(), (usize, Breach)> {
        let (mut one, mut all) = (kept.to_vec(), kept.to_vec());
        for alias in 0..MAX_ALIASES {
            let mut blamed = None;
            for (place, &number) in numbers.iter().enumerate() {
                let Some((_, other)) = self.of(number).get(alias) else { continue };
                (one[place], all[place], blamed) = (other, other, Some(place));
                if differs(&one) {
                    return Err((place, self.conflated(number, alias, None)));
                }
                one[place] = kept[place];
            }
            let Some(place) = blamed else { break };
            if differs(&all) {
                return Err((place, self.conflated(numbers[place], alias, None)));
            }
        }
        Ok(())
    }

    pub fn conflated(&self, number: u32, alias: usize, parting: Option<Parting>) -> Breach {
        let (own, aliases) = &self.members[&number];
        Breach::Conflated(own.clone(), aliases[alias].0.clone(), parting.map(Box::new))
    }
}

#[derive(Default)]
pub(super) struct Aliases {
    pub locals: Classes<Local>,
    pub messages: Classes<Token>,
    messages_seen: u32,
    /// For each call of the log, with how many aliases of its state and its message it has been made.
    tried: Vec<(usize, usize)>,
}

fn print(local: &Local, text: &mut String) -> fmt::Result {
    let Local { status, timers, coin, storage, .. } = local;
    write!(text, "{:?}", status.state)?;
    if !timers.is_empty() {
        write!(text, " with the timers {timers:?}")?;
    }
    if !coin.is_empty() {
        write!(text, " with the coin {coin:?}")?;
    }
    storage.iter().try_for_each(|saved| write!(text, " with {saved:?} saved"))
}

impl Aliases {
    pub fn of_local(&mut self, number: u32, kept: &Local, alias: Local) {
        self.locals.add(number, kept, alias, print);
    }

    pub fn of_message(&mut self, number: u32, kept: &Token, alias: Token) {
        if number < self.messages_seen {
            self.messages.add(number, kept, alias, |message, text| write!(text, "{message:?}"));
        }
        self.messages_seen = self.messages_seen.max(number + 1);
    }
}

impl Tables {
    /// Whether two states that print differently have been taken for one.
    pub fn has_merged_states(&self) -> bool {
        self.aliases.locals.differ || self.aliases.messages.differ
    }

    /// Blames a node in this local state for what tells it from one of its aliases.
    fn conflated(&self, local: u32, alias: usize, parting: Option<Parting>) -> Misconduct {
        let breach = self.aliases.locals.conflated(local, alias, parting);
        Misconduct::new(Some(self.local(local).seat.index), None, breach)
    }

    /// Makes every call again with each alias of its state and of its message, and with those that
    /// this turns up.
    pub fn test_aliases(&mut self) -> Result<(), Misconduct> {
        loop {
            self.aliases.tried.resize(self.calls().len(), (0, 0));
            let mut is_done = true;
            for at in 0..self.aliases.tried.len() {
                is_done &= !self.try_aliases(at)?;
            }
            if is_done {
                return self.test_ends();
            }
        }
    }

    /// A run that ends in an alias must be charged the same.
    fn test_ends(&self) -> Result<(), Misconduct> {
        let charged = |candidate: &Local| {
            guard(|| {
                Ok(self
                    .actors
                    .handlers
                    .charges(candidate.seat, Event::End(&candidate.status.state)))
            })
            .ok()
        };
        let differing = self.aliases.locals.members.iter().filter(|_| self.aliases.locals.differ);
        let blamed = differing.filter_map(|(&local, (_, aliases))| {
            let usual = charged(self.local(local));
            Some((local, aliases.iter().position(|alias| charged(&alias.1) != usual)?))
        });
        blamed.min().map_or(Ok(()), |(local, alias)| Err(self.conflated(local, alias, None)))
    }

    /// Tells whether there was any left to try.
    fn try_aliases(&mut self, at: usize) -> Result<bool, Misconduct> {
        let ((local, call), tried) = (self.calls()[at], self.aliases.tried[at]);
        let number = if let Call::Handle(Input::Message { message, .. }) = call {
            Some(message)
        } else {
            None
        };
        let messages = number.map_or(0, |original| self.aliases.messages.of(original).len());
        let known = (self.aliases.locals.of(local).len(), messages);
        self.aliases.tried[at] = known;
        if known == tried {
            return Ok(false);
        }
        let (usual, message) = (
            self.call(local, call)?,
            number.map(|original| self.queues.messages[original as usize].clone()),
        );
        let charged = self.charges(self.local(local), call, message.as_ref());
        for alias in tried.0..known.0 {
            let state = self.aliases.locals.of(local)[alias].1.clone();
            let other_charges = self.charges(&state, call, message.as_ref());
            let other = self.make(state, call, message.as_ref())?;
            if let Some(parting) =
                self.parting(local, call, [(usual, &charged), (other, &other_charges)])
            {
                return Err(self.conflated(local, alias, Some(parting)));
            }
        }
        for (number, alias) in
            number.into_iter().flat_map(|original| (tried.1..known.1).map(move |at| (original, at)))
        {
            let message = self.aliases.messages.of(number)[alias].1.clone();
            let other = self.make(self.local(local).clone(), call, Some(&message))?;
            let other_charges = self.charges(self.local(local), call, Some(&message));
            if let Some(parting) =
                self.parting(local, call, [(usual, &charged), (other, &other_charges)])
            {
                let breach = self.aliases.messages.conflated(number, alias, Some(parting));
                return Err(Misconduct::new(Some(self.local(local).seat.index), None, breach));
            }
        }
        Ok(true)
    }

    /// What the model's own costs make of a call, and of sending its message.
    fn charges(&self, local: &Local, call: Call, message: Option<&Token>) -> Charges {
        let events = local.event(call, message).into_iter().chain(message.map(Event::Send));
        guard(|| Ok(events.map(|event| self.actors.handlers.charges(local.seat, event)).collect()))
            .ok()
    }

    /// How two outcomes of one call differ, if they do.
    fn parting(&self, local: u32, call: Call, both: [(Effect, &Charges); 2]) -> Option<Parting> {
        if both[0].1 == both[1].1 && self.are_alike(both[0].0, both[1].0) {
            return None;
        }
        let input = if let Call::Handle(input) = call { input } else { Input::Start };
        let Local { status, timers, coin, .. } = self.local(local);
        let input = input.map(|&index| {
            let value = match input {
                Input::Coin(_) => &coin[index as usize].0,
                Input::Timer(_) => &timers[index as usize],
                Input::Outside(_) => &status.inputs[index as usize],
                _ => &self.queues.messages[index as usize],
            };
            format!("{value:?}")
        });
        let deeds = both.map(|(effect, charges)| {
            let sends = self.sends[Self::sends_of(effect)].iter().map(|&(link, message)| {
                Deed::Sends(link.node, format!("{:?}", self.queues.messages[message as usize]))
            });
            let timers = self.timers_of(effect).iter();
            let timers =
                timers.map(|(timer, pips)| Deed::SetsTimer(format!("{timer:?}"), pips.clone()));
            let costs = charges.iter().flatten().filter(|costs| !costs.is_empty());
            let next = self.local(effect.local);
            let state =
                Deed::Becomes(format!("{}, as {:?}", printed(next, print), next.status.role));
            sends.chain(timers).chain(costs.cloned().map(Deed::IsCharged)).chain([state]).collect()
        });
        Some(Parting { input: Some(input), deeds })
    }

    fn are_alike(&self, a: Effect, b: Effect) -> bool {
        let outward = |effect: Effect| {
            let mut sends = self.sends[Self::sends_of(effect)].to_vec();
            let mut timers = self.timers_of(effect).clone();
            sends.sort_by_key(|send| send.0);
            timers.sort_by(|a, b| a.0.cmp(&b.0));
            (effect.local, effect.aborts, sends, timers)
        };
        let mut aborts = self.aborts(a).iter().zip(self.aborts(b));
        outward(a) == outward(b) && aborts.all(|(&a, &b)| outward(a) == outward(b))
    }
}
