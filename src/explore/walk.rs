//! A run that is named by the number of each move, as the explorer's links name it.

use crate::system::System;
use crate::trace::{Run, Step};

pub(crate) struct Walk<'a, S: System> {
    system: &'a S,
    /// A recorded run, until the walk leaves it.
    guide: Option<&'a [Step]>,
    /// Whether it began with the whole of the recorded run.
    pub has_followed: bool,
    pub run: Run,
    /// The start, and the state after each step.
    pub states: Vec<S::State>,
}

impl<'a, S: System> Walk<'a, S> {
    pub fn new(system: &'a S, guide: Option<&'a [Step]>) -> Self {
        let (run, start) = Run::begin(system);
        Self {
            system,
            guide,
            has_followed: guide.is_some_and(<[_]>::is_empty),
            run,
            states: vec![start],
        }
    }

    pub fn state(&self) -> &S::State {
        &self.states[self.run.steps.len()]
    }

    /// Whether this is the whole of the recorded run, and no more.
    pub fn is_recorded(&self) -> bool {
        self.guide.is_some_and(|steps| steps.len() == self.run.steps.len())
    }

    fn guided(&self) -> Option<S::Action> {
        self.guide?.get(self.run.steps.len())?.find(self.system, self.state())
    }

    /// The moves to choose from. The recorded one is among them, whichever pip it has.
    pub fn moves(&self) -> Vec<S::Action> {
        let mut moves = self.system.choices(self.state());
        let unlisted = self.guided().filter(|step| !moves.contains(step));
        moves.extend(unlisted);
        moves
    }

    /// Makes the move of this number, if there is one.
    pub fn take(&mut self, number: usize) -> Option<()> {
        let step = self.moves().into_iter().nth(number)?;
        self.guide = self.guide.filter(|_| self.guided().as_ref() == Some(&step));
        let (step, next) = Step::show(self.system, self.state(), &step);
        self.run.steps.push(step);
        self.states.push(next);
        self.has_followed |= self.is_recorded();
        Some(())
    }

    /// Goes on as the recorded run does, as far as it can, and returns the numbers of those moves.
    pub fn follow(&mut self) -> Vec<usize> {
        let next = || {
            let guided = self.guided()?;
            let number = self.moves().iter().position(|step| *step == guided)?;
            self.take(number).map(|()| number)
        };
        std::iter::from_fn(next).collect()
    }
}
