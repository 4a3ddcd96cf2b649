-- Keys are stored columns because row-level security lets no index serve a condition that calls such a function.

-- One spelling for names that differ only in case, width or spacing. Cut, since one character can expand to eighteen.
CREATE FUNCTION name_key(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN left(regexp_replace( -- Only the space in "1 1/2" stays.
    regexp_replace(lower(upper(normalize(name, NFKC))), '\s+', ' ', 'g'), '(?<![0-9]) | (?![0-9])', '', 'g'), 500);

CREATE FUNCTION question_key(question text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(rtrim(regexp_replace(lower(normalize(question, NFKC)), '\s+', '', 'g'), '?!.。'), 0);

-- The graph ----------------------------------------------------------------------------------------------------------

ALTER TABLE fact
    ADD subject_key    text COLLATE "C" GENERATED ALWAYS AS (name_key(subject)) STORED,
    ADD predicate_key  text COLLATE "C" GENERATED ALWAYS AS (name_key(predicate)) STORED,
    ADD object_key     text COLLATE "C" GENERATED ALWAYS AS (name_key(object)) STORED,
    ADD retract_reason text, -- NULL also in a fact that was withdrawn with its source.
    ADD retracted_by   bigint,
    ADD retracted_at   timestamptz,
    ADD FOREIGN KEY (company_id, retracted_by) REFERENCES sys_user;
CREATE INDEX fact_by_subject ON fact (company_id, subject_key, id);
CREATE INDEX fact_by_predicate ON fact (company_id, predicate_key, id);
CREATE INDEX fact_by_object ON fact (company_id, object_key, id);
CREATE INDEX fact_by_project ON fact (company_id, project_id, status, id);

-- The facts behind the answer. Retracting one frees the question for another answer.
ALTER TABLE template_question ADD fact_ids bigint[];

CREATE TABLE graph_export (
    id            bigint GENERATED ALWAYS AS IDENTITY,
    company_id    bigint NOT NULL,
    project_id    bigint NOT NULL,
    export_uuid   uuid NOT NULL DEFAULT gen_random_uuid(),
    format        text NOT NULL CHECK (format IN ('NTRIPLES', 'NEO4J_CSV', 'JSONL')),
    status        text NOT NULL DEFAULT 'BUILDING' CHECK (status IN ('BUILDING', 'READY', 'FAILED')),
    fact_count    integer NOT NULL DEFAULT 0,
    files         jsonb NOT NULL DEFAULT '[]',
    error_message jsonb,
    created_by    bigint NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    updated_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, created_by) REFERENCES sys_user
);
CALL isolate_by_company('graph_export');
CALL track_updates('graph_export');

ALTER TABLE job
    DROP CONSTRAINT job_kind_is_known,
    ADD CONSTRAINT job_kind_is_known CHECK (kind IN (
        'INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE', 'VIDEO', 'SUGGEST', 'SUGGEST_NOW', 'FINETUNE',
        'EXPORT_GRAPH'));

-- Samples and batches ------------------------------------------------------------------------------------------------

ALTER TABLE training_dataset ADD question_key bigint GENERATED ALWAYS AS (question_key(question)) STORED;
CREATE INDEX sample_by_question ON training_dataset (company_id, project_id, question_key, id)
    WHERE sample_type = 'TEXT' AND status IN ('PENDING_REVIEW', 'APPROVED');
CREATE INDEX sample_with_picture ON training_dataset (company_id, id) WHERE sample_type <> 'TEXT';

ALTER TABLE export_batch_member ADD is_dev boolean NOT NULL DEFAULT false;
ALTER TABLE finetune_run ADD validation_file_id text;

ALTER TABLE export_batch ADD withdrawn_count integer NOT NULL DEFAULT 0;
UPDATE export_batch b SET withdrawn_count = withdrawn.count FROM (
    SELECT m.batch_id, count(*) FROM export_batch_member m
    JOIN training_dataset d ON (d.company_id, d.id) = (m.company_id, m.sample_id)
    WHERE d.status = 'WITHDRAWN' GROUP BY m.batch_id) withdrawn
WHERE b.id = withdrawn.batch_id;

-- As `sources.fingerprints` makes them: of a document or a picture, and of the record that a unit is part of.
ALTER TABLE source_data ADD fingerprint bigint;
ALTER TABLE source_unit ADD fingerprint bigint;
CREATE INDEX source_by_fingerprint ON source_data (company_id, fingerprint) WHERE fingerprint IS NOT NULL;
WITH marked AS (
    SELECT u.company_id, u.id, u.source_id, u.unit_index, u.text,
        s.mime_type IN ('application/jsonl', 'text/csv', 'text/tab-separated-values') AS is_record,
        -- A record's segments touch one another, and a blank line parts it from the next record.
        u.start > lag(u.start + length(u.text)) OVER (PARTITION BY u.source_id ORDER BY u.unit_index) AS follows_gap
    FROM source_unit u JOIN source_data s ON (s.company_id, s.id) = (u.company_id, u.source_id)
    WHERE u.text IS NOT NULL),
numbered AS (
    SELECT *, count(*) FILTER (WHERE is_record AND follows_gap) OVER (PARTITION BY source_id ORDER BY unit_index) AS record
    FROM marked),
whole AS (
    SELECT company_id, source_id, is_record, array_agg(id) AS unit_ids, ('x' || left(encode(sha256(convert_to(
        string_agg(regexp_replace(
            text, '[\t-\r\u001c- \u0085\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+', '', 'g'),
            '' ORDER BY unit_index), 'UTF8')), 'hex'), 14))::bit(56)::bigint AS fingerprint
    FROM numbered GROUP BY company_id, source_id, is_record, record),
documents AS (
    UPDATE source_data s SET fingerprint = whole.fingerprint
    FROM whole WHERE NOT is_record AND (s.company_id, s.id) = (whole.company_id, whole.source_id))
UPDATE source_unit u SET fingerprint = whole.fingerprint
FROM whole, unnest(unit_ids) AS unit_id WHERE is_record AND (u.company_id, u.id) = (whole.company_id, unit_id);

-- What people made of a model's work ---------------------------------------------------------------------------------

-- The proposal that a task's work builds on. Its items are kept until the approval.
ALTER TABLE annotation_result
    ADD model       text,
    ADD model_items jsonb;

UPDATE annotation_result r SET model = s.model, prompt_sha256 = s.prompt_sha256,
    model_items = CASE WHEN NOT r.is_final THEN s.items END
FROM annotation_task t JOIN suggestion s ON (s.company_id, s.unit_id) = (t.company_id, t.unit_id)
WHERE (t.company_id, t.id) = (r.company_id, r.task_id) AND t.phase = 'EXTRACTION' AND s.model IS NOT NULL;

UPDATE annotation_result r SET model = t.ai_model FROM annotation_task t
WHERE (t.company_id, t.id) = (r.company_id, r.task_id) AND r.generator = 'MODEL';

-- And what became of them. The counts are NULL where nothing was compared.
ALTER TABLE task_approval
    ADD model         text,
    ADD prompt_sha256 text,
    ADD kept          integer,
    ADD edited        integer,
    ADD removed       integer,
    ADD missed        integer;
CREATE INDEX approval_compared ON task_approval (company_id, task_id) WHERE kept IS NOT NULL;

UPDATE task_approval a SET model = r.model, prompt_sha256 = r.prompt_sha256 FROM annotation_result r
WHERE (r.company_id, r.task_id) = (a.company_id, a.task_id) AND r.model IS NOT NULL;

CREATE INDEX history_of_work ON annotation_task_history (company_id, task_id, id)
    WHERE to_status IN ('SUBMITTED', 'APPROVED', 'REJECTED');
CREATE INDEX call_by_video_job ON model_call (company_id, target_id, id) WHERE purpose = 'VIDEO_TO_TEXT';
