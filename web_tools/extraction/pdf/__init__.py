"""PDF to Markdown. `reader` is the way in; this file imports nothing, so `parts` loads alone."""
