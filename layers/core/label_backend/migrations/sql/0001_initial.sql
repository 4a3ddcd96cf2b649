-- Tenancy ------------------------------------------------------------------------------------------------------------
-- Foreign-key checks bypass row-level security, so every key includes company_id.
-- Columns of type jsonb that hold a message hold it in each language: {"en": …, "zh": …}.

CREATE FUNCTION current_company() RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(current_setting('label.company_id', true), '')::bigint;

-- A function, because a bare set_config would pin the connection in RDS Proxy.
CREATE FUNCTION enter_company(company bigint) RETURNS text LANGUAGE sql
RETURN set_config('label.company_id', company::text, true);

CREATE FUNCTION touch_updated_at() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.updated_at := now();
    RETURN NEW;
END $$;

CREATE PROCEDURE track_updates(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER touch BEFORE UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION touch_updated_at()', target);
END $$;

CREATE PROCEDURE isolate_by_company(target regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ALTER company_id SET DEFAULT current_company(), ENABLE ROW LEVEL SECURITY', target);
    -- The subquery hides the value from the planner. Otherwise it takes a company that its statistics have not yet
    -- seen for one with no rows, and picks any index that begins with company_id.
    EXECUTE format('CREATE POLICY own_company ON %s USING (company_id = (SELECT current_company()))', target);
    -- And this has it plan for the largest company, since any of them can grow faster than its statistics.
    EXECUTE format('ALTER TABLE %s ALTER company_id SET (n_distinct = 1)', target);
END $$;

-- Accounts -----------------------------------------------------------------------------------------------------------

CREATE TABLE sys_company (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    company_code text NOT NULL,
    company_name text NOT NULL,
    status       text NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'DISABLED')),
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX company_code_is_unique ON sys_company (lower(company_code));
CREATE UNIQUE INDEX company_name_is_unique ON sys_company (company_name);
ALTER TABLE sys_company ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON sys_company USING (id = current_company());
CALL track_updates('sys_company');

CREATE TABLE sys_user (
    id            bigint GENERATED ALWAYS AS IDENTITY,
    company_id    bigint NOT NULL REFERENCES sys_company,
    username      text NOT NULL,
    real_name     text,
    password_hash text NOT NULL,
    role          text NOT NULL CHECK (role IN ('UPLOADER', 'ANNOTATOR', 'REVIEWER', 'ADMIN')),
    status        text NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'DISABLED')),
    token_epoch   integer NOT NULL DEFAULT 0, -- Copied into each token: raising it ends them all.
    created_by    bigint,
    created_at    timestamptz NOT NULL DEFAULT now(),
    updated_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, created_by) REFERENCES sys_user
);
CREATE UNIQUE INDEX username_is_unique ON sys_user (company_id, lower(username));
CALL isolate_by_company('sys_user');
CALL track_updates('sys_user');

-- Unknown companies are counted too, so these rows belong to none. Only the login functions below reach them.
CREATE TABLE sys_login_failure (
    name_hash  bytea PRIMARY KEY,
    failures   integer NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE sys_login_failure ENABLE ROW LEVEL SECURITY;
CREATE POLICY nobody ON sys_login_failure USING (false);

CREATE TABLE project (
    id         bigint GENERATED ALWAYS AS IDENTITY,
    company_id bigint NOT NULL REFERENCES sys_company,
    name       text NOT NULL,
    guidelines text,
    is_default boolean NOT NULL DEFAULT false,
    archived   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    CONSTRAINT project_name_is_unique UNIQUE (company_id, name)
);
CREATE UNIQUE INDEX one_default_project ON project (company_id) WHERE is_default;
CALL isolate_by_company('project');
CALL track_updates('project');

CREATE TABLE sys_config (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    company_id   bigint REFERENCES sys_company, -- NULL in the operator's global rows.
    project_id   bigint,
    config_key   text NOT NULL,
    config_value text NOT NULL,
    description  text,
    updated_by   bigint,
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, updated_by) REFERENCES sys_user,
    CONSTRAINT project_setting_has_company CHECK (project_id IS NULL OR company_id IS NOT NULL)
);
CREATE UNIQUE INDEX one_value_in_each_scope
    ON sys_config (config_key, coalesce(company_id, 0), coalesce(project_id, 0));
