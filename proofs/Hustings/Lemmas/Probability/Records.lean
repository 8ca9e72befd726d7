import Hustings.Lemmas.Probability.Orders
import Hustings.Lemmas.Probability.Sums

/-!
The records of a random order are independent.

The item in place p, counted from 0, is larger than all before it with chance 1/(p + 1), whatever
order those are in. Moving the places about leaves a random order as random as it was.
-/

namespace Hustings

open List Distribution

variable {items : List Nat} {n : Nat}

/-- The product of `w p` over the places `p` under `k` at which `v` is larger than ever before. -/
def recordProduct (w : Nat → Rat) (v : Nat → Nat) (k : Nat) : Rat :=
  ((range k).map fun p => if ∀ q < p, v q < v p then w p else 1).prod

theorem recordProduct_congr {w : Nat → Rat} {u v : Nat → Nat} {k : Nat}
    (same : ∀ p < k, u p = v p) : recordProduct w u k = recordProduct w v k := by
  refine congrArg prod (map_congr_left fun p mem => ?_)
  have lt := mem_range.mp mem
  have : (∀ q < p, u q < u p) ↔ ∀ q < p, v q < v p :=
    forall₂_congr fun q _ => by rw [same p lt, same q (by omega)]
  simp only [this]

/-- The orders of some items, grouped by which comes last. -/
theorem orders_by_last (distinct : items.Nodup) (some : items ≠ []) :
    (orders items).Perm (items.flatMap fun x => (orders (items.erase x)).map (· ++ [x])) := by
  refine (perm_ext_iff_of_nodup (nodup_orders distinct) (pairwise_flatMap.mpr
    ⟨fun x _ => pairwise_map.mpr ((nodup_orders (distinct.erase x)).imp (by simp)),
      distinct.imp (by simp +contextual)⟩)).mpr fun order => ?_
  simp only [mem_flatMap, mem_map, mem_orders]
  constructor
  · intro same
    obtain rfl | ⟨l, x, rfl⟩ := eq_nil_or_concat order
    · exact absurd same.symm.eq_nil some
    · rw [concat_eq_append] at same ⊢
      obtain ⟨mem, rest⟩ :=
        cons_perm_iff_perm_erase.mp ((perm_append_singleton x l).symm.trans same)
      exact ⟨x, mem, l, rest, rfl⟩
  · rintro ⟨x, mem, l, rest, rfl⟩
    exact (perm_append_singleton x l).trans (cons_perm_iff_perm_erase.mpr ⟨mem, rest⟩)

