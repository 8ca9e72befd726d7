import Hustings.Lemmas.Probability.Mean
import Hustings.Lemmas.Seats

/-! Sums and products of fractions over a list, and the mean of a product of independent draws. -/

namespace Hustings

open List

variable {α β : Type} {n : Nat}

theorem sum_map_const (l : List α) (c : Rat) : (l.map fun _ => c).sum = l.length * c := by
  induction l <;> simp [Rat.natCast_add] <;> grind

theorem sum_map_mul (l : List α) (c : Rat) (f : α → Rat) :
    (l.map fun a => c * f a).sum = c * (l.map f).sum := by
  induction l <;> simp <;> grind

theorem sum_flatMap (l : List α) (g : α → List β) (f : β → Rat) :
    ((l.flatMap g).map f).sum = (l.map fun a => ((g a).map f).sum).sum := by
  induction l <;> simp [*]

theorem sum_perm {l l' : List α} (same : l.Perm l') (f : α → Rat) :
    (l.map f).sum = (l'.map f).sum := by
  induction same <;> grind

theorem prod_map_concat (l : List α) (a : α) (f : α → Rat) :
    ((l ++ [a]).map f).prod = (l.map f).prod * f a := by
  induction l <;> simp_all [Rat.mul_assoc]

theorem prod_range_succ (f : Nat → Rat) (k : Nat) :
    ((range (k + 1)).map f).prod = ((range k).map f).prod * f k := by
  rw [range_succ, prod_map_concat]

/-- 1 if all of some conditions hold, and otherwise 0. -/
theorem prod_range_ite (P : Nat → Prop) [DecidablePred P] (k : Nat) :
    ((range k).map fun p => if P p then (1 : Rat) else 0).prod = if ∀ p < k, P p then 1 else 0 := by
  induction k with
  | zero => simp
  | succ k ih =>
    rw [prod_range_succ, ih]
    by_cases last : P k <;> simp [Nat.forall_lt_succ_right, last]

namespace Distribution

theorem mean_uniform_rat (items : List α) (f : α → Rat) :
    (uniform items).mean f = 1 / items.length * (items.map f).sum := by
  simp only [uniform, mean, map_map, Function.comp_def, sum_map_mul]

theorem mean_zero (d : Distribution α) : (d.mean fun _ => 0) = 0 := by
  induction d <;> simp [Rat.add_zero, *]

/-- If each of `n` counts has the mean `m`, their sum has the mean `n * m`. -/
theorem mean_total {d : Distribution α} {f : α → Fin n → Nat} {m : Rat}
    (each : ∀ i, d.mean (f · i) = m) : (d.mean fun a => total (f a)) = n * m := by
  induction n with
  | zero => simp [total, mean_zero]
  | succ n ih =>
    simp only [total, Rat.natCast_add, mean_add, each, ih fun i => each i.succ]
    simp [Rat.add_mul, Rat.add_comm]

/-- A factor that depends on draw `j` alone is independent of one that ignores that draw. -/
theorem mean_independent_mul {d : Distribution α} (valid : d.Valid) (j : Fin n) (f : α → Rat)
    (g : (Fin n → α) → Rat) (ignores : ∀ x y, (∀ i, i ≠ j → x i = y i) → g x = g y) :
    ((independent fun _ => d).mean fun x => f (x j) * g x) =
      d.mean f * (independent fun _ => d).mean g := by
  induction n with
  | zero => exact j.elim0
  | succ n ih =>
    simp only [independent, mean_andThen, mean_certain]
    cases j using Fin.cases with
    | zero =>
      have same a b rest : g (Fin.cases a rest) = g (Fin.cases b rest) :=
        ignores _ _ (Fin.cases (by simp) (by simp))
      rw [Rat.mul_comm, ← mean_mul]
      refine mean_congr fun x _ => ?_
      simp only [Fin.cases_zero, mean_mul, same _ x.2, valid.mean_const, Rat.mul_comm _ (f _)]
    | succ j =>
      rw [← mean_mul]
      refine mean_congr fun x _ => ?_
      simp only [Fin.cases_succ]
      exact ih j _ fun _ _ agree =>
        ignores _ _ (Fin.cases (by simp) (by simpa using agree))

/-- The mean of a product is the product of the means, if each factor has a draw of its own. -/
theorem mean_independent_prod {d : Distribution α} (valid : d.Valid) (seat : β → Fin n)
    (f : β → α → Rat) (l : List β) (distinct : l.Pairwise fun p q => seat q ≠ seat p) :
    ((independent fun _ => d).mean fun x => (l.map fun p => f p (x (seat p))).prod) =
      (l.map fun p => d.mean (f p)).prod := by
  induction l with
  | nil => exact (valid_independent fun _ => valid).mean_const 1
  | cons p l ih =>
    obtain ⟨new, distinct⟩ := pairwise_cons.mp distinct
    simp only [map_cons, prod_cons, ← ih distinct]
    exact mean_independent_mul valid _ _ _ fun x y agree =>
      congrArg prod (map_congr_left fun q mem => by rw [agree _ (new q mem)])

end Distribution
end Hustings
