"""Figures on a campaign: how far it has come, who did what, and how good each model's proposals were."""
