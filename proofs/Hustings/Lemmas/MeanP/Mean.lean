import Hustings.Lemmas.MeanP.Growth
import Hustings.Lemmas.MeanP.Run
import Hustings.Lemmas.Probability.Records
import Hustings.Lemmas.Ring.Example

/-!
The mean number of messages of Algorithm P under the unit schedule.

Whether an identity makes a given hop is one condition on each record that it sees from home. The
coins are independent, and so are the records of a random order, so the chance is a product.
-/

namespace Hustings.AlgorithmP

open List Ring Distribution Classical

variable {n : Nat} {ring : Ring n} {coins : Fin n → Side} {home : Fin n} {way : Side} {k : Nat}

theorem valid_coin : (uniform [Side.left, .right]).Valid := valid_uniform (by decide)

theorem valid_fairCoins : (fairCoins n).Valid := valid_independent fun _ => valid_coin

/-- A record `p` hops from home, whose coin `falls` so, lets the identity be sent at pip `k`. -/
def Allows (way : Side) (k p : Nat) (falls : Side) : Prop :=
  (p = 0 ∨ k < p) ∧ (p ≤ 2 * k → falls = way)

/-- The chance of that, over its coin. -/
def allowance (k p : Nat) : Rat :=
  if p = 0 then 1 / 2 else if p ≤ k then 0 else if p ≤ 2 * k then 1 / 2 else 1

theorem sent_iff (lt : k < n) : Sent ring coins home way k ↔
    ∀ p < n, Record ring home way p → Allows way k p (coins (walk home way p)) := by
  refine ⟨fun h p _ record => ⟨?_, (h.unopposed p · record)⟩,
    fun h => ⟨fun p => ?_, fun p le record => (h p record.lt record).2 le⟩⟩
  · refine Classical.byContradiction fun near => ?_
    exact Nat.lt_asymm (record 0 (by omega)) (h.largest p (by omega) (by omega))
  induction p using Nat.strongRecOn with | _ p ih =>
  refine fun pos le => Nat.lt_of_not_le fun larger => ?_
  have differ := mt (ring.distinct (walk home way p) home) (walk_ne pos (by omega))
  have := (h p (by omega) fun q before => by
    cases q with
    | zero => rw [walk_zero]; omega
    | succ q => have := ih _ before q.succ_pos (by omega); omega).1
  omega

theorem chance_sent (lt : k < n) :
    ((fairCoins n).mean fun coins => if Sent ring coins home way k then 1 else 0) =
      recordProduct (allowance k) (fun p => ring.identity (walk home way p)) n := by
  have factors coins : (if Sent ring coins home way k then 1 else 0) = ((range n).map fun p =>
      if Record ring home way p → Allows way k p (coins (walk home way p)) then (1 : Rat)
      else 0).prod := by
    rw [prod_range_ite, sent_iff lt]
    congr
  simp only [factors]
  rw [fairCoins, mean_independent_prod valid_coin (walk home way)
    (fun p falls => if Record ring home way p → Allows way k p falls then 1 else 0)]
  · refine congrArg prod (map_congr_left fun p _ => ?_)
    by_cases record : Record ring home way p
    · rw [if_pos (c := ∀ q < p, _) record]
      simp only [record, Allows, allowance, mean_uniform_rat]
      cases way <;> simp <;> grind
    · rw [if_neg (c := ∀ q < p, _) record]
      simpa [record] using valid_coin.mean_const 1
  · exact pairwise_lt_range.imp_of_mem fun one two lt same =>
      Nat.ne_of_gt lt (walk_inj (mem_range.mp two) (mem_range.mp one) same)

theorem prod_allowance (lt : k < n) :
    ((range n).map fun p : Nat => (allowance k p + p) / (p + 1)).prod =
      hopChance n (k + 1) / 2 := by
  have near m (le : m ≤ k) :
      ((range (m + 1)).map fun p : Nat => (allowance k p + p) / (p + 1)).prod =
        1 / (m + 1) / 2 := by
    induction m with
    | zero => simp [allowance]; decide +kernel
    | succ m ih =>
      rw [prod_range_succ, ih (by omega), allowance, if_neg (by omega), if_pos le]
      have := Rat.natCast_nonneg (a := m)
      simp only [Rat.natCast_add, Rat.natCast_ofNat]
      clear ih
      grind
  induction lt with
  | refl =>
    rw [near k (Nat.le_refl k), hopChance, Nat.min_eq_right (by omega)]
    simp [Rat.natCast_add]
  | @step m le ih =>
    have le : k + 1 ≤ m := le
    have nonneg := Rat.natCast_nonneg (a := m)
    rw [prod_range_succ, ih, allowance, if_neg (by omega), if_neg (by omega), hopChance, hopChance]
    clear ih near
    generalize 1 / ((k + 1 : Nat) : Rat) = first
    split
    · rw [Nat.min_eq_right (by omega), Nat.min_eq_right (by omega), survival_succ le]
      grind
    · rw [Nat.min_eq_left (by omega), Nat.min_eq_left (by omega)]
      grind

/-- `rings order` is a ring with those identities, for each order of 1 to n. -/
def Seated (rings : List Nat → Ring n) : Prop :=
  ∀ order ∈ orders (oneTo n), ofFn (rings order).identity = order

