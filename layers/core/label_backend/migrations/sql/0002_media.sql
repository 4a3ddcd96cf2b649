-- Sources of every kind ----------------------------------------------------------------------------------------------

ALTER TABLE source_data
    ADD ingest_options jsonb NOT NULL DEFAULT '{}', -- What the upload asked for, and who asked.
    ADD duration_sec   double precision,
    ADD frame_count    integer;

UPDATE source_data s SET ingest_options = j.payload
FROM job j WHERE j.company_id = s.company_id AND j.kind = 'INGEST' AND j.target_id = s.id;

-- A frame's unit_index is its number in the video, so a later job adds frames and never replaces one.
ALTER TABLE source_unit
    ADD image_path text, -- NULL for a text, and once the source is deleted.
    ADD width      integer,
    ADD height     integer,
    ADD time_sec   double precision;

-- Items proposed for a unit, apart from what people save.
CREATE TABLE suggestion (
    company_id    bigint NOT NULL,
    unit_id       bigint NOT NULL,
    status        text NOT NULL CHECK (status IN ('PENDING', 'READY', 'FAILED')),
    items         jsonb NOT NULL DEFAULT '[]',
    model         text, -- NULL for the items of a record file.
    dropped       integer NOT NULL DEFAULT 0,
    error_message jsonb,
    created_at    timestamptz NOT NULL DEFAULT now(),
    updated_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, unit_id),
    FOREIGN KEY (company_id, unit_id) REFERENCES source_unit ON DELETE CASCADE
);
CALL isolate_by_company('suggestion');
CALL track_updates('suggestion');

-- One row, read from both ends, so that a link cannot be one-sided.
CREATE TABLE source_link (
    company_id    bigint NOT NULL,
    main_id       bigint NOT NULL,
    attachment_id bigint NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, main_id, attachment_id),
    FOREIGN KEY (company_id, main_id) REFERENCES source_data,
    FOREIGN KEY (company_id, attachment_id) REFERENCES source_data,
    CONSTRAINT link_joins_two_sources CHECK (main_id <> attachment_id)
);
CREATE UNIQUE INDEX one_link_for_each_pair
    ON source_link (company_id, least(main_id, attachment_id), greatest(main_id, attachment_id));
CREATE INDEX link_by_attachment ON source_link (company_id, attachment_id);
CALL isolate_by_company('source_link');

ALTER TABLE fact ADD crop_path text;
ALTER TABLE training_dataset ADD image_path text;

-- Video --------------------------------------------------------------------------------------------------------------

CREATE TABLE video_process_job (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    company_id        bigint NOT NULL,
    source_id         bigint NOT NULL,
    job_type          text NOT NULL CHECK (job_type IN ('FRAME_EXTRACT', 'VIDEO_TO_TEXT')),
    status            text NOT NULL DEFAULT 'PENDING'
        CHECK (status IN ('PENDING', 'RUNNING', 'SUCCESS', 'RETRYING', 'FAILED')),
    params            jsonb NOT NULL,
    total_units       integer,
    processed_units   integer NOT NULL DEFAULT 0,
    position          jsonb, -- The last frame that cutting has passed.
    callback_hashes   bytea[] NOT NULL DEFAULT '{}', -- Of each secret that was given to an AI service, in turn.
    deadline_at       timestamptz, -- Set while the last of them is awaited.
    output_path       text,
    derived_source_id bigint,
    retry_count       integer NOT NULL DEFAULT 0,
    max_retries       integer NOT NULL DEFAULT 3,
    error_message     jsonb,
    started_at        timestamptz,
    completed_at      timestamptz,
    created_at        timestamptz NOT NULL DEFAULT now(),
    updated_at        timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (company_id, source_id) REFERENCES source_data,
    FOREIGN KEY (company_id, derived_source_id) REFERENCES source_data
);
CREATE INDEX video_job_by_source ON video_process_job (company_id, source_id, id);
CREATE UNIQUE INDEX one_video_job_under_way ON video_process_job (company_id, source_id)
    WHERE status IN ('PENDING', 'RUNNING', 'RETRYING');
CALL isolate_by_company('video_process_job');
CALL track_updates('video_process_job');

CREATE FUNCTION company_of_video_job(job_id bigint) RETURNS bigint
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = public, pg_temp
RETURN (SELECT company_id FROM video_process_job WHERE id = job_id);

ALTER TABLE job
    ADD excused integer NOT NULL DEFAULT 0, -- The last attempt that ended well, by waiting or handing over.
    DROP CONSTRAINT job_kind_is_known,
    ADD CONSTRAINT job_kind_is_known
        CHECK (kind IN ('INGEST', 'CREATE_TASKS', 'GENERATE_QA', 'EXPORT', 'REMOVE_SOURCE', 'VIDEO'));
