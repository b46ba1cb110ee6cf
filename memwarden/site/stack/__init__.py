"""Runs the whole product on one machine: the embedded database and the processes around it."""
