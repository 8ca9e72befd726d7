import Hustings.Model.UnitSchedule
import Hustings.Lemmas.Ring.Steps

/-!
What a pip of the unit schedule does, whatever the algorithm.

The nodes take turns within a pip, but the result is as if they all reacted at once.
-/

namespace Hustings.Ring

open List

variable {n : Nat} {State Msg : Type} {A : Algorithm State Msg} {first : ArrivalOrder Msg}
  {ring : Ring n} {c next : Config n State Msg} {coins : Fin n → Side} {calm : State → Prop}

@[simp] theorem towards_append (side : Side) (a b : List (Side × Msg)) :
    towards side (a ++ b) = towards side a ++ towards side b := by
  simp [towards]

theorem towards_due (j : Fin n) (side : Side) : towards side (c.due first j) = c.inbox j side := by
  have merged (le) (a b : List Msg) :
      towards side (merge (a.map (.left, ·)) (b.map (.right, ·)) le) =
        if side = .left then a else b := by
    induction a generalizing b with
    | nil => induction b <;> cases side <;> simp_all
    | cons x a outer =>
      induction b with
      | nil => have := outer []; cases side <;> simp_all
      | cons y b inner =>
        have outer := outer (y :: b)
        simp only [map_cons, cons_merge_cons] at outer inner ⊢
        split <;> cases side <;> simp [outer, inner]
  rw [Config.due, merged]
  cases side <;> rfl

namespace Algorithm

@[simp] theorem play_nil : A.play ring c [] = some c := rfl

theorem play_cons (event events) :
    A.play ring c (event :: events) = (A.step ring c event).bind (A.play ring · events) := rfl

theorem Reaches.play {events} (h : A.Reaches ring c) (plays : A.play ring c events = some next) :
    A.Reaches ring next := by
  induction events generalizing c with
  | nil => cases plays; exact h
  | cons event events ih =>
    obtain ⟨_, step, rest⟩ := Option.bind_eq_some_iff.mp ((play_cons ..).symm.trans plays)
    exact ih (h.step step) rest

theorem reaches_unitRun {t} (h : A.unitRun first ring coins t = some c) : A.Reaches ring c := by
  induction t generalizing c with
  | zero => exact Reaches.initial.play h
  | succ t ih =>
    obtain ⟨_, before, pip⟩ := Option.bind_eq_some_iff.mp h
    exact (ih before).play pip

