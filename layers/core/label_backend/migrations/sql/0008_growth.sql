-- Tallies ------------------------------------------------------------------------------------------------------------
-- Sums that triggers keep, so that figures cost the same however much work has been done. Each connection adds to rows
-- of its own (`writer` is its process id), so no writer waits for another. The sweeper folds them into writer 0.
-- A tally's key says what is counted, and its other numbers are the sums.

CREATE TABLE stage_tally (
    company_id bigint,
    project_id bigint,
    stage      text, -- SOURCE, a task's phase, FACT, SAMPLE, or EXPORTED_SAMPLE once a batch holds it.
    status     text,
    data_type  text, -- Of tasks. Empty for the rest.
    writer     integer,
    count      bigint NOT NULL,
    PRIMARY KEY (company_id, project_id, stage, status, data_type, writer)
);

CREATE TABLE person_tally (
    company_id bigint,
    project_id bigint,
    user_id    bigint,
    event      text, -- The status that their task went to, or REVIEWED.
    band       integer, -- Submissions whose times are within 2% of each other share one. It gives the median.
    writer     integer,
    count      bigint NOT NULL,
    seconds    double precision NOT NULL,
    PRIMARY KEY (company_id, user_id, event, band, project_id, writer)
);

CREATE TABLE model_tally (
    company_id    bigint,
    project_id    bigint,
    purpose       text,
    model         text,
    prompt_sha256 text, -- Empty where there is none.
    measure       text,
    writer        integer,
    count         numeric NOT NULL,
    PRIMARY KEY (company_id, project_id, purpose, model, prompt_sha256, measure, writer)
);

CREATE TABLE entity_tally (
    company_id bigint,
    key        text COLLATE "C",
    project_id bigint,
    spelling   bytea, -- A hash of the next two, which can be too long for an index.
    name       text NOT NULL,
    type       text,
    writer     integer,
    count      bigint NOT NULL,
    PRIMARY KEY (company_id, key, project_id, spelling, writer) INCLUDE (count)
) WITH (autovacuum_vacuum_scale_factor = 0.02); -- Names are counted from the indexes alone, where a vacuum has been.
CREATE INDEX entity_by_project ON entity_tally (company_id, project_id, key) INCLUDE (count);

-- The statement that adds `changes`, which have the tally's columns and a `sign`, to one writer's rows.
CREATE FUNCTION adding_to_tally(tally regclass, writer text, changes text) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format(
        'INSERT INTO %1$s AS t (%2$s, %3$s, writer) SELECT %2$s, %4$s, %5$s FROM (%6$s) change GROUP BY %2$s
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT %1$s_pkey DO UPDATE SET %7$s',
        tally,
        string_agg(name, ', ') FILTER (WHERE NOT is_sum),
        string_agg(name, ', ') FILTER (WHERE is_sum),
        string_agg(format('sum(sign * %s)', name), ', ') FILTER (WHERE is_sum),
        writer,
        changes,
        string_agg(format('%1$s = t.%1$s + excluded.%1$s', name), ', ') FILTER (WHERE is_sum))
    FROM (SELECT attname::text AS name, attname IN ('count', 'seconds') AS is_sum FROM pg_attribute
          WHERE attrelid = tally AND attnum > 0 AND attname <> 'writer' AND NOT attisdropped) a
$$;

-- `entries` is a query of what the rows in %s add to the tally. It counts the rows that are there already, too.
CREATE PROCEDURE keep_tally(tally regclass, target regclass, events text[], entries text) LANGUAGE plpgsql AS $$
DECLARE
    added   text := format('SELECT 1 AS sign, * FROM (%s) e', format(entries, 'new_rows'));
    removed text := format('SELECT -1 AS sign, * FROM (%s) e', format(entries, 'old_rows'));
    event   text;
    name    text;
BEGIN
    FOREACH event IN ARRAY events LOOP
        name := lower(format('%s_on_%s_%s', tally, target, event));
        EXECUTE format(
            'CREATE FUNCTION %I() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp
             AS %L', name, format('BEGIN %s; RETURN NULL; END', adding_to_tally(tally, 'pg_backend_pid()',
                CASE event WHEN 'INSERT' THEN added WHEN 'DELETE' THEN removed ELSE added || ' UNION ALL ' || removed END)));
        EXECUTE format('CREATE TRIGGER %I AFTER %s ON %s REFERENCING %s %s EXECUTE FUNCTION %1$I()', name, event, target,
            CASE WHEN event <> 'DELETE' THEN 'NEW TABLE new_rows' END,
            CASE WHEN event <> 'INSERT' THEN 'OLD TABLE old_rows' END);
    END LOOP;
    EXECUTE adding_to_tally(tally, '0', format('SELECT 1 AS sign, * FROM (%s) e', format(entries, target)));
END $$;

