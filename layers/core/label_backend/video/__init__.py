"""Jobs that cut a video into frames, here or in an AI service."""
