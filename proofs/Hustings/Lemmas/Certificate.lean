import Hustings.Checker.Check
import Std.Data.HashSet.Lemmas

/-!
The checker is sound. Either kind of cover is an inductive invariant. For boxes the checker shows that
each box is `Closed`, and a swap that keeps the table keeps a region closed.
-/

namespace Hustings.Table

theorem mem_of_index {α β : Type} [BEq α] [LawfulBEq α] [Hashable α] {pairs : List (α × β)} {key value}
    (found : (index pairs)[key]? = some value) : (key, value) ∈ pairs := by
  suffices ∀ map : Std.HashMap α β,
      (pairs.foldl (fun map pair => map.insert pair.1 pair.2) map)[key]? = some value →
        (key, value) ∈ pairs ∨ map[key]? = some value by simpa using this ∅ found
  clear found
  induction pairs with
  | nil => simp
  | cons pair rest ih =>
    intro map found
    have := ih _ found
    grind

theorem all_zipIdx {α : Type} {items : List α} {test : α × Nat → Bool} :
    items.zipIdx.all test = true ↔ ∀ place item, items[place]? = some item → test (item, place) := by
  simp only [List.all_eq_true, Prod.forall, List.mem_zipIdx_iff_getElem?]
  exact forall_comm

variable {network : Network} {rows : List Row} {behaviour : Behaviour} {boxes : List Box}
  {swaps : List Swap} {steps : Nat} {world : World}

theorem states_sound {states} (checked : checkStates network (index rows) states)
    (describes : ∀ state input moves, ((state, input), moves) ∈ rows → behaviour state input = moves)
    (reaches : network.Reaches behaviour steps world) : ∃ least ≤ steps, (world, least) ∈ states := by
  simp only [checkStates, Bool.and_eq_true, beq_iff_eq] at checked
  induction reaches with
  | start => exact ⟨0, Nat.le_refl _, mem_of_index checked.1⟩
  | @step steps world _ _ _ _ _ _ goesOn seated offered moved after ih =>
    obtain ⟨least, le, listed⟩ := ih
    have goesOn : network.goesOn least world := by
      simp only [Network.goesOn, Bool.and_eq_true] at goesOn ⊢
      refine ⟨?_, goesOn.2⟩
      have := goesOn.1
      simp only [Option.all_eq_true, decide_eq_true_eq] at this ⊢
      exact fun most is => Nat.lt_of_le_of_lt le (this most is)
    have closed := List.all_eq_true.1 checked.2 _ listed
    simp only [goesOn, Bool.not_true, Bool.false_or, all_zipIdx] at closed
    simp only [List.all_eq_true, Option.any_eq_true, Option.all_eq_true, decide_eq_true_eq] at closed
    obtain ⟨moves, row, closed⟩ := closed _ _ seated _ offered
    obtain ⟨further, found, near⟩ := closed _ (describes _ _ _ (mem_of_index row) ▸ moved) _ after
    exact ⟨further, by omega, mem_of_index found⟩

/-- The `target` has all that a move makes of the states of a region. -/
def Leads (region : Region) (seat : Nat) (move : Move) (left : List Nat) (target : Region) : Prop :=
  (∀ other state, other ≠ seat → region.has other state → target.has other state) ∧
    (∀ message, region.sent message → target.sent message) ∧ target.has seat move.target ∧
    (∀ message ∈ move.sends, target.sent message) ∧ left.Sublist target.budget

/-- The table has every row that the region needs, and each move leads into a listed region. -/
def Closed (network : Network) (rows : List Row) (listed : Region → Prop) (region : Region) : Prop :=
  ∀ seat state (input : Option Nat), region.has seat state →
    (∀ message, input = some message →
      region.sent message ∧ network.receivers[message]? = some seat) →
    ∃ moves, ((state, input), moves) ∈ rows ∧ ∀ move ∈ moves, ∀ left,
      spend move.faults region.budget = some left →
        ∃ target, listed target ∧ Leads region seat move left target

theorem hashed_eq : Box.hashed = Box.region := by
  funext box
  simp only [Box.hashed, Box.region, Region.mk.injEq, true_and, and_true]
  funext message
  exact Std.HashSet.contains_ofList

