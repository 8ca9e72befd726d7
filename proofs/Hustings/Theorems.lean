import Hustings.Lemmas.Beeping.Feedback
import Hustings.Lemmas.Beeping.Fixed
import Hustings.Lemmas.Beeping.Sweep
import Hustings.Lemmas.Certificate
import Hustings.Lemmas.MeanP.Mean
import Hustings.Lemmas.Raft.Election
import Hustings.Lemmas.Raft.Safety
import Hustings.Lemmas.Ring.AlgorithmP
import Hustings.Lemmas.Ring.Average
import Hustings.Lemmas.Ring.Greetings
import Hustings.Lemmas.WorstD.Zigzag

/-!
# What is proved for every n

Read `theorem name : claim := proof` for its claim alone: Lean checks the proof. `∀` is "for all",
`∃` "there is", `→` "implies", `∧` "and" and `¬` "not". `Fin n` is one of the n nodes. Every other
word of a claim is defined in `Hustings/Model/`.
-/

namespace Hustings.Theorems

/-!
## Rings with identities

For any number of nodes, any distinct identities and any initiators, of which there is at least one.
`Reaches ring c` says that some schedule and some coins lead to the state `c`, and `AtEnd ring c`
that nothing more can happen in it.
-/

variable {n : Nat} (ring : Ring n)

theorem chang_roberts_at_most_one_leader :
    ∀ c, changRoberts.Reaches ring c → AtMostOneLeader (changRoberts.roles c) :=
  fun _ => (ChangRoberts.fits ring).at_most_one

theorem chang_roberts_largest_wins :
    ∀ c, changRoberts.Reaches ring c →
      ∀ i, changRoberts.roles c i = .leader → ∀ j, ring.identity j ≤ ring.identity i :=
  fun _ => (ChangRoberts.fits ring).largest

theorem chang_roberts_one_leader_at_end :
    ∀ c, changRoberts.Reaches ring c → changRoberts.AtEnd ring c →
      OneLeader (changRoberts.roles c) ∧ ∀ i, changRoberts.finished (c.node i) :=
  fun _ => ChangRoberts.ending ring

theorem chang_roberts_terminates : ∀ run, ¬changRoberts.Endless ring run :=
  (ChangRoberts.fits ring).not_endless

theorem chang_roberts_can_elect :
    ∃ c, changRoberts.Reaches ring c ∧ OneLeader (changRoberts.roles c) :=
  (ChangRoberts.fits ring).can_elect (ChangRoberts.ending ring)

theorem algorithm_p_at_most_one_leader :
    ∀ c, algorithmP.Reaches ring c → AtMostOneLeader (algorithmP.roles c) :=
  fun _ => (AlgorithmP.fits ring).at_most_one

theorem algorithm_p_largest_wins :
    ∀ c, algorithmP.Reaches ring c →
      ∀ i, algorithmP.roles c i = .leader → ∀ j, ring.identity j ≤ ring.identity i :=
  fun _ => (AlgorithmP.fits ring).largest

theorem algorithm_p_one_leader_at_end :
    ∀ c, algorithmP.Reaches ring c → algorithmP.AtEnd ring c →
      OneLeader (algorithmP.roles c) ∧ ∀ i, algorithmP.finished (c.node i) :=
  fun _ => AlgorithmP.ending ring

theorem algorithm_p_terminates : ∀ run, ¬algorithmP.Endless ring run :=
  (AlgorithmP.fits ring).not_endless

theorem algorithm_p_can_elect :
    ∃ c, algorithmP.Reaches ring c ∧ OneLeader (algorithmP.roles c) :=
  (AlgorithmP.fits ring).can_elect (AlgorithmP.ending ring)

theorem algorithm_d_at_most_one_leader :
    ∀ c, algorithmD.Reaches ring c → AtMostOneLeader (algorithmD.roles c) :=
  fun _ => (AlgorithmD.fits ring).at_most_one

theorem algorithm_d_largest_wins :
    ∀ c, algorithmD.Reaches ring c →
      ∀ i, algorithmD.roles c i = .leader → ∀ j, ring.identity j ≤ ring.identity i :=
  fun _ => (AlgorithmD.fits ring).largest

