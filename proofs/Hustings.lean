import Hustings.Checker.Read
import Hustings.Theorems
