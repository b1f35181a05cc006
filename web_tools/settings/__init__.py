"""The client's settings, and the TOML file that can hold them."""
