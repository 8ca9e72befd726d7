import Hustings.Model.AlgorithmPMean
import Hustings.Lemmas.MeanP.Hops
import Hustings.Lemmas.Ring.Pips

/-!
The run of Algorithm P under the unit schedule, when all nodes initiate.

Up to pip n - 1, the channels hold exactly the identities that `Sent` names. The largest is home at
pip n, and its inauguration is home at pip 2n.
-/

namespace Hustings.AlgorithmP

open List Ring Classical
open ChangRoberts (Msg)

variable {n : Nat} (ring : Ring n) (coins : Fin n → Side)

/-- The node has chosen its direction. -/
def State.Chosen : State → Prop
  | .asleep | .choosing _ => False
  | _ => True

theorem calm : algorithmP.Calm State.Chosen where
  no_coin _ state := by cases state <;> simp [State.Chosen, algorithmP]
  stays _ state source msg chosen := by
    show (receive state source msg).1.Chosen
    fun_cases receive state source msg <;> trivial

/-- The number of identities that are sent towards `way` at pip `k`. -/
noncomputable def traffic (way : Side) (k : Nat) : Nat :=
  total fun home => if Sent ring coins home way k then 1 else 0

/-- The number of identities that are sent in the first `t` pips. -/
noncomputable def allTraffic (t : Nat) : Nat :=
  ((range t).map fun k => traffic ring coins .left k + traffic ring coins .right k).sum

/-- The state after pip `k`, for `k` under n. A node's MAX is the largest of what it has seen. -/
structure Electing (k : Nat) (c : Config n State Msg) : Prop where
  node : ∀ j, ∃ max, c.node j = .electing max ∧ ∀ v, max ≤ v ↔ ring.identity j ≤ v ∧
    ∀ source, ∀ l < k, Arrives ring coins j source l → ring.identity (walk j source (l + 1)) ≤ v
  inbox : ∀ j source, c.inbox j source =
    if Arrives ring coins j source k then [.elect (ring.identity (walk j source (k + 1)))] else []
  sent : c.sent = allTraffic ring coins (k + 1)

variable {ring coins} {c : Config n State Msg} {k : Nat}

theorem Electing.chosen (h : Electing ring coins k c) (j : Fin n) : (c.node j).Chosen :=
  (h.node j).elim fun _ state => state.1 ▸ trivial

theorem electing_zero (all : ∀ i, ring.initiator i) :
    ∃ c, algorithmP.unitRun largerFirst ring coins 0 = some c ∧ Electing ring coins 0 c := by
  refine ⟨_, Algorithm.play_coins (fun j => stand (ring.identity j) none (coins j)) _
    (nodup_finRange n) (by simp [Algorithm.initial, algorithmP, all]), fun j => ?_, ?_, ?_⟩
  · exact ⟨ring.identity j, by simp [Config.reactAll, stand]⟩
  · simp [Config.reactAll, stand, Algorithm.initial, algorithmP, Arrives, sent_zero, walk]
  · simp only [allTraffic, traffic, ← total_add]
    simp [Config.reactAll, stand, Algorithm.initial, algorithmP, total_zero, sent_zero]
    exact total_congr fun j => by cases coins j <;> simp

/-- What a node does in one pip, if `v source` comes from each side for which `comes` holds. -/
theorem handle_due {j : Fin n} {own max : Nat} {comes passes : Side → Prop} {v : Side → Nat}
    (inbox : ∀ s, c.inbox j s = if comes s then [.elect (v s)] else [])
    (passed : ∀ s, passes s → comes s ∧ max < v s ∧ (comes s.opposite → v s.opposite < v s))
    (dropped : ∀ s, comes s → ¬passes s → v s < max ∨ comes s.opposite ∧ v s < v s.opposite) :
    algorithmP.handle own (.electing max) (c.due largerFirst j) =
      (.electing (Max.max max (Max.max (if comes .left then v .left else 0)
          (if comes .right then v .right else 0))),
        (if passes .left then [(.right, .elect (v .left))] else []) ++
          if passes .right then [(.left, .elect (v .right))] else []) := by
  have := passed .left
  have := passed .right
  have := dropped .left
  have := dropped .right
  simp only [Config.due, inbox]
  clear inbox passed dropped
  simp only [Side.opposite] at *
  by_cases left : comes .left <;> by_cases right : comes .right <;>
    by_cases order : v .right ≤ v .left <;>
    simp [left, right, order, largerFirst, Algorithm.handle, algorithmP] <;>
    grind [receive, Side.opposite]

