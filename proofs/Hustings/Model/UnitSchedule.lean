import Hustings.Model.Probability
import Hustings.Model.Ring

/-!
The unit schedule: every message takes one pip, the unit of time.

All nodes start and toss a coin at pip 0. Each later pip delivers the messages that were sent in the
pip before. The schedule only chooses events: what they do is up to `Algorithm.step`.
-/

namespace Hustings.Ring

variable {n : Nat} {State Msg : Type}

/-- `first a b` says that a node handles `a` before `b`, if they reach it in the same pip on
different channels. This is `Election::arrival_order` in Rust. -/
abbrev ArrivalOrder (Msg : Type) := Msg → Msg → Bool

/-- The messages on their way to node `j`, each with its source, in the order in which `j` handles
them. `merge` keeps the order within each channel. -/
def Config.due (c : Config n State Msg) (first : ArrivalOrder Msg) (j : Fin n) :
    List (Side × Msg) :=
  List.merge ((c.inbox j .left).map (.left, ·)) ((c.inbox j .right).map (.right, ·))
    fun a b => first a.2 b.2

/-- A fair coin for each of `n` nodes, all independent. -/
def fairCoins (n : Nat) : Distribution (Fin n → Side) :=
  .independent fun _ => .uniform [.left, .right]

namespace Algorithm

variable (A : Algorithm State Msg) (first : ArrivalOrder Msg) (ring : Ring n)

/-- The state after these events, or `none` if one of them cannot happen. -/
def play (c : Config n State Msg) (events : List (Event n)) : Option (Config n State Msg) :=
  events.foldlM (A.step ring) c

/-- One pip: node by node, every message that is in a channel of `c` is delivered. What is sent
meanwhile waits for the next pip. -/
def pip (c : Config n State Msg) : Option (Config n State Msg) :=
  A.play ring c <| (List.finRange n).flatMap fun j => (c.due first j).map (.deliver j ·.1)

/-- The state after so many pips, if the coin of node `j` falls to the side `coins j`. It is `none`
unless each node tosses a coin as it starts. -/
def unitRun (coins : Fin n → Side) : Nat → Option (Config n State Msg)
  | 0 => A.play ring (A.initial ring) ((List.finRange n).map fun j => .coin j (coins j))
  | t + 1 => (unitRun coins t).bind (A.pip first ring)

/-- With these identities, seat by seat, with these coins, and with all nodes initiating, the unit
schedule comes to an end after so many messages. -/
def UnitSends (order : List Nat) (coins : Fin n → Side) (messages : Nat) : Prop :=
  ∃ ring : Ring n, List.ofFn ring.identity = order ∧ (∀ i, ring.initiator i) ∧
    ∃ t c, A.unitRun first ring coins t = some c ∧ A.AtEnd ring c ∧ c.sent = messages

end Algorithm
end Hustings.Ring
