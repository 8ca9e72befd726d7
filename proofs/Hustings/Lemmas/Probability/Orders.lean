import Hustings.Model.Arrangements
import Hustings.Lemmas.Probability.Mean

/-! `orders` lists each order once, and an order of n numbers has Hn records on average. -/

namespace Hustings

open List Distribution

variable {x : Nat} {l items order : List Nat}

theorem mem_insertions : order ∈ insertions x l ↔ ∃ a b, l = a ++ b ∧ order = a ++ x :: b := by
  induction l generalizing order with
  | nil => simp [insertions, and_assoc]
  | cons y l ih =>
    simp only [insertions, mem_cons, mem_map, ih]
    constructor
    · rintro (rfl | ⟨_, ⟨a, b, rfl, rfl⟩, rfl⟩)
      · exact ⟨[], _, rfl, rfl⟩
      · exact ⟨y :: a, b, rfl, rfl⟩
    · rintro ⟨_ | ⟨_, a⟩, b, same, rfl⟩ <;> cases same
      · exact .inl rfl
      · exact .inr ⟨_, ⟨a, b, rfl, rfl⟩, rfl⟩

theorem mem_orders : order ∈ orders items ↔ order.Perm items := by
  induction items generalizing order with
  | nil => simp [orders]
  | cons x items ih =>
    simp only [orders, mem_flatMap, ih, mem_insertions]
    constructor
    · rintro ⟨_, same, a, b, rfl, rfl⟩
      exact perm_middle.trans (same.cons x)
    · intro same
      obtain ⟨a, b, rfl⟩ := append_of_mem (same.mem_iff.mpr mem_cons_self)
      exact ⟨_, (perm_middle.symm.trans same).cons_inv, a, b, rfl, rfl⟩

theorem nodup_insertions (new : x ∉ l) : (insertions x l).Nodup := by
  induction l with
  | nil => simp [insertions]
  | cons y l ih =>
    refine nodup_cons.mpr ⟨by grind, pairwise_map.mpr ((ih (by grind)).imp (by simp))⟩

