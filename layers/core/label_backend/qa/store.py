"""The questions that templates have asked in each project."""

import hashlib
import json

from label_backend.plumbing.database import ROWS_AT_ONCE, Row, Tx


def lock_questions(tx: Tx, project_id: int) -> None:
    tx.lock("questions", project_id)


def reserve(tx: Tx, task: Row, question: object, answer: object) -> bool:
    """Record the question for this task, unless it already has another answer."""
    return bool(
        tx.run(
            """INSERT INTO template_question (project_id, question_hash, answer_hash, task_id)
               SELECT %(project_id)s, %(question)s, %(answer)s, %(task_id)s
               WHERE %(answer)s = ALL(SELECT answer_hash FROM template_question
                                      WHERE project_id = %(project_id)s AND question_hash = %(question)s LIMIT 1)""",
            project_id=task["project_id"],
            task_id=task["id"],
            question=_digest(question),
            answer=_digest(answer),
        )
    )


def forget_for_source(tx: Tx, source_id: int) -> int:
    # The table has no id, and a join on its key can scan it for each row when statistics are stale.
    return tx.run(
        f"""DELETE FROM template_question WHERE ctid = ANY(ARRAY(
                SELECT q.ctid FROM template_question q JOIN annotation_task t ON t.id = q.task_id
                WHERE t.source_id = %(id)s LIMIT {ROWS_AT_ONCE}))""",
        id=source_id,
    )


def _digest(value: object) -> bytes:
    return hashlib.sha256(json.dumps(value).encode()).digest()
