import Hustings.Model.AlgorithmPMean
import Hustings.Lemmas.Probability.Limits
import Hustings.Lemmas.Probability.Sums

/-!
The formula for the mean of Algorithm P grows as √2/2 · n · Hn.

The square of 1 - 1/(2m) lies between (m - 1)/m and m/(m + 1), and products of those telescope. So
the square of `survival t (2t - 1)` is over 1/2, and tends to it. No root is ever taken.
-/

namespace Hustings.AlgorithmP

open List

variable {t last n : Nat} {c d : Rat}

@[simp] theorem survival_self : survival t t = 1 := by
  simp [survival]

theorem survival_succ (le : t ≤ last) :
    survival t (last + 1) = survival t last * (1 - 1 / (2 * (last + 1))) := by
  rw [survival, Nat.sub_add_comm le, range'_1_concat, prod_map_concat, ← survival,
    show t + 1 + (last - t) = last + 1 by omega]
  simp [Rat.natCast_add]

theorem square_nonneg (x : Rat) : 0 ≤ x * x := by
  rcases Rat.le_total (a := 0) (b := x) with h | h
  · exact Rat.mul_nonneg h h
  · have := Rat.mul_nonneg (a := -x) (b := -x) (by grind) (by grind)
    grind

theorem one_div_pos {x : Rat} (pos : 0 < x) : 0 < 1 / x := by
  simpa [Rat.div_def] using Rat.inv_pos.mpr pos

theorem survival_bounds (le : t ≤ last) : 0 ≤ survival t last ∧
    t ≤ survival t last * survival t last * last ∧
    survival t last * survival t last * (last + 1) ≤ t + 1 := by
  induction le with
  | refl => simp; decide
  | @step last le ih =>
    rw [survival_succ le, Nat.succ_eq_add_one, Rat.natCast_add, Rat.natCast_ofNat]
    have nonneg := Rat.natCast_nonneg (a := last)
    generalize survival t last = s, (last : Rat) = m, (t : Rat) = t at ih nonneg ⊢
    have pos := Rat.le_of_lt (one_div_pos (x := 2 * (m + 1)) (by grind))
    have inverse : 1 / (2 * (m + 1)) * (2 * (m + 1)) = 1 := Rat.div_mul_cancel (by grind)
    generalize 1 / (2 * (m + 1)) = x at pos inverse ⊢
    have small : x ≤ 1 / 2 := by have := Rat.mul_nonneg pos nonneg; grind
    have slack := Rat.mul_nonneg (square_nonneg s) pos
    have slack' := Rat.mul_nonneg slack (show 0 ≤ 3 / 2 - x by grind)
    have lower : s * (1 - x) * (s * (1 - x)) * (m + 1) = s * s * m + s * s * x / 2 := by
      clear ih slack slack' small pos nonneg; grind
    have upper : s * (1 - x) * (s * (1 - x)) * (m + 1 + 1) =
        s * s * (m + 1) - s * s * x * (3 / 2 - x) := by
      clear ih slack slack' small pos nonneg lower; grind
    refine ⟨Rat.mul_nonneg ih.1 (by grind), ?_⟩
    rw [lower, upper]
    clear lower upper inverse
    grind

theorem hopChance_ge (small : c * c < 1 / 2) (pos : 0 < t) (le : t ≤ n) :
    c * (1 / t) ≤ hopChance n t := by
  obtain ⟨nonneg, lower, _⟩ := survival_bounds (t := t) (last := min (2 * t - 1) n) (by omega)
  have short := Rat.natCast_le_natCast.mpr (show min (2 * t - 1) n ≤ t + t by omega)
  have pos := Rat.natCast_pos.mpr pos
  rw [hopChance, Rat.mul_comm]
  generalize survival t _ = s at nonneg lower ⊢
  refine Rat.mul_le_mul_of_nonneg_left (Rat.not_lt.mp fun lt => ?_) (Rat.le_of_lt (one_div_pos pos))
  have squares := Rat.mul_nonneg (a := c - s) (b := c + s) (by grind) (by grind)
  have := Rat.mul_le_mul_of_nonneg_left short (square_nonneg s)
  have := Rat.mul_pos (a := 1 / 2 - s * s) (by grind) pos
  rw [Rat.natCast_add] at *
  grind

