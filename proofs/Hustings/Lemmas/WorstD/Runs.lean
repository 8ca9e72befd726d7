import Hustings.Lemmas.Ring.Greetings
import Hustings.Lemmas.Ring.Pips
import Hustings.Lemmas.Ring.Termination
import Hustings.Lemmas.WorstD.Peaks

/-! Three parts of a run of Algorithm D: stage 1, one identity's hops, and the end. -/

namespace Hustings.AlgorithmD

open Ring

variable {n : Nat} {ring : Ring n} {c : Config n State Msg}

/-- The side of the smaller neighbour. -/
def downhill (ring : Ring n) (j : Fin n) : Side :=
  if ring.identity (neighbour j .left) < ring.identity (neighbour j .right) then .left else .right

/-- All greetings can be delivered before anything else. -/
theorem stage_one (all : ∀ i, ring.initiator i) : ∃ c, algorithmD.Reaches ring c ∧
    (∀ j, c.node j = .electing (firstMax ring j)) ∧ c.sent = 2 * n + count (Peak ring ·) ∧
    ∀ j source, c.inbox j source =
      if Peak ring (neighbour j source) ∧ downhill ring (neighbour j source) = source.opposite then
        [.elect (firstMax ring (neighbour j source))] else [] := by
  have calm : algorithmD.Calm fun _ => True := ⟨fun _ _ _ => rfl, by simp⟩
  have each j : algorithmD.handle (ring.identity j) ((algorithmD.initial ring).node j)
      ((algorithmD.initial ring).due (fun _ _ => true) j) = (.electing (firstMax ring j),
        if Peak ring j then [(downhill ring j, .elect (firstMax ring j))] else []) := by
    simp [Algorithm.initial, algorithmD, all, greet, Config.due, Side.opposite, Algorithm.handle,
      receive, andThen, release, stand, firstMax, downhill, Peak]
  refine ⟨_, Algorithm.Reaches.initial.play (calm.pip (first := fun _ _ => true) (by simp)), ?_⟩
  simp only [each, Config.reactAll]
  refine ⟨fun _ => trivial, ?_, fun j source => ?_⟩
  · simp [Algorithm.initial, algorithmD, all, greet, total_const, count, apply_ite List.length,
      Nat.mul_comm]
  · by_cases peak : Peak ring (neighbour j source) <;> simp [peak]

