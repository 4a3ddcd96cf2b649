-- Steering tasks -----------------------------------------------------------------------------------------------------

ALTER TABLE annotation_task
    ADD skipped_by           bigint[] NOT NULL DEFAULT '{}',
    ADD reopen_reason        text,
    ADD past_contributor_ids bigint[] NOT NULL DEFAULT '{}', -- Before a reopening. They are credited, and may review.
    ADD was_approved         boolean NOT NULL DEFAULT false, -- An earlier version stands, which an approval replaces.
    ADD last_paired_fact_id  bigint NOT NULL DEFAULT 0; -- The facts after it are still to get pairs.

-- One queue for each project and kind, so that no backlog stands between a person and the tasks that they ask for.
DROP INDEX task_next;
CREATE INDEX task_queue ON annotation_task (company_id, project_id, phase, data_type, priority DESC, id)
    WHERE status = 'UNCLAIMED';
CREATE INDEX task_queue_of_source ON annotation_task (company_id, source_id, phase, priority DESC, id)
    WHERE status = 'UNCLAIMED';
CREATE INDEX task_awaiting_pairs ON annotation_task (company_id, id) WHERE qa_status = 'PENDING';

CREATE TABLE bulk_action (
    id             bigint GENERATED ALWAYS AS IDENTITY,
    company_id     bigint NOT NULL,
    action         text NOT NULL
        CHECK (action IN ('CREATE', 'APPROVE', 'CANCEL', 'SUGGEST', 'PRIORITIZE', 'REOPEN', 'ACCEPT', 'REGENERATE_QA')),
    request        jsonb NOT NULL,
    status         text NOT NULL DEFAULT 'RUNNING' CHECK (status IN ('RUNNING', 'DONE', 'FAILED')),
    after_id       bigint NOT NULL DEFAULT 0, -- How far it has come.
    last_id        bigint NOT NULL, -- What is made later is not its business.
    total          integer NOT NULL,
    done           integer NOT NULL DEFAULT 0,
    left_out_count integer NOT NULL DEFAULT 0,
    created        integer NOT NULL DEFAULT 0,
    batch_ids      bigint[] NOT NULL DEFAULT '{}',
    error_message  jsonb,
    created_by     bigint NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    updated_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, created_by) REFERENCES sys_user
);
CREATE INDEX bulk_by_creator ON bulk_action (company_id, created_by, id);
CALL isolate_by_company('bulk_action');
CALL track_updates('bulk_action');

CREATE TABLE bulk_left_out (
    company_id bigint NOT NULL,
    bulk_id    bigint NOT NULL,
    id         bigint NOT NULL, -- As it was given, so there may be no such task or source.
    code       text NOT NULL,
    reason     jsonb NOT NULL,
    PRIMARY KEY (company_id, bulk_id, id),
    FOREIGN KEY (company_id, bulk_id) REFERENCES bulk_action
);
CALL isolate_by_company('bulk_left_out');

ALTER TABLE job
    DROP CONSTRAINT job_kind_is_known,
    ADD CONSTRAINT job_kind_is_known CHECK (kind IN (
        'INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE', 'VIDEO', 'SUGGEST', 'SUGGEST_NOW', 'FINETUNE',
        'EXPORT_GRAPH', 'BULK', 'ACCEPT_SUGGESTIONS'));

CREATE OR REPLACE FUNCTION companies_to_sweep() RETURNS SETOF bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
    SELECT c.id FROM sys_company c
    WHERE EXISTS (SELECT FROM job WHERE company_id = c.id AND status IN ('PENDING', 'RUNNING') AND due_at <= now())
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND status = 'IN_PROGRESS')
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND qa_status = 'PENDING')
       OR EXISTS (SELECT FROM suggestion WHERE company_id = c.id AND status = 'PENDING')
$$;

-- Corrections and kinds of review ------------------------------------------------------------------------------------

ALTER TABLE task_approval ADD submitted_json jsonb; -- What the reviewer was given, where they corrected it.

-- Each fact and sample looks its approval up by id. Without statistics, an index that begins with company_id looks as
-- good for that as the primary key, and is read whole each time.
DROP INDEX approval_by_task;
CREATE INDEX approval_by_task ON task_approval (task_id, company_id);

