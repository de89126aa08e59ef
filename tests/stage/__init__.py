"""What the tests run against: websites, a stand-in for OpenAI and Redis, all on loopback."""
