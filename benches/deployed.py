"""Checks of Raft, raft-rs, Bully and the lease, at the sizes and settings that people deploy."""

from measure import Run
from programs import built_at, hustings, raft_rs, spin
from raft import stored
from tables import comparison, confirm, row, table, versus

OPTIONS = "--param prevote=on --param check-quorum=on"

# The last commit whose search had no silent sets, and no reduction under clocks but zones.
BEFORE_SILENT_SETS = "526658f"

# A verdict of any kind is a result here.
EXITS = (0, 1, 3)


def raft(n: int, terms: int, options: str = OPTIONS) -> str:
    return f"check raft -n {n} --fault restart --param terms={terms} {options}".strip()


def promela(n: int, terms: int, table_bits: int, votes_twice: bool = False) -> Run:
    return spin("raft-options", table_bits, N=n, TERMS=terms, VOTES_TWICE=int(votes_twice))


def reach(full: bool) -> None:
    """A search that a limit stops is a row too, and says so."""
    table("Deployed elections, on one thread", "work", "verdict", "states", "cost")
    for work in (
        raft(3, 2),
        raft(5, 1),
        raft(5, 2),
        raft(7, 1),
        raft(5, 2, options=""),
        raft(7, 2, options=""),
        "check raft -n 5 --delay 5..10",
        "check bully -n 4",
        "check bully -n 5",
        "check lease -n 4 --fault partition",
        "check lease -n 5 --fault partition --param versions=2",
        "check lease -n 4 --fault pause",
    ):
        run = hustings(f"{work} --timeout {900 if full else 120}", exits=EXITS)
        row(f"`{work}`", run.verdict(), f"{run.states():,}", run)


def raft_rs_reach(full: bool) -> None:
    """TiKV's raft-rs, unmodified. Each search must complete in 2 GB."""
    table("raft-rs, on one thread", "work", "verdict", "states", "cost")
    five = "-n 5 --param terms=1"
    for size in (f"-n 3 --param terms=2 {OPTIONS}", five, *[f"{five} {OPTIONS}"] * full):
        work = f"check raft-rs {size} --unreliable --fault restart"
        run = hustings(f"{work} --max-memory 2GB --expect bounded", program=raft_rs())
        row(f"`{work}`", run.verdict(), f"{run.states():,}", run)


def against_before(full: bool) -> None:
    comparison(f"Deployed elections against {BEFORE_SILENT_SETS}, on one thread")
    leases = ["check lease -n 4 --fault partition", "check lease -n 4 --fault pause"]
    for work in (raft(3, 2), raft(5, 2, options=""), *leases * full):
        ours = hustings(work, exits=EXITS)
        before = hustings(work, program=built_at(BEFORE_SILENT_SETS), exits=EXITS)
        confirm(ours.verdict() == before.verdict(), f"both give `{work}` one verdict")
        versus(work, ours, f"{BEFORE_SILENT_SETS}: {before.states():,} states", before)


def against_spin(full: bool) -> None:
    """The Promela model must have our states, and catch a server that votes twice."""
    for terms in (1, 2):
        ours, theirs = hustings(f"{raft(2, terms)} --no-reduce", exits=EXITS), promela(2, terms, 22)
        confirm(ours.states() == stored(theirs), f"SPIN counts {ours.states()} states")
    careless = promela(2, 1, 18, votes_twice=True)
    confirm("assertion violated" in careless.out, "SPIN finds two leaders of a term")
    comparison("Raft with PreVote and CheckQuorum against SPIN, on one thread")
    for n, terms, bits in [(2, 2, 21), *[(2, 3, 27)] * full]:
        ours, theirs = hustings(f"{raft(n, terms)} --expect bounded"), promela(n, terms, bits)
        confirm(theirs.number("errors") == 0, f"SPIN clears Raft:\n{theirs.out}")
        versus(raft(n, terms), ours, f"SPIN: {stored(theirs):,} states", theirs)
