from label_backend.config.models import ScopeQuery
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.routing import Routes
from label_backend.stats import background, store
from label_backend.stats.models import Backlog, Failures, Stats

routes = Routes()


@routes.get("/api/stats", Role.REVIEWER)
def get_stats(tx: Tx, query: ScopeQuery) -> Stats:
    """Count the work by stage, by person, and by model and prompt."""
    project_id = query.project_id
    return Stats(
        stages=store.stages(tx, project_id), people=store.people(tx, project_id), models=store.models(tx, project_id)
    )


@routes.get("/api/stats/backlog", Role.REVIEWER)
def get_backlog(tx: Tx, query: ScopeQuery) -> Backlog:
    """Count the background work that remains. It is light enough to poll."""
    return background.backlog(tx, query.project_id)


@routes.get("/api/stats/failures", Role.REVIEWER)
def get_failures(tx: Tx, query: ScopeQuery) -> Failures:
    """Count, by cause, the files that could not be read, and the suggestions and pairs that a model failed to make."""
    return Failures(causes=background.failures(tx, query.project_id))
