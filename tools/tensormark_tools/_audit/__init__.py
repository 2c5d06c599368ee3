"""Test an assignment's tests: right code passes, wrong code fails, and nothing leaks."""
