from label_backend.config.models import ScopeQuery
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Role
from label_backend.plumbing.routing import Routes
from label_backend.stats import store
from label_backend.stats.models import Stats

routes = Routes()


@routes.get("/api/stats", Role.REVIEWER)
def get_stats(tx: Tx, query: ScopeQuery) -> Stats:
    """Count the work by stage, by person, and by model and prompt."""
    project_id = query.project_id
    return Stats(
        stages=store.stages(tx, project_id), people=store.people(tx, project_id), models=store.models(tx, project_id)
    )
