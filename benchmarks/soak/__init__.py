"""Many mixed calls against failing servers, checked for leaks and hangs."""
