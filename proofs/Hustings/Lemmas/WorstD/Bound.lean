import Hustings.Lemmas.Ring.AlgorithmD
import Hustings.Lemmas.Ring.Potential
import Hustings.Lemmas.WorstD.Peaks

/-!
No run of Algorithm D sends more than n²/4 + 3n + 1 messages.

A potential bounds the messages that are yet to be sent. A node counts its two greetings, one
inauguration and, if it is a peak, the nodes that could send its identity. An identity on its way
counts those of them that it has yet to pass.
-/

namespace Hustings.AlgorithmD

open Ring

variable {n : Nat} (ring : Ring n)

/-- A greeting names the neighbour that it comes from, and a candidate names some node. -/
def Genuine (j : Fin n) (source : Side) : Msg → Prop
  | .greet v => v = ring.identity (neighbour j source)
  | .elect v => ∃ home, ring.identity home = v
  | .inaugurate => True

/-- The states that node `j` can be in. -/
def Possible (j : Fin n) : State → Prop
  | .greeting first held => (∀ x ∈ first, x.2 = ring.identity (neighbour j x.1)) ∧
    ∀ x ∈ held, Genuine ring j x.1 x.2
  | .electing max => firstMax ring j ≤ max
  | _ => True

def msgPotential (j : Fin n) (source : Side) : Msg → Nat
  | .elect v => count fun k => firstMax ring k ≤ v ∧
    ∀ home, ring.identity home = v → hops j k source.opposite < hops j home source.opposite
  | _ => 0

def nodePotential (j : Fin n) : State → Nat
  | .asleep => senders ring j + 3
  | .greeting _ held => senders ring j + 1 + weightIn (msgPotential ring) j held
  | .electing _ => 1
  | _ => 0

/-- The reaction keeps the invariant, and `budget` covers its messages and their potential. -/
structure Affords (j : Fin n) (budget : Nat) (r : Reaction State Msg) : Prop where
  possible : Possible ring j r.1
  genuine : ∀ x ∈ r.2, Genuine ring (neighbour j x.1) x.1.opposite x.2
  paid : nodePotential ring j r.1 + weightOut (msgPotential ring) j r.2 + r.2.length ≤ budget

variable {ring} {j : Fin n} {state : State} {source : Side} {msg : Msg}

theorem Affords.quiet {budget} (possible : Possible ring j state)
    (paid : nodePotential ring j state ≤ budget) : Affords ring j budget (state, []) :=
  ⟨possible, nofun, paid⟩

theorem Affords.andThen {budget more total r next} (first : Affords ring j budget r)
    (second : Affords ring j (nodePotential ring j r.1 + more) (next r.1))
    (enough : budget + more ≤ total) : Affords ring j total (andThen r next) := by
  refine ⟨second.possible, List.forall_mem_append.mpr ⟨first.genuine, second.genuine⟩, ?_⟩
  have := first.paid
  have := second.paid
  simp only [AlgorithmD.andThen, weightOut, List.map_append, List.sum_append,
    List.length_append] at *
  omega

/-- The node that sends an identity is not among those that it has yet to pass. -/
theorem msgPotential_lt {home : Fin n} {way : Side} {P : Fin n → Bool} (here : P j)
    (ahead : ∀ k, j ≠ k → firstMax ring k ≤ ring.identity home →
      hops (neighbour j way) k way < hops (neighbour j way) home way → P k) :
    msgPotential ring (neighbour j way) way.opposite (.elect (ring.identity home)) < count P := by
  rw [count_remove here]
  refine Nat.lt_succ_of_le (count_le fun k => ?_)
  simp only [decide_eq_true_eq, Side.opposite_opposite]
  rintro ⟨low, before⟩
  have before := before home rfl
  have other : j ≠ k := by
    rintro rfl
    have := hops_lt (neighbour j way) home way
    rw [hops_behind] at before
    omega
  exact ⟨ahead k other low before, other.symm⟩

theorem elect_affords (possible : Possible ring j state) (genuine : Genuine ring j source msg) :
    Affords ring j (nodePotential ring j state + msgPotential ring j source msg)
      (elect (ring.identity j) state source msg) := by
  fun_cases elect (ring.identity j) state source msg
  case case3 max _ larger away =>
    obtain ⟨home, rfl⟩ := genuine
    have low : firstMax ring j ≤ ring.identity home := Nat.le_trans possible (Nat.not_lt.mp larger)
    have nearer := hops_neighbour (i := j) (goal := home) (fun same => away (same ▸ rfl))
      source.opposite
    have : msgPotential ring (neighbour j source.opposite) source.opposite.opposite
        (.elect (ring.identity home)) <
        msgPotential ring j source (.elect (ring.identity home)) := by
      refine msgPotential_lt (decide_eq_true ⟨low, fun _ same => ?_⟩)
        fun k other low _ => decide_eq_true ⟨low, fun _ same => ?_⟩
      all_goals rw [ring.distinct _ _ same]
      · rw [hops_self]; omega
      · have := hops_neighbour other source.opposite; omega
    exact ⟨low, by simp [Genuine], by simp +zetaDelta [weightOut, nodePotential] at this ⊢; omega⟩
  all_goals first
    | exact .quiet possible (Nat.le_add_right ..)
    | exact ⟨trivial, by simp [Genuine], by simp [weightOut, nodePotential, msgPotential]⟩