-- One step, which waits for no writer. True if more may be left.
CREATE FUNCTION fold_tallies() RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
DECLARE
    most CONSTANT integer := 5000;
    tally   regclass;
    folded  integer;
    emptied tid[];
    is_more boolean := false;
BEGIN
    IF NOT pg_try_advisory_xact_lock(hashtextextended('fold tallies', 0)) THEN
        RETURN false;
    END IF;
    -- The busiest last, since a writer waits for a row that is being folded.
    FOREACH tally IN ARRAY '{entity_tally, model_tally, person_tally, stage_tally}'::regclass[] LOOP
        EXECUTE format(
            'WITH taken AS (
                 DELETE FROM %1$s WHERE ctid = ANY(ARRAY(
                     SELECT ctid FROM %1$s WHERE writer <> 0 LIMIT %2$s FOR UPDATE SKIP LOCKED)) RETURNING *),
             summed AS (%3$s RETURNING t.ctid AS place, t.count)
             SELECT (SELECT count(*) FROM taken), ARRAY(SELECT place FROM summed WHERE count = 0)',
            tally, most, adding_to_tally(tally, '0', 'SELECT 1 AS sign, * FROM taken')) INTO folded, emptied;
        EXECUTE format('DELETE FROM %s WHERE ctid = ANY($1)', tally) USING emptied;
        is_more := is_more OR folded = most;
    END LOOP;
    RETURN is_more;
END $$;

DO $$
DECLARE
    tally regclass;
BEGIN
    FOREACH tally IN ARRAY '{entity_tally, model_tally, person_tally, stage_tally}'::regclass[] LOOP
        CALL isolate_by_company(tally);
        EXECUTE format('CREATE INDEX %s_unfolded ON %1$s (writer) WHERE writer <> 0', tally);
    END LOOP;
END $$;

-- The previous version's requests take these in several orders, and can deadlock with this. The migration must not lose.
DO $$
BEGIN
    LOOP
        BEGIN
            LOCK annotation_task, annotation_task_history, task_approval, fact, training_dataset, model_call, source_data;
            RETURN;
        EXCEPTION WHEN deadlock_detected THEN
            NULL;
        END;
    END LOOP;
END $$;

CALL keep_tally('stage_tally', 'source_data', '{INSERT, UPDATE, DELETE}', $$
    SELECT company_id, project_id, 'SOURCE' AS stage, status, '' AS data_type, 1 AS count
    FROM %s WHERE deleted_at IS NULL $$);
CALL keep_tally('stage_tally', 'annotation_task', '{INSERT, UPDATE, DELETE}', $$
    SELECT company_id, project_id, phase AS stage, status, data_type, 1 AS count FROM %s $$);
CALL keep_tally('stage_tally', 'fact', '{INSERT, UPDATE, DELETE}', $$
    SELECT company_id, project_id, 'FACT' AS stage, status, '' AS data_type, 1 AS count FROM %s $$);
CALL keep_tally('stage_tally', 'training_dataset', '{INSERT, UPDATE, DELETE}', $$
    SELECT company_id, project_id, CASE WHEN export_batch_id IS NULL THEN 'SAMPLE' ELSE 'EXPORTED_SAMPLE' END AS stage,
        status, '' AS data_type, 1 AS count
    FROM %s $$);

CALL keep_tally('person_tally', 'annotation_task_history', '{INSERT}', $$
    SELECT company_id, project_id, user_id, event, 1 AS count, coalesce(seconds, 0) AS seconds,
        floor(ln(greatest(seconds, 0.001)) / ln(1.02::float8))::integer AS band
    FROM (SELECT company_id, to_status, holder_id, operator_id,
              -- No index holds the type. Else a plan made for a small table might read a whole one, and be kept.
              (SELECT project_id FROM annotation_task
               WHERE company_id = h.company_id AND id = h.task_id AND task_type <> ''),
              CASE WHEN to_status = 'SUBMITTED' THEN date_part('epoch', created_at - (
                  SELECT created_at FROM annotation_task_history
                  WHERE company_id = h.company_id AND task_id = h.task_id AND id < h.id ORDER BY id DESC LIMIT 1))
              END AS seconds
          FROM %s h WHERE to_status IN ('SUBMITTED', 'APPROVED', 'REJECTED') OFFSET 0) step,
        LATERAL (VALUES (holder_id, to_status),
                        (CASE WHEN to_status <> 'SUBMITTED' THEN operator_id END, 'REVIEWED')) whose (user_id, event)
    WHERE user_id IS NOT NULL $$);

CALL keep_tally('model_tally', 'task_approval', '{INSERT}', $$
    SELECT a.company_id, project_id, purpose, model, coalesce(prompt_sha256, '') AS prompt_sha256, measure, count
    FROM %s a,
        LATERAL (SELECT project_id, CASE phase WHEN 'EXTRACTION' THEN 'EXTRACT_' ELSE 'QA_FROM_' END
                     || CASE data_type WHEN 'TEXT' THEN 'TEXT' ELSE 'IMAGE' END AS purpose
                 FROM annotation_task WHERE company_id = a.company_id AND id = a.task_id OFFSET 0) task,
        LATERAL (VALUES ('tasks', 1), ('kept', kept), ('edited', edited), ('removed', removed), ('missed', missed))
            m (measure, count)
    WHERE kept IS NOT NULL AND model IS NOT NULL $$);
