"""Have a model label sessions without sight of the rules, and keep them as cases."""