theorem Electing.reacts (h : Electing ring coins k c) (away : k + 1 < n) (j : Fin n) :
    let r := algorithmP.handle (ring.identity j) (c.node j) (c.due largerFirst j)
    (∃ max, r.1 = .electing max ∧ ∀ v, max ≤ v ↔ ring.identity j ≤ v ∧ ∀ source, ∀ l < k + 1,
      Arrives ring coins j source l → ring.identity (walk j source (l + 1)) ≤ v) ∧
    ∀ source, towards source.opposite r.2 =
      if Sent ring coins (walk j source (k + 1)) source.opposite (k + 1) then
        [.elect (ring.identity (walk j source (k + 1)))] else [] := by
  obtain ⟨max, state, seen⟩ := h.node j
  rw [state, handle_due (h.inbox j)
    (passes := fun s => Sent ring coins (walk j s (k + 1)) s.opposite (k + 1))]
  · refine ⟨⟨_, rfl, fun v => ?_⟩, fun source => ?_⟩
    · have sides (P : Side → Prop) : (∀ s, P s) ↔ P .left ∧ P .right :=
        ⟨fun h => ⟨h _, h _⟩, fun h s => s.rec h.1 h.2⟩
      have bound (P : Prop) (x) : (if P then x else 0) ≤ v ↔ (P → x ≤ v) := by split <;> simp [*]
      simp only [Nat.max_le, seen, Nat.forall_lt_succ_right, bound, forall_and, and_assoc]
      rw [sides fun s => Arrives ring coins j s k → _]
    · rw [towards_append, apply_ite (towards _), apply_ite (towards _)]
      cases source <;> simp [show Side.left.opposite = .right from rfl,
        show Side.right.opposite = .left from rfl] <;> congr
  · intro s on
    have own := on.largest (k + 1) k.succ_pos (Nat.le_refl _)
    have others := @on.passed
    simp only [walk_return, Side.opposite_opposite] at own others
    refine ⟨on.earlier, Nat.lt_of_le_sub_one (by omega) ((seen _).mpr ⟨by omega, ?_⟩),
      fun other => others other (Nat.le_refl k) (by simp)⟩
    exact fun _ l lt other => Nat.le_sub_one_of_lt (others other (by omega) fun _ => lt)
  · intro s comes stops
    obtain ⟨own, others⟩ := (seen max).mp (Nat.le_refl _)
    have := Sent.dropped comes stops away
    simp only [walk_return] at this
    obtain larger | ⟨l, le, other, larger⟩ := this
    · exact .inl (by omega)
    obtain lt | rfl := Nat.lt_or_eq_of_le le
    · exact .inl (Nat.lt_of_lt_of_le larger (others _ l lt other))
    · exact .inr ⟨other, larger⟩

theorem Electing.pip (h : Electing ring coins k c) (away : k + 1 < n) :
    ∃ next, algorithmP.pip largerFirst ring c = some next ∧ Electing ring coins (k + 1) next := by
  have sends j := (h.reacts away j).2
  refine ⟨_, calm.pip h.chosen, fun j => (h.reacts away j).1, fun j source => ?_, ?_⟩
  · simp only [Config.reactAll, sends, walk_neighbour, Arrives, nil_append]
    congr
  · have both (post : List (Side × Msg)) : post.length =
        (towards Side.right.opposite post).length + (towards Side.left.opposite post).length := by
      induction post with
      | nil => rfl
      | cons x post ih => obtain ⟨_ | _, _⟩ := x <;> simp [Side.opposite] at ih ⊢ <;> omega
    have byHome (s : Side) :=
      total_walk (fun home => if Sent ring coins home s.opposite (k + 1) then 1 else 0) s (k + 1)
    rw [allTraffic, range_succ, map_append, sum_append, ← allTraffic, ← h.sent]
    simp only [Config.reactAll, both, sends, apply_ite length, length_singleton, length_nil,
      total_add, byHome]
    rfl

theorem electing (all : ∀ i, ring.initiator i) (lt : k < n) :
    ∃ c, algorithmP.unitRun largerFirst ring coins k = some c ∧ Electing ring coins k c := by
  induction k with
  | zero => exact electing_zero all
  | succ k ih =>
    obtain ⟨c, run, h⟩ := ih (by omega)
    simpa only [Algorithm.unitRun, run, Option.bind_some] using h.pip lt

/-- The state after pip n + k, for `k` under n, if `top` has won and sends towards `way`. -/
structure Inaugurating (top : Fin n) (way : Side) (k : Nat) (c : Config n State Msg) : Prop where
  chosen : ∀ j, (c.node j).Chosen
  elected : c.node top = .elected
  waiting : ∀ p, k < p → p < n → ∃ max, c.node (walk top way p) = .electing max
  lone : c.Lone (walk top way (k + 1)) way.opposite .inaugurate

theorem lone_onward {j : Fin n} {way : Side} {node sent} {state : State} {msg : Msg} :
    (Config.react ⟨node, fun _ _ => [], sent⟩ j (state, [(way, msg)])).Lone (neighbour j way)
      way.opposite msg := by
  intro i side
  rcases side.eq_or_opposite way with rfl | rfl <;> simp [Config.react, neighbour_eq]

theorem chosen_react {j : Fin n} {inbox sent} {r : Reaction State Msg}
    (all : ∀ i, (c.node i).Chosen) (chosen : r.1.Chosen) (i : Fin n) :
    ((Config.react ⟨c.node, inbox, sent⟩ j r).node i).Chosen := by
  by_cases same : i = j <;> simp [Config.react, same, chosen, all]

