"""The routes that chain rules into derivations. Each writes its lines into a `Proof`, which has them judged."""