CALL isolate_by_company('sys_config');
CREATE POLICY read_global ON sys_config FOR SELECT USING (company_id IS NULL AND current_company() IS NOT NULL);
CALL track_updates('sys_config');

-- Sources ------------------------------------------------------------------------------------------------------------

CREATE TABLE source_data (
    id               bigint GENERATED ALWAYS AS IDENTITY,
    company_id       bigint NOT NULL REFERENCES sys_company,
    project_id       bigint NOT NULL,
    uploader_id      bigint NOT NULL,
    parent_source_id bigint,
    duplicate_of     bigint,
    title            text NOT NULL,
    file_name        text NOT NULL,
    file_size        bigint NOT NULL,
    mime_type        text NOT NULL,
    data_type        text NOT NULL CHECK (data_type IN ('TEXT', 'IMAGE', 'VIDEO')),
    bucket_name      text NOT NULL,
    original_path    text, -- The bytes as they came.
    file_path        text, -- The canonical form, which offsets and boxes refer to.
    sha256           text, -- Of the original.
    status           text NOT NULL DEFAULT 'PENDING'
        CHECK (status IN ('PENDING', 'PREPROCESSING', 'EXTRACTING', 'QA_REVIEW', 'APPROVED')),
    ingest_status    text NOT NULL DEFAULT 'UPLOADING'
        CHECK (ingest_status IN ('UPLOADING', 'PROCESSING', 'COMPLETED', 'PARTIAL_FAILED', 'FAILED')),
    error_message    jsonb,
    warnings         jsonb NOT NULL DEFAULT '[]',
    encoding         text,
    width            integer,
    height           integer,
    unit_count       integer NOT NULL DEFAULT 0,
    deleted_at       timestamptz, -- The row outlives deletion, since history and built batches refer to it.
    created_at       timestamptz NOT NULL DEFAULT now(),
    updated_at       timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, uploader_id) REFERENCES sys_user,
    FOREIGN KEY (company_id, parent_source_id) REFERENCES source_data,
    FOREIGN KEY (company_id, duplicate_of) REFERENCES source_data
);
CREATE INDEX source_by_project ON source_data (company_id, project_id, id);
CREATE INDEX source_by_uploader ON source_data (company_id, uploader_id, id);
CREATE INDEX source_by_status ON source_data (company_id, status, id);
CREATE INDEX source_by_ingest_status ON source_data (company_id, ingest_status, id);
CREATE INDEX source_by_data_type ON source_data (company_id, data_type, id);
CREATE INDEX source_by_content ON source_data (company_id, project_id, sha256, id);
CREATE INDEX source_by_parent ON source_data (company_id, parent_source_id) WHERE parent_source_id IS NOT NULL;
CREATE INDEX source_by_twin ON source_data (company_id, duplicate_of) WHERE duplicate_of IS NOT NULL;
CALL isolate_by_company('source_data');
CALL track_updates('source_data');

-- The text is here, not only in S3, so that claiming, checking and submitting need nothing but PostgreSQL.
CREATE TABLE source_unit (
    id           bigint GENERATED ALWAYS AS IDENTITY,
    company_id   bigint NOT NULL,
    source_id    bigint NOT NULL,
    unit_index   integer NOT NULL,
    text         text, -- NULL for a picture, and once the source is deleted.
    start        integer,
    page         integer,
    heading_path text[],
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, source_id) REFERENCES source_data,
    -- Without company_id, so that no foreign-key check can take this index for the primary key's.
    CONSTRAINT one_unit_in_each_place UNIQUE (source_id, unit_index)
);
CALL isolate_by_company('source_unit');
CALL track_updates('source_unit');

