"""Zhipu's limits, which both calls and exported files keep to."""

MAX_SIDE_PIXELS = 6000
MAX_PICTURE_BYTES = 5_000_000 * 3 // 4  # Also as base64.
