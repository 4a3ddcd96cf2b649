"""A sample as Zhipu's fine-tuning platform takes it."""

from label_backend.plumbing.database import Row


def conversation(question: str, answer: str, system_prompt: str = "", image_url: str | None = None) -> Row:
    picture = image_url and [{"type": "image_url", "image_url": {"url": image_url}}]
    turns = (("system", system_prompt), ("user", question), ("user", picture), ("assistant", answer))
    return {"messages": [{"role": role, "content": content} for role, content in turns if content]}