CALL keep_tally('model_tally', 'model_call', '{INSERT}', $$
    SELECT company_id, project_id, purpose, model, coalesce(prompt_sha256, '') AS prompt_sha256, measure, count
    FROM %s, LATERAL (VALUES ('calls', 1), ('failed_calls', (error_message IS NOT NULL)::integer),
                             ('prompt_tokens', prompt_tokens), ('completion_tokens', completion_tokens))
        m (measure, count) $$);

-- A fact about itself counts once.
CALL keep_tally('entity_tally', 'fact', '{INSERT, UPDATE, DELETE}', $$
    SELECT company_id, key, project_id, name, type, 1 AS count,
        substr(sha256(convert_to(jsonb_build_array(name, type)::text, 'UTF8')), 1, 12) AS spelling
    FROM %s, LATERAL (VALUES (subject_key, subject, item_json->>'subjectType'),
                             (nullif(object_key, subject_key), object, item_json->>'objectType')) m (key, name, type)
    WHERE status = 'ACTIVE' AND key IS NOT NULL $$);

DROP INDEX history_of_work, approval_compared;

-- Finding a source by any part of its name ---------------------------------------------------------------------------
-- Indexed by characters and by pairs of them. Trigrams would not serve the many Chinese words of one or two.

CREATE FUNCTION name_pieces(company bigint, name text, shortest integer) RETURNS integer[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ARRAY(
    SELECT DISTINCT hashtext(company::text || ' ' || substr(name, place, size))
    FROM generate_series(shortest, 2) size, generate_series(1, length(name) - size + 1) place);

-- Apart from the source, whose every change of status would otherwise write all the pieces again.
CREATE TABLE source_name (
    company_id bigint NOT NULL,
    source_id  bigint PRIMARY KEY,
    names      text NOT NULL,
    pieces     integer[] GENERATED ALWAYS AS (name_pieces(company_id, names, 1)) STORED,
    FOREIGN KEY (company_id, source_id) REFERENCES source_data ON DELETE CASCADE
);
CALL isolate_by_company('source_name');

CREATE FUNCTION note_source_name() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    INSERT INTO source_name VALUES (NEW.company_id, NEW.id, lower(NEW.title) || E'\n' || lower(NEW.file_name))
    ON CONFLICT (source_id) DO UPDATE SET names = excluded.names;
    RETURN NULL;
END $$;
CREATE TRIGGER note_name AFTER INSERT OR UPDATE OF title, file_name ON source_data
    FOR EACH ROW EXECUTE FUNCTION note_source_name();

INSERT INTO source_name SELECT company_id, id, lower(title) || E'\n' || lower(file_name) FROM source_data;
CREATE INDEX source_by_name ON source_name USING gin (pieces) WITH (fastupdate = off);

-- Under row-level security the index could not be used. NULL if there are more than `most`, or seem to be.
CREATE FUNCTION sources_named(part text, most integer) RETURNS bigint[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    company bigint := current_company();
    sought  text := lower(part);
    wanted  integer[] := name_pieces(company, sought, least(length(sought), 2));
    guess   json;
    ids     bigint[];
BEGIN
    -- The index finds every match before it gives the first.
    EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM source_name WHERE pieces @> $1' INTO guess USING wanted;
    IF (guess #>> '{0, Plan, Plan Rows}')::numeric > most THEN
        RETURN NULL;
    END IF;
    ids := ARRAY(SELECT source_id FROM source_name
                 WHERE pieces @> wanted AND company_id = company AND strpos(names, sought) > 0 LIMIT most + 1);
    RETURN CASE WHEN cardinality(ids) <= most THEN ids END;
END $$;

-- Queues and lists ---------------------------------------------------------------------------------------------------

CREATE INDEX task_by_shelf ON annotation_task (company_id, status, project_id, phase, data_type, id);
CREATE INDEX sample_exported ON training_dataset (company_id, id)
    WHERE status = 'APPROVED' AND export_batch_id IS NOT NULL;

CREATE INDEX source_deleted ON source_data (company_id, id) WHERE deleted_at IS NOT NULL;

-- A predicate's facts lie far apart, so counting them must not need the table.
DROP INDEX fact_by_predicate;
CREATE INDEX fact_by_predicate ON fact (company_id, predicate_key, id) INCLUDE (status, project_id, source_id);

-- `next` and the lists step over the index entries of finished work until a vacuum. The default waits for a fifth.
ALTER TABLE annotation_task SET (autovacuum_vacuum_scale_factor = 0.02);