-- A confirmation is a later approval that was a better review. Who wrote the item is still told by its first one.
ALTER TABLE fact
    ADD confirmation_id bigint,
    ADD corrected_by    bigint,
    ADD is_superseded   boolean NOT NULL DEFAULT false, -- A later version of its extraction does not have it.
    ADD FOREIGN KEY (company_id, confirmation_id) REFERENCES task_approval,
    ADD FOREIGN KEY (company_id, corrected_by) REFERENCES sys_user;

ALTER TABLE training_dataset
    ADD confirmation_id bigint,
    ADD corrected_by    bigint,
    ADD withdrawn_by    bigint, -- NULL in a sample that went with its fact, its source or its task.
    ADD withdraw_reason text,
    ADD withdrawn_at    timestamptz,
    -- The weakest review of its pair and its facts. The default fills the rows that exist without rewriting them.
    ADD review_mode     text DEFAULT 'INDEPENDENT' CHECK (review_mode IN ('INDEPENDENT', 'SELF', 'AUTO')),
    ADD FOREIGN KEY (company_id, confirmation_id) REFERENCES task_approval,
    ADD FOREIGN KEY (company_id, corrected_by) REFERENCES sys_user,
    ADD FOREIGN KEY (company_id, withdrawn_by) REFERENCES sys_user;
ALTER TABLE training_dataset ALTER review_mode DROP DEFAULT;

WITH own AS MATERIALIZED (SELECT id FROM task_approval WHERE review_mode = 'SELF')
UPDATE training_dataset SET review_mode = 'SELF' WHERE id IN (
    SELECT d.id FROM training_dataset d JOIN own ON own.id = d.approval_id
    UNION SELECT c.sample_id FROM sample_fact c JOIN fact f ON f.id = c.fact_id JOIN own ON own.id = f.approval_id);

ALTER TABLE graph_export ADD review_modes text[];

-- A company's own model, and its cap ---------------------------------------------------------------------------------

ALTER TABLE sys_company
    ADD own_ai         jsonb, -- As `ai.own.Own`, with the key sealed. NULL shares the operator's.
    ADD monthly_tokens bigint CHECK (monthly_tokens >= 0);

ALTER TABLE finetune_run
    ADD own_key boolean NOT NULL DEFAULT false,
    ADD own_ai  jsonb; -- The job stays in that account. Emptied when the run is over.
ALTER TABLE model_call ADD own_key boolean NOT NULL DEFAULT false;

-- A name that a company's own server gave means something else at any other.
CREATE OR REPLACE FUNCTION is_tuned_by_another(name text) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN coalesce((
    SELECT bool_and(company_id <> current_company()) FROM finetune_run
    WHERE lower(model_name) IN (lower(name), regexp_replace(lower(name), ':[^:]*$', ''))
        AND (NOT own_key OR lower(split_part(base_url, '/', 3)) = (
            SELECT lower(split_part(own_ai->>'base_url', '/', 3)) FROM sys_company WHERE id = current_company()))), false);

-- The ledger's running sum, since the cap is checked before each call.
CREATE TABLE model_month (
    company_id bigint NOT NULL REFERENCES sys_company,
    month      date NOT NULL,
    tokens     numeric NOT NULL,
    PRIMARY KEY (company_id, month)
);
CALL isolate_by_company('model_month');

CREATE FUNCTION add_to_model_month() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
BEGIN
    INSERT INTO model_month AS m VALUES (
        NEW.company_id, date_trunc('month', NEW.created_at AT TIME ZONE 'UTC'),
        coalesce(NEW.prompt_tokens, 0) + coalesce(NEW.completion_tokens, 0))
    ON CONFLICT (company_id, month) DO UPDATE SET tokens = m.tokens + excluded.tokens;
    RETURN NULL;
END $$;
CREATE TRIGGER add_to_month AFTER INSERT ON model_call FOR EACH ROW EXECUTE FUNCTION add_to_model_month();

INSERT INTO model_month
SELECT company_id, date_trunc('month', created_at AT TIME ZONE 'UTC'),
    sum(coalesce(prompt_tokens, 0) + coalesce(completion_tokens, 0))
FROM model_call GROUP BY 1, 2;
