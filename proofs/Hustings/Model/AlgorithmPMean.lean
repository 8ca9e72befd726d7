import Hustings.Model.AlgorithmP
import Hustings.Model.Arrangements
import Hustings.Model.UnitSchedule

/-! Algorithm P under the unit schedule: its order of ties, and the formula for its mean cost. -/

namespace Hustings.AlgorithmP

/-- The larger message is handled first. As in Rust, the inauguration is the largest of all. -/
def largerFirst : Ring.ArrivalOrder ChangRoberts.Msg
  | .elect a, .elect b => b ≤ a
  | .elect _, .inaugurate => false
  | .inaugurate, _ => true

/-- The product of 1 - 1/(2m) for m from t + 1 to `last`. It is 1 if there is no such m. -/
def survival (t last : Nat) : Rat :=
  ((List.range' (t + 1) (last - t)).map fun m : Nat => 1 - 1 / (2 * (m : Rat))).prod

/-- The chance that an identity makes a t-th hop on a ring of n. -/
def hopChance (n t : Nat) : Rat :=
  1 / t * survival t (min (2 * t - 1) n)

/-- The n messages of the inauguration, and the hops of n identities. -/
def meanFormula (n : Nat) : Rat :=
  n + n * ((oneTo n).map (hopChance n)).sum

end Hustings.AlgorithmP