theorem algorithm_d_one_leader_at_end :
    ∀ c, algorithmD.Reaches ring c → algorithmD.AtEnd ring c →
      OneLeader (algorithmD.roles c) ∧ ∀ i, algorithmD.finished (c.node i) :=
  fun _ => AlgorithmD.ending ring

theorem algorithm_d_terminates : ∀ run, ¬algorithmD.Endless ring run :=
  (AlgorithmD.fits ring).not_endless

theorem algorithm_d_can_elect :
    ∃ c, algorithmD.Reaches ring c ∧ OneLeader (algorithmD.roles c) :=
  (AlgorithmD.fits ring).can_elect (AlgorithmD.ending ring)

/-!
## Messages on rings

`c.sent` counts all the messages that were sent on the way to `c`. `CanSend order m` says that a
whole run can send `m` messages, if the identities sit in that order and all nodes initiate.
-/

theorem chang_roberts_cost_at_most :
    ∀ c, changRoberts.Reaches ring c → c.sent ≤ n * (n + 1) / 2 + n :=
  fun _ => ChangRoberts.sent_le

theorem algorithm_p_cost_at_most :
    ∀ c, algorithmP.Reaches ring c → c.sent ≤ n * (n + 1) / 2 + n :=
  fun _ => (AlgorithmP.fits ring).sent_le (by simp [Ring.View.noise, AlgorithmP.view])

/-- The first bound is met. -/
theorem chang_roberts_worst_case :
    0 < n → changRoberts.CanSend (oneTo n).reverse (n * (n + 1) / 2 + n) :=
  ChangRoberts.worst_case

/-- So is the second, here on a ring of three. -/
theorem algorithm_p_worst_case : algorithmP.CanSend [3, 2, 1] 9 :=
  Ring.Algorithm.canSend_rightwards 12 (by decide +kernel) (by decide) (by decide +kernel)

/-- The division rounds down. -/
theorem algorithm_d_cost_at_most :
    ∀ c, algorithmD.Reaches ring c → c.sent ≤ n * n / 4 + 3 * n + 1 :=
  fun _ => AlgorithmD.sent_le

/-- That bound is met at every n. -/
theorem algorithm_d_worst_case :
    0 < n → ∃ order, order.length = n ∧ algorithmD.CanSend order (n * n / 4 + 3 * n + 1) :=
  AlgorithmD.worst_case

/-- Take any one run for each order of the identities: the mean of their messages is n Hn + n. -/
theorem chang_roberts_cost_on_average (messages : List Nat → Nat) :
    (∀ order ∈ orders (oneTo n), changRoberts.CanSend order (messages order)) →
      (Distribution.uniform (orders (oneTo n))).mean (messages ·) = n * harmonic n + n :=
  ChangRoberts.mean_messages messages

/-- There are such runs to take. -/
theorem chang_roberts_every_order_has_a_run :
    0 < n → ∀ order ∈ orders (oneTo n), ∃ messages, changRoberts.CanSend order messages :=
  fun pos _ => ChangRoberts.canSend_order pos