-- Tasks --------------------------------------------------------------------------------------------------------------

CREATE TABLE annotation_task (
    id              bigint GENERATED ALWAYS AS IDENTITY,
    company_id      bigint NOT NULL,
    project_id      bigint NOT NULL,
    source_id       bigint NOT NULL,
    unit_id         bigint NOT NULL,
    data_type       text NOT NULL CHECK (data_type IN ('TEXT', 'IMAGE', 'VIDEO')),
    phase           text NOT NULL CHECK (phase IN ('EXTRACTION', 'QA_GENERATION')),
    task_type       text NOT NULL CHECK (task_type IN ('AI_ASSISTED', 'MANUAL')),
    ai_model        text,
    status          text NOT NULL DEFAULT 'UNCLAIMED'
        CHECK (status IN ('UNCLAIMED', 'IN_PROGRESS', 'SUBMITTED', 'APPROVED', 'REJECTED', 'CANCELLED')),
    priority        integer NOT NULL DEFAULT 0,
    claimed_by      bigint,
    claimed_at      timestamptz,
    active_at       timestamptz, -- The last claim, reassignment or save. A claim expires from here.
    submitted_at    timestamptz,
    completed_at    timestamptz,
    reject_reason   text,
    contributor_ids bigint[] NOT NULL DEFAULT '{}', -- Everyone who saved or submitted, and so may not review.
    qa_status       text NOT NULL DEFAULT 'NONE' CHECK (qa_status IN ('NONE', 'PENDING', 'DONE', 'FAILED')),
    qa_error        jsonb,
    created_at      timestamptz NOT NULL DEFAULT now(),
    updated_at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, source_id) REFERENCES source_data,
    FOREIGN KEY (company_id, unit_id) REFERENCES source_unit,
    FOREIGN KEY (company_id, claimed_by) REFERENCES sys_user,
    CONSTRAINT one_task_for_each_unit_and_phase UNIQUE (company_id, unit_id, phase),
    CONSTRAINT free_task_has_no_holder CHECK (status <> 'UNCLAIMED' OR claimed_by IS NULL),
    CONSTRAINT held_task_has_holder CHECK (status <> 'IN_PROGRESS' OR claimed_by IS NOT NULL)
);
CREATE INDEX task_next ON annotation_task (company_id, phase, priority DESC, id) WHERE status = 'UNCLAIMED';
CREATE INDEX task_inbox ON annotation_task (company_id, submitted_at, id) WHERE status = 'SUBMITTED';
CREATE INDEX task_claim_age ON annotation_task (company_id, project_id, active_at) WHERE status = 'IN_PROGRESS';
CREATE INDEX task_by_status ON annotation_task (company_id, status, phase, id);
CREATE INDEX task_by_project ON annotation_task (company_id, project_id, id);
CREATE INDEX task_by_source ON annotation_task (company_id, source_id, id);
CREATE INDEX task_by_holder ON annotation_task (company_id, claimed_by, id) WHERE claimed_by IS NOT NULL;
-- What keeps a source from its next status.
CREATE INDEX task_unfinished ON annotation_task (company_id, source_id, phase)
    WHERE status <> 'CANCELLED' AND (status <> 'APPROVED' OR qa_status IN ('PENDING', 'FAILED'));
CALL isolate_by_company('annotation_task');
CALL track_updates('annotation_task');