theorem mean_orders_congr {f g : List Nat → Rat}
    (same : ∀ order ∈ orders (oneTo n), f order = g order) :
    (uniform (orders (oneTo n))).mean f = (uniform (orders (oneTo n))).mean g := by
  rw [mean_uniform_rat, mean_uniform_rat, map_congr_left same]

theorem mean_traffic {rings : List Nat → Ring n} (seated : Seated rings) (way : Side) (lt : k < n) :
    ((uniform (orders (oneTo n))).mean fun order =>
      (fairCoins n).mean fun coins => traffic (rings order) coins way k) =
      n * (hopChance n (k + 1) / 2) := by
  have both (f : List Nat → (Fin n → Side) → Rat) :
      ((uniform (orders (oneTo n))).mean fun order => (fairCoins n).mean (f order)) =
      ((uniform (orders (oneTo n))).andThen fun order => (fairCoins n).andThen fun coins =>
        certain (order, coins)).mean fun x => f x.1 x.2 := by simp
  rw [both]
  refine mean_total fun home => ?_
  simp only [mean_andThen, mean_certain, apply_ite (Nat.cast : Nat → Rat), Rat.natCast_ofNat,
    chance_sent lt]
  rw [← prod_allowance lt, ← mean_recordProduct (items := oneTo n) _ nodup_range' length_range',
    ← mean_reseat (items := oneTo n) (to := fun p => walk home way p)
      (back := fun j => ⟨_, hops_lt home j way⟩)
      (fun p => Fin.ext (hops_walk home way p.isLt)) (walk_hops home · way) nodup_range'
      length_range' fun l => recordProduct (allowance k) (l.getD · 0) n]
  refine mean_orders_congr fun order mem => recordProduct_congr fun p lt => ?_
  rw [getD_reseat _ _ ⟨p, lt⟩]
  conv => rhs; rw [← seated order mem]
  simp

theorem mean_allTraffic {rings : List Nat → Ring n} (seated : Seated rings) (le : k ≤ n) :
    ((uniform (orders (oneTo n))).mean fun order =>
      (fairCoins n).mean fun coins => allTraffic (rings order) coins k) =
      n * ((oneTo k).map (hopChance n)).sum := by
  induction k with
  | zero => simp [allTraffic, mean_zero, show oneTo 0 = [] from rfl]
  | succ k ih =>
    have step (ring : Ring n) coins : allTraffic ring coins (k + 1) =
        allTraffic ring coins k + (traffic ring coins .left k + traffic ring coins .right k) := by
      simp [allTraffic, range_succ]
    simp only [step, Rat.natCast_add, mean_add, ih (by omega), mean_traffic seated _ le,
      sum_oneTo_succ]
    clear step ih
    grind

theorem unitSends_some {order} (pos : 0 < n) (mem : order ∈ orders (oneTo n))
    (coins : Fin n → Side) : ∃ messages, algorithmP.UnitSends largerFirst order coins messages := by
  have same := mem_orders.mp mem
  obtain rfl : order.length = n := same.length_eq.trans length_range'
  let ring := Ring.ofOrder (same.nodup_iff.mpr nodup_range') pos
  obtain ⟨c, run, over, _⟩ := unit_run (ring := ring) coins fun _ => rfl
  exact ⟨_, ring, ofFn_getElem, fun _ => rfl, _, c, run, over, rfl⟩

theorem unitSends_eq {order messages} (h : algorithmP.UnitSends largerFirst order coins messages)
    (seats : ofFn ring.identity = order) : messages = allTraffic ring coins n + n := by
  obtain ⟨other, rfl, all, _, _, run, over, rfl⟩ := h
  obtain ⟨_, run', over', sent⟩ := unit_run coins all
  have same : ring.identity = other.identity :=
    funext fun i => by simpa using congrArg (·[i.val]?) seats
  have sends home way k : Sent other coins home way k ↔ Sent ring coins home way k := by
    constructor <;> rintro ⟨largest, unopposed⟩ <;> constructor <;> simp_all [Record]
  rw [Algorithm.unitRun_end_unique run run' over over', sent]
  simp only [allTraffic, traffic, sends]

theorem mean_messages (messages : List Nat → (Fin n → Side) → Nat)
    (runs : ∀ order ∈ orders (oneTo n), ∀ coins,
      algorithmP.UnitSends largerFirst order coins (messages order coins)) :
    ((uniform (orders (oneTo n))).mean fun order => (fairCoins n).mean (messages order ·)) =
      meanFormula n := by
  have rings order : ∃ ring : Ring n, order ∈ orders (oneTo n) → ofFn ring.identity = order := by
    by_cases mem : order ∈ orders (oneTo n)
    · exact (runs order mem fun _ => .left).imp fun _ h _ => h.1
    · exact (runs _ (mem_orders.mpr (.refl _)) fun _ => .left).imp fun _ _ => mem.elim
  obtain ⟨rings, seated⟩ := Classical.skolem.mp rings
  have valid : (uniform (orders (oneTo n))).Valid :=
    valid_uniform (sum_records pairwise_lt_range').1
  rw [mean_orders_congr fun order mem => mean_congr
    (g := fun coins => (allTraffic (rings order) coins n + n : Nat))
    fun x _ => congrArg _ (unitSends_eq (runs order mem x.2) (seated order mem))]
  simp only [Rat.natCast_add, mean_add, mean_allTraffic seated (Nat.le_refl n),
    valid_fairCoins.mean_const, valid.mean_const]
  exact Rat.add_comm ..

end Hustings.AlgorithmP