theorem hint_listed {hint : Hint} {region}
    (found : hint.region (boxes.map Box.hashed).toArray swaps = some region) :
    Listed boxes swaps region := by
  simp only [Hint.region, hashed_eq, List.getElem?_toArray, List.getElem?_map,
    Option.map_eq_some_iff] at found
  obtain ⟨_, ⟨box, is, rfl⟩, rfl⟩ := found
  induction hint.swaps with
  | nil => exact .box (List.mem_of_getElem? is)
  | cons number rest ih =>
    rw [List.foldr_cons]
    cases is : swaps[number]? with
    | none => exact ih
    | some swap => exact .preimage ih (List.mem_of_getElem? is)

theorem box_closed {box find} (mem : box ∈ boxes)
    (finds : ∀ hint region, find hint = some region → Listed boxes swaps region)
    (checked : checkBox network (index rows) find box) :
    Closed network rows (Listed boxes swaps) box.region := by
  intro seat state input has arrives
  simp only [Box.region, Option.any_eq_true, List.contains_iff_mem] at has arrives
  obtain ⟨states, seated, has⟩ := has
  have checked := all_zipIdx.1 checked _ _ seated
  simp only [List.all_eq_true, Option.any_eq_true, Option.all_eq_true, List.any_eq_true,
    Bool.and_eq_true, List.isSublist_iff_sublist] at checked
  obtain ⟨moves, row, checked⟩ := checked state has input (by cases input <;> simp_all)
  refine ⟨moves, mem_of_index row, fun move moved left spent => ?_⟩
  obtain ⟨target, among, ⟨lands, sends⟩, budget⟩ := checked move moved left spent
  simp only [List.mem_filter, keepsOthers, Bool.and_eq_true, all_zipIdx] at among
  obtain ⟨among, messages, others⟩ := among
  refine ⟨target, ?_, fun other state differs has => ?_, ?_, lands, sends, budget⟩
  · simp only [List.mem_cons, List.mem_filterMap, hashed_eq] at among
    obtain rfl | ⟨hint, _, found⟩ := among
    · exact .box mem
    · exact finds _ _ found
  · simp only [Box.region, Option.any_eq_true, List.contains_iff_mem] at has
    obtain ⟨states, seated, has⟩ := has
    have := others _ _ seated
    simp only [Bool.or_eq_true, beq_iff_eq, differs, false_or, List.all_eq_true] at this
    exact this _ has
  · simpa [Box.region] using messages

theorem image_image {images} (checked : isInvolution images) (number : Nat) :
    image images (image images number) = number := by
  by_cases within : number < images.size
  · simpa using List.all_eq_true.1 checked number (List.mem_range.2 within)
  · simp [image, Array.getElem?_eq_none (Nat.le_of_not_lt within)]

theorem preimage_closed {swap region} (mem : swap ∈ swaps)
    (checked : checkSwap network (index rows) rows swap)
    (closed : Closed network rows (Listed boxes swaps) region) :
    Closed network rows (Listed boxes swaps) (region.preimage swap) := by
  simp only [checkSwap, Bool.and_eq_true, all_zipIdx] at checked
  obtain ⟨⟨⟨⟨seats, states⟩, messages⟩, wiring⟩, table⟩ := checked
  intro seat state input has arrives
  obtain ⟨images, row, closed⟩ := closed _ _ (input.map (image swap.messages)) has (by
    intro _ is
    obtain ⟨message, rfl, rfl⟩ := Option.map_eq_some_iff.1 is
    obtain ⟨sent, receiver⟩ := arrives message rfl
    exact ⟨sent, by simpa using wiring message seat (by simpa using receiver)⟩)
  have table := List.all_eq_true.1 table _ row
  have back : (input.map (image swap.messages)).map (image swap.messages) = input := by
    cases input <;> simp [image_image messages]
  simp only [image_image states, back, Option.any_eq_true, List.all_eq_true, List.any_eq_true,
    Bool.and_eq_true, beq_iff_eq, List.contains_iff_mem] at table
  obtain ⟨moves, row, table⟩ := table
  refine ⟨moves, mem_of_index row, fun move moved left spent => ?_⟩
  obtain ⟨other, among, ⟨sameTarget, sameFaults⟩, sameSends⟩ := table move moved
  obtain ⟨target, listed, others, kept, lands, sends, budget⟩ :=
    closed other among left (sameFaults ▸ spent)
  refine ⟨target.preimage swap, .preimage listed mem, fun _ _ differs has => others _ _ ?_ has,
    fun _ => kept _, ?_, fun _ mem => sends _ (sameSends _ mem), budget⟩
  · exact fun same => differs (by simpa [image_image seats] using congrArg (image swap.seats) same)
  · rwa [sameTarget] at lands

