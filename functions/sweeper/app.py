from label_backend.sweeper.service import sweep


def handler(event: object, context: object) -> None:
    sweep()