/-- The identity `v`, which `j` has sent towards `way`, is passed on by the next `k` nodes. -/
theorem travels {v : Nat} {way : Side} (k : Nat) {j : Fin n} (reached : algorithmD.Reaches ring c)
    (short : k < n) (first : c.inbox (walk j way 1) way.opposite = [.elect v])
    (clear : ∀ p, 1 < p → p ≤ k → c.inbox (walk j way p) way.opposite = [])
    (passes : ∀ p, 0 < p → p ≤ k → v ≠ ring.identity (walk j way p) ∧
      ∃ max ≤ v, c.node (walk j way p) = .electing max) :
    ∃ next, algorithmD.Reaches ring next ∧ next.sent = c.sent + k ∧
      (∀ i, next.node i = c.node i ∨ next.node i = .electing v) ∧
      ∀ i side, ¬(i = walk j way (k + 1) ∧ side = way.opposite) → next.inbox i side =
        if i = walk j way 1 ∧ side = way.opposite then [] else c.inbox i side := by
  induction k generalizing c j with
  | zero => exact ⟨c, reached, rfl, fun _ => .inl rfl, fun _ _ other => (if_neg other).symm⟩
  | succ k ih =>
    obtain ⟨away, max, le, state⟩ := passes 1 Nat.one_pos (by omega)
    have step : algorithmD.step ring c (.deliver (walk j way 1) way.opposite) = some
        ((c.take (walk j way 1) way.opposite).react (walk j way 1)
          (.electing v, [(way, .elect v)])) := by
      simp [Algorithm.step, first, state, algorithmD, receive, elect, away, Nat.not_lt.mpr le]
    generalize made : Config.react _ _ ((.electing v, [(way, .elect v)]) : Reaction State Msg) = mid
      at step
    have further p : walk j way (p + 1) = walk (walk j way 1) way p := (walk_neighbour ..).symm
    simp only [fun p => further (p + 1)] at ⊢
    have clear p (pos : 0 < p) (le : p ≤ k) := further p ▸ clear (p + 1) (by omega) (by omega)
    have passes p (pos : 0 < p) (le : p ≤ k) := further p ▸ passes (p + 1) (by omega) (by omega)
    generalize walk j way 1 = j at *
    have inbox i side : mid.inbox i side =
        (if i = j ∧ side = way.opposite then [] else c.inbox i side) ++
          if i = walk j way 1 ∧ side = way.opposite then [.elect v] else [] := by
      subst made
      rcases side.eq_or_opposite way with rfl | rfl <;> by_cases here : i = j <;>
        simp [Config.react, Config.take, here, first, neighbour_eq, walk]
    have node i : mid.node i = if i = j then .electing v else c.node i := made ▸ rfl
    have sent : mid.sent = c.sent + 1 := made ▸ rfl
    obtain rfl | pos := k.eq_zero_or_pos
    · refine ⟨mid, reached.step step, sent, fun i => by rw [node]; split <;> simp,
        fun i side other => ?_⟩
      rw [inbox, if_neg other, List.append_nil]
    obtain ⟨next, reached, more, nodes, inboxes⟩ := ih (j := j) (reached.step step) (by omega)
      (by simp [inbox, clear 1 Nat.one_pos pos])
      (fun p _ le => by
        have := mt (walk_inj (i := j) (s := way) (a := p) (b := 1) (by omega) (by omega)) (by omega)
        simp [inbox, clear p (by omega) le, this])
      fun p pos le => by rw [node, if_neg (walk_ne pos (by omega))]; exact passes p pos le
    refine ⟨next, reached, by omega, fun i => ?_, fun i side other => ?_⟩
    · rcases nodes i with same | same <;> rw [same] <;> simp only [node, or_true]
      split <;> simp
    · rw [inboxes i side other, inbox]
      by_cases second : i = walk j way 1 ∧ side = way.opposite
      · simp [second, clear 1 Nat.one_pos pos]
      · simp only [second, if_false, List.append_nil]

/-- Each node that is still electing will send an inauguration. -/
theorem inaugurates (reached : algorithmD.Reaches ring c)
    (electing : ∀ j, ∃ max, c.node j = .electing max) :
    ∃ last, algorithmD.Reaches ring last ∧ algorithmD.AtEnd ring last ∧ c.sent + n ≤ last.sent := by
  let owes : State → Nat | .electing _ => 1 | _ => 0
  obtain ⟨_, descends⟩ := (fits ring).descends
  obtain ⟨last, reached, over, le⟩ := descends.ends_above
    (f := fun c => c.sent + total fun j => owes (c.node j)) (reached := reached)
    fun c _ next step => by
      rcases algorithmD.step_cases step with ⟨_, _, _, coin, _⟩ | ⟨j, source, msg, _, _, turn⟩
      · cases coin
      have nodes := total_update j (f := fun i => owes (c.node i))
        (g := fun i => owes (next.node i)) (by simp +contextual [turn.node])
      have pays own state : owes state ≤ owes (algorithmD.onMsg own state source msg).1 +
          (algorithmD.onMsg own state source msg).2.length := by
        cases state
        case electing => cases msg <;> simp only [algorithmD, receive, elect] <;> grind
        all_goals exact Nat.zero_le _
      have := pays (ring.identity j) (c.node j)
      simp only [turn.node j, if_true, turn.sent] at nodes ⊢
      omega
  have before j : owes (c.node j) = 1 := (electing j).elim fun _ state => by rw [state]
  have after j : owes (last.node j) = 0 := by
    have := (ending ring reached over).2 j
    cases state : last.node j <;> simp [state, algorithmD, owes] at this ⊢
  exact ⟨last, reached, over, by simpa [before, after, total_const] using le⟩

end Hustings.AlgorithmD
