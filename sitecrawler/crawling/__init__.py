"""What the spider does with one lease: fetch, read, and decide what to queue next."""
