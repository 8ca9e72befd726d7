import Tie.Servers
import Tie.UnitRuns

/-! The program whose output the tests in `tests/unit/lean_tie/` compare with the Rust models. -/

namespace Tie

open Hustings

def usage {α : Type} : IO α :=
  throw <| .userError "usage: tie RING-ALGORITHM node OWN LARGEST-IDENTITY
       tie RING-ALGORITHM network IDENTITY,... INITIATING-SEAT,...
       tie RING-ALGORITHM messages N
       tie algorithm-p unit run IDENTITY,... Left|Right,...
       tie algorithm-p unit ring time|messages IDENTITY,...
       tie algorithm-p unit all time|messages N
       tie algorithm-p formula N
       tie BEEPING-ALGORITHM node|network|odds N
       tie BEEPING-ALGORITHM law|means|time|messages N STEPS
       tie raft LOG-LENGTH,... PREVOTE CHECK-QUORUM LAST-TERM node SEAT
       tie raft LOG-LENGTH,... PREVOTE CHECK-QUORUM LAST-TERM run EVENT..."

def number (word : String) : IO Nat :=
  word.toNat?.elim usage pure

def numbers (word : String) : IO (List Nat) :=
  (word.splitOn ",").mapM number

variable {State Msg Odds : Type} [Text State] [Text Msg]

def ring (A : Ring.Algorithm State Msg) (sources : List Side) (carriers : List (Nat → Msg))
    (inaugurate : Msg) (within : State → Bool) : List String → IO Unit
  | ["node", own, largest] => do
    let msgs := inaugurate :: carriers.flatMap (List.range' 1 (← number largest)).map
    printHandlers A (sources.flatMap fun side => msgs.map (side, ·)) within (← number own)
  | ["network", identities, initiators] => do
    printRing A (← ringOf (← numbers identities) (← numbers initiators).contains)
  | ["messages", n] => do printMessages A (← number n)
  | _ => usage

def unit (first : Ring.ArrivalOrder ChangRoberts.Msg) : List String → IO Unit
  | ["run", identities, coins] => do
    let identities ← numbers identities
    let coins ← (coins.splitOn ",").mapM fun word => (sides.find? (text · = word)).elim usage pure
    if size : coins.length = identities.length then
      let cost ← unitCost first (← ringOf identities fun _ => true) (coins.get <| ·.cast size.symm)
      IO.println s!"time {cost.time}, messages {cost.messages}"
    else usage
  | [scope, cost, argument] => do
    let cost : UnitCost → Nat ← match cost with
      | "time" => pure (·.time)
      | "messages" => pure (·.messages)
      | _ => usage
    match scope with
    | "ring" => printUnitLaw first cost [← numbers argument]
    | "all" => printUnitLaw first cost (orders (oneTo (← number argument)))
    | _ => usage
  | _ => usage

def beeping (R : Beeping.Randomized State Odds) (name : Odds → String) : List String → IO Unit
  | ["node", n] => do printControl R.toAlgorithm (← number n)
  | ["network", n] => do printBeeps R.toAlgorithm (← number n)
  | ["odds", n] => do printOdds R name (← number n)
  | [question, n, t] => do
    let (n, t) := (← number n, ← number t)
    let cost (of : Beeping.Network n State Odds → Nat) :=
      printLaw (fun net => if R.Running net then "running" else text (of net)) (after R name n t)
    match question with
    | "law" => printLaw networkText (after R name n t)
    | "means" => IO.println s!"{R.stillRunning n t} {R.meanSteps n t} {R.meanBeeps n t}"
    | "time" => cost (·.steps)
    | "messages" => cost (·.beeps)
    | _ => usage
  | _ => usage

def servers (variant : {n : Nat} → Raft.Settings n → Variant n) : List String → IO Unit
  | logs :: prevote :: checkQuorum :: last :: question => do
    let logs ← numbers logs
    let A := variant ⟨prevote = "on", checkQuorum = "on", logs.get⟩
    match question with
    | ["node", seat] =>
      let some seat := (List.finRange logs.length)[← number seat]? | usage
      printServer A seat (← number last)
    | "run" :: events => printRun A (← number last) events
    | _ => usage
  | _ => usage

/-- A ring of five has two peaks at most, so a node of D holds back two messages at most. -/
def holdsFew : AlgorithmD.State → Bool
  | .greeting _ held => held.length ≤ 2
  | _ => true

/-! Wrong models, with which the tests show that the comparison can fail. -/

def dropsEarly : Ring.Algorithm AlgorithmD.State AlgorithmD.Msg :=
  { algorithmD with
    onMsg own state source msg := match state, msg with
      | .greeting .., .elect _ => (state, [])
      | _, _ => algorithmD.onMsg own state source msg }

def smallerFirst : Ring.ArrivalOrder ChangRoberts.Msg := flip AlgorithmP.largerFirst

def deafWhileBeeping : Beeping.Randomized Round Unit :=
  { beepFixed with next state beeped heard := round.next state beeped (heard && !beeped) }

def quartering : Beeping.Randomized Round Nat :=
  { beepFeedback with chance _ falls := (1 / 4) ^ falls }

end Tie

open Hustings Tie in
def main : List String → IO Unit
  | "chang-roberts" :: rest => ring changRoberts [.left] [.elect] .inaugurate (fun _ => true) rest
  | "algorithm-p" :: "unit" :: rest => unit AlgorithmP.largerFirst rest
  | "smaller-first" :: "unit" :: rest => unit smallerFirst rest
  | ["algorithm-p", "formula", n] => do IO.println (AlgorithmP.meanFormula (← number n))
  | "algorithm-p" :: rest => ring algorithmP sides [.elect] .inaugurate (fun _ => true) rest
  | "algorithm-d" :: rest => ring algorithmD sides [.greet, .elect] .inaugurate holdsFew rest
  | "drops-early" :: rest => ring dropsEarly sides [.greet, .elect] .inaugurate holdsFew rest
  | "beep-ring" :: rest => beeping beepRing toString rest
  | "beep-fixed" :: rest => beeping beepFixed toString rest
  | "beep-sweep" :: rest => beeping beepSweep sweepText rest
  | "beep-feedback" :: rest => beeping beepFeedback feedbackText rest
  | "deaf-while-beeping" :: rest => beeping deafWhileBeeping toString rest
  | "quartering" :: rest => beeping quartering feedbackText rest
  | "raft" :: rest => servers raft rest
  | "forgetful-raft" :: rest => servers forgetfulRaft rest
  | _ => usage
