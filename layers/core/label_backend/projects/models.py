from label_backend.plumbing.models import Model


class Project(Model):
    id: int
    name: str
    guidelines: str | None
    is_default: bool
    archived: bool
