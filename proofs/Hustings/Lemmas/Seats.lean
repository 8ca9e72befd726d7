import Hustings.Model.Basic

/-! The geometry of a ring, and sums and maxima over its seats. -/

namespace Hustings

variable {n : Nat}

@[simp, grind =] theorem Side.opposite_opposite (s : Side) : s.opposite.opposite = s := by
  cases s <;> rfl

theorem Side.opposite_eq {s t : Side} : s.opposite = t ↔ s = t.opposite := by
  grind

@[simp, grind =] theorem neighbour_back (i : Fin n) (s : Side) :
    neighbour (neighbour i s) s.opposite = i := by
  cases s <;> simp only [neighbour, Side.opposite] <;> grind

@[simp, grind =] theorem neighbour_forth (i : Fin n) (s : Side) :
    neighbour (neighbour i s.opposite) s = i := by
  simpa using neighbour_back i s.opposite

/-- The number of hops to the right from `a` to `b`. -/
def gap (a b : Fin n) : Nat := if a.val ≤ b then b - a else b + n - a

theorem gap_lt (a b : Fin n) : gap a b < n := by grind [gap]

theorem gap_eq_zero {a b : Fin n} : gap a b = 0 ↔ a = b := by grind [gap]

theorem gap_left (a b : Fin n) :
    gap a (neighbour b .left) = if gap a b = 0 then n - 1 else gap a b - 1 := by
  grind [gap, neighbour]

/-- The seat `k` hops to the right of `a`, for `k` under `n`. -/
def ahead (a : Fin n) (k : Fin n) : Fin n :=
  ⟨if a + k.val < n then a + k else a + k - n, by grind⟩

theorem eq_ahead {a b k : Fin n} : b = ahead a k ↔ gap a b = k := by grind [gap, ahead]

/-- The number of hops from `i` to `goal`, going towards one side. -/
def hops (i goal : Fin n) : Side → Nat
  | .right => gap i goal
  | .left => gap goal i

theorem hops_lt (i goal : Fin n) (s : Side) : hops i goal s < n := by
  cases s <;> exact gap_lt ..

theorem hops_neighbour {i goal : Fin n} (h : i ≠ goal) (s : Side) :
    hops (neighbour i s) goal s + 1 = hops i goal s := by
  cases s <;> simp only [hops, gap, neighbour] <;> grind

theorem hops_self (i : Fin n) (s : Side) : hops i i s = 0 := by
  cases s <;> exact gap_eq_zero.mpr rfl

theorem hops_behind (i : Fin n) (s : Side) : hops (neighbour i s) i s = n - 1 := by
  cases s <;> simp only [hops, gap, neighbour] <;> grind

/-- What holds somewhere, and spreads to one side, holds everywhere. -/
theorem ring_induction {P : Fin n → Prop} (s : Side) {i : Fin n} (here : P i)
    (spreads : ∀ i, P i → P (neighbour i s)) (goal : Fin n) : P goal :=
  if h : i = goal then h ▸ here else ring_induction s (spreads i here) spreads goal
termination_by hops i goal s
decreasing_by exact Nat.le_of_eq (hops_neighbour h s)

theorem total_add (f g : Fin n → Nat) : total (fun i => f i + g i) = total f + total g := by
  induction n with
  | zero => rfl
  | succ n ih => simp only [total, ih]; omega

theorem total_zero : total (fun _ : Fin n => 0) = 0 := by
  induction n <;> simp_all [total]

theorem total_single (j : Fin n) (x : Nat) : total (fun i => if i = j then x else 0) = x := by
  induction n with
  | zero => exact j.elim0
  | succ n ih =>
    cases j using Fin.cases with
    | zero => simp [total, Fin.succ_ne_zero, total_zero]
    | succ j => simp [total, (Fin.succ_ne_zero j).symm, ih]

theorem total_const (x : Nat) : total (fun _ : Fin n => x) = n * x := by
  induction n <;> grind [total]

theorem total_le {f g : Fin n → Nat} (h : ∀ i, f i ≤ g i) : total f ≤ total g := by
  induction n with
  | zero => exact Nat.le_refl _
  | succ n ih => exact Nat.add_le_add (h 0) (ih fun i => h i.succ)

theorem total_congr {f g : Fin n → Nat} (h : ∀ i, f i = g i) : total f = total g :=
  congrArg total (funext h)

