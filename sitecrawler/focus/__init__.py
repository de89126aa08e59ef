"""A language model that picks links and pulls out facts."""
