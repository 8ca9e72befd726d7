import Hustings.Model.Ring
import Hustings.Lemmas.Seats

/-! What a step of a ring consists of, whatever the algorithm. -/

namespace Hustings.Ring

variable {n : Nat} {State Msg : Type} {A : Algorithm State Msg} {ring : Ring n}
  {c next : Config n State Msg}

@[simp] theorem towards_nil (side : Side) : towards side ([] : List (Side × Msg)) = [] := rfl

@[simp] theorem towards_cons (side : Side) (x : Side × Msg) (l) :
    towards side (x :: l) = if x.1 = side then x.2 :: towards side l else towards side l := by
  grind [towards]

@[simp] theorem mem_towards {side : Side} {msg : Msg} {l} :
    msg ∈ towards side l ↔ (side, msg) ∈ l := by
  simp [towards]

/-- Node `j` takes `got` (one message, or none for a coin) from its channels, and reacts. -/
structure Turn (c : Config n State Msg) (j : Fin n) (got : List (Side × Msg))
    (r : Reaction State Msg) (next : Config n State Msg) : Prop where
  node : ∀ i, next.node i = if i = j then r.1 else c.node i
  inbox : ∀ i side, ∃ rest, c.inbox i side = (if i = j then towards side got else []) ++ rest ∧
    next.inbox i side = rest ++ if neighbour i side = j then towards side.opposite r.2 else []
  sent : next.sent = c.sent + r.2.length

theorem Algorithm.step_cases {event} (h : A.step ring c event = some next) :
    (∃ j toss falls, A.onCoin (ring.identity j) (c.node j) = some toss ∧
      Turn c j [] (toss falls) next) ∨
    ∃ j source msg, A.onCoin (ring.identity j) (c.node j) = none ∧ msg ∈ c.inbox j source ∧
      Turn c j [(source, msg)] (A.onMsg (ring.identity j) (c.node j) source msg) next := by
  cases event with
  | coin j falls =>
    obtain ⟨toss, pending, rfl⟩ := Option.map_eq_some_iff.mp h
    exact .inl ⟨j, toss, falls, pending, fun _ => rfl,
      fun i side => ⟨c.inbox i side, by simp, rfl⟩, rfl⟩
  | deliver j source =>
    simp only [step] at h
    split at h <;> cases h
    next msg _ none head =>
    refine .inr ⟨j, source, msg, none, by simp [head], fun _ => rfl,
      fun i side => ⟨(c.take j source).inbox i side, ?_, rfl⟩, rfl⟩
    simp only [Config.take, towards_cons, towards_nil]
    grind

theorem Algorithm.AtEnd.no_coin (h : A.AtEnd ring c) (j : Fin n) :
    A.onCoin (ring.identity j) (c.node j) = none := by
  simpa [step] using h (.coin j .left)

theorem Algorithm.AtEnd.empty (h : A.AtEnd ring c) (j : Fin n) (source : Side) :
    c.inbox j source = [] := by
  have := h (.deliver j source)
  cases head : c.inbox j source <;> simp_all [step, h.no_coin j]

/-- Every step lowers `measure`. -/
def Algorithm.Descends (A : Algorithm State Msg) (ring : Ring n)
    (measure : Config n State Msg → Nat) : Prop :=
  ∀ c event next, A.Reaches ring c → A.step ring c event = some next → measure next < measure c

theorem Algorithm.Descends.not_endless {measure} (h : A.Descends ring measure) (run) :
    ¬A.Endless ring run := by
  rintro ⟨start, steps⟩
  have bound t : A.Reaches ring (run t) ∧ measure (run t) + t ≤ measure (run 0) := by
    induction t with
    | zero => exact ⟨start ▸ .initial, Nat.le_refl _⟩
    | succ t ih =>
      obtain ⟨event, step⟩ := steps t
      exact ⟨ih.1.step step, by have := h _ _ _ ih.1 step; omega⟩
  have := (bound (measure (run 0) + 1)).2
  omega

/-- A run can go on to an end, and what no step lowers is no lower there. -/
theorem Algorithm.Descends.ends_above {measure} (h : A.Descends ring measure)
    {f : Config n State Msg → Nat} (rises : ∀ c event next, A.step ring c event = some next →
      f c ≤ f next) {c : Config n State Msg} (reached : A.Reaches ring c) :
    ∃ last, A.Reaches ring last ∧ A.AtEnd ring last ∧ f c ≤ f last := by
  by_cases over : A.AtEnd ring c
  · exact ⟨c, reached, over, Nat.le_refl _⟩
  · obtain ⟨event, possible⟩ := Classical.not_forall.mp over
    obtain ⟨next, step⟩ := Option.ne_none_iff_exists'.mp possible
    have := h _ _ _ reached step
    obtain ⟨last, reached, over, le⟩ := h.ends_above rises (reached.step step)
    exact ⟨last, reached, over, Nat.le_trans (rises _ _ _ step) le⟩
termination_by measure c

theorem Algorithm.Descends.ends {measure} (h : A.Descends ring measure)
    (reached : A.Reaches ring c) : ∃ last, A.Reaches ring last ∧ A.AtEnd ring last := by
  simpa using h.ends_above (f := fun _ => 0) (by simp) reached

end Hustings.Ring