CREATE TABLE annotation_task_history (
    id            bigint GENERATED ALWAYS AS IDENTITY,
    company_id    bigint NOT NULL,
    task_id       bigint NOT NULL,
    from_status   text
        CHECK (from_status IN ('UNCLAIMED', 'IN_PROGRESS', 'SUBMITTED', 'APPROVED', 'REJECTED', 'CANCELLED')),
    to_status     text NOT NULL
        CHECK (to_status IN ('UNCLAIMED', 'IN_PROGRESS', 'SUBMITTED', 'APPROVED', 'REJECTED', 'CANCELLED')),
    holder_id     bigint, -- Who held the task after this step.
    operator_id   bigint,
    operator_name text,
    operator_role text CHECK (operator_role IN ('UPLOADER', 'ANNOTATOR', 'REVIEWER', 'ADMIN')),
    note          text,
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (company_id, task_id, id),
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task,
    FOREIGN KEY (company_id, holder_id) REFERENCES sys_user,
    FOREIGN KEY (company_id, operator_id) REFERENCES sys_user
);
CALL isolate_by_company('annotation_task_history');

-- A task's current items: triples in one phase, question-answer pairs in the other.
CREATE TABLE annotation_result (
    id           bigint GENERATED ALWAYS AS IDENTITY,
    company_id   bigint NOT NULL,
    task_id      bigint NOT NULL,
    result_json  jsonb NOT NULL, -- {"items": […]}
    revision     integer NOT NULL,
    is_final     boolean NOT NULL DEFAULT false,
    submitted_by bigint,
    generator    text CHECK (generator IN ('MODEL', 'TEMPLATE')),
    created_at   timestamptz NOT NULL DEFAULT now(),
    updated_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task,
    FOREIGN KEY (company_id, submitted_by) REFERENCES sys_user,
    CONSTRAINT one_result_for_each_task UNIQUE (company_id, task_id)
);
CALL isolate_by_company('annotation_result');
CALL track_updates('annotation_result');

-- A result as it was approved, who stood behind it, and how. Facts and samples point at the approval that made them.
CREATE TABLE task_approval (
    id           bigint GENERATED ALWAYS AS IDENTITY,
    company_id   bigint NOT NULL,
    task_id      bigint NOT NULL,
    revision     integer NOT NULL,
    result_json  jsonb NOT NULL,
    generator    text CHECK (generator IN ('MODEL', 'TEMPLATE')),
    edited_by    bigint[] NOT NULL,
    submitted_by bigint,
    reviewed_by  bigint,
    review_mode  text NOT NULL CHECK (review_mode IN ('INDEPENDENT', 'SELF', 'AUTO')),
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task,
    FOREIGN KEY (company_id, submitted_by) REFERENCES sys_user,
    FOREIGN KEY (company_id, reviewed_by) REFERENCES sys_user,
    CONSTRAINT only_auto_has_no_reviewer CHECK ((review_mode = 'AUTO') = (reviewed_by IS NULL))
);
CREATE INDEX approval_by_task ON task_approval (company_id, task_id);
CALL isolate_by_company('task_approval');

-- Facts, samples and batches -----------------------------------------------------------------------------------------

CREATE TABLE fact (
    id          bigint GENERATED ALWAYS AS IDENTITY,
    company_id  bigint NOT NULL,
    project_id  bigint NOT NULL,
    source_id   bigint NOT NULL,
    task_id     bigint NOT NULL,
    approval_id bigint NOT NULL,
    item_index  integer NOT NULL,
    subject     text NOT NULL,
    predicate   text NOT NULL,
    object      text NOT NULL,
    item_json   jsonb NOT NULL, -- The whole approved item, with its types and evidence.
    status      text NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'WITHDRAWN')),
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, source_id) REFERENCES source_data,
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task,
    FOREIGN KEY (company_id, approval_id) REFERENCES task_approval
);
CREATE INDEX fact_by_task ON fact (company_id, task_id, item_index);
CREATE INDEX fact_by_source ON fact (company_id, source_id, id);
CALL isolate_by_company('fact');
CALL track_updates('fact');

