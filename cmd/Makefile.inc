# The mortise command.
