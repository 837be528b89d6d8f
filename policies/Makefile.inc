# The built-in policies.