-- The questions that templates have asked in a project, so that none is asked again with another answer.
CREATE TABLE template_question (
    company_id    bigint NOT NULL,
    project_id    bigint NOT NULL,
    question_hash bytea NOT NULL,
    answer_hash   bytea NOT NULL,
    task_id       bigint NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, project_id, question_hash, task_id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task
);
CREATE INDEX question_by_task ON template_question (company_id, task_id);
CALL isolate_by_company('template_question');

CREATE TABLE export_batch (
    id                bigint GENERATED ALWAYS AS IDENTITY,
    company_id        bigint NOT NULL,
    project_id        bigint NOT NULL,
    batch_uuid        uuid NOT NULL DEFAULT gen_random_uuid() UNIQUE,
    status            text NOT NULL DEFAULT 'BUILDING' CHECK (status IN ('BUILDING', 'READY', 'FAILED')),
    format            text NOT NULL CHECK (format IN ('GLM', 'GLM_LOCAL', 'LLAMA_FACTORY')),
    options           jsonb NOT NULL DEFAULT '{}', -- Whatever shapes the bytes, as it was when the batch was asked for.
    sample_count      integer NOT NULL DEFAULT 0,
    dataset_file_path text,
    files             jsonb NOT NULL DEFAULT '[]',
    finetune_status   text NOT NULL DEFAULT 'NOT_STARTED'
        CHECK (finetune_status IN ('NOT_STARTED', 'RUNNING', 'SUCCESS', 'FAILED')),
    glm_job_id        text,
    fine_tuned_model  text,
    error_message     jsonb,
    created_by        bigint NOT NULL,
    created_at        timestamptz NOT NULL DEFAULT now(),
    updated_at        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, created_by) REFERENCES sys_user,
    CONSTRAINT ready_batch_has_file CHECK (status <> 'READY' OR dataset_file_path IS NOT NULL)
);
CREATE INDEX batch_by_project ON export_batch (company_id, project_id, id);
CALL isolate_by_company('export_batch');
CALL track_updates('export_batch');

CREATE TABLE training_dataset (
    id                   bigint GENERATED ALWAYS AS IDENTITY,
    company_id           bigint NOT NULL,
    project_id           bigint NOT NULL,
    source_id            bigint NOT NULL,
    task_id              bigint NOT NULL,
    extraction_result_id bigint NOT NULL,
    pair_index           integer NOT NULL,
    sample_type          text NOT NULL CHECK (sample_type IN ('TEXT', 'IMAGE', 'VIDEO_FRAME')),
    question             text NOT NULL,
    answer               text NOT NULL,
    glm_format_json      jsonb NOT NULL,
    status               text NOT NULL DEFAULT 'PENDING_REVIEW'
        CHECK (status IN ('PENDING_REVIEW', 'APPROVED', 'REJECTED', 'WITHDRAWN')),
    reject_reason        text,
    reviewed_by          bigint,
    approval_id          bigint,
    export_batch_id      bigint, -- The latest batch. export_batch_member has them all.
    exported_at          timestamptz,
    created_at           timestamptz NOT NULL DEFAULT now(),
    updated_at           timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project,
    FOREIGN KEY (company_id, source_id) REFERENCES source_data,
    FOREIGN KEY (company_id, task_id) REFERENCES annotation_task,
    FOREIGN KEY (company_id, extraction_result_id) REFERENCES annotation_result,
    FOREIGN KEY (company_id, reviewed_by) REFERENCES sys_user,
    FOREIGN KEY (company_id, approval_id) REFERENCES task_approval,
    FOREIGN KEY (company_id, export_batch_id) REFERENCES export_batch,
    CONSTRAINT approved_sample_has_approval CHECK (status <> 'APPROVED' OR approval_id IS NOT NULL)
);
CREATE UNIQUE INDEX one_open_sample_for_each_pair ON training_dataset (company_id, task_id, pair_index)
    WHERE status IN ('PENDING_REVIEW', 'REJECTED');
