-- Extraction task n has unit n, fact n and sample n. Its QA task is n + tasks, and a task's result and approval have
-- its id. A campaign's numbers follow `base`, and its projects take equal runs of them. Blank lines part the statements.

-- part: prepare
CREATE OR REPLACE FUNCTION seeded_project(task bigint, base bigint, tasks bigint, projects bigint[]) RETURNS bigint
LANGUAGE sql IMMUTABLE RETURN projects[1 + (task - base - 1) * cardinality(projects) / tasks]

DO $$
DECLARE
    name text;
    target regclass;
BEGIN
    FOR name, target IN SELECT tgname, tgrelid FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0
        AND tgfoid::regproc::text <> ALL(%(skipped)s::text[]) LOOP
        EXECUTE format('ALTER TABLE %%s ENABLE ALWAYS TRIGGER %%I', target, name);
    END LOOP;
    PERFORM setval(pg_get_serial_sequence(seeded, 'id'), %(base)s + 4 * %(tasks)s + 1000) FROM unnest(ARRAY[
        'sys_user', 'source_data', 'source_unit', 'annotation_task', 'annotation_result', 'task_approval', 'fact',
        'training_dataset']) seeded;
    INSERT INTO sys_user (id, username, password_hash, role) OVERRIDING SYSTEM VALUE
    SELECT 100 + n, 'seeded-' || n, '', 'ANNOTATOR' FROM generate_series(0, %(annotators)s - 1) n;
END $$

-- part: sources
INSERT INTO source_data (id, project_id, uploader_id, title, file_name, file_size, mime_type, data_type, bucket_name,
    sha256, fingerprint, status, ingest_status, encoding, unit_count) OVERRIDING SYSTEM VALUE
SELECT n, seeded_project(n * %(per_source)s, %(base)s, %(tasks)s, %(projects)s), %(admin)s, title, title || '.txt', 5000, 'text/plain', 'TEXT', 'source-data', encode(sha256(int8send(n)), 'hex'),
    n, 'EXTRACTING', 'COMPLETED', 'utf-8', %(per_source)s
FROM generate_series(%(base)s / %(per_source)s + 1, (%(base)s + %(tasks)s) / %(per_source)s) n,
    concat('Report ', n, ' ', chr(19968 + mod(n, 200)), chr(20168 + mod(n / 200, 200)), '公司') title

INSERT INTO source_unit (id, source_id, unit_index, text, start) OVERRIDING SYSTEM VALUE
SELECT n, (n - 1) / %(per_source)s + 1, mod(n - 1, %(per_source)s), coalesce(%(opening)s || ' Note ' || n || ': ' || (
        SELECT string_agg(pool->>(2 * mod(abs(hashint4(4 * n + place)), jsonb_array_length(pool) / 2) + mod(n, 2)), '')
        FROM generate_series(0, 3) place, (SELECT %(sentences)s::jsonb) given (pool) WHERE pool <> '[]'), %(text)s),
    mod(n - 1, %(per_source)s) * length(%(text)s)
FROM generate_series(%(base)s + 1, %(base)s + %(tasks)s) n

-- part: tasks
INSERT INTO annotation_task (id, project_id, source_id, unit_id, data_type, phase, task_type) OVERRIDING SYSTEM VALUE
SELECT n, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, n, 'TEXT', 'EXTRACTION', 'MANUAL' FROM generate_series(%(base)s + 1, %(base)s + %(tasks)s) n

INSERT INTO annotation_task_history (task_id, to_status) SELECT n, 'UNCLAIMED' FROM generate_series(%(base)s + 1, %(base)s + %(tasks)s) n

-- part: approve
UPDATE annotation_task SET status = 'APPROVED', qa_status = 'DONE', claimed_by = 100 + mod(id, %(annotators)s),
    contributor_ids = ARRAY[100 + mod(id, %(annotators)s)], claimed_at = now(), active_at = now(),
    submitted_at = now(), completed_at = now()
WHERE company_id = current_company() AND id BETWEEN %(first)s AND %(last)s

INSERT INTO annotation_task (id, project_id, source_id, unit_id, data_type, phase, task_type, status, claimed_by,
    contributor_ids, claimed_at, active_at, submitted_at, completed_at) OVERRIDING SYSTEM VALUE
