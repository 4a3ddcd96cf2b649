"""Steering a campaign: cancelling and reopening tasks, and acting on many at once."""