CREATE INDEX sample_by_task ON training_dataset (company_id, task_id);
CREATE INDEX sample_by_source ON training_dataset (company_id, source_id, id);
CREATE INDEX sample_by_project ON training_dataset (company_id, project_id, id) WHERE status = 'APPROVED';
CREATE INDEX sample_unexported ON training_dataset (company_id, id)
    WHERE status = 'APPROVED' AND export_batch_id IS NULL;
CALL isolate_by_company('training_dataset');
CALL track_updates('training_dataset');

CREATE TABLE sample_fact (
    company_id bigint NOT NULL,
    sample_id  bigint NOT NULL,
    fact_id    bigint NOT NULL,
    PRIMARY KEY (company_id, sample_id, fact_id),
    FOREIGN KEY (company_id, sample_id) REFERENCES training_dataset ON DELETE CASCADE,
    FOREIGN KEY (company_id, fact_id) REFERENCES fact
);
CREATE INDEX sample_by_fact ON sample_fact (company_id, fact_id);
CALL isolate_by_company('sample_fact');

CREATE TABLE export_batch_member (
    company_id bigint NOT NULL,
    batch_id   bigint NOT NULL,
    sample_id  bigint NOT NULL,
    PRIMARY KEY (company_id, batch_id, sample_id),
    FOREIGN KEY (company_id, batch_id) REFERENCES export_batch,
    FOREIGN KEY (company_id, sample_id) REFERENCES training_dataset
);
CREATE INDEX batch_by_sample ON export_batch_member (company_id, sample_id, batch_id);
CALL isolate_by_company('export_batch_member');

-- Background work ----------------------------------------------------------------------------------------------------

CREATE TABLE job (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    company_id    bigint NOT NULL REFERENCES sys_company,
    kind          text NOT NULL
        CONSTRAINT job_kind_is_known CHECK (kind IN ('INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE')),
    target_id     bigint NOT NULL,
    payload       jsonb NOT NULL DEFAULT '{}',
    status        text NOT NULL DEFAULT 'PENDING' CHECK (status IN ('PENDING', 'RUNNING', 'DONE', 'FAILED')),
    attempt       integer NOT NULL DEFAULT 0,
    resends       integer NOT NULL DEFAULT 0,
    not_before    timestamptz NOT NULL DEFAULT now(), -- A spare copy of the message must not cut a retry's wait short.
    due_at        timestamptz NOT NULL, -- When the sweeper steps in: the message is overdue, or the lease is over.
    error_message jsonb,
    created_at    timestamptz NOT NULL DEFAULT now(),
    updated_at    timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_open_job_for_each_target ON job (company_id, kind, target_id)
    WHERE status IN ('PENDING', 'RUNNING');
CREATE INDEX job_by_due_time ON job (company_id, due_at) WHERE status IN ('PENDING', 'RUNNING');
CALL isolate_by_company('job');
CALL track_updates('job');

-- Audit --------------------------------------------------------------------------------------------------------------

CREATE TABLE sys_operation_log (
    id             bigint GENERATED ALWAYS AS IDENTITY,
    company_id     bigint, -- NULL for a login to a company that does not exist.
    operator_id    bigint,
    operator_name  text,
    operation_type text NOT NULL,
    target_type    text NOT NULL,
    target_id      bigint,
    detail         jsonb NOT NULL DEFAULT '{}',
    ip_address     text,
    result         text NOT NULL CHECK (result IN ('SUCCESS', 'FAIL')),
    error_message  jsonb,
    created_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (id, created_at)
) PARTITION BY RANGE (created_at);
CREATE INDEX audit_by_company ON sys_operation_log (company_id, id);
CREATE INDEX audit_by_operator ON sys_operation_log (company_id, operator_id, id);
CREATE INDEX audit_by_operation ON sys_operation_log (company_id, operation_type, id);
CREATE INDEX audit_by_target ON sys_operation_log (company_id, target_id, id);
CREATE INDEX audit_by_time ON sys_operation_log (company_id, created_at);
CALL isolate_by_company('sys_operation_log');
CREATE POLICY record_strangers ON sys_operation_log FOR INSERT
    WITH CHECK (company_id IS NULL AND current_company() IS NULL);

-- Partitions do not inherit the policies, so the application is granted nothing on them.
CREATE TABLE sys_operation_log_default PARTITION OF sys_operation_log DEFAULT;

-- The only ways across companies -------------------------------------------------------------------------------------
-- They give out company ids and nothing else. The caller then enters that company like any other.

CREATE FUNCTION company_by_code(code text) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN (SELECT id FROM sys_company WHERE lower(company_code) = lower(code));

CREATE FUNCTION company_of_job(job_id bigint) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN (SELECT company_id FROM job WHERE id = job_id);

CREATE FUNCTION companies_to_sweep() RETURNS SETOF bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
    SELECT c.id FROM sys_company c
    WHERE EXISTS (SELECT FROM job WHERE company_id = c.id AND status IN ('PENDING', 'RUNNING') AND due_at <= now())
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND status = 'IN_PROGRESS')
$$;

