"""Pages through lists, either by page number or after the last id seen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import auto
from typing import Annotated, Self

from pydantic import Field

from label_backend.plumbing.choices import Choice
from label_backend.plumbing.database import Json, Tx
from label_backend.plumbing.errors import Invalid
from label_backend.plumbing.models import MAX_ID, OMIT_IF_FALSE, Model

EXACT_TOTAL_LIMIT = 10_000


class Order(Choice):
    ASC = auto()
    DESC = auto()


class PageNumber(Model):
    page: int = Field(default=1, ge=1, le=10**9)
    page_size: int = Field(default=20, ge=1, le=200)
    order: Order = Order.ASC

    @property
    def offset(self) -> int:
        return (self.page - 1) * self.page_size


class PageQuery(PageNumber):
    after: int | None = Field(default=None, ge=0, le=MAX_ID)
    """The last id that you have seen. Unlike `page`, this is equally fast anywhere in the list."""


class Page[Item](Model):
    items: list[Item]
    total: int
    page: int
    page_size: int
    total_is_estimate: Annotated[bool, OMIT_IF_FALSE] = False


@dataclass
class Filter:
    """A WHERE clause. Its SQL comes from the code, and its values are sent as parameters."""

    conditions: list[str] = field(default_factory=list)
    params: dict[str, object] = field(default_factory=dict)

    def where(self, condition: str, **params: object) -> Self:
        self.conditions.append(condition)
        self.params.update(params)
        return self

    def matching(self, alias: str, **columns: object) -> Self:
        """Adds an equality condition for each column whose value is not None."""
        for column, value in columns.items():
            if value is not None:
                self.where(f"{alias}.{column} = %({column})s", **{column: value})
        return self

    @property
    def sql(self) -> str:
        return " AND ".join(f"({condition})" for condition in self.conditions) or "true"


@dataclass(frozen=True)
class Listing[Item: Model]:
    model: type[Item]
    table: str
    alias: str
    columns: str
    joins: str = ""
    """Only `columns` may use these joins. Filters see just the table, so that counting needs no join."""
    sort_first: str | None = None

    def select(self, where: str) -> str:
        return f"SELECT {self.columns} FROM {self.table} {self.alias} {self.joins} WHERE {where}"

    def page(
        self, tx: Tx, rows: Filter, query: PageQuery, show: Callable[[Json], object] = dict, total: int | None = None
    ) -> Page[Item]:
        """Returns one page. `show` adds to each row what SQL cannot give. Without a `total`, counts the rows."""
        keys = [self.sort_first, "id"] if self.sort_first else ["id"]
        order = ", ".join(f"{self.alias}.{key} {query.order}" for key in keys)
        found = tx.all(
            f"{self.select(rows.sql + self._after(query))} ORDER BY {order} LIMIT %(limit)s OFFSET %(offset)s",
            **rows.params,
            after=query.after,
            limit=query.page_size,
            offset=query.offset if query.after is None else 0,
        )
        if not found and query.after and self.sort_first:
            self._require_place(tx, query.after)
        counted = self.count(tx, rows) if total is None else total
        return Page[self.model](  # type: ignore[name-defined]
            items=map(show, found),
            total=counted,
            page=query.page,
            page_size=query.page_size,
            total_is_estimate=total is None and counted > EXACT_TOTAL_LIMIT,
        )

    def _after(self, query: PageQuery) -> str:
        if not query.after:
            return ""
        beyond = ">" if query.order is Order.ASC else "<"
        if self.sort_first is None:
            return f" AND {self.alias}.id {beyond} %(after)s"
        return (
            f" AND ({self.alias}.{self.sort_first}, {self.alias}.id) {beyond}"
            f" ((SELECT {self.sort_first} FROM {self.table} WHERE id = %(after)s), %(after)s)"
        )

    def _require_place(self, tx: Tx, after: int) -> None:
        """Only the row knows its place in this order. Without it, an empty page would pass for the list's end."""
        if tx.value(f"SELECT {self.sort_first} FROM {self.table} WHERE id = %(id)s", id=after) is None:
            raise Invalid.field(
                "after",
                "That id no longer has a place in this list. Start from the first page.",
                "该 ID 已不在此列表中，无法确定其位置。请从第一页重新开始。",
            )

    def count(self, tx: Tx, rows: Filter) -> int:
        """Above EXACT_TOTAL_LIMIT, this is an estimate."""
        # Row-level security hides the company from the planner, which would then plan for the largest company.
        of_company = f"{self.alias}.company_id = current_company()"
        matching = f"SELECT FROM {self.table} {self.alias} WHERE {rows.sql} AND {of_company}"
        counted: int = tx.value(f"SELECT count(*) FROM ({matching} LIMIT {EXACT_TOTAL_LIMIT + 1}) c", **rows.params)
        if counted <= EXACT_TOTAL_LIMIT:
            return counted
        (plan,) = tx.value(f"EXPLAIN (FORMAT JSON) {matching}", **rows.params)
        return max(counted, int(plan["Plan"]["Plan Rows"]))
