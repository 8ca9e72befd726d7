import Hustings.Lemmas.Ring.Example
import Hustings.Lemmas.WorstD.Bound
import Hustings.Lemmas.WorstD.Runs

/-!
A ring on which Algorithm D meets its bound, such as 12, 5, 10, 3, 8, 1.

Every second node is a peak, and both the peaks and the nodes between them fall towards the right.
So the largest identity goes left, and all others go right until they reach the last seat. The
scheduler moves one identity at a time, the smallest first.
-/

namespace Hustings.AlgorithmD

open Ring

variable {n : Nat} {ring : Ring n} {c : Config n State Msg}

/-- The identity in seat `i`. -/
def zigzag (n i : Nat) : Nat := if i % 2 = 0 ∧ i + 1 < n then 2 * n - i else n - i

theorem walk_right (j : Fin n) {p : Nat} (lt : j + p < n) : (walk j .right p).val = j + p := by
  induction p with
  | zero => rfl
  | succ p ih => simp only [walk, neighbour, ih (by omega)]; split <;> omega

theorem left_val (j : Fin n) : j.val = 0 ∧ (neighbour j .left).val + 1 = n ∨
    (neighbour j .left).val + 1 = j := by
  simp only [neighbour]; split <;> omega

theorem right_val (j : Fin n) : j.val + 1 = n ∧ (neighbour j .right).val = 0 ∨
    (neighbour j .right).val = j + 1 := by
  simp only [neighbour]; split <;> omega

/-- Only the largest identity, and those of the peaks in seats 2, 4, ..., 2m, have yet to move. -/
structure Waiting (ring : Ring n) (m : Nat) (c : Config n State Msg) : Prop where
  reached : algorithmD.Reaches ring c
  node : ∀ j : Fin n, ∃ max, c.node j = .electing max ∧ max ≤ 2 * n ∧
    (j + 1 < n → max + 2 * min (j.val / 2) (m + 1) ≤ 2 * n)
  rightwards : ∀ j : Fin n, j + 1 < n → c.inbox j .left =
    if j.val % 2 = 1 ∧ 3 ≤ j.val ∧ j.val ≤ 2 * m + 1 then [.elect (2 * n + 1 - j)] else []
  leftwards : ∀ j : Fin n, c.inbox j .right = if j + 1 = n then [.elect (2 * n)] else []
  sent : n * n / 4 + n + 2 + m * (m + 3) ≤ c.sent + m * n

variable (seats : ∀ j, ring.identity j = zigzag n j)

include seats

theorem zigzag_shape (three : 3 ≤ n) (j : Fin n) :
    (Peak ring j ↔ j.val % 2 = 0 ∧ j + 1 < n) ∧ firstMax ring j ≤ 2 * n ∧
    (j + 1 < n → firstMax ring j + 2 * (j.val / 2) = 2 * n) ∧
    (j.val % 2 = 0 → j + 1 < n → (downhill ring j = .left ↔ j.val = 0)) := by
  have high (i : Fin n) (h : i.val % 2 = 0 ∧ i + 1 < n) : ring.identity i + i = 2 * n := by
    rw [seats, zigzag, if_pos h]; omega
  have low (i : Fin n) (h : ¬(i.val % 2 = 0 ∧ i + 1 < n)) : ring.identity i + i = n := by
    rw [seats, zigzag, if_neg h]; omega
  have most (i : Fin n) : ring.identity i + i ≤ 2 * n :=
    (Classical.em _).elim (fun h => Nat.le_of_eq (high i h)) fun h => by rw [low i h]; omega
  have left := left_val j
  have right := right_val j
  simp only [Peak, firstMax, downhill, ite_eq_left_iff, reduceCtorEq, imp_false, Classical.not_not]
  generalize neighbour j .left = l, neighbour j .right = r at left right
  by_cases peak : j.val % 2 = 0 ∧ j + 1 < n
  · have := high j peak
    have := low l (by omega)
    have := low r (by omega)
    rw [Nat.max_eq_left (b := ring.identity l) (by omega), Nat.max_eq_left (by omega)]
    exact ⟨iff_of_true rfl peak, by omega, by omega, by omega⟩
  have := low j peak
  by_cases last : j + 1 = n
  · have := high r (by omega)
    have := most l
    rw [Nat.max_eq_right (by omega)]
    exact ⟨iff_of_false (by omega) peak, by omega, by omega, by omega⟩
  · have := high l (by omega)
    have := most r
    rw [Nat.max_eq_right (b := ring.identity l) (by omega), Nat.max_eq_left (by omega)]
    exact ⟨iff_of_false (by omega) peak, by omega, by omega, by omega⟩

