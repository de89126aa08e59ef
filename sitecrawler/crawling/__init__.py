"""One worker's part in a run: from a lease to its result, and as the leader, from the results to the destinations."""
