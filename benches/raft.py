"""The benchmarks on the Raft election of examples/raft_election.rs."""

import re
from collections.abc import Container

from measure import Run
from programs import baseline, hustings, raft_example, spin
from tables import comparison, confirm, row, table, versus

SAFETY = "one-leader-a-term"


def work(n: int, terms: int, model: str = "raft") -> str:
    return f"check {model} -n {n} --param terms={terms}"


def example(arguments: str, threads: int = 1, exits: Container[int] = (0,)) -> Run:
    return hustings(arguments, threads, raft_example(), exits)


def stateright(n: int, terms: int, mode: str, model: str = "raft") -> Run:
    return baseline(f"stateright-raft {model} {n} {terms} {mode}")


def promela(n: int, terms: int, table_bits: int, model: str = "raft") -> Run:
    return spin("raft", table_bits, N=n, TERMS=terms, VOTES_TWICE=int(model != "raft"))


def stored(run: Run) -> int:
    """SPIN's count of states."""
    return int(float(re.findall(r"(\S+) states, stored", run.out)[0]))


def agreement(_full: bool) -> None:
    """The three tools give one verdict, and without reductions count the same states."""
    table("All three tools on the Raft example", "work", SAFETY, "states, unreduced")
    for model, n, terms, is_safe in (
        ("raft", 3, 2, True),
        ("raft", 4, 1, True),
        ("raft-votes-twice", 2, 2, True),
        ("raft-votes-twice", 3, 1, False),
        ("raft-votes-twice", 4, 1, False),
    ):
        job = work(n, terms, model)
        # Each command fails unless its verdict is the expected one.
        example(job if is_safe else f"{job} --property {SAFETY} --expect violated")
        as_is, tuned = (stateright(n, terms, mode, model) for mode in ("as-is", "tuned"))
        theirs = promela(n, terms, 18, model)
        found = [as_is.number("two_leaders"), tuned.number("two_leaders"), theirs.number("errors")]
        confirm(found == [int(not is_safe)] * 3, f"the peers agree on `{job}`: {found}")
        if not is_safe:
            confirm("led[" in theirs.out, f"SPIN finds two leaders of a term:\n{theirs.out}")
            row(f"`{job}`", "violated", "")
            continue
        confirm(as_is.number("bad_end") + tuned.number("bad_end") == 0, f"`{job}` ends well")
        states = example(f"{job} --no-reduce").results()[0]["states"]
        counts = [as_is.number("states"), stored(theirs)]
        confirm(counts == [states] * 2, f"the peers count {states} states of `{job}`: {counts}")
        row(f"`{job}`", "holds", f"{states:,}")


def against_stateright(_full: bool) -> None:
    comparison("The Raft example against stateright, on one thread")
    for terms, mode in ((1, "as-is"), (1, "symmetric"), (1, "tuned"), (2, "tuned")):
        theirs = stateright(5, terms, mode)
        confirm(theirs.number("two_leaders") + theirs.number("bad_end") == 0, "stateright agrees")
        peer = f"stateright, {mode}: {theirs.number('states'):,.0f} states"
        versus(work(5, terms), example(work(5, terms)), peer, theirs)


def against_spin(_full: bool) -> None:
    comparison("The Raft example against SPIN, on one thread")
    for n, terms, bits in ((5, 1, 22), (3, 3, 24)):
        theirs = promela(n, terms, bits)
        confirm(theirs.number("errors") == 0, f"SPIN clears Raft:\n{theirs.out}")
        versus(work(n, terms), example(work(n, terms)), f"SPIN: {stored(theirs):,} states", theirs)


def reach(full: bool) -> None:
    """A search that a limit stops is a row too, and says so."""
    table("The example's reach, on two threads", "work", "verdict", "states", "elapsed", "memory")
    for job in (work(5, 3), work(7, 2), work(5, 4)):
        run = example(f"{job} --timeout {900 if full else 60}", 2, exits=(0, 3))
        row(
            f"`{job}`",
            run.verdict(),
            f"{run.states():,}",
            f"{run.wall:.2g} s",
            f"{run.megabytes:,.0f} MB",
        )