/-- The last two terms have bounded sums. The last is for the products that n cuts short. -/
theorem hopChance_le (d : Rat) (pos : 0 < t) (le : t ≤ n) : 2 * d * hopChance n t ≤
    (d * d + 1 / 2) * (1 / t) + (1 / t - 1 / (t + 1)) + 2 * (1 / (n + 1)) := by
  have upper := (survival_bounds (t := t) (last := min (2 * t - 1) n) (by omega)).2.2
  have cut : ((min (2 * t - 1) n + 1 : Nat) : Rat) = (t + t : Nat) ∨ min (2 * t - 1) n = n := by
    rw [Rat.natCast_inj]; omega
  have one := Rat.natCast_le_natCast.mpr pos
  have nonneg := Rat.natCast_nonneg (a := n)
  simp only [Rat.natCast_add, Rat.natCast_ofNat, Nat.succ_eq_add_one, Rat.zero_add] at cut one
  rw [hopChance]
  generalize survival t _ = s at upper ⊢
  replace upper : s * s * (t + t) ≤ t + 1 ∨ s * s * (n + 1) ≤ t + 1 := by
    rcases cut with h | h <;> rw [h] at upper <;> simp [upper]
  clear cut le pos
  generalize (t : Rat) = t, (n : Rat) = n at *
  have inverse (x : Rat) (pos : 0 < x) : 0 ≤ 1 / x ∧ 1 / x * x = 1 :=
    ⟨Rat.le_of_lt (one_div_pos pos), Rat.div_mul_cancel (by grind)⟩
  obtain ⟨x₀, x₁⟩ := inverse t (by grind)
  obtain ⟨y₀, y₁⟩ := inverse (t + 1) (by grind)
  obtain ⟨z₀, z₁⟩ := inverse (n + 1) (by grind)
  clear inverse
  generalize 1 / t = x, 1 / (t + 1) = y, 1 / (n + 1) = z at *
  have small : x ≤ 1 := by have := Rat.mul_le_mul_of_nonneg_left one x₀; grind
  have telescopes : x * x / 2 ≤ x - y := by
    have := Rat.mul_nonneg (Rat.mul_nonneg x₀ y₀) (show 0 ≤ 1 - x by grind)
    have equal : x - y = x * x / 2 + x * y * (1 - x) / 2 := by clear upper this; grind
    clear upper x₁ y₁ z₁
    grind
  have square : s * s * x ≤ x / 2 + x * x / 2 + 2 * z := by
    rcases upper with upper | upper
    · have := Rat.mul_le_mul_of_nonneg_left upper (square_nonneg x)
      rw [show x * x * (s * s * (t + t)) = 2 * (s * s * x) by clear upper this; grind,
        show x * x * (t + 1) = x + x * x by clear upper this; grind] at this
      clear upper x₁ y₁ z₁
      grind
    · have := Rat.mul_le_mul_of_nonneg_left upper (Rat.mul_nonneg x₀ z₀)
      rw [show x * z * (s * s * (n + 1)) = s * s * x by clear upper this; grind,
        show x * z * (t + 1) = z + z * x by clear upper this; grind] at this
      have := Rat.mul_le_mul_of_nonneg_left small z₀
      have := square_nonneg x
      clear upper x₁ y₁ z₁
      grind
  have := Rat.mul_nonneg (square_nonneg (d - s)) x₀
  clear upper x₁ y₁ z₁
  grind

