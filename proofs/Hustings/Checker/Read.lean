import Hustings.Checker.Check

/-!
Reads the certificates that `src/certificate/checker.rs` writes. Nothing is proved of this file.

A number is four bytes, the lowest first. A list is its length and then its items, an option is a list
of at most one, and a structure is its fields in order.
-/

namespace Hustings.Table

abbrev Reader := ReaderT ByteArray (EStateM String Nat)

class Read (α : Type) where
  next : Reader α

open Read (next)

instance : Read Nat where
  next := do
    let (bytes, place) := (← read, ← getModify (· + 4))
    if place + 4 > bytes.size then throw "the input is cut short"
    let byte offset := (bytes.get! (place + offset)).toNat
    return byte 0 + 256 * (byte 1 + 256 * (byte 2 + 256 * byte 3))

instance {α : Type} [Read α] : Read (Array α) where
  next := do
    let length : Nat ← next
    length.foldM (fun _ _ items => return items.push (← next)) #[]

instance {α : Type} [Read α] : Read (List α) := ⟨Array.toList <$> next⟩
instance {α : Type} [Read α] : Read (Option α) := ⟨List.head? <$> next⟩
instance {α β : Type} [Read α] [Read β] : Read (α × β) := ⟨return (← next, ← next)⟩
instance : Read Bool := ⟨return (← next) != (0 : Nat)⟩
instance : Read Move := ⟨return ⟨← next, ← next, ← next⟩⟩
instance : Read World := ⟨return ⟨← next, ← next, ← next⟩⟩
instance : Read Swap := ⟨return ⟨← next, ← next, ← next⟩⟩
instance : Read Hint := ⟨return ⟨← next, ← next⟩⟩
instance : Read Box := ⟨return ⟨← next, ← next, ← next, ← next⟩⟩

instance : Read Order where
  next := do
    match ← (next : Reader Nat) with
    | 0 => return .fifo
    | 1 => return .unordered
    | 2 => return .unreliable
    | _ => throw "the kind of channel is unknown"

instance : Read Cover where
  next := do
    if ← (next : Reader Bool) then return .boxes (← next) (← next) (← next)
    else return .states (← next)

instance : Read Network := ⟨return ⟨← next, ← next, ← next, ← next, ← next, ← next, ← next⟩⟩
instance : Read Certificate := ⟨return ⟨← next, ← next, ← next⟩⟩

/-- The version of this encoding, with which the input begins. -/
def encoding : Nat := 1

/-- Whether each certificate of a list is accepted. -/
def verdicts : Reader (Array Bool) := do
  if (← next) != encoding then throw "it was built for another version of hustings"
  let count : Nat ← next
  let verdicts ← count.foldM (init := #[]) fun _ _ verdicts =>
    return verdicts.push (Certificate.isAccepted (← next))
  if (← get) != (← read).size then throw "the input goes on after its last certificate"
  return verdicts

/-- Prints a line for each certificate in standard input. -/
def runChecker : IO Unit := do
  match verdicts.run (← (← IO.getStdin).readBinToEnd) |>.run 0 with
  | .ok verdicts _ => verdicts.forM fun ok => IO.println (if ok then "accepted" else "rejected")
  | .error why _ => throw (.userError why)

end Hustings.Table