theorem release_affords {held} (possible : Possible ring j state)
    (genuine : ∀ x ∈ held, Genuine ring j x.1 x.2) :
    Affords ring j (nodePotential ring j state + weightIn (msgPotential ring) j held)
      (release (ring.identity j) held state) := by
  induction held generalizing state with
  | nil => exact .quiet possible (Nat.le_refl _)
  | cons x held ih =>
    obtain ⟨one, others⟩ := List.forall_mem_cons.mp genuine
    have first := elect_affords possible one
    exact first.andThen (ih first.possible others) (by simp [weightIn, Nat.add_assoc])

theorem stand_affords : Affords ring j (senders ring j + 1) (stand (ring.identity j)
    (ring.identity (neighbour j .left)) (ring.identity (neighbour j .right))) := by
  simp only [stand, ← firstMax.eq_1]
  split
  next peak =>
    generalize (if _ < ring.identity (neighbour j .right) then Side.left else .right) = way
    have := msgPotential_lt (ring := ring) (j := j) (home := j) (way := way)
      (P := (firstMax ring · ≤ ring.identity j)) (by simp [peak]) (by simp +contextual)
    exact ⟨Nat.le_refl _, by simp [Genuine, peak],
      by simp [weightOut, nodePotential, senders, Peak, peak]; omega⟩
  next => exact .quiet (Nat.le_refl _) (Nat.le_add_left ..)

theorem greet_affords : Affords ring j (senders ring j + 3) (greet (ring.identity j)) :=
  ⟨by simp [greet, Possible], by simp [greet, Genuine],
    by simp [greet, nodePotential, weightIn, weightOut, msgPotential]⟩

theorem receive_affords (possible : Possible ring j state) (genuine : Genuine ring j source msg) :
    Affords ring j (nodePotential ring j state + msgPotential ring j source msg)
      (receive (ring.identity j) source msg state) := by
  fun_cases receive (ring.identity j) source msg state
  · exact .quiet ⟨by simpa [Genuine] using genuine, possible.2⟩ (Nat.le_refl _)
  · exact .quiet possible (Nat.le_refl _)
  next side one held other differs =>
    obtain rfl : one = ring.identity (neighbour j side) := possible.1 _ rfl
    obtain rfl : other = _ := genuine
    have leaves := stand_affords.andThen (next := release (ring.identity j) held)
      (release_affords stand_affords.possible possible.2) (Nat.le_refl _)
    cases side <;> cases source <;> first | exact leaves | exact absurd rfl differs
  · exact .quiet ⟨possible.1, List.forall_mem_append.mpr ⟨possible.2, by simpa⟩⟩
      (by simp [nodePotential, weightIn, Nat.add_assoc])
  · exact elect_affords possible genuine

theorem onMsg_affords (possible : Possible ring j state) (genuine : Genuine ring j source msg) :
    Affords ring j (nodePotential ring j state + msgPotential ring j source msg)
      (algorithmD.onMsg (ring.identity j) state source msg) := by
  cases state
  case asleep =>
    exact greet_affords.andThen (receive_affords greet_affords.possible genuine) (Nat.le_refl _)
  all_goals exact receive_affords possible genuine

theorem onStart_affords (initiator : Bool) :
    Affords ring j (senders ring j + 3) (algorithmD.onStart (ring.identity j) initiator) := by
  cases initiator
  · exact .quiet trivial (Nat.le_refl _)
  · exact greet_affords

theorem sent_le {c} (h : algorithmD.Reaches ring c) : c.sent ≤ n * n / 4 + 3 * n + 1 := by
  suffices (∀ j, Possible ring j (c.node j)) ∧
      (∀ j source, ∀ msg ∈ c.inbox j source, Genuine ring j source msg) ∧
      potential (nodePotential ring) (msgPotential ring) c + c.sent ≤
        total fun j => senders ring j + 3 by
    rw [total_add, total_const] at this
    have := total_senders (ring := ring)
    omega
  induction h with
  | initial =>
    refine ⟨fun _ => (onStart_affords _).possible, fun j source msg mem => ?_, ?_⟩
    · simpa using (onStart_affords _).genuine _ (mem_towards.mp mem)
    · rw [potential_initial, Algorithm.initial, ← total_add]
      exact total_le fun _ => (onStart_affords _).paid
  | step _ step ih =>
    obtain ⟨possible, genuine, _⟩ := ih
    rcases algorithmD.step_cases step with ⟨_, _, _, coin, _⟩ | ⟨j, source, msg, _, mem, turn⟩
    · cases coin
    have affords := onMsg_affords (possible j) (genuine j source msg mem)
    refine ⟨fun i => ?_, fun i side msg mem => ?_, ?_⟩
    · rw [turn.node]
      split
      next same => exact same ▸ affords.possible
      next => exact possible i
    · obtain ⟨rest, before, after⟩ := turn.inbox i side
      obtain old | new := List.mem_append.mp (after ▸ mem)
      · exact genuine i side msg (before ▸ List.mem_append_right _ old)
      · obtain ⟨rfl, new⟩ := List.mem_ite_nil_right.mp new
        simpa using affords.genuine _ (mem_towards.mp new)
    · have balance := turn.potential (nodePotential ring) (msgPotential ring)
      have := affords.paid
      have := turn.sent
      simp only [weightIn, List.map_singleton, List.sum_singleton] at balance
      omega

end Hustings.AlgorithmD
