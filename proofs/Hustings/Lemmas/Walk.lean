import Hustings.Lemmas.Seats

/-! The seat that lies any number of hops away, which may be more than once round the ring. -/

namespace Hustings

variable {n : Nat}

/-- The seat that `k` hops towards one side lead to. -/
def walk (i : Fin n) (s : Side) : Nat → Fin n
  | 0 => i
  | k + 1 => neighbour (walk i s k) s

theorem Side.eq_or_opposite (s t : Side) : s = t ∨ s = t.opposite := by
  cases s <;> cases t <;> simp [Side.opposite]

@[simp] theorem Side.opposite_ne (s : Side) : s.opposite ≠ s := by
  cases s <;> simp [Side.opposite]

@[simp] theorem Side.ne_opposite (s : Side) : s ≠ s.opposite := s.opposite_ne.symm

theorem neighbour_eq {i j : Fin n} {s : Side} : neighbour i s = j ↔ i = neighbour j s.opposite :=
  ⟨fun h => by simp [← h], fun h => by simp [h]⟩

@[simp] theorem walk_zero (i : Fin n) (s : Side) : walk i s 0 = i := rfl

theorem walk_add (i : Fin n) (s : Side) (a b : Nat) : walk (walk i s a) s b = walk i s (a + b) := by
  induction b with
  | zero => rfl
  | succ b ih => exact congrArg (neighbour · s) ih

theorem walk_neighbour (i : Fin n) (s : Side) (k : Nat) :
    walk (neighbour i s) s k = walk i s (k + 1) :=
  Nat.add_comm 1 k ▸ walk_add i s 1 k

theorem walk_back (i : Fin n) (s : Side) {a b : Nat} (le : b ≤ a) :
    walk (walk i s a) s.opposite b = walk i s (a - b) := by
  induction b with
  | zero => rfl
  | succ b ih =>
    rw [walk, ih (by omega), show a - b = a - (b + 1) + 1 by omega, walk, neighbour_back]

@[simp] theorem walk_return (i : Fin n) (s : Side) (k : Nat) :
    walk (walk i s k) s.opposite k = i := by
  simp [walk_back]

theorem walk_eq {i j : Fin n} {s : Side} {k : Nat} : walk i s k = j ↔ i = walk j s.opposite k :=
  ⟨fun h => by simp [← h], fun h => by simpa [h] using walk_return j s.opposite k⟩

theorem walk_hops (i goal : Fin n) (s : Side) : walk i s (hops i goal s) = goal := by
  refine ring_induction (P := fun i => walk i s (hops i goal s) = goal) s.opposite (i := goal)
    (by simp [hops_self]) (fun i ih => ?_) i
  by_cases same : neighbour i s.opposite = goal
  · simp [same, hops_self]
  · rwa [← hops_neighbour same, ← walk_neighbour, neighbour_forth]

/-- Once round the ring. -/
@[simp] theorem walk_round (i : Fin n) (s : Side) : walk i s n = i := by
  have := walk_hops (neighbour i s) i s
  rwa [hops_behind, walk_neighbour, Nat.sub_add_cancel i.pos] at this

theorem hops_walk (i : Fin n) (s : Side) {k : Nat} (lt : k < n) : hops i (walk i s k) s = k := by
  induction k with
  | zero => exact hops_self i s
  | succ k ih =>
    have ih := ih (by omega)
    rw [walk]
    generalize walk i s k = j at ih
    cases s <;> simp only [hops, gap, neighbour] at ih ⊢ <;> grind

theorem walk_inj {i : Fin n} {s : Side} {a b : Nat} (ha : a < n) (hb : b < n)
    (same : walk i s a = walk i s b) : a = b := by
  rw [← hops_walk i s ha, same, hops_walk i s hb]

theorem walk_ne {i : Fin n} {s : Side} {k : Nat} (pos : 0 < k) (lt : k < n) : walk i s k ≠ i :=
  fun same => Nat.ne_of_gt pos (walk_inj lt i.pos same)

theorem total_walk (f : Fin n → Nat) (s : Side) (k : Nat) :
    total (fun i => f (walk i s k)) = total f :=
  total_reindex f (walk · s k) (walk · s.opposite k) fun _ _ => eq_comm.trans walk_eq

end Hustings
