from label_backend.plumbing.database import Row, Tx
from label_backend.plumbing.paging import Listing, Page, PageNumber
from label_backend.plumbing.storage import SOURCE_BUCKET
from label_backend.video.models import Frame, VideoJob
from label_backend.video.states import UNDER_WAY

JOBS = Listing(VideoJob, "video_process_job", "j", "j.*")


def insert(tx: Tx, **columns: object) -> Row:
    return tx.insert("video_process_job", **columns)


def update(tx: Tx, job_id: int, **columns: object) -> Row:
    return tx.update("video_process_job", job_id, **columns)


def find(tx: Tx, job_id: int) -> Row | None:
    return tx.first(JOBS.select("j.id = %(id)s"), id=job_id)


def enter_company_of(tx: Tx, job_id: int) -> None:
    tx.run("SELECT enter_company(company_of_video_job(%(id)s))", id=job_id)


def under_way(tx: Tx, source_id: int) -> Row | None:
    return tx.first(
        JOBS.select("j.source_id = %(id)s AND j.status = ANY(%(statuses)s)"), id=source_id, statuses=sorted(UNDER_WAY)
    )


def ids_of_source(tx: Tx, source_id: int) -> list[int]:
    return tx.column("SELECT id FROM video_process_job WHERE source_id = %(id)s", id=source_id)


def frame_indexes(tx: Tx, source_id: int) -> set[int]:
    return set(tx.column("SELECT unit_index FROM source_unit WHERE source_id = %(id)s", id=source_id))


def frames(tx: Tx, source: Row, query: PageNumber) -> Page[Frame]:
    rows = tx.all(
        f"""SELECT unit_index AS frame_index, time_sec, image_path,
                (SELECT id FROM annotation_task WHERE unit_id = u.id AND phase = 'EXTRACTION') AS task_id
            FROM (SELECT * FROM source_unit WHERE source_id = %(id)s AND image_path IS NOT NULL
                  ORDER BY unit_index {query.order} LIMIT %(limit)s OFFSET %(offset)s) u
            ORDER BY unit_index {query.order}""",
        id=source["id"],
        limit=query.page_size,
        offset=query.offset,
    )
    items = [Frame(**row, image_url=SOURCE_BUCKET.link(row["image_path"])) for row in rows]
    return Page[Frame](items=items, total=source["unit_count"], page=query.page, page_size=query.page_size)
