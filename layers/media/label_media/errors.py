class Unreadable(Exception):
    """A file that gives no usable content. The message names the cause and the remedy."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en)
        self.en = en
        self.zh = zh
