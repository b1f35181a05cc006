"""Loopback servers, a scripted network and a tripwire: all that the tests may talk to."""
