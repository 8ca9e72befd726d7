import Hustings.Model.Ring
import Hustings.Lemmas.Walk

/-!
How far an identity of Algorithm P gets under the unit schedule.

Look along the ring from an identity's home, in the direction in which it is sent. Call a node a
record if it is larger than all before it. The identity is dropped at the first larger node, or
halfway to the first record that sends the other way. This file shows that this rule agrees with
the one that the nodes follow: pass on what is larger than all that has come so far.
-/

namespace Hustings.AlgorithmP

variable {n : Nat} (ring : Ring n) (coins : Fin n → Side)

/-- The node `p` hops from `home` is larger than all on the way to it. So is `home` itself. -/
def Record (home : Fin n) (way : Side) (p : Nat) : Prop :=
  ∀ q < p, ring.identity (walk home way q) < ring.identity (walk home way p)

/-- At pip `k`, the identity of `home` is sent towards `way` by the node that is `k` hops away. -/
structure Sent (home : Fin n) (way : Side) (k : Nat) : Prop where
  largest : ∀ p, 0 < p → p ≤ k → ring.identity (walk home way p) < ring.identity home
  unopposed : ∀ p ≤ 2 * k, Record ring home way p → coins (walk home way p) = way

/-- An identity that was sent at pip `k` reaches node `j` from `source`. -/
def Arrives (j : Fin n) (source : Side) (k : Nat) : Prop :=
  Sent ring coins (walk j source (k + 1)) source.opposite k

variable {ring coins} {home : Fin n} {way : Side} {k p : Nat}

theorem Record.lt (h : Record ring home way p) : p < n := Nat.not_le.mp fun le => by
  have := h (p - n) (by have := home.pos; omega)
  rw [← walk_round (walk home way (p - n)) way, walk_add, Nat.sub_add_cancel le] at this
  omega

theorem Sent.coin (h : Sent ring coins home way k) : coins home = way :=
  h.unopposed 0 (Nat.zero_le _) nofun

theorem sent_zero : Sent ring coins home way 0 ↔ coins home = way :=
  ⟨Sent.coin, fun h => ⟨by omega, by simp [h]⟩⟩

theorem Sent.earlier (h : Sent ring coins home way (k + 1)) : Sent ring coins home way k :=
  ⟨fun p pos _ => h.largest p pos (by omega), fun p _ => h.unopposed p (by omega)⟩

theorem Sent.le (h : Sent ring coins home way k) (le : p ≤ k) :
    ring.identity (walk home way p) ≤ ring.identity home := by
  cases p with
  | zero => exact Nat.le_refl _
  | succ p => exact Nat.le_of_lt (h.largest _ p.succ_pos le)

/-- An identity that is passed on is larger than every other that has reached that node. -/
theorem Sent.passed (h : Sent ring coins home way (k + 1)) {source : Side} {l : Nat}
    (other : Arrives ring coins (walk home way (k + 1)) source l) (le : l ≤ k)
    (differs : source = way.opposite → l < k) :
    ring.identity (walk (walk home way (k + 1)) source (l + 1)) < ring.identity home := by
  rcases source.eq_or_opposite way with rfl | rfl
  · rw [Arrives, walk_add] at other
    rw [walk_add]
    have differ : ring.identity (walk home source (k + 1 + (l + 1))) ≠ ring.identity home :=
      fun same => by simpa [ring.distinct _ _ same, h.coin] using other.coin
    refine Nat.lt_of_not_le fun larger => ?_
    -- It would be a record that sends the other way.
    have := h.unopposed (k + 1 + (l + 1)) (by omega) fun q lt => by
      by_cases near : q ≤ k + 1
      · have := h.le near; omega
      · have := other.largest (k + 1 + (l + 1) - q) (by omega) (by omega)
        rwa [walk_back _ _ (by omega), Nat.sub_sub_self (by omega)] at this
    simp [other.coin] at this
  · have := differs rfl
    rw [walk_back _ _ (by omega)]
    exact h.largest _ (by omega) (by omega)

/-- An identity that is dropped before it is home has met a larger node, or a larger identity that
came the other way. -/
theorem Sent.dropped (h : Sent ring coins home way k) (stops : ¬Sent ring coins home way (k + 1))
    (away : k + 1 < n) : ring.identity home < ring.identity (walk home way (k + 1)) ∨
      ∃ l ≤ k, Arrives ring coins (walk home way (k + 1)) way l ∧
        ring.identity home < ring.identity (walk (walk home way (k + 1)) way (l + 1)) := by
  refine Classical.byContradiction fun none => ?_
  obtain ⟨smaller, none⟩ := not_or.mp none
  have differ := mt (ring.distinct (walk home way (k + 1)) home) (walk_ne k.succ_pos away)
  have largest p (pos : 0 < p) (le : p ≤ k + 1) :
      ring.identity (walk home way p) < ring.identity home := by
    rcases Nat.le_or_eq_of_le_succ le with le | rfl
    · exact h.largest p pos le
    · simp only [Nat.succ_eq_add_one]; omega
  refine stops ⟨largest, fun p le record => ?_⟩
  by_cases near : p ≤ 2 * k
  · exact h.unopposed p near record
  have larger := record 0 (by omega)
  have beyond : k + 1 < p :=
    Nat.lt_of_not_le fun le => Nat.lt_asymm larger (largest p (by omega) le)
  refine ((coins _).eq_or_opposite way).resolve_right fun opposed => none ⟨p - k - 2, by omega, ?_⟩
  have behind q (pos : 0 < q) (le : q ≤ p) :
      ring.identity (walk (walk home way p) way.opposite q) < ring.identity (walk home way p) :=
    walk_back home way le ▸ record _ (by omega)
  rw [Arrives, walk_add, show k + 1 + (p - k - 2 + 1) = p by omega]
  refine ⟨⟨fun q pos _ => behind q pos (by omega), fun q _ second => ?_⟩, larger⟩
  cases q with
  | zero => exact opposed
  | succ q => exact absurd (second 0 q.succ_pos) (Nat.lt_asymm (behind _ q.succ_pos (by omega)))

/-- Only the largest identity makes the last hop home. -/
theorem sent_last {top : Fin n} (largest : ∀ i, ring.identity i ≤ ring.identity top) :
    Sent ring coins home way (n - 1) ↔ home = top ∧ way = coins top := by
  constructor
  · intro h
    have := h.le (Nat.le_sub_one_of_lt (hops_lt home top way))
    rw [walk_hops] at this
    obtain rfl := ring.distinct _ _ (Nat.le_antisymm (largest home) this)
    exact ⟨rfl, h.coin.symm⟩
  · rintro ⟨rfl, rfl⟩
    refine ⟨fun p pos _ => ?_, fun p _ record => ?_⟩
    · exact Nat.lt_of_le_of_ne (largest _) (mt (ring.distinct _ _) (walk_ne pos (by omega)))
    · cases p with
      | zero => rfl
      | succ p => exact absurd (record 0 p.succ_pos) (Nat.not_lt.mpr (largest _))

end Hustings.AlgorithmP
