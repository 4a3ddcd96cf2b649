-- An upload that is repeated with its key finds the source that it made before.
ALTER TABLE source_data
    ADD upload_key     text,
    ADD url_renewed_at timestamptz; -- When a repeat last got a new upload URL.
CREATE UNIQUE INDEX one_source_for_each_upload_key ON source_data (company_id, upload_key, uploader_id, project_id)
    WHERE upload_key IS NOT NULL AND deleted_at IS NULL;

CREATE TABLE model_check (
    id         bigint GENERATED ALWAYS AS IDENTITY,
    company_id bigint NOT NULL,
    project_id bigint NOT NULL,
    status     text NOT NULL DEFAULT 'PENDING' CHECK (status IN ('PENDING', 'DONE')),
    results    jsonb NOT NULL DEFAULT '[]',
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES project
);
CALL isolate_by_company('model_check');
CALL track_updates('model_check');

ALTER TABLE job
    DROP CONSTRAINT job_kind_is_known,
    ADD CONSTRAINT job_kind_is_known CHECK (kind IN (
        'INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE', 'VIDEO', 'SUGGEST', 'SUGGEST_NOW', 'FINETUNE',
        'EXPORT_GRAPH', 'BULK', 'ACCEPT_SUGGESTIONS', 'CHECK_MODEL'));

-- For the list of failures by cause.
CREATE INDEX suggestion_failed ON suggestion (company_id, unit_id) WHERE status = 'FAILED';
CREATE INDEX task_pairs_failed ON annotation_task (company_id, id) WHERE qa_status = 'FAILED';