SELECT n + %(tasks)s, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, n, 'TEXT', 'QA_GENERATION', 'MANUAL', 'APPROVED',
    100 + mod(n, %(annotators)s), ARRAY[100 + mod(n, %(annotators)s)], now(), now(), now(), now()
FROM generate_series(%(first)s, %(last)s) n

UPDATE source_data SET status = 'APPROVED'
WHERE company_id = current_company() AND id BETWEEN (%(first)s - 1) / %(per_source)s + 1 AND %(last)s / %(per_source)s

-- part: yield
-- A task takes from 10 to 1,000 seconds.
INSERT INTO annotation_task_history (task_id, from_status, to_status, holder_id, operator_id, created_at)
SELECT n + phase, from_status, to_status, holder, CASE to_status WHEN 'APPROVED' THEN %(admin)s ELSE holder END,
    CASE to_status WHEN 'IN_PROGRESS' THEN now() - 10 * 100 ^ (mod(n * 7919::bigint, 1009) / 1009.0::float8) * interval '1 s'
        ELSE now() END
FROM generate_series(%(first)s, %(last)s) n, LATERAL (SELECT 100 + mod(n, %(annotators)s) AS holder) h,
    (VALUES (0), (%(tasks)s)) p (phase),
    (VALUES (1, 'UNCLAIMED', 'IN_PROGRESS'), (2, 'IN_PROGRESS', 'SUBMITTED'), (3, 'SUBMITTED', 'APPROVED'))
        s (place, from_status, to_status)
ORDER BY n, phase, place

-- As in real graphs, a few names are in very many facts: "Firm 1" is the subject of one in twenty.
INSERT INTO fact (id, project_id, source_id, task_id, approval_id, item_index, subject, predicate, object, item_json,
    value_key)
OVERRIDING SYSTEM VALUE
SELECT n, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, n, n, 0, subject, predicate, object,
    %(item)s::jsonb || jsonb_build_object('subject', subject, 'predicate', predicate, 'object', object), ''
FROM generate_series(%(first)s, %(last)s) n, LATERAL (
    SELECT 'Firm ' || floor(1e6::float8 ^ (mod(n * 7919::bigint, 100003) / 100003.0::float8)) AS subject,
        'relation ' || mod(n, 20) AS predicate, 'Place ' || n / 4 AS object) names

INSERT INTO training_dataset (id, project_id, source_id, task_id, extraction_result_id, pair_index, sample_type,
    question, answer, glm_format_json, status, reviewed_by, approval_id, review_mode) OVERRIDING SYSTEM VALUE
SELECT n, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, n + %(tasks)s, n, 0, 'TEXT', question, answer,
    jsonb_build_object('messages', jsonb_build_array(
        jsonb_build_object('role', 'user', 'content', question),
        jsonb_build_object('role', 'assistant', 'content', answer))),
    'APPROVED', %(admin)s, n + %(tasks)s, 'INDEPENDENT'
FROM generate_series(%(first)s, %(last)s) n, concat('Which firm did the buyer in note ', n, ' take over?') question,
    concat('It took over Tianhe Rail, which is based in Wuhan, as note ', n, ' says.') answer

INSERT INTO sample_fact (sample_id, fact_id) SELECT n, n FROM generate_series(%(first)s, %(last)s) n

INSERT INTO annotation_result (id, task_id, result_json, revision, is_final, submitted_by) OVERRIDING SYSTEM VALUE
SELECT n + phase, n + phase, '{"items": []}', 1, true, 100 + mod(n, %(annotators)s)
FROM generate_series(%(first)s, %(last)s) n, (VALUES (0), (%(tasks)s)) p (phase)

INSERT INTO task_approval (id, task_id, revision, result_json, generator, edited_by, submitted_by, reviewed_by,
    review_mode, model, kept, edited, removed, missed) OVERRIDING SYSTEM VALUE
SELECT n + phase, n + phase, 1, '{"items": []}', generator, ARRAY[100 + mod(n, %(annotators)s)],
    100 + mod(n, %(annotators)s), %(admin)s, 'INDEPENDENT', model, kept, kept - 1, kept - 1, kept - 1
