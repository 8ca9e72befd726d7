import Hustings.Model.Certificate
import Std.Data.HashSet.Basic

/-! The checker of certificates. `certificate_is_sound` proves it right, so nobody need read it. -/

namespace Hustings.Table

def index {α β : Type} [BEq α] [Hashable α] (pairs : List (α × β)) : Std.HashMap α β :=
  pairs.foldl (fun map pair => map.insert pair.1 pair.2) ∅

abbrev Lookup := Std.HashMap (Nat × Option Nat) (List Move)

/-- The start is listed, and so is every state that a step leads to from a listed one. -/
def checkStates (network : Network) (table : Lookup) (states : List (World × Nat)) : Bool :=
  let listed := index states
  listed[network.start]? == some 0 && states.all fun (world, steps) =>
    !network.goesOn steps world || world.nodes.zipIdx.all fun (state, seat) =>
      (network.inputs world seat).all fun input => table[(state, input)]?.any fun moves =>
        moves.all fun move => (network.after world seat input move).all fun next =>
          listed[next]?.any (· ≤ steps + 1)

def isInvolution (images : Array Nat) : Bool :=
  (List.range images.size).all fun number => image images (image images number) == number

/-- Renaming by the swap twice changes nothing, and renaming once keeps the wiring and the table. -/
def checkSwap (network : Network) (table : Lookup) (rows : List Row) (swap : Swap) : Bool :=
  isInvolution swap.seats && isInvolution swap.states && isInvolution swap.messages &&
  network.receivers.toList.zipIdx.all (fun (seat, message) =>
    network.receivers[image swap.messages message]? == some (image swap.seats seat)) &&
  rows.all fun ((state, input), images) =>
    table[(image swap.states state, input.map (image swap.messages))]?.any fun moves =>
      moves.all fun move => images.any fun other =>
        other.target == image swap.states move.target && other.faults == move.faults &&
          move.sends.all fun message => other.sends.contains (image swap.messages message)

/-- The same as `Box.region`, with a quicker test for messages. -/
def Box.hashed (box : Box) : Region :=
  let messages := Std.HashSet.ofList box.messages
  { box.region with sent := messages.contains }

def Hint.region (regions : Array Region) (swaps : List Swap) (hint : Hint) : Option Region :=
  regions[hint.box]?.map fun region =>
    hint.swaps.foldr (fun number region => swaps[number]?.elim region region.preimage) region

/-- The region has the box's messages, and its local states in every seat but one. -/
def keepsOthers (box : Box) (seat : Nat) (region : Region) : Bool :=
  box.messages.all region.sent &&
    box.nodes.zipIdx.all fun (states, other) => other == seat || states.all (region.has other)

/-- Every move from the box stays in it, or leads into a region that one of its exits names. -/
def checkBox (network : Network) (table : Lookup) (find : Hint → Option Region) (box : Box) : Bool :=
  box.nodes.zipIdx.all fun (states, seat) =>
    let targets :=
      (box.hashed :: (box.exits.getD seat []).filterMap find).filter (keepsOthers box seat)
    let inputs := none :: (box.messages.filter (network.receivers[·]? == some seat)).map some
    states.all fun state => inputs.all fun input => table[(state, input)]?.any fun moves =>
      moves.all fun move => (spend move.faults box.budget).all fun left =>
        targets.any fun target =>
          target.has seat move.target && move.sends.all target.sent && left.isSublist target.budget

def Region.contains (region : Region) (world : World) : Bool :=
  world.nodes.zipIdx.all (fun (state, seat) => region.has seat state) &&
    world.messages.all region.sent && world.budget.isSublist region.budget

def Certificate.isAccepted (certificate : Certificate) : Bool :=
  let network := certificate.network
  let table := index certificate.rows
  match certificate.cover with
  | .states states => checkStates network table states
  | .boxes boxes swaps start =>
    let regions := (boxes.map Box.hashed).toArray
    swaps.all (checkSwap network table certificate.rows) &&
      (start.region regions swaps).any (·.contains network.start) &&
      boxes.all (checkBox network table (Hint.region regions swaps))

end Hustings.Table