theorem spend_mono {faults small large left} (le : List.Sublist small large)
    (spent : spend faults small = some left) :
    ∃ more, spend faults large = some more ∧ left.Sublist more := by
  induction faults generalizing small large with
  | nil => exact ⟨large, rfl, Option.some.inj spent ▸ le⟩
  | cons fault rest ih =>
    simp only [spend, Option.ite_none_right_eq_some] at spent
    simpa only [spend, le.subset spent.1, if_true] using ih (le.erase fault) spent.2

theorem mem_enqueue {rank new waiting message} :
    message ∈ enqueue rank new waiting ↔ message = new ∨ message ∈ waiting := by
  induction waiting <;> grind [enqueue]

theorem mem_post {nodes waiting sends message} (mem : message ∈ network.post nodes waiting sends) :
    message ∈ waiting ∨ message ∈ sends := by
  replace mem := (List.mem_filter.1 mem).1
  induction sends generalizing waiting with
  | nil => exact .inl mem
  | cons new rest ih =>
    have := ih mem
    unfold Network.send at this
    grind [mem_enqueue]

theorem boxes_sound {listed : Region → Prop}
    (closed : ∀ region, listed region → Closed network rows listed region)
    (starts : ∃ region, listed region ∧ region.Contains network.start)
    (describes : ∀ state input moves, ((state, input), moves) ∈ rows → behaviour state input = moves)
    (reaches : network.Reaches behaviour steps world) :
    ∃ region, listed region ∧ region.Contains world := by
  induction reaches with
  | start => exact starts
  | @step _ world seat state input move _ _ _ seated offered moved after ih =>
    obtain ⟨region, isListed, nodes, messages, budget⟩ := ih
    obtain ⟨moves, row, closed⟩ := closed region isListed seat state input (nodes _ _ seated) (by
      rintro message rfl
      simp [Network.inputs] at offered
      exact ⟨messages _ offered.1, offered.2.1⟩)
    obtain ⟨left, spent, rfl⟩ := Option.map_eq_some_iff.1 after
    obtain ⟨more, spent, le⟩ := spend_mono budget spent
    obtain ⟨target, isListed, others, kept, lands, sends, budget⟩ :=
      closed move (describes _ _ _ row ▸ moved) more spent
    refine ⟨target, isListed, fun other state is => ?_, fun message mem => ?_, le.trans budget⟩
    · dsimp only at is
      grind
    · refine (mem_post mem).elim (fun mem => kept _ (messages _ ?_)) (sends _)
      split at mem
      · exact mem
      · cases input
        · exact mem
        · exact List.mem_of_mem_erase mem

theorem Certificate.sound {certificate : Certificate} (accepted : certificate.isAccepted)
    (describes : certificate.Describes behaviour)
    (reaches : certificate.network.Reaches behaviour steps world) : certificate.Covers world := by
  obtain ⟨network, rows, states | ⟨boxes, swaps, start⟩⟩ := certificate
  · obtain ⟨least, _, listed⟩ := states_sound accepted describes reaches
    exact ⟨least, listed⟩
  · simp only [Certificate.isAccepted, Bool.and_eq_true, List.all_eq_true,
      Option.any_eq_true] at accepted
    obtain ⟨⟨symmetric, region, found, starts⟩, closed⟩ := accepted
    refine boxes_sound (rows := rows) (listed := Listed boxes swaps) (fun _ listed => ?_)
      ⟨region, hint_listed found, ?_⟩ describes reaches
    · induction listed with
      | box mem => exact box_closed mem (fun _ _ => hint_listed) (closed _ mem)
      | preimage _ mem ih => exact preimage_closed mem (symmetric _ mem) ih
    · simp only [Region.contains, Bool.and_eq_true, all_zipIdx, List.isSublist_iff_sublist] at starts
      exact ⟨starts.1.1, List.all_eq_true.1 starts.1.2, starts.2⟩

end Hustings.Table
