/-!
Message passing without clocks, for any algorithm whose handlers are given as a table.

Local states, messages and kinds of fault are numbers. A local state is all that one node has: its
state, timers, pending coin and storage, and whether it is up. A message includes its channel.
-/

namespace Hustings.Table

/-- One thing that a node can do. -/
structure Move where
  /-- Its local state afterwards. -/
  target : Nat
  sends : List Nat
  /-- The faults that the move takes from the budget. -/
  faults : List Nat

/-- The moves from a local state when a message arrives. With `none`, they are those that the node
makes by itself: a timer fires, a coin falls, it goes down or it comes back. -/
abbrev Behaviour := Nat → Option Nat → List Move

/-- How a channel hands over its messages: once each and in order, once each in any order, or any
number of times in any order. -/
inductive Order | fifo | unordered | unreliable
  deriving DecidableEq

/-- The state of a whole network. -/
structure World where
  /-- The local states, by seat. -/
  nodes : List Nat
  /-- The messages in flight. -/
  messages : List Nat
  /-- An entry for each fault that may still happen. -/
  budget : List Nat
  deriving DecidableEq, Hashable

structure Network where
  order : Order
  /-- For each message, the seat that it goes to. -/
  receivers : Array Nat
  /-- For each message, the channel that it takes. -/
  channels : Array Nat
  /-- For each local state, whether the node has stopped for good. -/
  halted : Array Bool
  /-- The nodes as they start, with what they send, in order. -/
  first : World
  /-- The most steps in a run. -/
  depth : Option Nat
  /-- A run ends once a channel holds more messages than this. -/
  capacity : Option Nat

/-- What is left of a budget after some faults, if it allows them. -/
def spend : (faults budget : List Nat) → Option (List Nat)
  | [], budget => some budget
  | fault :: rest, budget => if fault ∈ budget then spend rest (budget.erase fault) else none

/-- Puts a message behind all those whose rank is no higher. -/
def enqueue (rank : Nat → Nat) (message : Nat) : List Nat → List Nat
  | [] => [message]
  | head :: rest =>
    if rank message < rank head then message :: head :: rest else head :: enqueue rank message rest

namespace Network

variable (network : Network)

def channel (message : Nat) : Nat :=
  network.channels[message]?.getD 0

/-- Messages are kept sorted, so that a state has one form. FIFO channels keep their own order. -/
def send (waiting : List Nat) (message : Nat) : List Nat :=
  match network.order with
  | .fifo => enqueue network.channel message waiting
  | .unordered => enqueue id message waiting
  | .unreliable => if message ∈ waiting then waiting else enqueue id message waiting

/-- The messages in flight after some are sent. Those for a halted node are dropped. -/
def post (nodes waiting sends : List Nat) : List Nat :=
  (sends.foldl network.send waiting).filter fun message =>
    (do network.halted[← nodes[← network.receivers[message]?]?]?) != some true

def start : World :=
  { network.first with messages := network.post network.first.nodes [] network.first.messages }

/-- What can happen to a node next: a move of its own, or the arrival of a message. -/
def inputs (world : World) (seat : Nat) : List (Option Nat) :=
  let isNext message := network.order != .fifo ||
    world.messages.find? (network.channel · == network.channel message) == some message
  none :: (world.messages.filter fun message =>
    network.receivers[message]? == some seat && isNext message).map some

/-- The state after a move, if the budget allows it. The unreliable network keeps what it delivers. -/
def after (world : World) (seat : Nat) (input : Option Nat) (move : Move) : Option World :=
  (spend move.faults world.budget).map fun budget =>
    let nodes := world.nodes.set seat move.target
    let waiting := if network.order = .unreliable then world.messages
      else input.elim world.messages world.messages.erase
    { nodes, messages := network.post nodes waiting move.sends, budget }

/-- Whether the bounds let a run go on, which has come to this state in so many steps. -/
def goesOn (steps : Nat) (world : World) : Bool :=
  network.depth.all (steps < ·) && network.capacity.all fun most =>
    world.messages.all fun message =>
      world.messages.countP (network.channel · == network.channel message) ≤ most

/-- Some run comes to this state in so many steps. -/
inductive Reaches (behaviour : Behaviour) : Nat → World → Prop
  | start : Reaches behaviour 0 network.start
  | step {steps world seat state input move next} :
    Reaches behaviour steps world → network.goesOn steps world →
    world.nodes[seat]? = some state → input ∈ network.inputs world seat →
    move ∈ behaviour state input → network.after world seat input move = some next →
    Reaches behaviour (steps + 1) next

end Network
end Hustings.Table