theorem total_update {f g : Fin n → Nat} (j : Fin n) (same : ∀ i, i ≠ j → g i = f i) :
    total g + f j = total f + g j := by
  rw [← total_single j (f j), ← total_single j (g j), ← total_add, ← total_add]
  exact total_congr fun i => by grind

theorem total_comm {m : Nat} (f : Fin n → Fin m → Nat) :
    total (fun i => total (f i)) = total fun j => total (f · j) := by
  induction n with
  | zero => exact total_zero.symm
  | succ n ih => simp only [total, total_add, ih]

/-- A sum may be taken in another order. -/
theorem total_reindex (f : Fin n → Nat) (to back : Fin n → Fin n)
    (inverse : ∀ i j, j = to i ↔ i = back j) : total (fun i => f (to i)) = total f := by
  have swapped := total_comm fun i j => if j = to i then f (to i) else 0
  simp only [total_single] at swapped
  rw [swapped]
  exact total_congr fun j => (total_congr fun i => by grind).trans (total_single (back j) _)

theorem count_eq_zero {P : Fin n → Bool} : count P = 0 ↔ ∀ i, P i = false := by
  induction n with
  | zero => simp [count, total]
  | succ n ih => simp_all [count, total, Fin.forall_fin_succ]

theorem count_single (w : Fin n) : count (fun i => i = w) = 1 := by
  simpa [count] using total_single w 1

theorem count_remove {P : Fin n → Bool} {w} (h : P w) :
    count P = count (fun i => P i ∧ i ≠ w) + 1 := by
  rw [← count_single w, count, count, count, ← total_add]
  exact total_congr fun i => by grind

theorem count_eq_one {P : Fin n → Bool} : count P = 1 ↔ ∃ w, ∀ i, P i ↔ i = w := by
  constructor
  · intro one
    obtain ⟨w, h⟩ : ∃ w, P w := by simpa using mt (count_eq_zero (P := P)).mpr (by omega)
    rw [count_remove h, Nat.add_eq_right, count_eq_zero] at one
    exact ⟨w, by grind⟩
  · rintro ⟨w, lone⟩
    exact (total_congr fun i => by grind).trans (count_single w)

theorem total_if (P : Fin n → Bool) (x : Nat) :
    total (fun i => if P i then x else 0) = count P * x := by
  induction n with
  | zero => simp [count, total]
  | succ n ih =>
    rw [count, total, total, ih, ← count, Nat.add_mul]
    split <;> simp

theorem count_le {P Q : Fin n → Bool} (h : ∀ i, P i → Q i) : count P ≤ count Q :=
  total_le fun i => by grind

/-- Of any two seats, one has the smaller identity. -/
theorem total_smaller {identity : Fin n → Nat} (distinct : ∀ i j, identity i = identity j → i = j) :
    2 * (total fun j => count (identity · < identity j)) + n = n * n := by
  have seat j : count (identity · < identity j) + count (identity j < identity ·) + 1 = n := by
    rw [← count_single j, count, count, count, ← total_add, ← total_add]
    exact (total_congr fun i => by grind).trans ((total_const 1).trans (Nat.mul_one n))
  have all := total_congr seat
  have swapped := total_comm fun i j => if decide (identity j < identity i) then 1 else 0
  simp only [total_add, total_const, count] at all ⊢
  omega

theorem le_total (f : Fin n → Nat) (j : Fin n) : f j ≤ total f := by
  induction n with
  | zero => exact j.elim0
  | succ n ih =>
    cases j using Fin.cases with
    | zero => simp [total]
    | succ j => exact Nat.le_add_left_of_le (ih (fun i => f i.succ) j)

/-- Among the seats that satisfy `P`, one has the largest `f`. -/
theorem exists_largest (f : Fin n → Nat) {P : Fin n → Prop} {i : Fin n} (h : P i) :
    ∃ top, P top ∧ ∀ j, P j → f j ≤ f top := by
  by_cases larger : ∃ j, P j ∧ f i < f j
  · obtain ⟨j, hj, _⟩ := larger
    have := le_total f j
    exact exists_largest f hj
  · exact ⟨i, h, by grind⟩
termination_by total f - f i

theorem WonBy.atMostOne {w : Fin n} {role : Fin n → Role} (h : WonBy w role) :
    AtMostOneLeader role := by
  grind [WonBy, AtMostOneLeader]

end Hustings