FROM generate_series(%(first)s, %(last)s) n,
    (VALUES (0, NULL, 'glm-4.7-flash', 1), (%(tasks)s, 'TEMPLATE', NULL, NULL)) p (phase, generator, model, kept)

INSERT INTO sys_operation_log (operator_id, operator_name, operation_type, target_type, target_id, result)
SELECT %(admin)s, 'admin', operation, 'TASK', n + phase, 'SUCCESS'
FROM generate_series(%(first)s, %(last)s) n,
    (VALUES (0, 'EXTRACTION_APPROVE'), (%(tasks)s, 'QA_APPROVE')) p (phase, operation)

-- part: disputes
-- Every tenth task also has an amount, and one amount in five contradicts the one before.
INSERT INTO fact (id, project_id, source_id, task_id, approval_id, item_index, subject, predicate, object, item_json,
    value_key) OVERRIDING SYSTEM VALUE
SELECT n + 2 * %(tasks)s, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, n, n, 1, subject, 'output', n::text,
    %(item)s::jsonb || jsonb_build_object('subject', subject, 'predicate', 'output', 'object', n::text), n || '|'
FROM generate_series(%(base)s + 10, %(last)s, 10) n,
    concat('Plant ', n / 10 - (mod(n - %(base)s, 50) = 20)::integer) subject

-- Two people have annotated each of those units, and differ on every third.
INSERT INTO compared_unit (id, project_id, source_id, copies)
SELECT n, seeded_project(n, %(base)s, %(tasks)s, %(projects)s), (n - 1) / %(per_source)s + 1, jsonb_build_object(
    100 + mod(n / 10, 10), jsonb_build_array(%(item)s::jsonb), 110 + mod(n / 100, 10), jsonb_build_array(%(item)s::jsonb))
FROM generate_series(%(base)s + 10, %(last)s, 10) n

INSERT INTO comparison (project_id, unit_id, first_id, second_id, predicate, shared, only_first, only_second)
SELECT seeded_project(n, %(base)s, %(tasks)s, %(projects)s), n, 100 + mod(n / 10, 10), 110 + mod(n / 100, 10), predicate, 1, (mod(n, 3) = 0)::integer, 0
FROM generate_series(%(base)s + 10, %(last)s, 10) n, LATERAL (VALUES (''), ('relation ' || mod(n / 10, 20))) p (predicate)

-- part: more facts
-- Only for a stack's first campaign.
-- A third are amounts, of which one in a hundred contradicts the one before. "Mill" has 10,000 amounts of one
-- predicate, each for its own day, and its last two contradict each other.
INSERT INTO fact (id, project_id, source_id, task_id, approval_id, item_index, subject, predicate, object, item_json,
    value_key) OVERRIDING SYSTEM VALUE
SELECT 3 * %(tasks)s + n, seeded_project(task, %(base)s, %(tasks)s, %(projects)s), (task - 1) / %(per_source)s + 1, task, task, 1 + (n - 1) / %(tasks)s, subject, predicate, object,
    %(item)s::jsonb || jsonb_build_object('subject', subject, 'predicate', predicate, 'object', object) || qualifiers,
    value_key
FROM generate_series(1, %(more)s) n,
    LATERAL (SELECT mod(n - 1, %(tasks)s) + 1 AS task, n / 3 - (mod(n, 300) = 0)::integer AS asked) place,
    LATERAL (
        SELECT 'Mill', 'output', n || ' kWh', n * 1000::bigint || '|Wh|', jsonb_build_object('qualifiers', jsonb_build_array(
            jsonb_build_object('name', 'day', 'value', least(n - %(more)s + 10000, 9999)::text)))
        WHERE n > %(more)s - 10000
        UNION ALL SELECT 'Plant ' || asked / 5, 'output ' || mod(asked, 5), n::text, n || '|', '{}'
        WHERE n <= %(more)s - 10000 AND mod(n, 3) = 0
        UNION ALL SELECT chr(19968 + mod(n / 3, 300)) || chr(20268 + mod(n / 900, 300)) || '公司', '关系' || mod(n, 20),
            'Place ' || n / 4, '', '{}'
        WHERE n <= %(more)s - 10000 AND mod(n, 3) <> 0) said (subject, predicate, object, value_key, qualifiers)