theorem sum_oneTo_succ (f : Nat → Rat) (k : Nat) :
    ((oneTo (k + 1)).map f).sum = ((oneTo k).map f).sum + f (k + 1) := by
  simp [oneTo, range'_1_concat, Nat.add_comm, Rat.add_zero]

theorem lt_meanFormula (small : c * c < 1 / 2) (pos : 0 < n) :
    c * n * harmonic n < meanFormula n := by
  have sums k (le : k ≤ n) : c * harmonic k ≤ ((oneTo k).map (hopChance n)).sum := by
    induction k with
    | zero => simp [harmonic, oneTo]
    | succ k ih =>
      rw [sum_oneTo_succ, harmonic, Rat.mul_add]
      have term := hopChance_ge small k.succ_pos le
      simp only [Nat.succ_eq_add_one, Rat.natCast_add, Rat.natCast_ofNat] at term
      exact Rat.le_trans (Rat.add_le_add_right.mpr (ih (by omega))) (Rat.add_le_add_left.mpr term)
  have := Rat.mul_le_mul_of_nonneg_left (sums n (Nat.le_refl n)) (Rat.natCast_nonneg (a := n))
  have := Rat.natCast_pos.mpr pos
  clear sums small
  grind [meanFormula]

/-- Hn rises by a half at least whenever n doubles, and so passes every bound. -/
theorem harmonic_unbounded (bound : Rat) : ∃ start, ∀ n, start ≤ n → bound < harmonic n := by
  have rises {a b : Nat} (le : a ≤ b) : harmonic a ≤ harmonic b ∧
      b - a ≤ (harmonic b - harmonic a) * b := by
    induction le with
    | refl => grind
    | @step b _ ih =>
      have nonneg := Rat.natCast_nonneg (a := b)
      simp only [Nat.succ_eq_add_one, harmonic, Rat.natCast_add, Rat.natCast_ofNat]
      have pos := one_div_pos (x := b + 1) (by grind)
      have inverse : 1 / (b + 1 : Rat) * (b + 1) = 1 := Rat.div_mul_cancel (by grind)
      generalize 1 / (b + 1 : Rat) = x at pos inverse ⊢
      grind
  have halves (k : Nat) : k / 2 ≤ harmonic (2 ^ k) := by
    induction k with
    | zero => decide +kernel
    | succ k ih =>
      have pos := Rat.natCast_pos.mpr (Nat.two_pow_pos k)
      rw [Nat.pow_succ]
      generalize 2 ^ k = a at ih pos ⊢
      have doubled := (rises (Nat.le_mul_of_pos_right a Nat.two_pos)).2
      clear rises
      simp only [Rat.natCast_add, Rat.natCast_mul, Rat.natCast_ofNat] at doubled ⊢
      refine Rat.not_lt.mp fun lt => ?_
      have := Rat.mul_pos (a := 1 / 2 - (harmonic (a * 2) - harmonic a)) (by grind) pos
      grind
  obtain ⟨k, large⟩ := exists_nat_gt (2 * bound)
  refine ⟨2 ^ k, fun n le => ?_⟩
  have := (rises le).1
  have := halves k
  clear rises halves
  grind

theorem meanFormula_lt (pos : 0 < d) (large : 1 / 2 < d * d) :
    ∃ start, ∀ n, start ≤ n → meanFormula n < d * n * harmonic n := by
  obtain ⟨start, enough⟩ := harmonic_unbounded ((2 * d + 3) / (d * d - 1 / 2))
  refine ⟨start + 1, fun n le => ?_⟩
  have sums k (le : k ≤ n) : 2 * d * ((oneTo k).map (hopChance n)).sum ≤
      (d * d + 1 / 2) * harmonic k + (1 - 1 / (k + 1)) + 2 * (1 / (n + 1)) * k := by
    clear enough large
    induction k with
    | zero => simp [harmonic, oneTo]; decide +kernel
    | succ k ih =>
      have term := hopChance_le d k.succ_pos le
      have ih := ih (by omega)
      simp only [sum_oneTo_succ, harmonic, Nat.succ_eq_add_one, Rat.natCast_add,
        Rat.natCast_ofNat] at term ⊢
      generalize 1 / (k + 1 : Rat) = x, 1 / (k + 1 + 1 : Rat) = y, 1 / (n + 1 : Rat) = z at *
      grind
  replace sums := sums n (Nat.le_refl n)
  replace enough := (Rat.div_lt_iff (by grind)).mp (enough n (by omega))
  have some := Rat.natCast_pos.mpr (show 0 < n by omega)
  have nonneg := one_div_pos (x := n + 1) (by grind)
  have inverse : 1 / (n + 1 : Rat) * (n + 1) = 1 := Rat.div_mul_cancel (by grind)
  rw [meanFormula]
  generalize 1 / (n + 1 : Rat) = z, ((oneTo n).map (hopChance n)).sum = sum at sums nonneg inverse ⊢
  have each : 1 + sum < d * harmonic n := (Rat.mul_lt_mul_left pos).mp (by grind)
  have := (Rat.mul_lt_mul_left some).mpr each
  clear sums enough inverse
  grind

theorem meanFormula_between (small : c * c < 1 / 2) (pos : 0 < d) (large : 1 / 2 < d * d) :
    ∃ start, ∀ n, start ≤ n → c * n * harmonic n < meanFormula n ∧
      meanFormula n < d * n * harmonic n :=
  (meanFormula_lt pos large).elim fun start below =>
    ⟨start + 1, fun n _ => ⟨lt_meanFormula small (by omega), below n (by omega)⟩⟩

end Hustings.AlgorithmP
