"""Tests of the commands of docker-compose.yml, and of faults."""
