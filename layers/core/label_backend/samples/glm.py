"""A sample as Zhipu's fine-tuning platform takes it."""


def conversation(question: str, answer: str, system_prompt: str = "") -> dict[str, list[dict[str, str]]]:
    turns = (("system", system_prompt), ("user", question), ("assistant", answer))
    return {"messages": [{"role": role, "content": content} for role, content in turns if content]}
