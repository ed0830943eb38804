"""Plans, subscriptions, Stripe, quota reservations and the usage ledger."""
