"""From a run's results and the old ledger to the new ledger. No I/O, and the order of the answers cannot matter."""
