import Hustings.Model.Ring
import Hustings.Lemmas.Walk

/-!
How many nodes can send the identities of all the peaks of Algorithm D.

A peak is a node that is larger than both its neighbours. Its identity is sent by no larger peak and
by no neighbour of one, and i such peaks have i + 1 neighbours at least. So the identities of m
peaks are sent m(n - m) + 1 times at most, which is largest for m = n/2.
-/

namespace Hustings.AlgorithmD

variable {n : Nat} (ring : Ring n)

/-- The MAX of node `j` after stage 1. It is the node's own identity exactly if it is a peak. -/
def firstMax (j : Fin n) : Nat :=
  max (max (ring.identity j) (ring.identity (neighbour j .left)))
    (ring.identity (neighbour j .right))

def Peak (j : Fin n) : Prop := firstMax ring j = ring.identity j

instance (j : Fin n) : Decidable (Peak ring j) := Nat.decEq ..

/-- The number of nodes that could send the identity of `j`. -/
def senders (j : Fin n) : Nat :=
  if Peak ring j then count (firstMax ring · ≤ ring.identity j) else 0

/-- The number of peaks that are larger than `j`. -/
def higherPeaks (j : Fin n) : Nat :=
  count fun k => Peak ring k ∧ ring.identity j < ring.identity k

theorem le_firstMax (j : Fin n) (side : Side) :
    ring.identity j ≤ firstMax ring j ∧ ring.identity (neighbour j side) ≤ firstMax ring j := by
  cases side <;> simp only [firstMax] <;> omega

variable {ring}

theorem Peak.apart {j : Fin n} (peak : Peak ring j) (two : 1 < n) :
    ¬Peak ring (neighbour j .left) := fun (other : _ = _) => by
  have peak : _ = _ := peak
  have := (le_firstMax ring j .left).2
  have back := (le_firstMax ring (neighbour j .left) Side.left.opposite).2
  rw [neighbour_back] at back
  exact walk_ne (i := j) (s := .left) Nat.one_pos two
    (ring.distinct (neighbour j .left) j (by omega))

/-- The higher peaks, the node to the right of each, and one more node all have a larger MAX. -/
theorem higherPeaks_block {j top : Fin n} (peak : Peak ring j) (highest : Peak ring top)
    (lt : ring.identity j < ring.identity top) :
    2 * higherPeaks ring j + 1 ≤ count (ring.identity j < firstMax ring ·) := by
  have two : 1 < n := by
    have : j.val ≠ top := fun same => by simp [Fin.ext same] at lt
    omega
  let higher (k : Fin n) : Prop := Peak ring k ∧ ring.identity j < ring.identity k
  have blocks (k side) (h : higher (neighbour k side)) : ring.identity j < firstMax ring k :=
    Nat.lt_of_lt_of_le h.2 (le_firstMax ring k side).2
  obtain ⟨extra, blocked, neither⟩ :
      ∃ k, ring.identity j < firstMax ring k ∧ ¬(higher k ∨ higher (neighbour k .left)) := by
    refine Classical.byContradiction fun none => ?_
    -- Otherwise every second node, all round the ring, would be a higher peak.
    have all := ring_induction (P := fun k => higher k ∨ higher (neighbour k .left)) .left
      (.inl ⟨highest, lt⟩) (fun k h => h.elim (fun h => Classical.byContradiction fun neither =>
        none ⟨_, blocks _ Side.left.opposite (by rwa [neighbour_back]), neither⟩) .inl) j
    exact all.elim (fun h => Nat.lt_irrefl _ h.2) fun h => peak.apart two h.1
  have shifted : count (fun k => higher (neighbour k .left)) = higherPeaks ring j :=
    total_walk (fun k => if decide (higher k) then 1 else 0) .left 1
  rw [Nat.two_mul, ← count_single extra]
  conv => lhs; lhs; rhs; rw [← shifted]
  simp only [higherPeaks, count, ← total_add, decide_eq_true_eq]
  refine total_le fun k => ?_
  have := blocks k .left
  have := (le_firstMax ring k .left).1
  have := fun peak : Peak ring k => peak.apart two
  clear shifted blocks
  grind

theorem total_higherPeaks :
    2 * (total fun j => if Peak ring j then higherPeaks ring j else 0) + count (Peak ring ·) =
      count (Peak ring ·) * count (Peak ring ·) := by
  let pair (j k : Fin n) :=
    if Peak ring j ∧ Peak ring k ∧ ring.identity j < ring.identity k then 1 else 0
  have rows j : (if Peak ring j then higherPeaks ring j else 0) = total (pair j) := by
    by_cases peak : Peak ring j <;> simp [pair, peak, higherPeaks, count, total_zero]
  rw [total_congr rows, Nat.two_mul]
  conv => lhs; lhs; rhs; rw [total_comm]
  rw [← total_if, count, ← total_add, ← total_add]
  refine total_congr fun j => ?_
  by_cases peak : Peak ring j
  · simp only [peak, decide_true, if_true]
    conv => lhs; rhs; rw [← count_single j]
    simp only [count, ← total_add]
    exact total_congr fun k => by have := ring.distinct j k; clear rows; grind
  · simp [pair, peak, total_zero]

theorem total_senders : total (senders ring) ≤ n * n / 4 + 1 := by
  obtain ⟨first, _⟩ := ring.started
  obtain ⟨top, _, largest⟩ := exists_largest ring.identity (P := fun _ => True) (i := first) trivial
  simp only [true_implies] at largest
  have highest : Peak ring top := by simp [Peak, firstMax, largest, Nat.max_eq_left]
  have each j : senders ring j + ((if Peak ring j then higherPeaks ring j else 0) +
      (if Peak ring j then higherPeaks ring j else 0) + if decide (Peak ring j) then 1 else 0) ≤
      (if decide (Peak ring j) then n else 0) + if j = top then 1 else 0 := by
    by_cases peak : Peak ring j <;> simp only [senders, peak, decide_true, if_true]
    · have all : count (firstMax ring · ≤ ring.identity j) +
          count (ring.identity j < firstMax ring ·) = n := by
        rw [count, count, ← total_add]
        exact (total_congr fun _ => by grind).trans ((total_const 1).trans (Nat.mul_one n))
      split
      next same =>
        have : higherPeaks ring j = 0 := count_eq_zero.mpr (by simp [same, largest])
        omega
      next other =>
        have := higherPeaks_block peak highest
          (Nat.lt_of_le_of_ne (largest j) (mt (ring.distinct _ _) other))
        omega
    · simp
  have sum := total_le each
  simp only [total_add, total_single, total_if _ n, total_if _ 1] at sum
  have pairs := total_higherPeaks (ring := ring)
  generalize count (Peak ring ·) = m at sum pairs
  have square : 4 * (m * n) ≤ n * n + 4 * (m * m) := by
    have := Int.sq_nonneg (n - 2 * m)
    clear sum pairs each largest
    grind
  omega

end Hustings.AlgorithmD
