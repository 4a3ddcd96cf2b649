-- The usage ledger: one row for each request that could cost tokens, whatever came of it.
CREATE TABLE model_call (
    id                bigint GENERATED ALWAYS AS IDENTITY,
    company_id        bigint NOT NULL,
    project_id        bigint NOT NULL,
    purpose           text NOT NULL CHECK (purpose IN (
        'EXTRACT_TEXT', 'EXTRACT_IMAGE', 'QA_FROM_TEXT', 'QA_FROM_IMAGE', 'VIDEO_TO_TEXT', 'FINETUNE')),
    target_id         bigint NOT NULL, -- The extraction task, the video job or the batch.
    provider          text NOT NULL,
    model             text NOT NULL,
    prompt_sha256     text, -- Of the instructions, without the material. NULL for a fine-tune.
    prompt_tokens     bigint, -- NULL where the provider does not say.
    completion_tokens bigint,
    error_message     jsonb,
    created_at        timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project
);
CREATE INDEX call_by_time ON model_call (company_id, created_at);
CALL isolate_by_company('model_call');

ALTER TABLE suggestion ADD prompt_sha256 text;
CREATE INDEX suggestion_awaited ON suggestion (company_id, unit_id) WHERE status = 'PENDING';

-- Of the pairs that a model wrote. The model itself is the task's ai_model.
ALTER TABLE annotation_result
    ADD prompt_sha256 text,
    ADD dropped       integer NOT NULL DEFAULT 0;

-- One job at a provider, or the attempt to start one. Each step is recorded before the next is taken.
CREATE TABLE finetune_run (
    id          bigint GENERATED ALWAYS AS IDENTITY,
    company_id  bigint NOT NULL,
    batch_id    bigint NOT NULL,
    request_id  uuid NOT NULL DEFAULT gen_random_uuid(),
    provider    text NOT NULL,
    base_url    text NOT NULL, -- The job stays there, whatever the settings become.
    base_model  text NOT NULL,
    params      jsonb NOT NULL,
    file_id     text,
    asked_at    timestamptz, -- Set while the provider may have a job that it has not named.
    remote_id   text,
    model_name  text,
    answered_at timestamptz NOT NULL DEFAULT now(),
    is_over     boolean NOT NULL DEFAULT false, -- The provider is known to be doing nothing for it.
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, batch_id) REFERENCES export_batch
);
CREATE UNIQUE INDEX one_open_run_for_each_batch ON finetune_run (company_id, batch_id) WHERE NOT is_over;
CREATE INDEX run_by_batch ON finetune_run (company_id, batch_id, id);
CREATE INDEX run_by_model ON finetune_run (lower(model_name));
CALL isolate_by_company('finetune_run');
CALL track_updates('finetune_run');

-- Companies share the operator's key, so the provider would let one use another's model. A checkpoint of a model is
-- its name, a colon, and more.
CREATE FUNCTION is_tuned_by_another(name text) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN coalesce((
    SELECT bool_and(company_id <> current_company()) FROM finetune_run
    WHERE lower(model_name) IN (lower(name), regexp_replace(lower(name), ':[^:]*$', ''))), false);

CREATE OR REPLACE FUNCTION companies_to_sweep() RETURNS SETOF bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp AS $$
    SELECT c.id FROM sys_company c
    WHERE EXISTS (SELECT FROM job WHERE company_id = c.id AND status IN ('PENDING', 'RUNNING') AND due_at <= now())
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND status = 'IN_PROGRESS')
       OR EXISTS (SELECT FROM suggestion WHERE company_id = c.id AND status = 'PENDING')
$$;

ALTER TABLE job
    ADD progress jsonb, -- Answers that have been paid for, until the job ends.
    DROP CONSTRAINT job_kind_is_known,
    ADD CONSTRAINT job_kind_is_known CHECK (kind IN (
        'INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE', 'VIDEO', 'SUGGEST', 'SUGGEST_NOW', 'FINETUNE'));
