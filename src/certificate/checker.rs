//! Runs the checker that is proved in Lean. `proofs/Hustings/Checker/Read.lean` reads what is
//! encoded here.

use super::file::{Cover, Evidence};
use super::table::{Local, Table};
use crate::error::{Error, refuse};
use crate::network::Order;
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

const ENCODING: u32 = 1;

const HOW_TO_BUILD: &str = "build it with `lake build hustings-checker` in the folder `proofs` of \
    hustings' source, which needs Lean (https://lean-lang.org/install), and set HUSTINGS_CHECKER to \
    proofs/.lake/build/bin/hustings-checker, or put that on PATH";

pub(super) trait Encode {
    fn encode(&self, bytes: &mut Vec<u8>);
}

impl Encode for u32 {
    fn encode(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.to_le_bytes());
    }
}

impl<T: Encode> Encode for [T] {
    fn encode(&self, bytes: &mut Vec<u8>) {
        (self.len() as u32).encode(bytes);
        self.iter().for_each(|item| item.encode(bytes));
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.as_slice().encode(bytes);
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.as_slice().encode(bytes);
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(&self, bytes: &mut Vec<u8>) {
        self.0.encode(bytes);
        self.1.encode(bytes);
    }
}

/// The arrangements for one run of the checker.
#[derive(Default)]
pub(super) struct Batch {
    count: u32,
    bytes: Vec<u8>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.count as usize
    }

    /// The network comes from the `table`, which the model has made, and never from the file.
    pub fn add(&mut self, table: &Table, Evidence { rows, cover }: &Evidence) {
        let (bytes, messages) = (&mut self.bytes, 0..table.messages.len() as u32);
        let order: u32 = match table.order {
            Order::Fifo => 0,
            Order::Multiset => 1,
            Order::Set => 2,
        };
        order.encode(bytes);
        Vec::from_iter(messages.clone().map(|message| table.link(message).node)).encode(bytes);
        Vec::from_iter(messages.map(|message| table.channel(message))).encode(bytes);
        Vec::from_iter(table.locals.iter().map(Local::is_halted).map(u32::from)).encode(bytes);
        table.first.encode(bytes);
        // Without a bound that is too large to encode, the checker asks for more.
        for bound in [table.depth, table.capacity] {
            bound.and_then(|most| u32::try_from(most).ok()).encode(bytes);
        }
        rows.encode(bytes);
        u32::from(matches!(cover, Cover::Boxes { .. })).encode(bytes);
        match cover {
            Cover::States(states) => states.encode(bytes),
            Cover::Boxes { boxes, swaps, start } => {
                boxes.encode(bytes);
                swaps.encode(bytes);
                start.encode(bytes);
            }
        }
        self.count += 1;
    }
}

/// The program `hustings-checker`.
pub(crate) struct Checker(pub PathBuf);

impl Checker {
    /// The one that `HUSTINGS_CHECKER` names, or else the one on `PATH`. It is tried at once.
    pub fn find() -> Result<Self, Error> {
        let program = std::env::var_os("HUSTINGS_CHECKER").unwrap_or("hustings-checker".into());
        let checker = Self(program.into());
        checker.run(&Batch::default()).map(|_| checker)
    }

    /// Whether it accepts each arrangement.
    pub(super) fn run(&self, batch: &Batch) -> Result<Vec<bool>, Error> {
        let name = self.0.display();
        let Output { status, stdout, stderr } = match self.output(batch) {
            Ok(output) => output,
            Err(why) => refuse!("cannot run the Lean checker {name}: {why}; {HOW_TO_BUILD}"),
        };
        let verdict = |line| match line {
            "accepted" => Some(true),
            "rejected" => Some(false),
            _ => None,
        };
        let stdout = String::from_utf8_lossy(&stdout);
        match stdout.lines().map(verdict).collect::<Option<Vec<_>>>() {
            Some(verdicts) if status.success() && verdicts.len() == batch.len() => Ok(verdicts),
            _ => refuse!(
                "the Lean checker {name} gave no verdict ({}); {HOW_TO_BUILD}",
                format!("{status} {}", String::from_utf8_lossy(&stderr)).trim_end()
            ),
        }
    }

    fn output(&self, batch: &Batch) -> io::Result<Output> {
        let (mut input, mut header) = (tempfile::tempfile()?, Vec::new());
        (ENCODING, batch.count).encode(&mut header);
        input.write_all(&header)?;
        input.write_all(&batch.bytes)?;
        input.rewind()?;
        Command::new(&self.0).stdin(input).output()
    }
}
