"""The pytest plugin that holds the tests and the key, and decides every verdict."""
