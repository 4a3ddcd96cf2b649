from label_backend.config import service
from label_backend.config.models import KeyName, NewValue, ScopeQuery, Setting, SettingQuery
from label_backend.plumbing.audit_trail import Audit
from label_backend.plumbing.database import Tx
from label_backend.plumbing.identity import Caller, Role
from label_backend.plumbing.paging import Page
from label_backend.plumbing.routing import Routes

routes = Routes()


@routes.get("/api/config", Role.ADMIN)
def list_settings(tx: Tx, query: SettingQuery) -> Page[Setting]:
    """List the settings in force for the company, or for one project."""
    return service.list_settings(tx, query)


# The value is not recorded: a refused URL may hold a credential.
@routes.put("/api/config/{key}", Role.ADMIN, Audit("CONFIG_UPDATE", "CONFIG", ("project_id",)))
def set_override(tx: Tx, caller: Caller, key: KeyName, query: ScopeQuery, body: NewValue) -> Setting:
    """Override a setting for the company, or for one project."""
    return service.override(tx, caller, key, query.project_id, body.value)


@routes.delete("/api/config/{key}", Role.ADMIN, Audit("CONFIG_DELETE", "CONFIG", ("project_id",)))
def remove_override(tx: Tx, caller: Caller, key: KeyName, query: ScopeQuery) -> Setting:
    """Remove an override, and return the setting that is then in force."""
    return service.override(tx, caller, key, query.project_id, None)
