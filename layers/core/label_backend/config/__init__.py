"""Settings: global defaults, and company and project overrides."""