theorem nodup_orders (distinct : items.Nodup) : (orders items).Nodup := by
  induction items with
  | nil => simp [orders]
  | cons x items ih =>
    obtain ⟨new, rest⟩ := nodup_cons.mp distinct
    have absent {l} (mem : l ∈ orders items) : x ∉ l := mt (mem_orders.mp mem).mem_iff.mp new
    have undo {l order} (mem : l ∈ orders items) (h : order ∈ insertions x l) :
      order.erase x = l := by
      obtain ⟨a, b, rfl, rfl⟩ := mem_insertions.mp h
      rw [erase_append_right _ (by grind [absent mem]), erase_cons_head]
    refine pairwise_flatMap.mpr ⟨fun l mem => nodup_insertions (absent mem),
      (ih rest).imp_of_mem fun one two differ _ h _ h' same => ?_⟩
    exact differ (by rw [← undo one h, ← undo two h', same])

/-- A map with an inverse only changes the order of a list that it maps into itself. -/
theorem perm_map_of_inverse {α : Type} {l : List α} {to back : α → α} (distinct : l.Nodup)
    (inverse : ∀ a ∈ l, to a ∈ l ∧ back a ∈ l ∧ back (to a) = a ∧ to (back a) = a) :
    (l.map to).Perm l :=
  (perm_ext_iff_of_nodup (pairwise_map.mpr (distinct.imp_of_mem (by grind))) distinct).mpr fun a =>
    ⟨by grind, fun mem => mem_map.mpr ⟨back a, by grind⟩⟩

/-- A rearrangement that undoes itself leaves a sum over all orders as it is. -/
theorem sum_orders_involution (distinct : items.Nodup) (f : List Nat → Nat)
    (turn : List Nat → List Nat) (same : ∀ l, (turn l).Perm l)
    (undoes : ∀ l ∈ orders items, turn (turn l) = l) :
    ((orders items).map fun l => f (turn l)).sum = ((orders items).map f).sum := by
  have closed {l} (mem : l ∈ orders items) := mem_orders.mpr ((same l).trans (mem_orders.mp mem))
  have := perm_map_of_inverse (nodup_orders distinct) fun l mem =>
    ⟨closed mem, closed mem, undoes l mem, undoes l mem⟩
  simpa [Function.comp_def] using (this.map f).sum_nat

/-- The items that are larger than all before them. -/
def records : List Nat → List Nat
  | [] => []
  | x :: rest => x :: (records rest).filter (x < ·)

theorem records_subset (h : x ∈ records l) : x ∈ l := by
  induction l <;> grind [records]

theorem records_concat :
    records (l ++ [x]) = records l ∨ records (l ++ [x]) = records l ++ [x] := by
  induction l with
  | nil => simp [records]
  | cons y l ih => rcases ih with ih | ih <;> by_cases y < x <;> simp [records, *]

theorem length_insertions : (insertions x l).length = l.length + 1 := by
  induction l <;> simp [insertions, *]

/-- The smallest item is a record only in front. -/
theorem records_insertions (smallest : ∀ y ∈ l, x < y) :
    (insertions x l).map records = (x :: records l) :: replicate l.length (records l) := by
  induction l with
  | nil => rfl
  | cons y l ih =>
    have ih := congrArg (map fun r => y :: r.filter (y < ·)) (ih (by grind))
    have front : (records (y :: l)).filter (x < ·) = records (y :: l) :=
      filter_eq_self.mpr fun z mem => decide_eq_true (smallest z (records_subset mem))
    have : ¬y < x := Nat.lt_asymm (smallest y mem_cons_self)
    rw [insertions, map_cons, records, front]
    simpa [records, Function.comp_def, this, replicate_succ] using ih

theorem sum_records (rising : items.Pairwise (· < ·)) : 0 < (orders items).length ∧
    (((orders items).map fun l => (records l).length).sum : Nat) =
      (orders items).length * harmonic items.length := by
  induction items with
  | nil => simp [orders, records, harmonic]
  | cons x items ih =>
    obtain ⟨smallest, rest⟩ := pairwise_cons.mp rising
    obtain ⟨some, ih⟩ := ih rest
    have grows (ls : List (List Nat)) (all : ∀ l ∈ ls, l.Perm items) :
        (ls.flatMap (insertions x)).length = (items.length + 1) * ls.length ∧
        ((ls.flatMap (insertions x)).map fun l => (records l).length).sum =
          (items.length + 1) * (ls.map fun l => (records l).length).sum + ls.length := by
      clear ih some
      induction ls with
      | nil => simp
      | cons l ls ih =>
        obtain ⟨same, all⟩ := forall_mem_cons.mp all
        have one := congrArg (fun rs => (rs.map length).sum)
          (records_insertions (x := x) fun y mem => smallest y (same.mem_iff.mp mem))
        simp [Function.comp_def] at one
        simp only [flatMap_cons, map_append, sum_append, length_append, ih all, one,
          length_insertions, same.length_eq, map_cons, sum_cons, length_cons]
        clear ih all one smallest
        grind
    obtain ⟨length, sum⟩ := grows _ fun _ => mem_orders.mp
    rw [orders, length, sum]
    refine ⟨Nat.mul_pos (by omega) some, ?_⟩
    have := Rat.natCast_nonneg (a := items.length)
    simp only [Rat.natCast_add, Rat.natCast_mul, Rat.natCast_ofNat, ih, length_cons, harmonic]
    clear grows length sum ih smallest
    grind

theorem mean_uniform {α : Type} (items : List α) (f : α → Nat) :
    (uniform items).mean (f ·) = (items.map f).sum / items.length := by
  have (p : Rat) : mean (items.map fun a => (p, a)) (f ·) = p * (items.map f).sum := by
    induction items <;> simp [Rat.natCast_add] <;> grind
  rw [uniform, this]
  grind

theorem valid_uniform {α : Type} {items : List α} (some : 0 < items.length) :
    (uniform items).Valid := by
  have pos := Rat.natCast_pos.mpr some
  refine valid_iff.mpr ⟨fun x mem => ?_, ?_⟩
  · obtain ⟨_, _, rfl⟩ := mem_map.mp mem
    simpa [Rat.div_def] using Rat.le_of_lt (Rat.inv_pos.mpr pos)
  · have := mean_uniform items fun _ => 1
    simp [map_const'] at this
    grind

end Hustings