/-- A run ends in one state only, since further pips change nothing. -/
theorem unitRun_end_unique {t u} (one : A.unitRun first ring coins t = some c)
    (two : A.unitRun first ring coins u = some next) (over : A.AtEnd ring c)
    (over' : A.AtEnd ring next) : c = next := by
  have stays {t c} (h : A.unitRun first ring coins t = some c) (over : A.AtEnd ring c) (k) :
      A.unitRun first ring coins (t + k) = some c := by
    induction k with
    | zero => exact h
    | succ k ih =>
      rw [← Nat.add_assoc, unitRun, ih, Option.bind_some, pip,
        flatMap_eq_nil_iff.mpr (by simp [Config.due, over.empty]), play_nil]
  exact Option.some.inj ((stays one over u).symm.trans (Nat.add_comm u t ▸ stays two over' t))

/-- The reaction of a node to several messages, one after another. -/
def handle (A : Algorithm State Msg) (own : Nat) (state : State) :
    List (Side × Msg) → Reaction State Msg
  | [] => (state, [])
  | (source, msg) :: later =>
    let r := A.onMsg own state source msg
    ((A.handle own r.1 later).1, r.2 ++ (A.handle own r.1 later).2)

/-- A node in a state that is `calm` never tosses a coin again. -/
structure Calm (A : Algorithm State Msg) (calm : State → Prop) : Prop where
  no_coin : ∀ own state, calm state → A.onCoin own state = none
  stays : ∀ own state source msg, calm state → calm (A.onMsg own state source msg).1

/-- Each node `j` has reacted with `r j`, and `rest` is what was left in the channels. -/
def _root_.Hustings.Ring.Config.reactAll (c : Config n State Msg) (rest : Fin n → Side → List Msg)
    (r : Fin n → Reaction State Msg) : Config n State Msg where
  node j := (r j).1
  inbox j side := rest j side ++ towards side.opposite (r (neighbour j side)).2
  sent := c.sent + total fun j => (r j).2.length

/-- The messages that node `j` gets, of a list of deliveries. -/
def gets (j : Fin n) (deliveries : List (Fin n × Side × Msg)) : List (Side × Msg) :=
  (deliveries.filter (·.1 = j)).map (·.2)

theorem Calm.deliver (h : A.Calm calm) (deliveries : List (Fin n × Side × Msg))
    (rest : Fin n → Side → List Msg) (all : ∀ j, calm (c.node j))
    (heads : ∀ j side, c.inbox j side = towards side (gets j deliveries) ++ rest j side) :
    A.play ring c (deliveries.map fun x => .deliver x.1 x.2.1) =
      some (c.reactAll rest fun j =>
        A.handle (ring.identity j) (c.node j) (gets j deliveries)) := by
  induction deliveries generalizing c rest with
  | nil =>
    obtain rfl : c.inbox = rest := funext fun j => funext (heads j)
    simp [Config.reactAll, gets, handle, total_zero]
  | cons x later ih =>
    obtain ⟨j, source, msg⟩ := x
    have got i : gets i ((j, source, msg) :: later) =
        if i = j then (source, msg) :: gets i later else gets i later := by
      by_cases same : i = j <;> simp [gets, same, eq_comm (a := j)]
    generalize reacts : A.onMsg (ring.identity j) (c.node j) source msg = r
    have step : A.step ring c (.deliver j source) = some ((c.take j source).react j r) := by
      simp [step, h.no_coin _ _ (all j), heads, got, reacts]
    rw [map_cons, play_cons, step, Option.bind_some,
      ih fun i side =>
        rest i side ++ if neighbour i side = j then towards side.opposite r.2 else []]
    · simp only [Config.reactAll, Config.react, Config.take, got]
      congr 2
      · funext i
        by_cases same : i = j <;> simp [same, handle, reacts]
      · funext i side
        by_cases same : neighbour i side = j <;> simp [same, handle, reacts]
      · rw [Nat.add_assoc, ← total_single j r.2.length, ← total_add]
        refine congrArg _ (total_congr fun i => ?_)
        by_cases same : i = j <;> simp [same, handle, reacts]
    · intro i
      simp only [Config.react, Config.take]
      split
      · exact reacts ▸ h.stays _ _ _ _ (all j)
      · exact all i
    · intro i side
      simp only [Config.react, Config.take, heads, got]
      by_cases same : i = j <;> by_cases side = source <;> simp [*, eq_comm (a := source)]

theorem Calm.pip (h : A.Calm calm) (all : ∀ j, calm (c.node j)) : A.pip first ring c =
    some (c.reactAll (fun _ _ => []) fun j =>
      A.handle (ring.identity j) (c.node j) (c.due first j)) := by
  have got (j) (seats : List (Fin n)) (distinct : seats.Nodup) :
      gets j (seats.flatMap fun i => (c.due first i).map (i, ·)) =
        if j ∈ seats then c.due first j else [] := by
    induction seats with
    | nil => rfl
    | cons i seats ih =>
      obtain ⟨new, distinct⟩ := nodup_cons.mp distinct
      rw [flatMap_cons, gets, filter_append, map_append, ← gets, ← gets, ih distinct]
      by_cases same : i = j
      · simp [gets, ← same, new, filter_map, Function.comp_def]
      · simp [gets, same, Ne.symm same, filter_map, Function.comp_def]
  have got j := (got j _ (nodup_finRange n)).trans (if_pos (mem_finRange j))
  simpa only [got, map_flatMap, map_map, Function.comp_def, Algorithm.pip] using
    h.deliver (ring := ring) ((finRange n).flatMap fun i => (c.due first i).map (i, ·))
      (fun _ _ => []) all (by simp [got, towards_due])

/-- The only message in any channel is `msg`, which comes to node `j` from `source`. -/
def _root_.Hustings.Ring.Config.Lone (c : Config n State Msg) (j : Fin n) (source : Side)
    (msg : Msg) : Prop :=
  ∀ i side, c.inbox i side = if i = j ∧ side = source then [msg] else []

theorem Calm.pip_lone {j source msg} (h : A.Calm calm) (all : ∀ j, calm (c.node j))
    (lone : c.Lone j source msg) : A.pip first ring c = some
      (Config.react ⟨c.node, fun _ _ => [], c.sent⟩ j
        (A.onMsg (ring.identity j) (c.node j) source msg)) := by
  have each i : A.handle (ring.identity i) (c.node i) (c.due first i) =
      if i = j then A.onMsg (ring.identity j) (c.node j) source msg else (c.node i, []) := by
    by_cases same : i = j <;> cases source <;> simp [Config.due, lone _ _, same, handle]
  simp [h.pip all, each, Config.reactAll, Config.react, apply_ite Prod.fst, apply_ite Prod.snd,
    apply_ite length, apply_ite (towards _), total_single]

/-- Each of `seats` resolves its coin, and reacts with `r`. -/
theorem play_coins (r : Fin n → Reaction State Msg) (seats : List (Fin n)) (distinct : seats.Nodup)
    (pending : ∀ j ∈ seats, (A.onCoin (ring.identity j) (c.node j)).map (· (coins j)) = r j) :
    A.play ring c (seats.map fun j => .coin j (coins j)) =
      some (c.reactAll c.inbox fun j => if j ∈ seats then r j else (c.node j, [])) := by
  induction seats generalizing c with
  | nil => simp [Config.reactAll, total_zero]
  | cons j seats ih =>
    obtain ⟨new, distinct⟩ := nodup_cons.mp distinct
    obtain ⟨toss, coin, falls⟩ := Option.map_eq_some_iff.mp (pending j mem_cons_self)
    rw [map_cons, play_cons, step, coin, Option.map_some, Option.bind_some, falls, ih distinct]
    · simp only [Config.reactAll, Config.react]
      congr 2
      · funext i
        by_cases same : i = j <;> simp [same, new]
      · funext i side
        by_cases same : neighbour i side = j <;> simp [same, new]
      · rw [Nat.add_assoc, ← total_single j (r j).2.length, ← total_add]
        refine congrArg _ (total_congr fun i => ?_)
        by_cases same : i = j <;> simp [same, new]
    · intro i mem
      simpa [Config.react, show i ≠ j from fun same => new (same ▸ mem)]
        using pending i (mem_cons_of_mem _ mem)

end Algorithm
end Hustings.Ring
