"""A stateful stand-in for Stripe, which the real SDK talks to over HTTP."""
