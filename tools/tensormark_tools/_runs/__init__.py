"""Run the tests on many implementations: the pool of graders, the cache, and the key."""