theorem waiting_first (three : 3 ≤ n) (all : ∀ i, ring.initiator i) :
    ∃ c, Waiting ring ((n - 3) / 2) c := by
  obtain ⟨c, reached, node, sent, inbox⟩ := stage_one all
  have shape := zigzag_shape seats three
  refine ⟨c, reached, fun j => ⟨_, node j, (shape j).2.1, fun lt => ?_⟩, fun j lt => ?_,
    fun j => ?_, ?_⟩
  · have := (shape j).2.2.1 lt
    omega
  · obtain ⟨peak, _, value, way⟩ := shape (neighbour j .left)
    have := left_val j
    have right (s : Side) : s = Side.left.opposite ↔ ¬s = .left := by
      cases s <;> simp [Side.opposite]
    simp only [inbox, peak, right]
    clear inbox shape node sent seats peak right all
    grind
  · obtain ⟨peak, _, value, way⟩ := shape (neighbour j .right)
    have := right_val j
    simp only [inbox, peak, show Side.right.opposite = .left from rfl]
    clear inbox shape node sent seats peak all
    grind
  · have evens (k s : Nat) :
        count (fun i : Fin k => (i.val + s) % 2 = 0 ∧ i + 1 < k) = (k - s % 2) / 2 := by
      induction k generalizing s with
      | zero => simp [count, total]
      | succ k ih =>
        have rest := ih (1 + s)
        simp only [count, decide_eq_true_eq, ← Nat.add_assoc] at rest
        simp only [count, total, Fin.val_succ, Fin.val_zero, Nat.add_lt_add_iff_right,
          decide_eq_true_eq, rest]
        split <;> omega
    have peaks : count (Peak ring ·) = n / 2 := by simpa [(shape _).1] using evens n 0
    rw [sent, peaks]
    clear inbox shape node sent seats peaks evens all reached
    obtain ⟨m, rfl | rfl⟩ : ∃ m, n = 2 * m + 3 ∨ n = 2 * m + 4 := ⟨(n - 3) / 2, by omega⟩
    · rw [show (2 * m + 3 - 3) / 2 = m by omega]; grind
    · rw [show (2 * m + 4 - 3) / 2 = m by omega]; grind

/-- The peak in seat 2m + 2 has its identity passed on up to the last seat. -/
theorem Waiting.next {m : Nat} (h : Waiting ring (m + 1) c) (room : 2 * m + 5 ≤ n) :
    ∃ next, Waiting ring m next := by
  obtain ⟨home, seat⟩ : ∃ home : Fin n, home.val = 2 * m + 2 := ⟨⟨2 * m + 2, by omega⟩, rfl⟩
  have far p (le : p ≤ n - 2 * m - 4 + 1) := walk_right home (p := p) (by omega)
  obtain ⟨next, reached, sent, nodes, inboxes⟩ := travels (v := 2 * n - 2 * m - 2) (way := .right)
    (j := home) (n - 2 * m - 4) h.reached (by omega)
    (by
      have := far 1 (by omega)
      exact (h.rightwards _ (by omega)).trans (by rw [if_pos (by omega)]; congr 2; omega))
    (fun p _ _ => by
      have := far p (by omega)
      exact (h.rightwards _ (by omega)).trans (if_neg (by omega)))
    fun p _ _ => by
      have := far p (by omega)
      obtain ⟨max, state, _, _⟩ := h.node (walk home .right p)
      exact ⟨by rw [seats, zigzag]; split <;> omega, max, by omega, state⟩
  simp only [Fin.ext_iff, far 1 (by omega), far _ (Nat.le_refl _), Side.opposite] at inboxes
  refine ⟨next, reached, fun j => ?_, fun j lt => ?_, fun j => ?_, ?_⟩
  · obtain ⟨max, state, _, _⟩ := h.node j
    rcases nodes j with same | same
    · exact ⟨max, same.trans state, by omega⟩
    · exact ⟨_, same, by omega⟩
  · rw [inboxes j .left (by omega), h.rightwards j lt]
    clear inboxes nodes far seats
    grind
  · simpa [h.leftwards] using inboxes j .right (by simp)
  · have := h.sent
    clear inboxes nodes far seats
    grind

