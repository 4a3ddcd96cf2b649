from label_backend.ai import operator, own
from label_backend.ai.operator import ProviderName
from label_backend.checkup.models import CheckStatus, ModelCheck, ModelsInUse
from label_backend.config import keys
from label_backend.config import service as config
from label_backend.plumbing import jobs
from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.errors import NotFound
from label_backend.plumbing.messages import Text
from label_backend.projects import service as projects


def in_use(tx: Tx, project_id: int | None) -> ModelsInUse:
    project_id = projects.resolve(tx, project_id)
    if not own.has_model(tx):
        return ModelsInUse(provider=ProviderName.NONE, model=None, vision_model=None)
    return ModelsInUse(
        provider=(own.read(tx) or operator.settings()).provider,
        model=config.value(tx, keys.MODEL_DEFAULT, project_id),
        vision_model=config.value(tx, keys.MODEL_VISION, project_id),
    )


def start(tx: Tx, project_id: int | None) -> ModelCheck:
    check = tx.insert("model_check", project_id=projects.resolve(tx, project_id))
    jobs.enqueue(tx, jobs.JobKind.CHECK_MODEL, check["id"])
    return _shown(check)


def find(tx: Tx, check_id: int) -> Row:
    check = tx.first("SELECT * FROM model_check WHERE id = %(id)s", id=check_id)
    if check is None:
        raise NotFound(Text("model check", "模型检查"), check_id)
    return check


def get(tx: Tx, check_id: int) -> ModelCheck:
    return _shown(find(tx, check_id))


def has_failed(check: Row) -> bool:
    return any(result["required"] and not result["ok"] for result in check["results"])


def _shown(check: Row) -> ModelCheck:
    return ModelCheck(**check, ok=not has_failed(check) if check["status"] == CheckStatus.DONE else None)
