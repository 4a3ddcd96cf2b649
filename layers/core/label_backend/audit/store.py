from label_backend.audit.models import AuditQuery, AuditRow
from label_backend.plumbing.database import Tx
from label_backend.plumbing.paging import Filter, Listing, Page

_LOG = Listing(AuditRow, "sys_operation_log", "a", "a.*")


def page(tx: Tx, query: AuditQuery) -> Page[AuditRow]:
    rows = Filter().matching(
        "a",
        operator_id=query.operator_id,
        operation_type=query.operation_type,
        target_type=query.target_type,
        target_id=query.target_id,
        result=query.result,
    )
    if query.since:
        rows.where("a.created_at >= %(since)s", since=query.since)
    if query.until:
        rows.where("a.created_at <= %(until)s", until=query.until)
    return _LOG.page(tx, rows, query)
