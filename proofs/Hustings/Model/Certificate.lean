import Hustings.Model.Table

/-! A certificate, and the states that it covers. See `docs/certificates.md`. -/

namespace Hustings.Table

/-- A local state and an input, with all the moves that they allow. -/
abbrev Row := (Nat × Option Nat) × List Move

/-- A renaming of seats, local states and messages. Each array lists the images of 0, 1, 2 and so on. -/
structure Swap where
  seats : Array Nat
  states : Array Nat
  messages : Array Nat

def image (images : Array Nat) (number : Nat) : Nat :=
  images[number]?.getD number

/-- Where the checker should look for a state: in the box of this number, after these swaps. -/
structure Hint where
  box : Nat
  swaps : List Nat

/-- Every combination of these local states, with any of these messages and at most this budget. -/
structure Box where
  /-- By seat. -/
  nodes : List (List Nat)
  messages : List Nat
  budget : List Nat
  /-- By seat, where the moves lead that leave the box. -/
  exits : List (List Hint)

/-- The states of a box, or of a renamed box. -/
structure Region where
  has : (seat state : Nat) → Bool
  sent : Nat → Bool
  budget : List Nat

def Box.region (box : Box) : Region where
  has seat state := box.nodes[seat]?.any (·.contains state)
  sent := box.messages.contains
  budget := box.budget

/-- The states that a swap takes into a region. -/
def Region.preimage (region : Region) (swap : Swap) : Region where
  has seat state := region.has (image swap.seats seat) (image swap.states state)
  sent message := region.sent (image swap.messages message)
  budget := region.budget

def Region.Contains (region : Region) (world : World) : Prop :=
  (∀ seat state, world.nodes[seat]? = some state → region.has seat state) ∧
    (∀ message ∈ world.messages, region.sent message) ∧ world.budget.Sublist region.budget

/-- The region is that of one of the boxes, renamed by any sequence of the swaps. -/
inductive Listed (boxes : List Box) (swaps : List Swap) : Region → Prop
  | box {box} : box ∈ boxes → Listed boxes swaps box.region
  | preimage {region swap} :
    Listed boxes swaps region → swap ∈ swaps → Listed boxes swaps (region.preimage swap)

/-- A set of states that is said to hold all the reachable ones. -/
inductive Cover
  /-- Each comes with a number of steps that no run to it falls short of. -/
  | states (states : List (World × Nat))
  | boxes (boxes : List Box) (swaps : List Swap) (start : Hint)

structure Certificate where
  network : Network
  rows : List Row
  cover : Cover

/-- The behaviour has each row of the certificate's table. Elsewhere it may do anything. -/
def Certificate.Describes (certificate : Certificate) (behaviour : Behaviour) : Prop :=
  ∀ state input moves, ((state, input), moves) ∈ certificate.rows → behaviour state input = moves

def Certificate.Covers (certificate : Certificate) (world : World) : Prop :=
  match certificate.cover with
  | .states states => ∃ steps, (world, steps) ∈ states
  | .boxes boxes swaps _ => ∃ region, Listed boxes swaps region ∧ region.Contains world

end Hustings.Table
