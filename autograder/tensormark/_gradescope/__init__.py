"""What `setup.sh` and `run_autograder` run. Students' releases leave this package out."""
