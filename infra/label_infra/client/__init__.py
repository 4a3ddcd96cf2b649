"""The commands that are clients of the HTTP API. They need neither the database nor the [local] extra."""
