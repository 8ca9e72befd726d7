import Hustings.Checker.Read

/-! The program `hustings-checker`, which `hustings verify` runs. -/

def main : IO Unit :=
  Hustings.Table.runChecker
