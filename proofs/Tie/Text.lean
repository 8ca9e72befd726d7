import Hustings.Model.AlgorithmD
import Hustings.Model.AlgorithmP
import Hustings.Model.BeepComplete
import Hustings.Model.BeepRing
import Hustings.Model.Raft

/-! States and messages, written as Rust's `Debug` writes them. -/

namespace Tie

open Hustings

class Text (α : Type) where
  text : α → String

export Text (text)

variable {α β : Type} [Text α] [Text β]

instance : Text (α × β) := ⟨fun (a, b) => s!"({text a}, {text b})"⟩
instance : Text (List α) := ⟨fun items => s!"[{", ".intercalate (items.map text)}]"⟩
instance : Text (Option α) := ⟨fun | none => "None" | some a => s!"Some({text a})"⟩
instance : Text Nat := ⟨toString⟩
instance : Text Side := ⟨fun | .left => "Left" | .right => "Right"⟩

instance : Text Role where
  text | .undecided => "Undecided" | .leader => "Leader" | .subordinate => "Subordinate"

instance : Text Beeping.Act := ⟨fun | .listen => "Listen" | .beep => "Beep" | .toss => "Toss"⟩

instance : Text ChangRoberts.Msg := ⟨fun | .elect v => s!"<{v}>" | .inaugurate => "<!>"⟩

instance : Text ChangRoberts.State where
  text
    | .asleep => "Asleep"
    | .electing => "Electing"
    | .elected => "Elected"
    | .stopped role => s!"Stopped({text role})"

instance : Text AlgorithmP.State where
  text
    | .asleep => "Asleep"
    | .choosing wokenBy => s!"Choosing({text wokenBy})"
    | .electing max => s!"Electing \{ max: {max} }"
    | .elected => "Elected"
    | .stopped role => s!"Stopped({text role})"

instance : Text AlgorithmD.Msg where
  text | .greet v => s!"<*{v}>" | .elect v => s!"<{v}>" | .inaugurate => "<!>"

instance : Text AlgorithmD.State where
  text
    | .asleep => "Asleep"
    | .greeting first held => s!"Greeting \{ first: {text first}, held: {text held} }"
    | .electing max => s!"Electing \{ max: {max} }"
    | .elected => "Elected"
    | .stopped role => s!"Stopped({text role})"

instance : Text Round where
  text
    | .standing => "Standing"
    | .announcing => "Announcing"
    | .listening => "Listening"
    | .terminated role => s!"Terminated({text role})"

instance : Text BeepRing.State where
  text
    | .standing n step candidate relay =>
      s!"Standing \{ n: {n}, step: {step}, candidate: {candidate}, relay: {relay} }"
    | .listening n step => s!"Listening \{ n: {n}, step: {step} }"
    | .announcing role => s!"Announcing({text role})"
    | .terminated role => s!"Terminated({text role})"

def sweepText : Nat × Nat → String | (x, i) => s!"Odds \{ x: {x}, i: {i} }"

def feedbackText (falls : Nat) : String := s!"p = 1 / f^{falls}"

variable {n : Nat}

instance : Text (Fin n) := ⟨fun i => s!"Id({i})"⟩

def serversText (servers : Raft.Servers n) : String :=
  "{" ++ ", ".intercalate (((List.finRange n).filter servers).map text) ++ "}"

instance : Text (Raft.Office n) where
  text
    | .waiting => "Waiting"
    | .following => "Following"
    | .preCandidate votes => s!"PreCandidate({serversText votes})"
    | .candidate votes => s!"Candidate({serversText votes})"
    | .leader answered => s!"Leader({serversText answered})"

instance : Text (Raft.Saved n) := ⟨fun s => s!"Saved \{ term: {s.term}, vote: {text s.vote} }"⟩

instance : Text (Raft.State n) where
  text s :=
    s!"State \{ term: {s.term}, vote: {text s.vote}, office: {text s.office} } {s.leads s.term}"

instance : Text Raft.Msg where
  text
    | .requestPreVote term log => s!"RequestPreVote \{ term: {term}, log: {log} }"
    | .preVote term => s!"PreVote \{ term: {term} }"
    | .requestVote term log => s!"RequestVote \{ term: {term}, log: {log} }"
    | .vote term => s!"Vote \{ term: {term} }"
    | .heartbeat term => s!"Heartbeat \{ term: {term} }"
    | .ack term => s!"Ack \{ term: {term} }"
    | .refusal term => s!"Refusal \{ term: {term} }"

instance : Text Raft.Timer where
  text
    | .election => "Election"
    | .leaderSilent => "LeaderSilent"
    | .heartbeat => "Heartbeat"
    | .checkQuorum => "CheckQuorum"

instance : Text (Unreliable.Effect n Raft.Msg (Raft.Saved n)) where
  text | .send to msg => s!"Send({text to}, {text msg})" | .save saved => s!"Save({text saved})"

end Tie
