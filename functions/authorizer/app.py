from typing import Any

from label_backend.lambdas.authorizer import authorize


def handler(event: dict[str, str], context: object) -> dict[str, Any]:
    return authorize(event)
