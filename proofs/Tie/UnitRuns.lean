import Hustings.Model.AlgorithmPMean
import Tie.Laws

/-! The costs of Algorithm P under the unit schedule, from the definitions that the theorems use. -/

namespace Tie

open Hustings

structure UnitCost where
  /-- The pip of the last delivery. -/
  time : Nat
  messages : Nat

/-- Follows `unitRun`, a pip at a time, until no event can happen. -/
def unitCost {n : Nat} (first : Ring.ArrivalOrder ChangRoberts.Msg) (ring : Ring n)
    (coins : Fin n → Side) : IO UnitCost := do
  let mut state := algorithmP.unitRun first ring coins 0
  let mut time := 0
  repeat
    let some c := state | break
    if (events n).all (algorithmP.step ring c · |>.isNone) then return ⟨time, c.sent⟩
    state := algorithmP.pip first ring c
    time := time + 1
  throw (.userError "the unit schedule chose an event that cannot happen")

/-- The law of a cost over all coins, where each of `arrangements` is as likely as any other. -/
def printUnitLaw (first : Ring.ArrivalOrder ChangRoberts.Msg) (cost : UnitCost → Nat)
    (arrangements : List (List Nat)) : IO Unit := do
  let laws ← arrangements.mapM fun order => do
    let ring ← ringOf order fun _ => true
    merge toString <$> (Ring.fairCoins order.length).mapM fun (probability, coins) =>
      return (probability, cost (← unitCost first ring coins))
  printLaw toString ((Distribution.uniform laws).andThen id)

end Tie
