"""Every feature's routes. A test holds this list, the functions and template.yaml together."""

from label_backend.accounts.routes import auth_routes, user_routes
from label_backend.assignment.routes import routes as assignment
from label_backend.audit.routes import routes as audit
from label_backend.checkup.routes import routes as checkup
from label_backend.config.routes import routes as config
from label_backend.exports.routes import routes as exports
from label_backend.extraction.routes import routes as extraction
from label_backend.finetunes.routes import routes as finetunes
from label_backend.graph.routes import routes as graph
from label_backend.ingestion.routes import routes as ingestion
from label_backend.projects.routes import routes as projects
from label_backend.qa.routes import routes as qa
from label_backend.removal.routes import routes as removal
from label_backend.samples.routes import routes as samples
from label_backend.sources.routes import routes as sources
from label_backend.stats.routes import routes as stats
from label_backend.steering.routes import routes as steering
from label_backend.tasks.routes import routes as tasks
from label_backend.video.routes import routes as video

FEATURE_ROUTES = [
    *auth_routes,
    *user_routes,
    *projects,
    *sources,
    *ingestion,
    *removal,
    *video,
    *tasks,
    *assignment,
    *steering,
    *extraction,
    *qa,
    *samples,
    *exports,
    *finetunes,
    *graph,
    *stats,
    *config,
    *checkup,
    *audit,
]