-- Hashed, because people type passwords into the name field.
CREATE FUNCTION login_name_hash(code text, username text) RETURNS bytea LANGUAGE sql STABLE
RETURN sha256(convert_to(jsonb_build_array(lower(code), lower(username))::text, 'UTF8'));

-- Queues this name's logins, so that parallel guesses are counted one by one.
CREATE FUNCTION begin_login(code text, username text, OUT failures integer, OUT seconds_ago double precision)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(encode(login_name_hash(code, username), 'hex'), 0));
    SELECT f.failures, extract(epoch FROM clock_timestamp() - f.updated_at) INTO failures, seconds_ago
    FROM sys_login_failure f WHERE f.name_hash = login_name_hash(code, username);
END $$;

CREATE FUNCTION set_login_failures(code text, username text, total integer) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    INSERT INTO sys_login_failure VALUES (login_name_hash(code, username), total, clock_timestamp())
    ON CONFLICT (name_hash) DO UPDATE SET failures = excluded.failures, updated_at = excluded.updated_at
$$;

CREATE FUNCTION forget_old_login_failures() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = public, pg_temp AS $$
    DELETE FROM sys_login_failure WHERE updated_at < now() - interval '1 day'
$$;

-- Makes this month's and the next month's partition, and one for each month that fell into the default partition.
CREATE FUNCTION prepare_audit_partitions() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET timezone = 'UTC' AS $$
DECLARE
    months timestamptz[] := ARRAY(
        SELECT date_trunc('month', now()) UNION SELECT date_trunc('month', now()) + interval '1 month'
        UNION SELECT date_trunc('month', created_at) FROM sys_operation_log_default);
    month timestamptz;
    partition text;
BEGIN
    FOREACH month IN ARRAY months LOOP
        partition := 'sys_operation_log_' || to_char(month, 'YYYYMM');
        CONTINUE WHEN to_regclass(partition) IS NOT NULL;
        -- Writers wait at the parent: one that had already chosen the default partition would be refused by it.
        LOCK TABLE sys_operation_log IN ACCESS EXCLUSIVE MODE;
        CONTINUE WHEN to_regclass(partition) IS NOT NULL;
        EXECUTE format('CREATE TABLE %I (LIKE sys_operation_log INCLUDING CONSTRAINTS)', partition);
        EXECUTE format(
            'WITH moved AS (DELETE FROM sys_operation_log_default WHERE created_at >= $1 AND created_at < $2 RETURNING *)
             INSERT INTO %I SELECT * FROM moved', partition) USING month, month + interval '1 month';
        EXECUTE format('ALTER TABLE sys_operation_log ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
                       partition, month, month + interval '1 month');
    END LOOP;
END $$;

SELECT prepare_audit_partitions();