theorem Electing.wins (h : Electing ring coins (n - 1) c) {top : Fin n}
    (largest : ∀ i, ring.identity i ≤ ring.identity top) :
    ∃ next, algorithmP.pip largerFirst ring c = some next ∧
      Inaugurating top (coins top) 0 next ∧ next.sent = c.sent + 1 := by
  have lone : c.Lone top (coins top).opposite (.elect (ring.identity top)) := fun j side => by
    simp only [h.inbox, Arrives, sent_last largest, Nat.sub_add_cancel top.pos, walk_round,
      Side.opposite_eq]
    split <;> simp [*]
  obtain ⟨max, state, seen⟩ := h.node top
  obtain rfl : max = ring.identity top := Nat.le_antisymm
    ((seen _).mpr ⟨Nat.le_refl _, fun _ _ _ _ => largest _⟩) ((seen max).mp (Nat.le_refl _)).1
  rw [calm.pip_lone h.chosen lone, state, show algorithmP.onMsg _ _ _ _ =
    (.elected, [(coins top, .inaugurate)]) by simp [algorithmP, receive]]
  refine ⟨_, rfl, ⟨chosen_react h.chosen trivial, if_pos rfl, fun p pos lt => ?_, lone_onward⟩, rfl⟩
  exact (h.node _).imp fun _ state => (if_neg (walk_ne pos lt)).trans state.1

theorem Inaugurating.pip {top way} (h : Inaugurating top way k c) (away : k + 1 < n) :
    ∃ next, algorithmP.pip largerFirst ring c = some next ∧
      Inaugurating top way (k + 1) next ∧ next.sent = c.sent + 1 := by
  obtain ⟨max, state⟩ := h.waiting (k + 1) k.lt_succ_self away
  rw [calm.pip_lone h.chosen h.lone, state, show algorithmP.onMsg _ _ _ _ =
    (.stopped .subordinate, [(way, .inaugurate)]) by simp [algorithmP, receive]]
  refine ⟨_, rfl, ⟨chosen_react h.chosen trivial,
    (if_neg (walk_ne k.succ_pos away).symm).trans h.elected,
    fun p ahead lt => ?_, lone_onward⟩, rfl⟩
  exact (h.waiting p (by omega) lt).imp fun _ state =>
    (if_neg (mt (walk_inj lt away) (by omega))).trans state

theorem Inaugurating.ends {top way} (h : Inaugurating top way (n - 1) c) :
    ∃ next, algorithmP.pip largerFirst ring c = some next ∧ algorithmP.AtEnd ring next ∧
      next.sent = c.sent := by
  have lone := h.lone
  rw [Nat.sub_add_cancel top.pos, walk_round] at lone
  rw [calm.pip_lone h.chosen lone, h.elected, show algorithmP.onMsg _ _ _ _ =
    (.stopped .leader, []) from rfl]
  refine ⟨_, rfl, fun event => ?_, rfl⟩
  cases event with
  | coin j _ =>
    exact Option.map_eq_none_iff.mpr (calm.no_coin _ _ (chosen_react h.chosen (by trivial) j))
  | deliver j source => simp [Algorithm.step, Config.react]

/-- The whole run. -/
theorem unit_run (coins : Fin n → Side) (all : ∀ i, ring.initiator i) :
    ∃ c, algorithmP.unitRun largerFirst ring coins (2 * n) = some c ∧ algorithmP.AtEnd ring c ∧
      c.sent = allTraffic ring coins n + n := by
  obtain ⟨first, _⟩ := ring.started
  obtain ⟨top, _, largest⟩ := exists_largest ring.identity (P := fun _ => True) (i := first) trivial
  have pos := top.pos
  have tour k (lt : k < n) :
      ∃ c, algorithmP.unitRun largerFirst ring coins (n - 1 + 1 + k) = some c ∧
      Inaugurating top (coins top) k c ∧ c.sent = allTraffic ring coins n + k + 1 := by
    induction k with
    | zero =>
      obtain ⟨c, run, h⟩ := electing (coins := coins) (k := n - 1) all (by omega)
      obtain ⟨next, pip, after, sent⟩ := h.wins fun i => largest i trivial
      exact ⟨next, by rw [Algorithm.unitRun, run]; exact pip, after,
        by rw [sent, h.sent, Nat.sub_add_cancel pos]⟩
    | succ k ih =>
      obtain ⟨c, run, h, _⟩ := ih (by omega)
      obtain ⟨next, pip, after, _⟩ := h.pip (ring := ring) lt
      exact ⟨next, by rw [← Nat.add_assoc, Algorithm.unitRun, run]; exact pip, after, by omega⟩
  obtain ⟨c, run, h, _⟩ := tour (n - 1) (by omega)
  obtain ⟨next, pip, over, _⟩ := h.ends (ring := ring)
  rw [show 2 * n = n - 1 + 1 + (n - 1) + 1 by omega, Algorithm.unitRun, run]
  exact ⟨next, pip, over, by omega⟩

end Hustings.AlgorithmP