/-- `Perm` is "is a rearrangement of", and `Nodup` "has no item twice". -/
theorem every_order_counts_once :
    (∀ order, order ∈ orders (oneTo n) ↔ order.Perm (oneTo n)) ∧ (orders (oneTo n)).Nodup ∧
      (Distribution.uniform (orders (oneTo n))).Valid :=
  ⟨fun _ => mem_orders, nodup_orders List.nodup_range',
    valid_uniform (sum_records List.pairwise_lt_range').1⟩

/-!
## Algorithm P under the unit schedule

All nodes initiate, every message takes one pip, and of two that reach a node together the larger is
handled first. `coins` gives the direction that each node chooses.
`UnitSends largerFirst order coins m` says that the run with those identities and coins ends after
`m` messages.
-/

open AlgorithmP (largerFirst meanFormula)

/-- The mean over all orders and all coins is `meanFormula n`, which is
n + n · Σ(t = 1..n) 1/t · Π(m = t+1..min(2t-1, n)) (1 - 1/(2m)). -/
theorem algorithm_p_cost_on_average (messages : List Nat → (Fin n → Side) → Nat) :
    (∀ order ∈ orders (oneTo n), ∀ coins,
      algorithmP.UnitSends largerFirst order coins (messages order coins)) →
    ((Distribution.uniform (orders (oneTo n))).mean fun order =>
      (Ring.fairCoins n).mean fun coins => messages order coins) = meanFormula n :=
  AlgorithmP.mean_messages messages

/-- That mean grows as √2/2 · n Hn: `c` is any fraction whose square is under 1/2, and `d` any
positive one whose square is over it. -/
theorem algorithm_p_cost_grows_as (c d : Rat) : c * c < 1 / 2 → 0 < d → 1 / 2 < d * d →
    ∃ start, ∀ n, start ≤ n →
      c * n * harmonic n < meanFormula n ∧ meanFormula n < d * n * harmonic n :=
  AlgorithmP.meanFormula_between

/-- There are such runs to take. -/
theorem algorithm_p_every_order_has_a_unit_run : 0 < n → ∀ order ∈ orders (oneTo n),
    ∀ coins : Fin n → Side, ∃ messages, algorithmP.UnitSends largerFirst order coins messages :=
  fun pos _ => AlgorithmP.unitSends_some pos

/-- Each is one of the runs that the theorems above speak of, and has ended after 2n pips. -/
theorem algorithm_p_unit_run_ends (coins : Fin n → Side) : (∀ i, ring.initiator i) →
    ∃ c, algorithmP.unitRun largerFirst ring coins (2 * n) = some c ∧
      algorithmP.Reaches ring c ∧ algorithmP.AtEnd ring c :=
  fun all => (AlgorithmP.unit_run coins all).imp fun _ h =>
    ⟨h.1, Ring.Algorithm.reaches_unitRun h.1, h.2.1⟩

/-!
## Beeping

For any number of nodes, however the `coins` fall, and after any number `t` of steps. A round takes
2n steps on the ring, and 2 on a complete network.
-/

variable (coins : Beeping.Coins n) (t : Nat) (node : Fin n)

theorem beep_ring_at_most_one_leader : AtMostOneLeader (beepRing.roles coins t) :=
  BeepRing.at_most_one coins t

theorem beep_ring_one_leader_at_end :
    0 < n → beepRing.Finished coins t → OneLeader (beepRing.roles coins t) :=
  BeepRing.ending

theorem beep_ring_lone_candidate_wins :
    beepRing.LoneCandidate coins t node → WonBy node (beepRing.roles coins (t + 2 * n)) :=
  BeepRing.lone_wins

theorem beep_ring_can_elect : ∃ coins t, WonBy node (beepRing.roles coins t) :=
  BeepRing.can_elect node

theorem beep_fixed_at_most_one_leader : AtMostOneLeader (beepFixed.roles coins t) :=
  Round.at_most_one coins t

theorem beep_fixed_one_leader_at_end :
    0 < n → beepFixed.Finished coins t → OneLeader (beepFixed.roles coins t) :=
  Round.ending

theorem beep_fixed_lone_candidate_wins :
    beepFixed.LoneCandidate coins t node → WonBy node (beepFixed.roles coins (t + 2)) :=
  Round.lone_wins

theorem beep_fixed_can_elect : ∃ coins t, WonBy node (beepFixed.roles coins t) :=
  Round.can_elect node

theorem beep_sweep_at_most_one_leader : AtMostOneLeader (beepSweep.roles coins t) :=
  Round.at_most_one coins t

theorem beep_sweep_one_leader_at_end :
    0 < n → beepSweep.Finished coins t → OneLeader (beepSweep.roles coins t) :=
  Round.ending

theorem beep_sweep_lone_candidate_wins :
    beepSweep.LoneCandidate coins t node → WonBy node (beepSweep.roles coins (t + 2)) :=
  Round.lone_wins

theorem beep_sweep_can_elect : ∃ coins t, WonBy node (beepSweep.roles coins t) :=
  Round.can_elect node

theorem beep_feedback_at_most_one_leader : AtMostOneLeader (beepFeedback.roles coins t) :=
  Round.at_most_one coins t

theorem beep_feedback_one_leader_at_end :
    0 < n → beepFeedback.Finished coins t → OneLeader (beepFeedback.roles coins t) :=
  Round.ending

theorem beep_feedback_lone_candidate_wins :
    beepFeedback.LoneCandidate coins t node → WonBy node (beepFeedback.roles coins (t + 2)) :=
  Round.lone_wins

theorem beep_feedback_can_elect : ∃ coins t, WonBy node (beepFeedback.roles coins t) :=
  Round.can_elect node

/-!
## Beeping with the real odds

`after n t` lists the states of `n` nodes after `t` steps, each with its probability. An algorithm
ends with probability 1 if `stillRunning n t`, the chance that a node has not finished after `t`
steps, tends to zero. `meanSteps n t` and `meanBeeps n t` are the mean costs of the first `t` steps,
so what they rise to are the mean costs of a whole run. `beep-feedback` has `p0=1` and `f=2`.
-/

open Beeping

theorem probabilities_sum_to_one : 0 < n → (beepRing.after n t).Valid ∧
    (beepFixed.after n t).Valid ∧ (beepSweep.after n t).Valid ∧ (beepFeedback.after n t).Valid :=
  fun pos => ⟨(BeepRing.rounds pos).proper.valid_after t, (fixed_rounds pos).proper.valid_after t,
    (Sweep.rounds pos).proper.valid_after t, (Feedback.rounds pos).proper.valid_after t⟩

/-- So all that is proved above for any coins holds of each outcome. -/
theorem every_outcome_is_a_run {State Odds : Type} (algorithm : Randomized State Odds) :
    ∀ outcome ∈ algorithm.after n t, ∃ coins, outcome.2.node = algorithm.run coins t :=
  Randomized.outcome_is_run t

theorem beep_ring_terminates : 0 < n → TendsToZero (beepRing.stillRunning n) :=
  fun pos => (BeepRing.rounds pos).proper.terminates (ring_means pos).1.1

theorem beep_fixed_terminates : 0 < n → TendsToZero (beepFixed.stillRunning n) :=
  fun pos => (fixed_rounds pos).proper.terminates (fixed_means pos).1.1

theorem beep_sweep_terminates : 0 < n → TendsToZero (beepSweep.stillRunning n) :=
  fun pos => (Sweep.rounds pos).proper.terminates (Sweep.steps_le pos)

theorem beep_feedback_terminates : 0 < n → TendsToZero (beepFeedback.stillRunning n) :=
  fun pos => (Feedback.rounds pos).proper.terminates (Feedback.steps_le pos)

/-- Those chances are not zero from the start: here they are for two nodes, after two steps. -/
theorem beeping_can_go_on : beepRing.stillRunning 2 2 = 1 ∧ beepFixed.stillRunning 2 2 = 1 / 2 ∧
    beepSweep.stillRunning 2 2 = 1 ∧ beepFeedback.stillRunning 2 2 = 1 := by
  decide +kernel

/-- `loneChance n` is (1 - 1/n)^(n - 1). -/
theorem lone_chance_is_a_third_at_least : 0 < n → 1 / 3 ≤ loneChance n :=
  third_le_loneChance

/-- Theorem 5 of Xu and Jeavons. The beeps are those of all nodes together. -/
theorem beep_ring_cost_on_average : 0 < n →
    RisesTo (beepRing.meanSteps n) (2 * n / loneChance n) ∧
      RisesTo (beepRing.meanBeeps n) (n / loneChance n + n) :=
  ring_means

/-- Their Theorem 7. -/
theorem beep_fixed_cost_on_average : 0 < n →
    RisesTo (beepFixed.meanSteps n) (2 / loneChance n) ∧
      RisesTo (beepFixed.meanBeeps n) (1 / loneChance n + 1) :=
  fixed_means

/-- Their Theorem 9. `n.log2` is lg n, rounded down. -/
theorem beep_sweep_cost_on_average : 0 < n →
    beepSweep.meanSteps n t ≤ n.log2 * n.log2 + 15 * n.log2 + 74 ∧
      beepSweep.meanBeeps n t ≤ 2 * n * (n.log2 + 6) + 1 :=
  fun pos => ⟨Sweep.steps_le pos t, Sweep.beeps_le pos t⟩

/-- Their Theorem 12. -/
theorem beep_feedback_cost_on_average : 0 < n →
    beepFeedback.meanSteps n t ≤ 2 * n.log2 + 24 ∧ beepFeedback.meanBeeps n t ≤ 2 * n + 4 :=
  fun pos => ⟨Feedback.steps_le pos t, Feedback.beeps_le pos t⟩

/-- The costs that those two theorems bound are counted: here for three nodes, in six steps. -/
theorem beeping_has_a_cost : beepSweep.meanSteps 3 6 = 21 / 4 ∧ beepSweep.meanBeeps 3 6 = 27 / 4 ∧
    beepFeedback.meanSteps 3 6 = 21 / 4 ∧ beepFeedback.meanBeeps 3 6 = 747 / 128 := by
  simp only [Randomized.meanSteps_eq, Randomized.meanBeeps_eq]
  simp only [(Sweep.rounds (n := 3) (by decide)).meanCost_eq 3,
    (Feedback.rounds (n := 3) (by decide)).meanCost_eq 3]
  decide +kernel

/-!
## Raft

For any number of servers, any `settings` and any `events`, among which are any timeouts, any
deliveries of what was once sent, and any restarts, even in the middle of a handler. `events.take t`
are the first `t` of them, so the two leaders need not lead at the same time.
-/

theorem raft_one_leader_a_term (settings : Raft.Settings n) (events : Raft.Events n)
    (t u term : Nat) (i j : Fin n) :
    (((raft settings).after (events.take t)).node i).leads term →
      (((raft settings).after (events.take u)).node j).leads term → i = j :=
  Raft.one_leader_a_term

/-- Any server can come to lead in term 1. `{}` are the default settings. -/
theorem raft_can_elect : ∃ events, (((raft {}).after events).node node).leads 1 :=
  Raft.can_elect node

/-- Server 2 votes for 0, restarts, and is asked by 1. Answers that were never sent do nothing. -/
def twoAskOne : Raft.Events 3 :=
  let asks (i : Fin 3) : Raft.Events 3 := [⟨i, .timeout .election, none⟩,
    ⟨2, .deliver i (.requestPreVote 1 0), none⟩, ⟨i, .deliver 2 (.preVote 1), none⟩,
    ⟨2, .deliver i (.requestVote 1 0), none⟩, ⟨i, .deliver 2 (.vote 1), none⟩]
  asks 0 ++ ⟨2, .timeout .election, some 0⟩ :: asks 1

/-- Of three servers, one comes to lead, with each option on or off. -/
theorem raft_can_elect_with_options : ∀ prevote checkQuorum,
    (((raft { prevote, checkQuorum }).after twoAskOne).node 0).leads 1 := by
  decide +kernel

/-- The claim can fail: a Raft that forgets its vote in a restart has two leaders in term 1. -/
theorem forgetful_raft_elects_two : (((forgetfulRaft {}).after twoAskOne).node 0).leads 1 ∧
    (((forgetfulRaft {}).after twoAskOne).node 1).leads 1 := by
  decide +kernel

/-!
## Certificates

For any algorithm, on one network. `isAccepted` is the checker that `hustings verify` runs. It is the
one word that is not defined in `Hustings/Model/`, and the claim is all that one need know of it.
-/

/-- If the checker accepts, then the certificate covers every state that any algorithm with the rows
of its table can reach. -/
theorem certificate_is_sound (certificate : Table.Certificate) (behaviour : Table.Behaviour)
    (steps : Nat) (world : Table.World) :
    certificate.isAccepted → certificate.Describes behaviour →
      certificate.network.Reaches behaviour steps world → certificate.Covers world :=
  Table.Certificate.sound

end Hustings.Theorems