theorem length_orders (x : Nat) : (orders (x :: items)).length =
    (items.length + 1) * (orders items).length := by
  rw [orders, length_flatMap, map_congr_left (g := fun _ => items.length + 1) fun l mem => by
    rw [length_insertions, (mem_orders.mp mem).length_eq]]
  simp [map_const', Nat.mul_comm]

theorem recordProduct_concat (w : Nat → Rat) (l : List Nat) (x : Nat) :
    recordProduct w ((l ++ [x]).getD · 0) (l.length + 1) =
      (if ∀ y ∈ l, y < x then w l.length else 1) * recordProduct w (l.getD · 0) l.length := by
  have front p (lt : p < l.length) : (l ++ [x]).getD p 0 = l.getD p 0 := by
    simp [getElem?_append_left lt]
  have last : (∀ q < l.length, (l ++ [x]).getD q 0 < (l ++ [x]).getD l.length 0) ↔
      ∀ y ∈ l, y < x := by
    rw [forall_mem_iff_forall_getElem]
    exact forall₂_congr fun q lt => by rw [front q lt]; simp [lt]
  rw [recordProduct, prod_range_succ, ← recordProduct, recordProduct_congr front, Rat.mul_comm]
  simp only [last]

/-- Exactly one of some distinct items is larger than the others. -/
theorem sum_if_largest (distinct : items.Nodup) (size : items.length = n + 1) (w : Rat) :
    (items.map fun x => if ∀ y ∈ items.erase x, y < x then w else 1).sum = w + n := by
  have some : items ≠ [] := ne_nil_of_length_eq_add_one size
  have mem := max_mem some
  have below {y} (h : y ∈ items.erase (items.max some)) : y < items.max some :=
    have h := distinct.mem_erase_iff.mp h
    Nat.lt_of_le_of_ne (le_max_of_mem h.2) h.1
  rw [sum_perm (perm_cons_erase mem), map_cons, sum_cons, if_pos fun _ => below,
    map_congr_left (g := fun _ => 1), sum_map_const]
  · simp [length_erase_of_mem mem, size]
  · refine fun x h => if_neg fun all => Nat.lt_asymm (below h) (all _ ?_)
    exact distinct.mem_erase_iff.mpr ⟨Nat.ne_of_gt (below h), mem⟩

theorem mean_recordProduct (w : Nat → Rat) (distinct : items.Nodup) (size : items.length = n) :
    ((uniform (orders items)).mean fun l => recordProduct w (l.getD · 0) n) =
      ((range n).map fun p : Nat => (w p + p) / (p + 1)).prod := by
  have counted (l l' : List Nat) (same : l.length = l'.length) :
      (orders l).length = (orders l').length ∧ 0 < (orders l).length := by
    induction l generalizing l' with
    | nil => simp [length_eq_zero_iff.mp same.symm, orders]
    | cons x l ih =>
      obtain _ | ⟨y, l'⟩ := l'
      · cases same
      have same := Nat.succ.inj same
      simp only [length_orders, same, ← (ih l' same).1, true_and]
      exact Nat.mul_pos (by omega) (ih l' same).2
  induction n generalizing items with
  | zero => simp [length_eq_zero_iff.mp size, orders, uniform, recordProduct]; decide +kernel
  | succ n ih =>
    obtain ⟨first, rest, is⟩ := exists_cons_of_length_eq_add_one size
    have shorter : rest.length = n := by simpa [is] using size
    have pos := Rat.natCast_pos.mpr (counted rest rest rfl).2
    rw [prod_range_succ]
    generalize ((range n).map fun p : Nat => (w p + p) / (p + 1)).prod = before at ih
    have each x (mem : x ∈ items) :
        (((orders (items.erase x)).map (· ++ [x])).map fun l =>
          recordProduct w (l.getD · 0) (n + 1)).sum =
        (orders rest).length * before * if ∀ y ∈ items.erase x, y < x then w n else 1 := by
      have left : (items.erase x).length = n := by simp [length_erase_of_mem mem, size]
      rw [← ih (distinct.erase x) left, mean_uniform_rat,
        (counted (items.erase x) rest (by omega)).1, map_map,
        map_congr_left (g := fun l => (if ∀ y ∈ items.erase x, y < x then w n else 1) *
          recordProduct w (l.getD · 0) n), sum_map_mul]
      · generalize (if ∀ y ∈ items.erase x, y < x then w n else 1) = factor
        clear ih counted
        grind
      · intro l mem
        have same := mem_orders.mp mem
        simpa only [same.length_eq, left, same.mem_iff, Function.comp]
          using recordProduct_concat w l x
    rw [mean_uniform_rat, sum_perm (orders_by_last distinct (by simp [is])), sum_flatMap,
      map_congr_left each, sum_map_mul, sum_if_largest distinct size, is, length_orders, shorter]
    have := Rat.natCast_nonneg (a := n)
    simp only [Rat.natCast_mul, Rat.natCast_add, Rat.natCast_ofNat]
    clear each ih counted
    grind

/-- The order that has in place `p` what `l` has in place `seat p`. -/
def reseat (seat : Fin n → Fin n) (l : List Nat) : List Nat :=
  ofFn fun p => l.getD (seat p) 0

theorem getD_reseat (seat : Fin n → Fin n) (l : List Nat) (p : Fin n) :
    (reseat seat l).getD p 0 = l.getD (seat p) 0 := by
  simp [reseat]

theorem mean_reseat {to back : Fin n → Fin n} (there : ∀ i, back (to i) = i)
    (again : ∀ i, to (back i) = i) (distinct : items.Nodup) (size : items.length = n)
    (f : List Nat → Rat) :
    ((uniform (orders items)).mean fun l => f (reseat to l)) = (uniform (orders items)).mean f := by
  have stays {to back : Fin n → Fin n} (there : ∀ i, back (to i) = i) (again : ∀ i, to (back i) = i)
      {l} (mem : l ∈ orders items) :
      reseat to l ∈ orders items ∧ reseat back (reseat to l) = l := by
    have same := mem_orders.mp mem
    have whole : ofFn (fun p : Fin n => l.getD p 0) = l :=
      ext_getElem (by simp [same.length_eq, size]) fun p _ lt => by simp [lt]
    have moved := (perm_map_of_inverse (to := to) (back := back) (nodup_finRange n)
      (by simp [there, again])).map fun p : Fin n => l.getD p 0
    simp only [finRange, map_ofFn, Function.comp_def, whole] at moved
    exact ⟨mem_orders.mpr (moved.trans same), by rw [reseat]; simp only [getD_reseat, again, whole]⟩
  have moved := perm_map_of_inverse (nodup_orders distinct) fun _ mem =>
    have one := stays there again mem
    have two := stays again there mem
    ⟨one.1, two.1, one.2, two.2⟩
  rw [mean_uniform_rat, mean_uniform_rat, ← sum_perm moved f, map_map]
  rfl

end Hustings