/-- The largest identity goes round, and then the inauguration. -/
theorem Waiting.ends (h : Waiting ring 0 c) (three : 3 ≤ n) : ∃ last, algorithmD.Reaches ring last ∧
    algorithmD.AtEnd ring last ∧ n * n / 4 + 3 * n + 1 ≤ last.sent := by
  obtain ⟨top, seat⟩ : ∃ top : Fin n, top.val = 0 := ⟨⟨0, by omega⟩, rfl⟩
  have last : (walk top .left 1).val + 1 = n := by have := left_val top; simp only [walk]; omega
  have largest : 2 * n = ring.identity top := by rw [seats, zigzag]; split <;> omega
  obtain ⟨next, reached, sent, nodes, _⟩ := travels (v := 2 * n) (way := .left) (j := top) (n - 1)
    h.reached (by omega) ((h.leftwards _).trans (if_pos last))
    (fun p _ _ => (h.leftwards _).trans (if_neg fun same => by
      have := walk_inj (i := top) (s := .left) (a := p) (b := 1) (by omega) (by omega)
        (Fin.ext (by omega))
      omega))
    fun p pos _ => ⟨largest ▸ fun same => walk_ne pos (by omega) (ring.distinct _ _ same.symm),
      (h.node _).imp fun _ h => ⟨h.2.1, h.1⟩⟩
  obtain ⟨last, reached, over, _⟩ := inaugurates reached fun j =>
    (nodes j).elim (fun same => (h.node j).imp fun _ h => same.trans h.1) (⟨_, ·⟩)
  exact ⟨last, reached, over, by have := h.sent; omega⟩

theorem zigzag_run (three : 3 ≤ n) (all : ∀ i, ring.initiator i) :
    ∃ c, algorithmD.Reaches ring c ∧ algorithmD.AtEnd ring c ∧ c.sent = n * n / 4 + 3 * n + 1 := by
  have moved m (room : 2 * m + 3 ≤ n) (h : ∃ c, Waiting ring m c) : ∃ c, Waiting ring 0 c := by
    induction m with
    | zero => exact h
    | succ m ih => exact ih (by omega) (h.elim fun _ h => h.next seats room)
  obtain ⟨_, h⟩ := moved _ (by omega) (waiting_first seats three all)
  obtain ⟨c, reached, over, least⟩ := h.ends seats three
  exact ⟨c, reached, over, Nat.le_antisymm (sent_le reached) least⟩

omit seats in
theorem worst_case (pos : 0 < n) :
    ∃ order, order.length = n ∧ algorithmD.CanSend order (n * n / 4 + 3 * n + 1) := by
  obtain rfl | rfl | three : n = 1 ∨ n = 2 ∨ 3 ≤ n := by omega
  · exact ⟨[1], rfl, Algorithm.canSend_rightwards 4 (by decide) (by decide) (by decide +kernel)⟩
  · exact ⟨[2, 1], rfl, Algorithm.canSend_rightwards 8 (by decide) (by decide) (by decide +kernel)⟩
  have size : ((List.range n).map (zigzag n)).length = n := by simp
  have distinct : ((List.range n).map (zigzag n)).Nodup :=
    List.pairwise_map.mpr (List.pairwise_lt_range.imp_of_mem (by grind [zigzag]))
  refine ⟨_, size, ofOrder distinct (by omega), rfl, fun _ => rfl, ?_⟩
  exact (zigzag_run (by simp [ofOrder]) (by omega) fun _ => rfl).imp fun _ h =>
    ⟨h.1, h.2.1, h.2.2.trans (by rw [size])⟩

end Hustings.AlgorithmD
