-- The whole schema: each table with its keys, indexes, triggers and policies, then the functions.
-- `make generate` writes this file from the migrations, whose comments give the reasons. Do not edit or run it.
-- Left out are the audit log's monthly partitions, the planned statements and the grants (see grants.sql).

CREATE TABLE agreement_tally (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    first_id bigint NOT NULL,
    second_id bigint NOT NULL,
    predicate text NOT NULL,
    measure text NOT NULL,
    writer integer NOT NULL,
    count bigint NOT NULL
);
ALTER TABLE agreement_tally ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE agreement_tally ADD CONSTRAINT agreement_tally_pkey PRIMARY KEY (company_id, project_id, first_id, second_id, predicate, measure, writer);
CREATE INDEX agreement_tally_unfolded ON agreement_tally USING btree (writer) WHERE (writer <> 0);
ALTER TABLE agreement_tally ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON agreement_tally AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON agreement_tally USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE annotation_result (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    task_id bigint NOT NULL,
    result_json jsonb NOT NULL,
    revision integer NOT NULL,
    is_final boolean DEFAULT false NOT NULL,
    submitted_by bigint,
    generator text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    prompt_sha256 text,
    dropped integer DEFAULT 0 NOT NULL,
    model text,
    model_items jsonb,
    pair_checks jsonb,
    CONSTRAINT annotation_result_generator_check CHECK ((generator = ANY (ARRAY['MODEL'::text, 'TEMPLATE'::text])))
);
ALTER TABLE annotation_result ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE annotation_result ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE annotation_result ADD CONSTRAINT annotation_result_pkey PRIMARY KEY (company_id, id);
ALTER TABLE annotation_result ADD CONSTRAINT one_result_for_each_task UNIQUE (company_id, task_id);
CREATE TRIGGER touch BEFORE UPDATE ON annotation_result FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE annotation_result ADD CONSTRAINT annotation_result_company_id_submitted_by_fkey FOREIGN KEY (company_id, submitted_by) REFERENCES sys_user(company_id, id);
ALTER TABLE annotation_result ADD CONSTRAINT annotation_result_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
ALTER TABLE annotation_result ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON annotation_result USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE annotation_task (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    source_id bigint NOT NULL,
    unit_id bigint NOT NULL,
    data_type text NOT NULL,
    phase text NOT NULL,
    task_type text NOT NULL,
    ai_model text,
    status text DEFAULT 'UNCLAIMED'::text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    claimed_by bigint,
    claimed_at timestamp with time zone,
    active_at timestamp with time zone,
    submitted_at timestamp with time zone,
    completed_at timestamp with time zone,
    reject_reason text,
    contributor_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    qa_status text DEFAULT 'NONE'::text NOT NULL,
    qa_error jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    skipped_by bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    reopen_reason text,
    past_contributor_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    was_approved boolean DEFAULT false NOT NULL,
    last_paired_fact_id bigint DEFAULT 0 NOT NULL,
    reserved_by bigint,
    reserved_at timestamp with time zone,
    redraft_fact_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    why_reopened jsonb,
    overlap smallint DEFAULT 1 NOT NULL,
    copy_number bigint DEFAULT 0 NOT NULL,
    original_id bigint,
    gold_by bigint,
    CONSTRAINT annotation_task_data_type_check CHECK ((data_type = ANY (ARRAY['TEXT'::text, 'IMAGE'::text, 'VIDEO'::text]))),
    CONSTRAINT annotation_task_qa_status_check CHECK ((qa_status = ANY (ARRAY['NONE'::text, 'PENDING'::text, 'DONE'::text, 'FAILED'::text]))),
    CONSTRAINT annotation_task_status_check CHECK ((status = ANY (ARRAY['UNCLAIMED'::text, 'IN_PROGRESS'::text, 'SUBMITTED'::text, 'APPROVED'::text, 'REJECTED'::text, 'CANCELLED'::text]))),
    CONSTRAINT annotation_task_task_type_check CHECK ((task_type = ANY (ARRAY['AI_ASSISTED'::text, 'MANUAL'::text]))),
    CONSTRAINT free_task_has_no_holder CHECK (((status <> 'UNCLAIMED'::text) OR (claimed_by IS NULL))),
    CONSTRAINT held_task_has_holder CHECK (((status <> 'IN_PROGRESS'::text) OR (claimed_by IS NOT NULL)))
)
WITH (autovacuum_vacuum_scale_factor='0.02');
ALTER TABLE annotation_task ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE annotation_task ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_phase_check CHECK ((phase = ANY (ARRAY['EXTRACTION'::text, 'QA_GENERATION'::text, 'PASSAGE_QA'::text, 'CHECK'::text]))) NOT VALID;
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_pkey PRIMARY KEY (company_id, id);
ALTER TABLE annotation_task ADD CONSTRAINT gold_is_approved CHECK (((gold_by IS NULL) OR (status = ANY (ARRAY['APPROVED'::text, 'CANCELLED'::text])))) NOT VALID;
ALTER TABLE annotation_task ADD CONSTRAINT one_task_for_each_unit_and_phase UNIQUE (unit_id, company_id, phase, copy_number);
CREATE INDEX copy_awaiting_others ON annotation_task USING btree (company_id, claimed_by) WHERE ((copy_number > 0) AND (original_id IS NULL));
CREATE UNIQUE INDEX one_copy_for_each_person ON annotation_task USING btree (company_id, unit_id, claimed_by) WHERE (copy_number > 0);
CREATE INDEX task_awaiting_pairs ON annotation_task USING btree (company_id, phase, id) WHERE (qa_status = 'PENDING'::text);
CREATE INDEX task_by_holder ON annotation_task USING btree (company_id, claimed_by, id) WHERE (claimed_by IS NOT NULL);
CREATE INDEX task_by_project ON annotation_task USING btree (company_id, project_id, id);
CREATE INDEX task_by_shelf ON annotation_task USING btree (company_id, status, project_id, phase, data_type, id);
CREATE INDEX task_by_source ON annotation_task USING btree (company_id, source_id, id);
CREATE INDEX task_by_status ON annotation_task USING btree (company_id, status, phase, id);
CREATE INDEX task_claim_age ON annotation_task USING btree (company_id, project_id, active_at) WHERE (status = 'IN_PROGRESS'::text);
CREATE INDEX task_gold ON annotation_task USING btree (company_id, project_id) WHERE (gold_by IS NOT NULL);
CREATE INDEX task_inbox ON annotation_task USING btree (company_id, submitted_at, id) WHERE ((status = 'SUBMITTED'::text) AND (copy_number = 0));
CREATE INDEX task_pairs_failed ON annotation_task USING btree (company_id, id) WHERE (qa_status = 'FAILED'::text);
CREATE INDEX task_queue ON annotation_task USING btree (company_id, project_id, phase, data_type, priority DESC, id) WHERE (status = 'UNCLAIMED'::text);
CREATE INDEX task_queue_of_source ON annotation_task USING btree (company_id, source_id, phase, priority DESC, id) WHERE (status = 'UNCLAIMED'::text);
CREATE INDEX task_skipped ON annotation_task USING btree (company_id, id) WHERE ((status = 'UNCLAIMED'::text) AND (skipped_by <> '{}'::bigint[]));
CREATE INDEX task_unfinished ON annotation_task USING btree (company_id, source_id, phase) WHERE ((status <> 'CANCELLED'::text) AND ((status <> 'APPROVED'::text) OR (qa_status = ANY (ARRAY['PENDING'::text, 'FAILED'::text]))));
CREATE TRIGGER forget_why_reopened BEFORE UPDATE OF reopen_reason ON annotation_task FOR EACH ROW WHEN (((new.reopen_reason IS DISTINCT FROM old.reopen_reason) AND (new.why_reopened = old.why_reopened))) EXECUTE FUNCTION forget_why_reopened();
CREATE TRIGGER stage_tally_on_annotation_task_delete AFTER DELETE ON annotation_task REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_annotation_task_delete();
CREATE TRIGGER stage_tally_on_annotation_task_insert AFTER INSERT ON annotation_task REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_annotation_task_insert();
CREATE TRIGGER stage_tally_on_annotation_task_update AFTER UPDATE ON annotation_task REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_annotation_task_update();
CREATE TRIGGER touch BEFORE UPDATE ON annotation_task FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_company_id_claimed_by_fkey FOREIGN KEY (company_id, claimed_by) REFERENCES sys_user(company_id, id);
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_company_id_reserved_by_fkey FOREIGN KEY (company_id, reserved_by) REFERENCES sys_user(company_id, id);
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
ALTER TABLE annotation_task ADD CONSTRAINT annotation_task_company_id_unit_id_fkey FOREIGN KEY (company_id, unit_id) REFERENCES source_unit(company_id, id);
ALTER TABLE annotation_task ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON annotation_task AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON annotation_task USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE annotation_task_history (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    task_id bigint NOT NULL,
    from_status text,
    to_status text NOT NULL,
    holder_id bigint,
    operator_id bigint,
    operator_name text,
    operator_role text,
    note text,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    why jsonb,
    CONSTRAINT annotation_task_history_from_status_check CHECK ((from_status = ANY (ARRAY['UNCLAIMED'::text, 'IN_PROGRESS'::text, 'SUBMITTED'::text, 'APPROVED'::text, 'REJECTED'::text, 'CANCELLED'::text]))),
    CONSTRAINT annotation_task_history_operator_role_check CHECK ((operator_role = ANY (ARRAY['UPLOADER'::text, 'ANNOTATOR'::text, 'REVIEWER'::text, 'ADMIN'::text]))),
    CONSTRAINT annotation_task_history_to_status_check CHECK ((to_status = ANY (ARRAY['UNCLAIMED'::text, 'IN_PROGRESS'::text, 'SUBMITTED'::text, 'APPROVED'::text, 'REJECTED'::text, 'CANCELLED'::text])))
);
ALTER TABLE annotation_task_history ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE annotation_task_history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE annotation_task_history ADD CONSTRAINT annotation_task_history_pkey PRIMARY KEY (company_id, task_id, id);
CREATE TRIGGER person_tally_on_annotation_task_history_insert AFTER INSERT ON annotation_task_history REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION person_tally_on_annotation_task_history_insert();
ALTER TABLE annotation_task_history ADD CONSTRAINT annotation_task_history_company_id_holder_id_fkey FOREIGN KEY (company_id, holder_id) REFERENCES sys_user(company_id, id);
ALTER TABLE annotation_task_history ADD CONSTRAINT annotation_task_history_company_id_operator_id_fkey FOREIGN KEY (company_id, operator_id) REFERENCES sys_user(company_id, id);
ALTER TABLE annotation_task_history ADD CONSTRAINT annotation_task_history_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
ALTER TABLE annotation_task_history ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON annotation_task_history USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE bulk_action (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    action text NOT NULL,
    request jsonb NOT NULL,
    status text DEFAULT 'RUNNING'::text NOT NULL,
    after_id bigint DEFAULT 0 NOT NULL,
    last_id bigint NOT NULL,
    total integer NOT NULL,
    done integer DEFAULT 0 NOT NULL,
    left_out_count integer DEFAULT 0 NOT NULL,
    created integer DEFAULT 0 NOT NULL,
    batch_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    error_message jsonb,
    created_by bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT bulk_action_action_check CHECK ((action = ANY (ARRAY['CREATE'::text, 'APPROVE'::text, 'CANCEL'::text, 'SUGGEST'::text, 'PRIORITIZE'::text, 'REOPEN'::text, 'ACCEPT'::text, 'REGENERATE_QA'::text, 'ASSIGN'::text]))),
    CONSTRAINT bulk_action_status_check CHECK ((status = ANY (ARRAY['RUNNING'::text, 'DONE'::text, 'FAILED'::text])))
);
ALTER TABLE bulk_action ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE bulk_action ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE bulk_action ADD CONSTRAINT bulk_action_pkey PRIMARY KEY (company_id, id);
CREATE INDEX bulk_by_creator ON bulk_action USING btree (company_id, created_by, id);
CREATE TRIGGER touch BEFORE UPDATE ON bulk_action FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE bulk_action ADD CONSTRAINT bulk_action_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE bulk_action ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON bulk_action USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE bulk_left_out (
    company_id bigint DEFAULT current_company() NOT NULL,
    bulk_id bigint NOT NULL,
    id bigint NOT NULL,
    code text NOT NULL,
    reason jsonb NOT NULL
);
ALTER TABLE bulk_left_out ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE bulk_left_out ADD CONSTRAINT bulk_left_out_pkey PRIMARY KEY (company_id, bulk_id, id);
ALTER TABLE bulk_left_out ADD CONSTRAINT bulk_left_out_company_id_bulk_id_fkey FOREIGN KEY (company_id, bulk_id) REFERENCES bulk_action(company_id, id);
ALTER TABLE bulk_left_out ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON bulk_left_out USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE changed_fact (
    company_id bigint DEFAULT current_company() NOT NULL,
    fact_id bigint NOT NULL
);
ALTER TABLE changed_fact ALTER COLUMN company_id SET (n_distinct=1);
CREATE INDEX changed_fact_in_order ON changed_fact USING btree (company_id, fact_id);
ALTER TABLE changed_fact ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON changed_fact USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE compared_unit (
    company_id bigint DEFAULT current_company() NOT NULL,
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    source_id bigint NOT NULL,
    copies jsonb DEFAULT '{}'::jsonb NOT NULL,
    checks jsonb DEFAULT '{}'::jsonb NOT NULL,
    gold jsonb,
    name_keys text[] DEFAULT '{}'::text[] NOT NULL,
    is_stale boolean DEFAULT false NOT NULL
);
ALTER TABLE compared_unit ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE compared_unit ADD CONSTRAINT compared_unit_pkey PRIMARY KEY (company_id, id);
CREATE INDEX compared_unit_by_project ON compared_unit USING btree (company_id, project_id, is_stale);
CREATE INDEX compared_unit_by_source ON compared_unit USING btree (company_id, source_id);
ALTER TABLE compared_unit ADD CONSTRAINT compared_unit_company_id_id_fkey FOREIGN KEY (company_id, id) REFERENCES source_unit(company_id, id);
ALTER TABLE compared_unit ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON compared_unit AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON compared_unit USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE comparison (
    company_id bigint DEFAULT current_company() NOT NULL,
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    unit_id bigint NOT NULL,
    first_id bigint NOT NULL,
    second_id bigint NOT NULL,
    predicate text NOT NULL,
    predicate_key text GENERATED ALWAYS AS (name_key(predicate)) STORED COLLATE pg_catalog."C",
    shared integer NOT NULL,
    only_first integer NOT NULL,
    only_second integer NOT NULL
);
ALTER TABLE comparison ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE comparison ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE comparison ADD CONSTRAINT comparison_pkey PRIMARY KEY (company_id, id);
CREATE INDEX comparison_by_predicate ON comparison USING btree (company_id, project_id, predicate_key, id);
CREATE INDEX comparison_by_unit ON comparison USING btree (company_id, unit_id);
CREATE TRIGGER agreement_tally_on_comparison_delete AFTER DELETE ON comparison REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION agreement_tally_on_comparison_delete();
CREATE TRIGGER agreement_tally_on_comparison_insert AFTER INSERT ON comparison REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION agreement_tally_on_comparison_insert();
ALTER TABLE comparison ADD CONSTRAINT comparison_company_id_unit_id_fkey FOREIGN KEY (company_id, unit_id) REFERENCES compared_unit(company_id, id);
ALTER TABLE comparison ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON comparison AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON comparison USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE disagreement (
    company_id bigint DEFAULT current_company() NOT NULL,
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    topic bigint NOT NULL,
    predicate_key text NOT NULL COLLATE pg_catalog."C",
    objects_differ boolean NOT NULL,
    values_differ boolean NOT NULL
);
ALTER TABLE disagreement ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE disagreement ADD CONSTRAINT disagreement_pkey PRIMARY KEY (company_id, id);
CREATE INDEX disagreement_by_topic ON disagreement USING btree (company_id, topic);
CREATE INDEX disagreement_of_objects ON disagreement USING btree (company_id, project_id, predicate_key, id) WHERE objects_differ;
CREATE INDEX disagreement_of_values ON disagreement USING btree (company_id, project_id, predicate_key, id) WHERE values_differ;
ALTER TABLE disagreement ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON disagreement AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON disagreement USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE entity_alias (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    entity_key text NOT NULL COLLATE pg_catalog."C",
    entity_name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE entity_alias ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE entity_alias ADD CONSTRAINT entity_alias_pkey PRIMARY KEY (company_id, project_id, key);
CREATE INDEX alias_by_entity ON entity_alias USING btree (company_id, project_id, entity_key);
ALTER TABLE entity_alias ADD CONSTRAINT entity_alias_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE entity_alias ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON entity_alias AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON entity_alias USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE entity_tally (
    company_id bigint DEFAULT current_company() NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    project_id bigint NOT NULL,
    spelling bytea NOT NULL,
    name text NOT NULL,
    type text,
    writer integer NOT NULL,
    count bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02');
ALTER TABLE entity_tally ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE entity_tally ADD CONSTRAINT entity_tally_pkey PRIMARY KEY (company_id, key, project_id, spelling, writer) INCLUDE (count);
CREATE INDEX entity_by_project ON entity_tally USING btree (company_id, project_id, key) INCLUDE (count);
CREATE INDEX entity_tally_unfolded ON entity_tally USING btree (writer) WHERE (writer <> 0);
ALTER TABLE entity_tally ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON entity_tally AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON entity_tally USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE exam (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    name text NOT NULL,
    size integer NOT NULL,
    seed bigint NOT NULL,
    status text DEFAULT 'BUILDING'::text NOT NULL,
    error_message jsonb,
    created_by bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT exam_status_check CHECK ((status = ANY (ARRAY['BUILDING'::text, 'READY'::text, 'FAILED'::text])))
);
ALTER TABLE exam ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE exam ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE exam ADD CONSTRAINT exam_pkey PRIMARY KEY (company_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON exam FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE exam ADD CONSTRAINT exam_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE exam ADD CONSTRAINT exam_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE exam ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON exam AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON exam USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE exam_answer (
    company_id bigint DEFAULT current_company() NOT NULL,
    run_id bigint NOT NULL,
    question_id bigint NOT NULL,
    answer text,
    scored_as text,
    overruled_as text,
    verdict text GENERATED ALWAYS AS (COALESCE(overruled_as, scored_as, 'UNJUDGED'::text)) STORED,
    mistake text,
    said_fact_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    judged_by text,
    overruled_by bigint,
    is_seen boolean DEFAULT false NOT NULL,
    is_untaught boolean DEFAULT false NOT NULL,
    calls_left integer NOT NULL,
    error_message jsonb,
    CONSTRAINT exam_answer_overruled_as_check CHECK ((overruled_as = ANY (ARRAY['RIGHT'::text, 'WRONG'::text, 'REFUSED'::text]))),
    CONSTRAINT exam_answer_scored_as_check CHECK ((scored_as = ANY (ARRAY['RIGHT'::text, 'WRONG'::text, 'REFUSED'::text, 'UNJUDGED'::text]))),
    CONSTRAINT only_an_answer_has_a_verdict CHECK (((answer IS NOT NULL) OR ((scored_as IS NULL) AND (overruled_as IS NULL))))
);
ALTER TABLE exam_answer ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE exam_answer ADD CONSTRAINT exam_answer_pkey PRIMARY KEY (company_id, run_id, question_id);
ALTER TABLE exam_answer ADD CONSTRAINT exam_answer_company_id_overruled_by_fkey FOREIGN KEY (company_id, overruled_by) REFERENCES sys_user(company_id, id);
ALTER TABLE exam_answer ADD CONSTRAINT exam_answer_company_id_question_id_fkey FOREIGN KEY (company_id, question_id) REFERENCES exam_question(company_id, id);
ALTER TABLE exam_answer ADD CONSTRAINT exam_answer_company_id_run_id_fkey FOREIGN KEY (company_id, run_id) REFERENCES exam_run(company_id, id);
ALTER TABLE exam_answer ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON exam_answer USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE exam_question (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    exam_id bigint NOT NULL,
    kind text NOT NULL,
    question text NOT NULL,
    question_key bigint GENERATED ALWAYS AS (question_key(question)) STORED,
    expected jsonb NOT NULL,
    allowed text[] NOT NULL,
    topic text NOT NULL,
    fact_ids bigint[] NOT NULL,
    sample_ids bigint[] NOT NULL,
    passages jsonb NOT NULL,
    written_by text,
    CONSTRAINT exam_question_kind_check CHECK ((kind = ANY (ARRAY['REWORDED'::text, 'REVERSED'::text, 'CHAINED'::text, 'UNANSWERABLE'::text, 'PASSAGE'::text, 'OWN'::text])))
);
ALTER TABLE exam_question ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE exam_question ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE exam_question ADD CONSTRAINT exam_asks_each_question_once UNIQUE (company_id, exam_id, question_key);
ALTER TABLE exam_question ADD CONSTRAINT exam_question_pkey PRIMARY KEY (company_id, id);
CREATE INDEX exam_question_by_words ON exam_question USING btree (company_id, project_id, question_key);
ALTER TABLE exam_question ADD CONSTRAINT exam_question_company_id_exam_id_fkey FOREIGN KEY (company_id, exam_id) REFERENCES exam(company_id, id);
ALTER TABLE exam_question ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON exam_question AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON exam_question USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE exam_run (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    exam_id bigint NOT NULL,
    model text NOT NULL,
    batch_id bigint,
    with_evidence boolean NOT NULL,
    is_asked_here boolean NOT NULL,
    system_prompt text NOT NULL,
    status text DEFAULT 'RUNNING'::text NOT NULL,
    error_message jsonb,
    created_by bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT exam_run_status_check CHECK ((status = ANY (ARRAY['RUNNING'::text, 'DONE'::text, 'FAILED'::text])))
);
ALTER TABLE exam_run ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE exam_run ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE exam_run ADD CONSTRAINT exam_run_pkey PRIMARY KEY (company_id, id);
CREATE INDEX run_by_exam ON exam_run USING btree (company_id, exam_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON exam_run FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE exam_run ADD CONSTRAINT exam_run_company_id_batch_id_fkey FOREIGN KEY (company_id, batch_id) REFERENCES export_batch(company_id, id);
ALTER TABLE exam_run ADD CONSTRAINT exam_run_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE exam_run ADD CONSTRAINT exam_run_company_id_exam_id_fkey FOREIGN KEY (company_id, exam_id) REFERENCES exam(company_id, id);
ALTER TABLE exam_run ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON exam_run AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON exam_run USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE export_batch (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    batch_uuid uuid DEFAULT gen_random_uuid() NOT NULL,
    status text DEFAULT 'BUILDING'::text NOT NULL,
    format text NOT NULL,
    options jsonb DEFAULT '{}'::jsonb NOT NULL,
    sample_count integer DEFAULT 0 NOT NULL,
    dataset_file_path text,
    files jsonb DEFAULT '[]'::jsonb NOT NULL,
    finetune_status text DEFAULT 'NOT_STARTED'::text NOT NULL,
    glm_job_id text,
    fine_tuned_model text,
    error_message jsonb,
    created_by bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    withdrawn_count integer DEFAULT 0 NOT NULL,
    is_mixed boolean DEFAULT false NOT NULL,
    is_cancelling boolean DEFAULT false NOT NULL,
    cancel_refusal jsonb,
    CONSTRAINT export_batch_finetune_status_check CHECK ((finetune_status = ANY (ARRAY['NOT_STARTED'::text, 'RUNNING'::text, 'SUCCESS'::text, 'FAILED'::text]))),
    CONSTRAINT export_batch_format_check CHECK ((format = ANY (ARRAY['GLM'::text, 'GLM_LOCAL'::text, 'LLAMA_FACTORY'::text]))),
    CONSTRAINT export_batch_status_check CHECK ((status = ANY (ARRAY['BUILDING'::text, 'READY'::text, 'FAILED'::text]))),
    CONSTRAINT ready_batch_has_file CHECK (((status <> 'READY'::text) OR (dataset_file_path IS NOT NULL)))
);
ALTER TABLE export_batch ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE export_batch ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE export_batch ADD CONSTRAINT export_batch_batch_uuid_key UNIQUE (batch_uuid);
ALTER TABLE export_batch ADD CONSTRAINT export_batch_pkey PRIMARY KEY (company_id, id);
CREATE INDEX batch_by_project ON export_batch USING btree (company_id, project_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON export_batch FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE export_batch ADD CONSTRAINT export_batch_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE export_batch ADD CONSTRAINT export_batch_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE export_batch ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON export_batch AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON export_batch USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE export_batch_member (
    company_id bigint DEFAULT current_company() NOT NULL,
    batch_id bigint NOT NULL,
    sample_id bigint NOT NULL,
    is_dev boolean DEFAULT false NOT NULL
);
ALTER TABLE export_batch_member ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE export_batch_member ADD CONSTRAINT export_batch_member_pkey PRIMARY KEY (company_id, batch_id, sample_id);
CREATE INDEX batch_by_sample ON export_batch_member USING btree (company_id, sample_id, batch_id);
ALTER TABLE export_batch_member ADD CONSTRAINT export_batch_member_company_id_batch_id_fkey FOREIGN KEY (company_id, batch_id) REFERENCES export_batch(company_id, id);
ALTER TABLE export_batch_member ADD CONSTRAINT export_batch_member_company_id_sample_id_fkey FOREIGN KEY (company_id, sample_id) REFERENCES training_dataset(company_id, id);
ALTER TABLE export_batch_member ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON export_batch_member USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE fact (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    source_id bigint NOT NULL,
    task_id bigint NOT NULL,
    approval_id bigint NOT NULL,
    item_index integer NOT NULL,
    subject text NOT NULL,
    predicate text NOT NULL,
    object text NOT NULL,
    item_json jsonb NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    crop_path text,
    subject_key text GENERATED ALWAYS AS (name_key(subject)) STORED COLLATE pg_catalog."C",
    predicate_key text GENERATED ALWAYS AS (name_key(predicate)) STORED COLLATE pg_catalog."C",
    object_key text GENERATED ALWAYS AS (name_key(object)) STORED COLLATE pg_catalog."C",
    retract_reason text,
    retracted_by bigint,
    retracted_at timestamp with time zone,
    confirmation_id bigint,
    corrected_by bigint,
    is_superseded boolean DEFAULT false NOT NULL,
    retract_cause text,
    qualifiers_key text GENERATED ALWAYS AS (qualifiers_key((item_json -> 'qualifiers'::text))) STORED COLLATE pg_catalog."C",
    subject_topic bigint GENERATED ALWAYS AS (topic_key(name_key(subject), name_key(predicate))) STORED,
    object_topic bigint GENERATED ALWAYS AS (topic_key(name_key(object), name_key(predicate))) STORED,
    value_key text COLLATE pg_catalog."C",
    accepted_at timestamp with time zone,
    reviewed_as jsonb
);
ALTER TABLE fact ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE fact ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE fact ADD CONSTRAINT fact_pkey PRIMARY KEY (company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_retract_cause_check CHECK ((retract_cause = ANY (ARRAY['BY_HAND'::text, 'CORRECTED'::text, 'SUPERSEDED'::text]))) NOT VALID;
ALTER TABLE fact ADD CONSTRAINT fact_status_check CHECK ((status = ANY (ARRAY['ACTIVE'::text, 'HELD'::text, 'WITHDRAWN'::text]))) NOT VALID;
CREATE INDEX fact_by_object ON fact USING btree (company_id, object_key, id);
CREATE INDEX fact_by_object_topic ON fact USING btree (company_id, object_topic);
CREATE INDEX fact_by_predicate ON fact USING btree (company_id, predicate_key, id) INCLUDE (status, project_id, source_id);
CREATE INDEX fact_by_project ON fact USING btree (company_id, project_id, status, id);
CREATE INDEX fact_by_source ON fact USING btree (company_id, source_id, id);
CREATE INDEX fact_by_subject ON fact USING btree (company_id, subject_key, id);
CREATE INDEX fact_by_subject_topic ON fact USING btree (company_id, subject_topic);
CREATE INDEX fact_by_task ON fact USING btree (company_id, task_id, item_index);
CREATE INDEX fact_by_worded_predicate ON fact USING btree (company_id, project_id, predicate_key, id) INCLUDE (source_id) WHERE ((status = 'ACTIVE'::text) AND (item_json ? 'predicate'::text));
CREATE INDEX fact_unread ON fact USING btree (company_id, id) WHERE ((value_key IS NULL) AND (status = 'ACTIVE'::text));
CREATE TRIGGER entity_tally_on_fact_delete AFTER DELETE ON fact REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION entity_tally_on_fact_delete();
CREATE TRIGGER entity_tally_on_fact_insert AFTER INSERT ON fact REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION entity_tally_on_fact_insert();
CREATE TRIGGER entity_tally_on_fact_update AFTER UPDATE ON fact REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION entity_tally_on_fact_update();
CREATE TRIGGER note_insert AFTER INSERT ON fact REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_changed_facts();
CREATE TRIGGER note_text AFTER INSERT ON fact REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_fact_text();
CREATE TRIGGER note_update AFTER UPDATE ON fact REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_changed_facts();
CREATE TRIGGER stage_tally_on_fact_delete AFTER DELETE ON fact REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_fact_delete();
CREATE TRIGGER stage_tally_on_fact_insert AFTER INSERT ON fact REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_fact_insert();
CREATE TRIGGER stage_tally_on_fact_update AFTER UPDATE ON fact REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_fact_update();
CREATE TRIGGER touch BEFORE UPDATE ON fact FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE fact ADD CONSTRAINT fact_company_id_approval_id_fkey FOREIGN KEY (company_id, approval_id) REFERENCES task_approval(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_confirmation_id_fkey FOREIGN KEY (company_id, confirmation_id) REFERENCES task_approval(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_corrected_by_fkey FOREIGN KEY (company_id, corrected_by) REFERENCES sys_user(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_retracted_by_fkey FOREIGN KEY (company_id, retracted_by) REFERENCES sys_user(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
ALTER TABLE fact ADD CONSTRAINT fact_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
ALTER TABLE fact ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON fact AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON fact USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE fact_text (
    company_id bigint DEFAULT current_company() NOT NULL,
    fact_id bigint NOT NULL,
    words text NOT NULL COLLATE pg_catalog."C",
    pieces integer[] GENERATED ALWAYS AS (name_pieces(company_id, words, 1)) STORED
);
ALTER TABLE fact_text ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE fact_text ADD CONSTRAINT fact_text_pkey PRIMARY KEY (fact_id);
CREATE INDEX fact_by_words ON fact_text USING gin (pieces) WITH (gin_pending_list_limit='256');
ALTER TABLE fact_text ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON fact_text USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE finetune_run (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    batch_id bigint NOT NULL,
    request_id uuid DEFAULT gen_random_uuid() NOT NULL,
    provider text NOT NULL,
    base_url text NOT NULL,
    base_model text NOT NULL,
    params jsonb NOT NULL,
    file_id text,
    asked_at timestamp with time zone,
    remote_id text,
    model_name text,
    answered_at timestamp with time zone DEFAULT now() NOT NULL,
    is_over boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    validation_file_id text,
    own_key boolean DEFAULT false NOT NULL,
    own_ai jsonb
);
ALTER TABLE finetune_run ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE finetune_run ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE finetune_run ADD CONSTRAINT finetune_run_pkey PRIMARY KEY (company_id, id);
CREATE UNIQUE INDEX one_open_run_for_each_batch ON finetune_run USING btree (company_id, batch_id) WHERE (NOT is_over);
CREATE INDEX run_by_batch ON finetune_run USING btree (company_id, batch_id, id);
CREATE INDEX run_by_model ON finetune_run USING btree (lower(model_name));
CREATE TRIGGER touch BEFORE UPDATE ON finetune_run FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE finetune_run ADD CONSTRAINT finetune_run_company_id_batch_id_fkey FOREIGN KEY (company_id, batch_id) REFERENCES export_batch(company_id, id);
ALTER TABLE finetune_run ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON finetune_run USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE graph_export (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    export_uuid uuid DEFAULT gen_random_uuid() NOT NULL,
    format text NOT NULL,
    status text DEFAULT 'BUILDING'::text NOT NULL,
    fact_count integer DEFAULT 0 NOT NULL,
    files jsonb DEFAULT '[]'::jsonb NOT NULL,
    error_message jsonb,
    created_by bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    review_modes text[],
    CONSTRAINT graph_export_format_check CHECK ((format = ANY (ARRAY['NTRIPLES'::text, 'NEO4J_CSV'::text, 'JSONL'::text]))),
    CONSTRAINT graph_export_status_check CHECK ((status = ANY (ARRAY['BUILDING'::text, 'READY'::text, 'FAILED'::text])))
);
ALTER TABLE graph_export ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE graph_export ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE graph_export ADD CONSTRAINT graph_export_pkey PRIMARY KEY (company_id, id);
CREATE INDEX graph_export_by_project ON graph_export USING btree (company_id, project_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON graph_export FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE graph_export ADD CONSTRAINT graph_export_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE graph_export ADD CONSTRAINT graph_export_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE graph_export ENABLE ROW LEVEL SECURITY;
CREATE POLICY members_only ON graph_export AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON graph_export USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE job (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    kind text NOT NULL,
    target_id bigint NOT NULL,
    payload jsonb DEFAULT '{}'::jsonb NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    resends integer DEFAULT 0 NOT NULL,
    not_before timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone NOT NULL,
    error_message jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    excused integer DEFAULT 0 NOT NULL,
    progress jsonb,
    correlation_id text,
    waits_in text,
    CONSTRAINT job_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text, 'DONE'::text, 'FAILED'::text])))
);
ALTER TABLE job ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE job ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE job ADD CONSTRAINT job_pkey PRIMARY KEY (id);
CREATE INDEX finished_job ON job USING btree (updated_at) WHERE (status = ANY (ARRAY['DONE'::text, 'FAILED'::text]));
CREATE INDEX job_by_due_time ON job USING btree (company_id, due_at) WHERE (status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text]));
CREATE UNIQUE INDEX one_open_job_for_each_target ON job USING btree (company_id, kind, target_id) WHERE (status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text]));
CREATE INDEX running_job ON job USING btree (kind) WHERE (status = 'RUNNING'::text);
CREATE INDEX waiting_job ON job USING btree (company_id, waits_in, id) WHERE ((status = 'PENDING'::text) AND (waits_in IS NOT NULL));
CREATE TRIGGER touch BEFORE UPDATE ON job FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE job ADD CONSTRAINT job_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
ALTER TABLE job ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON job USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE model_call (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    purpose text NOT NULL,
    target_id bigint NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    prompt_sha256 text,
    prompt_tokens bigint,
    completion_tokens bigint,
    error_message jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    own_key boolean DEFAULT false NOT NULL,
    is_outcome boolean DEFAULT false NOT NULL,
    CONSTRAINT model_call_purpose_check CHECK ((purpose = ANY (ARRAY['EXTRACT_TEXT'::text, 'EXTRACT_IMAGE'::text, 'QA_FROM_TEXT'::text, 'QA_FROM_IMAGE'::text, 'QA_FROM_PASSAGE'::text, 'WORDINGS'::text, 'EXAM_QUESTION'::text, 'EXAM_ANSWER'::text, 'EXAM_JUDGEMENT'::text, 'VIDEO_TO_TEXT'::text, 'FINETUNE'::text])))
);
ALTER TABLE model_call ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE model_call ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE model_call ADD CONSTRAINT model_call_pkey PRIMARY KEY (company_id, id);
CREATE INDEX call_by_time ON model_call USING btree (company_id, created_at);
CREATE INDEX call_by_video_job ON model_call USING btree (company_id, target_id, id) WHERE (purpose = 'VIDEO_TO_TEXT'::text);
CREATE TRIGGER add_to_month AFTER INSERT ON model_call FOR EACH ROW EXECUTE FUNCTION add_to_model_month();
CREATE TRIGGER model_tally_on_model_call_insert AFTER INSERT ON model_call REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION model_tally_on_model_call_insert();
ALTER TABLE model_call ADD CONSTRAINT model_call_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
CREATE POLICY members_only ON model_call AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
ALTER TABLE model_call ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON model_call USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE model_check (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    results jsonb DEFAULT '[]'::jsonb NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT model_check_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'DONE'::text])))
);
ALTER TABLE model_check ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE model_check ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE model_check ADD CONSTRAINT model_check_pkey PRIMARY KEY (company_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON model_check FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE model_check ADD CONSTRAINT model_check_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
CREATE POLICY members_only ON model_check AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
ALTER TABLE model_check ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON model_check USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE model_month (
    company_id bigint DEFAULT current_company() NOT NULL,
    month date NOT NULL,
    tokens numeric NOT NULL
);
ALTER TABLE model_month ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE model_month ADD CONSTRAINT model_month_pkey PRIMARY KEY (company_id, month);
ALTER TABLE model_month ADD CONSTRAINT model_month_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
ALTER TABLE model_month ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON model_month USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE model_tally (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    purpose text NOT NULL,
    model text NOT NULL,
    prompt_sha256 text NOT NULL,
    measure text NOT NULL,
    writer integer NOT NULL,
    count numeric NOT NULL
);
ALTER TABLE model_tally ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE model_tally ADD CONSTRAINT model_tally_pkey PRIMARY KEY (company_id, project_id, purpose, model, prompt_sha256, measure, writer);
CREATE INDEX model_tally_unfolded ON model_tally USING btree (writer) WHERE (writer <> 0);
CREATE POLICY members_only ON model_tally AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
ALTER TABLE model_tally ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON model_tally USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE new_units (
    company_id bigint DEFAULT current_company() NOT NULL,
    source_id bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL
);
ALTER TABLE new_units ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE new_units ADD CONSTRAINT new_units_pkey PRIMARY KEY (company_id, first_id);
ALTER TABLE new_units ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_company ON new_units USING ((company_id = ( SELECT current_company() AS current_company)));

CREATE TABLE person_tally (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    user_id bigint NOT NULL,
    event text NOT NULL,
    band integer NOT NULL,
    writer integer NOT NULL,
    count bigint NOT NULL,
    seconds double precision NOT NULL
);
ALTER TABLE person_tally ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE person_tally ADD CONSTRAINT person_tally_pkey PRIMARY KEY (company_id, user_id, event, band, project_id, writer);
CREATE INDEX person_tally_unfolded ON person_tally USING btree (writer) WHERE (writer <> 0);
CREATE POLICY members_only ON person_tally AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON person_tally USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE person_tally ENABLE ROW LEVEL SECURITY;

CREATE TABLE project (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    name text NOT NULL,
    guidelines text,
    is_default boolean DEFAULT false NOT NULL,
    archived boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    member_ids bigint[]
);
ALTER TABLE project ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE project ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE project ADD CONSTRAINT project_name_is_unique UNIQUE (company_id, name);
ALTER TABLE project ADD CONSTRAINT project_pkey PRIMARY KEY (company_id, id);
CREATE UNIQUE INDEX one_default_project ON project USING btree (company_id) WHERE is_default;
CREATE TRIGGER touch BEFORE UPDATE ON project FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE project ADD CONSTRAINT project_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
CREATE POLICY members_only ON project AS RESTRICTIVE USING ((id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON project USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE project ENABLE ROW LEVEL SECURITY;

CREATE TABLE prompt_trial (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    source_id bigint,
    prompt_key text NOT NULL,
    prompt text NOT NULL,
    model text NOT NULL,
    price jsonb,
    status text DEFAULT 'PENDING'::text NOT NULL,
    unit_ids bigint[] NOT NULL,
    covered_units bigint NOT NULL,
    results jsonb DEFAULT '[]'::jsonb NOT NULL,
    error_message jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT prompt_trial_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'DONE'::text])))
);
ALTER TABLE prompt_trial ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE prompt_trial ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE prompt_trial ADD CONSTRAINT prompt_trial_pkey PRIMARY KEY (company_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON prompt_trial FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE prompt_trial ADD CONSTRAINT prompt_trial_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE prompt_trial ADD CONSTRAINT prompt_trial_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
CREATE POLICY members_only ON prompt_trial AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON prompt_trial USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE prompt_trial ENABLE ROW LEVEL SECURITY;

CREATE TABLE recorded_model (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    batch_id bigint NOT NULL,
    name text NOT NULL,
    base_model text,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE recorded_model ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE recorded_model ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE recorded_model ADD CONSTRAINT model_is_recorded_once UNIQUE (company_id, batch_id, name);
ALTER TABLE recorded_model ADD CONSTRAINT recorded_model_pkey PRIMARY KEY (company_id, id);
ALTER TABLE recorded_model ADD CONSTRAINT recorded_model_company_id_batch_id_fkey FOREIGN KEY (company_id, batch_id) REFERENCES export_batch(company_id, id);
CREATE POLICY own_company ON recorded_model USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE recorded_model ENABLE ROW LEVEL SECURITY;

CREATE TABLE sample_fact (
    company_id bigint DEFAULT current_company() NOT NULL,
    sample_id bigint NOT NULL,
    fact_id bigint NOT NULL
);
ALTER TABLE sample_fact ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE sample_fact ADD CONSTRAINT sample_fact_pkey PRIMARY KEY (company_id, sample_id, fact_id);
CREATE INDEX sample_by_fact ON sample_fact USING btree (company_id, fact_id);
ALTER TABLE sample_fact ADD CONSTRAINT sample_fact_company_id_fact_id_fkey FOREIGN KEY (company_id, fact_id) REFERENCES fact(company_id, id);
ALTER TABLE sample_fact ADD CONSTRAINT sample_fact_company_id_sample_id_fkey FOREIGN KEY (company_id, sample_id) REFERENCES training_dataset(company_id, id) ON DELETE CASCADE;
CREATE POLICY own_company ON sample_fact USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE sample_fact ENABLE ROW LEVEL SECURITY;

CREATE TABLE schema_migration (
    name text NOT NULL,
    sha256 text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE schema_migration ADD CONSTRAINT schema_migration_pkey PRIMARY KEY (name);

CREATE TABLE search_text (
    company_id bigint DEFAULT current_company() NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    row_id bigint NOT NULL,
    words text COLLATE pg_catalog."C",
    pieces integer[],
    CONSTRAINT search_text_kind_check CHECK ((kind = ANY (ARRAY['UNIT'::text, 'SAMPLE'::text, 'TITLE'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0.02');
ALTER TABLE search_text ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE search_text ALTER COLUMN words SET STORAGE MAIN;
ALTER TABLE search_text ALTER COLUMN pieces SET STORAGE EXTERNAL;
ALTER TABLE search_text ADD CONSTRAINT search_text_pkey PRIMARY KEY (company_id, kind, row_id);
CREATE INDEX text_by_pieces ON search_text USING gin (pieces) WHERE (pieces IS NOT NULL);
CREATE INDEX text_unindexed ON search_text USING btree (company_id, kind, row_id) WHERE (words IS NULL);
CREATE POLICY own_company ON search_text USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE search_text ENABLE ROW LEVEL SECURITY;

CREATE TABLE source_data (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    uploader_id bigint NOT NULL,
    parent_source_id bigint,
    duplicate_of bigint,
    title text NOT NULL,
    file_name text NOT NULL,
    file_size bigint NOT NULL,
    mime_type text NOT NULL,
    data_type text NOT NULL,
    bucket_name text NOT NULL,
    original_path text,
    file_path text,
    sha256 text,
    status text DEFAULT 'PENDING'::text NOT NULL,
    ingest_status text DEFAULT 'UPLOADING'::text NOT NULL,
    error_message jsonb,
    warnings jsonb DEFAULT '[]'::jsonb NOT NULL,
    encoding text,
    width integer,
    height integer,
    unit_count integer DEFAULT 0 NOT NULL,
    deleted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    ingest_options jsonb DEFAULT '{}'::jsonb NOT NULL,
    duration_sec double precision,
    frame_count integer,
    fingerprint bigint,
    upload_key text,
    url_renewed_at timestamp with time zone,
    deleted_by bigint,
    page_count integer,
    pages_drawn integer DEFAULT 0 NOT NULL,
    ocr_wanted integer[] DEFAULT '{}'::integer[] NOT NULL,
    ocr_done integer[] DEFAULT '{}'::integer[] NOT NULL,
    path_key text,
    superseded_by bigint,
    CONSTRAINT source_data_data_type_check CHECK ((data_type = ANY (ARRAY['TEXT'::text, 'IMAGE'::text, 'VIDEO'::text]))),
    CONSTRAINT source_data_ingest_status_check CHECK ((ingest_status = ANY (ARRAY['UPLOADING'::text, 'PROCESSING'::text, 'COMPLETED'::text, 'PARTIAL_FAILED'::text, 'FAILED'::text]))),
    CONSTRAINT source_data_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'PREPROCESSING'::text, 'EXTRACTING'::text, 'QA_REVIEW'::text, 'APPROVED'::text])))
);
ALTER TABLE source_data ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE source_data ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE source_data ADD CONSTRAINT source_data_pkey PRIMARY KEY (company_id, id);
CREATE UNIQUE INDEX one_source_for_each_upload_key ON source_data USING btree (company_id, upload_key, uploader_id, project_id) WHERE ((upload_key IS NOT NULL) AND (deleted_at IS NULL));
CREATE INDEX source_by_content ON source_data USING btree (company_id, project_id, sha256, id);
CREATE INDEX source_by_data_type ON source_data USING btree (company_id, data_type, id);
CREATE INDEX source_by_fingerprint ON source_data USING btree (company_id, fingerprint) WHERE (fingerprint IS NOT NULL);
CREATE INDEX source_by_ingest_status ON source_data USING btree (company_id, ingest_status, id);
CREATE INDEX source_by_parent ON source_data USING btree (company_id, parent_source_id) WHERE (parent_source_id IS NOT NULL);
CREATE INDEX source_by_path ON source_data USING btree (company_id, project_id, path_key, id) WHERE (path_key IS NOT NULL);
CREATE INDEX source_by_project ON source_data USING btree (company_id, project_id, id);
CREATE INDEX source_by_status ON source_data USING btree (company_id, status, id);
CREATE INDEX source_by_successor ON source_data USING btree (company_id, superseded_by) WHERE (superseded_by IS NOT NULL);
CREATE INDEX source_by_twin ON source_data USING btree (company_id, duplicate_of) WHERE (duplicate_of IS NOT NULL);
CREATE INDEX source_by_uploader ON source_data USING btree (company_id, uploader_id, id);
CREATE INDEX source_deleted ON source_data USING btree (company_id, id) WHERE (deleted_at IS NOT NULL);
CREATE TRIGGER forget_text AFTER UPDATE OF deleted_at ON source_data FOR EACH ROW WHEN ((new.deleted_at IS NOT NULL)) EXECUTE FUNCTION forget_text('TITLE');
CREATE TRIGGER note_name AFTER INSERT OR UPDATE OF title, file_name ON source_data FOR EACH ROW EXECUTE FUNCTION note_source_name();
CREATE TRIGGER note_text AFTER INSERT OR UPDATE OF title ON source_data FOR EACH ROW WHEN ((new.deleted_at IS NULL)) EXECUTE FUNCTION note_text('TITLE');
CREATE TRIGGER stage_tally_on_source_data_delete AFTER DELETE ON source_data REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_source_data_delete();
CREATE TRIGGER stage_tally_on_source_data_insert AFTER INSERT ON source_data REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_source_data_insert();
CREATE TRIGGER stage_tally_on_source_data_update AFTER UPDATE ON source_data REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_source_data_update();
CREATE TRIGGER touch BEFORE UPDATE ON source_data FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_deleted_by_fkey FOREIGN KEY (company_id, deleted_by) REFERENCES sys_user(company_id, id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_duplicate_of_fkey FOREIGN KEY (company_id, duplicate_of) REFERENCES source_data(company_id, id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_parent_source_id_fkey FOREIGN KEY (company_id, parent_source_id) REFERENCES source_data(company_id, id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_superseded_by_fkey FOREIGN KEY (company_id, superseded_by) REFERENCES source_data(company_id, id);
ALTER TABLE source_data ADD CONSTRAINT source_data_company_id_uploader_id_fkey FOREIGN KEY (company_id, uploader_id) REFERENCES sys_user(company_id, id);
CREATE POLICY members_only ON source_data AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON source_data USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE source_data ENABLE ROW LEVEL SECURITY;

CREATE TABLE source_link (
    company_id bigint DEFAULT current_company() NOT NULL,
    main_id bigint NOT NULL,
    attachment_id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT link_joins_two_sources CHECK ((main_id <> attachment_id))
);
ALTER TABLE source_link ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE source_link ADD CONSTRAINT source_link_pkey PRIMARY KEY (company_id, main_id, attachment_id);
CREATE INDEX link_by_attachment ON source_link USING btree (company_id, attachment_id);
CREATE UNIQUE INDEX one_link_for_each_pair ON source_link USING btree (company_id, LEAST(main_id, attachment_id), GREATEST(main_id, attachment_id));
ALTER TABLE source_link ADD CONSTRAINT source_link_company_id_attachment_id_fkey FOREIGN KEY (company_id, attachment_id) REFERENCES source_data(company_id, id);
ALTER TABLE source_link ADD CONSTRAINT source_link_company_id_main_id_fkey FOREIGN KEY (company_id, main_id) REFERENCES source_data(company_id, id);
CREATE POLICY own_company ON source_link USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE source_link ENABLE ROW LEVEL SECURITY;

CREATE TABLE source_name (
    company_id bigint DEFAULT current_company() NOT NULL,
    source_id bigint NOT NULL,
    names text NOT NULL,
    pieces integer[] GENERATED ALWAYS AS (name_pieces(company_id, names, 1)) STORED
);
ALTER TABLE source_name ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE source_name ADD CONSTRAINT source_name_pkey PRIMARY KEY (source_id);
CREATE INDEX source_by_name ON source_name USING gin (pieces) WITH (fastupdate=off);
ALTER TABLE source_name ADD CONSTRAINT source_name_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id) ON DELETE CASCADE;
CREATE POLICY own_company ON source_name USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE source_name ENABLE ROW LEVEL SECURITY;

CREATE TABLE source_unit (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    source_id bigint NOT NULL,
    unit_index integer NOT NULL,
    text text,
    start integer,
    page integer,
    heading_path text[],
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    image_path text,
    width integer,
    height integer,
    time_sec double precision,
    fingerprint bigint,
    role text DEFAULT 'BODY'::text NOT NULL,
    skipped boolean DEFAULT false NOT NULL,
    table_header text,
    table_caption text,
    ocr_confidence double precision,
    changes jsonb
);
ALTER TABLE source_unit ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE source_unit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE source_unit ADD CONSTRAINT one_unit_in_each_place UNIQUE (source_id, unit_index);
ALTER TABLE source_unit ADD CONSTRAINT source_unit_pkey PRIMARY KEY (company_id, id);
ALTER TABLE source_unit ADD CONSTRAINT source_unit_role_check CHECK ((role = ANY (ARRAY['BODY'::text, 'TABLE'::text, 'CONTENTS'::text, 'REFERENCES'::text]))) NOT VALID;
CREATE INDEX unit_skipped ON source_unit USING btree (company_id, source_id, unit_index) WHERE skipped;
CREATE TRIGGER forget_erased_text AFTER UPDATE OF text ON source_unit FOR EACH ROW WHEN ((new.text IS NULL)) EXECUTE FUNCTION forget_text('UNIT');
CREATE TRIGGER forget_text AFTER DELETE ON source_unit FOR EACH ROW EXECUTE FUNCTION forget_text('UNIT');
CREATE TRIGGER note_text AFTER INSERT ON source_unit REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION note_new_units();
CREATE TRIGGER touch BEFORE UPDATE ON source_unit FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE source_unit ADD CONSTRAINT source_unit_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
CREATE POLICY own_company ON source_unit USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE source_unit ENABLE ROW LEVEL SECURITY;

CREATE TABLE stage_tally (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    stage text NOT NULL,
    status text NOT NULL,
    data_type text NOT NULL,
    writer integer NOT NULL,
    count bigint NOT NULL
);
ALTER TABLE stage_tally ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE stage_tally ADD CONSTRAINT stage_tally_pkey PRIMARY KEY (company_id, project_id, stage, status, data_type, writer);
CREATE INDEX stage_tally_unfolded ON stage_tally USING btree (writer) WHERE (writer <> 0);
CREATE POLICY members_only ON stage_tally AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON stage_tally USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE stage_tally ENABLE ROW LEVEL SECURITY;

CREATE TABLE suggestion (
    company_id bigint DEFAULT current_company() NOT NULL,
    unit_id bigint NOT NULL,
    status text NOT NULL,
    items jsonb DEFAULT '[]'::jsonb NOT NULL,
    model text,
    dropped integer DEFAULT 0 NOT NULL,
    error_message jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    prompt_sha256 text,
    CONSTRAINT suggestion_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'READY'::text, 'FAILED'::text])))
);
ALTER TABLE suggestion ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE suggestion ADD CONSTRAINT suggestion_pkey PRIMARY KEY (company_id, unit_id);
CREATE INDEX suggestion_awaited ON suggestion USING btree (company_id, unit_id) WHERE (status = 'PENDING'::text);
CREATE INDEX suggestion_failed ON suggestion USING btree (company_id, unit_id) WHERE (status = 'FAILED'::text);
CREATE TRIGGER touch BEFORE UPDATE ON suggestion FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE suggestion ADD CONSTRAINT suggestion_company_id_unit_id_fkey FOREIGN KEY (company_id, unit_id) REFERENCES source_unit(company_id, id) ON DELETE CASCADE;
CREATE POLICY own_company ON suggestion USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE suggestion ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_company (
    id bigint NOT NULL,
    company_code text NOT NULL,
    company_name text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    own_ai jsonb,
    monthly_tokens bigint,
    CONSTRAINT sys_company_monthly_tokens_check CHECK ((monthly_tokens >= 0)),
    CONSTRAINT sys_company_status_check CHECK ((status = ANY (ARRAY['ACTIVE'::text, 'DISABLED'::text])))
);
ALTER TABLE sys_company ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE sys_company ADD CONSTRAINT sys_company_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX company_code_is_unique ON sys_company USING btree (lower(company_code));
CREATE UNIQUE INDEX company_name_is_unique ON sys_company USING btree (company_name);
CREATE TRIGGER touch BEFORE UPDATE ON sys_company FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
CREATE POLICY own_company ON sys_company USING ((id = current_company()));
ALTER TABLE sys_company ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_config (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company(),
    project_id bigint,
    config_key text NOT NULL,
    config_value text NOT NULL,
    description text,
    updated_by bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT project_setting_has_company CHECK (((project_id IS NULL) OR (company_id IS NOT NULL)))
);
ALTER TABLE sys_config ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE sys_config ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE sys_config ADD CONSTRAINT sys_config_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX one_value_in_each_scope ON sys_config USING btree (config_key, COALESCE(company_id, (0)::bigint), COALESCE(project_id, (0)::bigint));
CREATE TRIGGER touch BEFORE UPDATE ON sys_config FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE sys_config ADD CONSTRAINT sys_config_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
ALTER TABLE sys_config ADD CONSTRAINT sys_config_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE sys_config ADD CONSTRAINT sys_config_company_id_updated_by_fkey FOREIGN KEY (company_id, updated_by) REFERENCES sys_user(company_id, id);
CREATE POLICY members_only ON sys_config AS RESTRICTIVE USING (((project_id IS NULL) OR (project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[]))));
CREATE POLICY own_company ON sys_config USING ((company_id = ( SELECT current_company() AS current_company)));
CREATE POLICY read_global ON sys_config FOR SELECT USING (((company_id IS NULL) AND (current_company() IS NOT NULL)));
ALTER TABLE sys_config ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_login_failure (
    name_hash bytea NOT NULL,
    failures integer NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE sys_login_failure ADD CONSTRAINT sys_login_failure_pkey PRIMARY KEY (name_hash);
CREATE POLICY nobody ON sys_login_failure USING (false);
ALTER TABLE sys_login_failure ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_login_origin (
    name_hash bytea NOT NULL,
    origin_hash bytea NOT NULL,
    failures integer NOT NULL,
    counted_at timestamp with time zone NOT NULL,
    logged_in_at timestamp with time zone
);
ALTER TABLE sys_login_origin ADD CONSTRAINT sys_login_origin_pkey PRIMARY KEY (name_hash, origin_hash);
CREATE POLICY nobody ON sys_login_origin USING (false);
ALTER TABLE sys_login_origin ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_operation_log (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company(),
    operator_id bigint,
    operator_name text,
    operation_type text NOT NULL,
    target_type text NOT NULL,
    target_id bigint,
    detail jsonb DEFAULT '{}'::jsonb NOT NULL,
    ip_address text,
    result text NOT NULL,
    error_message jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT sys_operation_log_result_check CHECK ((result = ANY (ARRAY['SUCCESS'::text, 'FAIL'::text])))
)
PARTITION BY RANGE (created_at);
ALTER TABLE sys_operation_log ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE sys_operation_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE sys_operation_log ADD CONSTRAINT sys_operation_log_pkey PRIMARY KEY (id, created_at);
CREATE INDEX audit_by_company ON sys_operation_log USING btree (company_id, id);
CREATE INDEX audit_by_operation ON sys_operation_log USING btree (company_id, operation_type, id);
CREATE INDEX audit_by_operator ON sys_operation_log USING btree (company_id, operator_id, id);
CREATE INDEX audit_by_target ON sys_operation_log USING btree (company_id, target_id, id);
CREATE INDEX audit_by_time ON sys_operation_log USING btree (company_id, created_at);
CREATE POLICY own_company ON sys_operation_log USING ((company_id = ( SELECT current_company() AS current_company)));
CREATE POLICY record_strangers ON sys_operation_log FOR INSERT WITH CHECK (((company_id IS NULL) AND (current_company() IS NULL)));
ALTER TABLE sys_operation_log ENABLE ROW LEVEL SECURITY;

CREATE TABLE sys_user (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    username text NOT NULL,
    real_name text,
    password_hash text NOT NULL,
    role text NOT NULL,
    status text DEFAULT 'ACTIVE'::text NOT NULL,
    token_epoch integer DEFAULT 0 NOT NULL,
    created_by bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT sys_user_role_check CHECK ((role = ANY (ARRAY['UPLOADER'::text, 'ANNOTATOR'::text, 'REVIEWER'::text, 'ADMIN'::text]))),
    CONSTRAINT sys_user_status_check CHECK ((status = ANY (ARRAY['ACTIVE'::text, 'DISABLED'::text])))
);
ALTER TABLE sys_user ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE sys_user ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE sys_user ADD CONSTRAINT sys_user_pkey PRIMARY KEY (company_id, id);
CREATE UNIQUE INDEX username_is_unique ON sys_user USING btree (company_id, lower(username));
CREATE TRIGGER touch BEFORE UPDATE ON sys_user FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE sys_user ADD CONSTRAINT sys_user_company_id_created_by_fkey FOREIGN KEY (company_id, created_by) REFERENCES sys_user(company_id, id);
ALTER TABLE sys_user ADD CONSTRAINT sys_user_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
CREATE POLICY own_company ON sys_user USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE sys_user ENABLE ROW LEVEL SECURITY;

CREATE TABLE task_approval (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    task_id bigint NOT NULL,
    revision integer NOT NULL,
    result_json jsonb NOT NULL,
    generator text,
    edited_by bigint[] NOT NULL,
    submitted_by bigint,
    reviewed_by bigint,
    review_mode text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    model text,
    prompt_sha256 text,
    kept integer,
    edited integer,
    removed integer,
    missed integer,
    submitted_json jsonb,
    model_pairs jsonb,
    CONSTRAINT only_auto_has_no_reviewer CHECK (((review_mode = 'AUTO'::text) = (reviewed_by IS NULL))),
    CONSTRAINT task_approval_generator_check CHECK ((generator = ANY (ARRAY['MODEL'::text, 'TEMPLATE'::text]))),
    CONSTRAINT task_approval_review_mode_check CHECK ((review_mode = ANY (ARRAY['INDEPENDENT'::text, 'SELF'::text, 'AUTO'::text])))
);
ALTER TABLE task_approval ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE task_approval ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE task_approval ADD CONSTRAINT task_approval_pkey PRIMARY KEY (company_id, id);
CREATE INDEX approval_by_task ON task_approval USING btree (task_id, company_id);
CREATE TRIGGER model_tally_on_task_approval_insert AFTER INSERT ON task_approval REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION model_tally_on_task_approval_insert();
ALTER TABLE task_approval ADD CONSTRAINT task_approval_company_id_reviewed_by_fkey FOREIGN KEY (company_id, reviewed_by) REFERENCES sys_user(company_id, id);
ALTER TABLE task_approval ADD CONSTRAINT task_approval_company_id_submitted_by_fkey FOREIGN KEY (company_id, submitted_by) REFERENCES sys_user(company_id, id);
ALTER TABLE task_approval ADD CONSTRAINT task_approval_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
CREATE POLICY own_company ON task_approval USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE task_approval ENABLE ROW LEVEL SECURITY;

CREATE TABLE template_question (
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    question_hash bytea NOT NULL,
    answer_hash bytea NOT NULL,
    task_id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    fact_ids bigint[]
);
ALTER TABLE template_question ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE template_question ADD CONSTRAINT template_question_pkey PRIMARY KEY (company_id, project_id, question_hash, task_id);
CREATE INDEX question_by_task ON template_question USING btree (company_id, task_id);
ALTER TABLE template_question ADD CONSTRAINT template_question_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE template_question ADD CONSTRAINT template_question_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
CREATE POLICY members_only ON template_question AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON template_question USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE template_question ENABLE ROW LEVEL SECURITY;

CREATE TABLE training_dataset (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    source_id bigint NOT NULL,
    task_id bigint NOT NULL,
    extraction_result_id bigint,
    pair_index integer NOT NULL,
    sample_type text NOT NULL,
    question text NOT NULL,
    answer text NOT NULL,
    glm_format_json jsonb NOT NULL,
    status text DEFAULT 'PENDING_REVIEW'::text NOT NULL,
    reject_reason text,
    reviewed_by bigint,
    approval_id bigint,
    export_batch_id bigint,
    exported_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    image_path text,
    question_key bigint GENERATED ALWAYS AS (question_key(question)) STORED,
    confirmation_id bigint,
    corrected_by bigint,
    withdrawn_by bigint,
    withdraw_reason text,
    withdrawn_at timestamp with time zone,
    review_mode text,
    withdraw_cause text,
    taken_back_by bigint,
    evidence jsonb DEFAULT '[]'::jsonb NOT NULL,
    rewordings text[] DEFAULT '{}'::text[] NOT NULL,
    reviewed_as jsonb,
    carried_evidence jsonb,
    CONSTRAINT approved_sample_has_approval CHECK (((status <> 'APPROVED'::text) OR (approval_id IS NOT NULL))),
    CONSTRAINT sample_has_facts_or_evidence CHECK (((extraction_result_id IS NOT NULL) OR (evidence <> '[]'::jsonb))),
    CONSTRAINT training_dataset_review_mode_check CHECK ((review_mode = ANY (ARRAY['INDEPENDENT'::text, 'SELF'::text, 'AUTO'::text]))),
    CONSTRAINT training_dataset_sample_type_check CHECK ((sample_type = ANY (ARRAY['TEXT'::text, 'IMAGE'::text, 'VIDEO_FRAME'::text])))
);
ALTER TABLE training_dataset ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE training_dataset ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_pkey PRIMARY KEY (company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_status_check CHECK ((status = ANY (ARRAY['PENDING_REVIEW'::text, 'APPROVED'::text, 'HELD'::text, 'REJECTED'::text, 'WITHDRAWN'::text]))) NOT VALID;
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_withdraw_cause_check CHECK ((withdraw_cause = ANY (ARRAY['CORRECTED'::text, 'REJECTED'::text, 'SUPERSEDED'::text]))) NOT VALID;
CREATE UNIQUE INDEX one_open_sample_for_each_pair ON training_dataset USING btree (company_id, task_id, pair_index) WHERE (status = ANY (ARRAY['PENDING_REVIEW'::text, 'REJECTED'::text]));
CREATE INDEX sample_by_project ON training_dataset USING btree (company_id, project_id, id) WHERE (status = 'APPROVED'::text);
CREATE INDEX sample_by_question ON training_dataset USING btree (company_id, project_id, question_key, id) WHERE ((sample_type = 'TEXT'::text) AND (status = ANY (ARRAY['PENDING_REVIEW'::text, 'APPROVED'::text])));
CREATE INDEX sample_by_source ON training_dataset USING btree (company_id, source_id, id);
CREATE INDEX sample_by_task ON training_dataset USING btree (company_id, task_id);
CREATE INDEX sample_exported ON training_dataset USING btree (company_id, id) WHERE ((status = 'APPROVED'::text) AND (export_batch_id IS NOT NULL));
CREATE INDEX sample_unexported ON training_dataset USING btree (company_id, id) WHERE ((status = 'APPROVED'::text) AND (export_batch_id IS NULL));
CREATE INDEX sample_with_picture ON training_dataset USING btree (company_id, id) WHERE (sample_type <> 'TEXT'::text);
CREATE TRIGGER forget_text AFTER UPDATE OF status ON training_dataset FOR EACH ROW WHEN (((old.status = 'APPROVED'::text) AND (new.status <> 'APPROVED'::text))) EXECUTE FUNCTION forget_text('SAMPLE');
CREATE TRIGGER note_text AFTER INSERT OR UPDATE OF status, question, answer, rewordings ON training_dataset FOR EACH ROW WHEN ((new.status = 'APPROVED'::text)) EXECUTE FUNCTION note_text('SAMPLE');
CREATE TRIGGER stage_tally_on_training_dataset_delete AFTER DELETE ON training_dataset REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_training_dataset_delete();
CREATE TRIGGER stage_tally_on_training_dataset_insert AFTER INSERT ON training_dataset REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_training_dataset_insert();
CREATE TRIGGER stage_tally_on_training_dataset_update AFTER UPDATE ON training_dataset REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION stage_tally_on_training_dataset_update();
CREATE TRIGGER touch BEFORE UPDATE ON training_dataset FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_approval_id_fkey FOREIGN KEY (company_id, approval_id) REFERENCES task_approval(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_confirmation_id_fkey FOREIGN KEY (company_id, confirmation_id) REFERENCES task_approval(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_corrected_by_fkey FOREIGN KEY (company_id, corrected_by) REFERENCES sys_user(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_export_batch_id_fkey FOREIGN KEY (company_id, export_batch_id) REFERENCES export_batch(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_extraction_result_id_fkey FOREIGN KEY (company_id, extraction_result_id) REFERENCES annotation_result(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_reviewed_by_fkey FOREIGN KEY (company_id, reviewed_by) REFERENCES sys_user(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_taken_back_by_fkey FOREIGN KEY (company_id, taken_back_by) REFERENCES sys_user(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_task_id_fkey FOREIGN KEY (company_id, task_id) REFERENCES annotation_task(company_id, id);
ALTER TABLE training_dataset ADD CONSTRAINT training_dataset_company_id_withdrawn_by_fkey FOREIGN KEY (company_id, withdrawn_by) REFERENCES sys_user(company_id, id);
CREATE POLICY members_only ON training_dataset AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON training_dataset USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE training_dataset ENABLE ROW LEVEL SECURITY;

CREATE TABLE video_process_job (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    source_id bigint NOT NULL,
    job_type text NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    params jsonb NOT NULL,
    total_units integer,
    processed_units integer DEFAULT 0 NOT NULL,
    "position" jsonb,
    callback_hashes bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    deadline_at timestamp with time zone,
    output_path text,
    derived_source_id bigint,
    retry_count integer DEFAULT 0 NOT NULL,
    max_retries integer DEFAULT 3 NOT NULL,
    error_message jsonb,
    started_at timestamp with time zone,
    completed_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT video_process_job_job_type_check CHECK ((job_type = ANY (ARRAY['FRAME_EXTRACT'::text, 'VIDEO_TO_TEXT'::text]))),
    CONSTRAINT video_process_job_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text, 'SUCCESS'::text, 'RETRYING'::text, 'FAILED'::text])))
);
ALTER TABLE video_process_job ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE video_process_job ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE video_process_job ADD CONSTRAINT video_process_job_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX one_video_job_under_way ON video_process_job USING btree (company_id, source_id) WHERE (status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text, 'RETRYING'::text]));
CREATE INDEX video_job_by_source ON video_process_job USING btree (company_id, source_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON video_process_job FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE video_process_job ADD CONSTRAINT video_process_job_company_id_derived_source_id_fkey FOREIGN KEY (company_id, derived_source_id) REFERENCES source_data(company_id, id);
ALTER TABLE video_process_job ADD CONSTRAINT video_process_job_company_id_source_id_fkey FOREIGN KEY (company_id, source_id) REFERENCES source_data(company_id, id);
CREATE POLICY own_company ON video_process_job USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE video_process_job ENABLE ROW LEVEL SECURITY;

CREATE TABLE webhook (
    company_id bigint DEFAULT current_company() NOT NULL,
    id bigint NOT NULL,
    url text NOT NULL,
    events text[] NOT NULL,
    secret text NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    deleted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE webhook ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE webhook ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE webhook ADD CONSTRAINT webhook_pkey PRIMARY KEY (company_id, id);
ALTER TABLE webhook ADD CONSTRAINT webhook_company_id_fkey FOREIGN KEY (company_id) REFERENCES sys_company(id);
CREATE POLICY own_company ON webhook USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE webhook ENABLE ROW LEVEL SECURITY;

CREATE TABLE webhook_delivery (
    company_id bigint DEFAULT current_company() NOT NULL,
    id bigint NOT NULL,
    webhook_id bigint NOT NULL,
    message_id uuid DEFAULT gen_random_uuid() NOT NULL,
    event text NOT NULL,
    data jsonb NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    error_message jsonb,
    tried_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT webhook_delivery_status_check CHECK ((status = ANY (ARRAY['PENDING'::text, 'DELIVERED'::text])))
);
ALTER TABLE webhook_delivery ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE webhook_delivery ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE webhook_delivery ADD CONSTRAINT webhook_delivery_pkey PRIMARY KEY (company_id, id);
CREATE INDEX delivery_by_age ON webhook_delivery USING btree (created_at);
CREATE INDEX delivery_by_webhook ON webhook_delivery USING btree (company_id, webhook_id, id);
CREATE INDEX delivery_pending ON webhook_delivery USING btree (company_id, webhook_id, attempts, id) WHERE (status = 'PENDING'::text);
CREATE POLICY own_company ON webhook_delivery USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE webhook_delivery ENABLE ROW LEVEL SECURITY;

CREATE TABLE wording (
    id bigint NOT NULL,
    company_id bigint DEFAULT current_company() NOT NULL,
    project_id bigint NOT NULL,
    predicate_key text NOT NULL COLLATE pg_catalog."C",
    predicate text NOT NULL,
    language text,
    patterns jsonb,
    origin text DEFAULT 'BUILT_IN'::text NOT NULL,
    model text,
    author_ids bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    review_mode text DEFAULT 'AUTO'::text NOT NULL,
    reviewed_by bigint,
    reviewed_at timestamp with time zone,
    is_proposing boolean DEFAULT false NOT NULL,
    proposal_error jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT approved_wording_is_stored_whole CHECK (((review_mode = 'AUTO'::text) OR ((patterns IS NOT NULL) AND (reviewed_by IS NOT NULL)))),
    CONSTRAINT wording_language_check CHECK ((language = ANY (ARRAY['en'::text, 'zh'::text]))),
    CONSTRAINT wording_origin_check CHECK ((origin = ANY (ARRAY['BUILT_IN'::text, 'MODEL'::text, 'PERSON'::text]))),
    CONSTRAINT wording_review_mode_check CHECK ((review_mode = ANY (ARRAY['AUTO'::text, 'SELF'::text, 'INDEPENDENT'::text])))
);
ALTER TABLE wording ALTER COLUMN company_id SET (n_distinct=1);
ALTER TABLE wording ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY;
ALTER TABLE wording ADD CONSTRAINT one_wording_for_each_predicate UNIQUE (company_id, project_id, predicate_key);
ALTER TABLE wording ADD CONSTRAINT wording_pkey PRIMARY KEY (company_id, id);
CREATE TRIGGER touch BEFORE UPDATE ON wording FOR EACH ROW EXECUTE FUNCTION touch_updated_at();
ALTER TABLE wording ADD CONSTRAINT wording_company_id_project_id_fkey FOREIGN KEY (company_id, project_id) REFERENCES project(company_id, id);
ALTER TABLE wording ADD CONSTRAINT wording_company_id_reviewed_by_fkey FOREIGN KEY (company_id, reviewed_by) REFERENCES sys_user(company_id, id);
CREATE POLICY members_only ON wording AS RESTRICTIVE USING ((project_id <> ALL (( SELECT hidden_projects() AS hidden_projects)::bigint[])));
CREATE POLICY own_company ON wording USING ((company_id = ( SELECT current_company() AS current_company)));
ALTER TABLE wording ENABLE ROW LEVEL SECURITY;

CREATE FUNCTION about_how_many_say(sought_kind text, part text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $_$
DECLARE
    plan json;
BEGIN
    IF sought_kind = 'FACT' THEN
        EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM fact_text WHERE pieces @> $1'
        INTO plan USING name_pieces(current_company(), name_key(part), least(length(name_key(part)), 2));
    ELSE
        EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM search_text WHERE pieces @> $1'
        INTO plan USING sought_pieces(current_company(), sought_kind, search_key(part));
    END IF;
    RETURN (plan #>> '{0, Plan, Plan Rows}')::numeric;
END $_$;

CREATE FUNCTION add_to_model_month() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO model_month AS m VALUES (
        NEW.company_id, date_trunc('month', NEW.created_at AT TIME ZONE 'UTC'),
        coalesce(NEW.prompt_tokens, 0) + coalesce(NEW.completion_tokens, 0))
    ON CONFLICT (company_id, month) DO UPDATE SET tokens = m.tokens + excluded.tokens;
    RETURN NULL;
END $$;

CREATE FUNCTION adding_to_tally(tally regclass, writer text, changes text) RETURNS text
    LANGUAGE sql STABLE
    AS $_$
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
$_$;

CREATE FUNCTION agreement_tally_on_comparison_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO agreement_tally AS t (company_id, project_id, first_id, second_id, predicate, measure, count, writer) SELECT company_id, project_id, first_id, second_id, predicate, measure, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, first_id, second_id, predicate, measure, count FROM old_rows,
        LATERAL (VALUES ('comparisons', 1), ('shared', shared), ('only_first', only_first),
                        ('only_second', only_second)) m (measure, count) ) e) change GROUP BY company_id, project_id, first_id, second_id, predicate, measure
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT agreement_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION agreement_tally_on_comparison_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO agreement_tally AS t (company_id, project_id, first_id, second_id, predicate, measure, count, writer) SELECT company_id, project_id, first_id, second_id, predicate, measure, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, first_id, second_id, predicate, measure, count FROM new_rows,
        LATERAL (VALUES ('comparisons', 1), ('shared', shared), ('only_first', only_first),
                        ('only_second', only_second)) m (measure, count) ) e) change GROUP BY company_id, project_id, first_id, second_id, predicate, measure
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT agreement_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION begin_login(code text, username text, OUT failures integer, OUT seconds_ago double precision) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(encode(login_name_hash(code, username), 'hex'), 0));
    SELECT f.failures, extract(epoch FROM clock_timestamp() - f.updated_at) INTO failures, seconds_ago
    FROM sys_login_failure f WHERE f.name_hash = login_name_hash(code, username);
END $$;

CREATE FUNCTION busy_workers(kinds text[], OUT own bigint, OUT total bigint) RETURNS record
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    SELECT count(*) FILTER (WHERE company_id = current_company()), count(*)
    FROM job WHERE status = 'RUNNING' AND kind = ANY(kinds) AND due_at > now()
$$;

CREATE FUNCTION check_disk_space() RETURNS bigint
    LANGUAGE sql
    SET work_mem TO '64kB'
    RETURN (SELECT count(*) AS count FROM generate_series(1, 5000) generate_series(generate_series));

CREATE FUNCTION companies_to_sweep() RETURNS SETOF bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    SELECT c.id FROM sys_company c
    WHERE EXISTS (SELECT FROM job WHERE company_id = c.id AND status IN ('PENDING', 'RUNNING') AND due_at <= now())
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND status = 'IN_PROGRESS')
       OR EXISTS (SELECT FROM annotation_task WHERE company_id = c.id AND qa_status = 'PENDING')
       OR EXISTS (SELECT FROM suggestion WHERE company_id = c.id AND status = 'PENDING')
       OR EXISTS (SELECT FROM webhook_delivery WHERE company_id = c.id AND status = 'PENDING')
$$;

CREATE FUNCTION companies_with_changed_facts() RETURNS SETOF bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    SELECT c.id FROM sys_company c
    WHERE EXISTS (SELECT FROM changed_fact WHERE company_id = c.id)
       OR EXISTS (SELECT FROM fact WHERE company_id = c.id AND value_key IS NULL AND status = 'ACTIVE')
$$;

CREATE FUNCTION company_by_code(code text) RETURNS bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    RETURN (SELECT sys_company.id FROM sys_company WHERE (lower(sys_company.company_code) = lower(company_by_code.code)));

CREATE FUNCTION current_company() RETURNS bigint
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (NULLIF(current_setting('label.company_id'::text, true), ''::text))::bigint;

CREATE FUNCTION company_of_job(job_id bigint) RETURNS bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    RETURN (SELECT job.company_id FROM job WHERE (job.id = company_of_job.job_id));

CREATE FUNCTION company_of_video_job(job_id bigint) RETURNS bigint
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    RETURN (SELECT video_process_job.company_id FROM video_process_job WHERE (video_process_job.id = company_of_video_job.job_id));

CREATE FUNCTION enter_company(company bigint) RETURNS text
    LANGUAGE sql
    RETURN set_config('label.company_id'::text, (company)::text, true);

CREATE FUNCTION entity_tally_on_fact_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO entity_tally AS t (company_id, key, project_id, spelling, name, type, count, writer) SELECT company_id, key, project_id, spelling, name, type, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, key, project_id, name, type, 1 AS count,
        substr(sha256(convert_to(jsonb_build_array(name, type)::text, 'UTF8')), 1, 12) AS spelling
    FROM old_rows, LATERAL (VALUES (subject_key, subject, item_json->>'subjectType'),
                             (nullif(object_key, subject_key), object, item_json->>'objectType')) m (key, name, type)
    WHERE status = 'ACTIVE' AND key IS NOT NULL ) e) change GROUP BY company_id, key, project_id, spelling, name, type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT entity_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION entity_tally_on_fact_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO entity_tally AS t (company_id, key, project_id, spelling, name, type, count, writer) SELECT company_id, key, project_id, spelling, name, type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, key, project_id, name, type, 1 AS count,
        substr(sha256(convert_to(jsonb_build_array(name, type)::text, 'UTF8')), 1, 12) AS spelling
    FROM new_rows, LATERAL (VALUES (subject_key, subject, item_json->>'subjectType'),
                             (nullif(object_key, subject_key), object, item_json->>'objectType')) m (key, name, type)
    WHERE status = 'ACTIVE' AND key IS NOT NULL ) e) change GROUP BY company_id, key, project_id, spelling, name, type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT entity_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION entity_tally_on_fact_update() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO entity_tally AS t (company_id, key, project_id, spelling, name, type, count, writer) SELECT company_id, key, project_id, spelling, name, type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, key, project_id, name, type, 1 AS count,
        substr(sha256(convert_to(jsonb_build_array(name, type)::text, 'UTF8')), 1, 12) AS spelling
    FROM new_rows, LATERAL (VALUES (subject_key, subject, item_json->>'subjectType'),
                             (nullif(object_key, subject_key), object, item_json->>'objectType')) m (key, name, type)
    WHERE status = 'ACTIVE' AND key IS NOT NULL ) e UNION ALL SELECT -1 AS sign, * FROM (
    SELECT company_id, key, project_id, name, type, 1 AS count,
        substr(sha256(convert_to(jsonb_build_array(name, type)::text, 'UTF8')), 1, 12) AS spelling
    FROM old_rows, LATERAL (VALUES (subject_key, subject, item_json->>'subjectType'),
                             (nullif(object_key, subject_key), object, item_json->>'objectType')) m (key, name, type)
    WHERE status = 'ACTIVE' AND key IS NOT NULL ) e) change GROUP BY company_id, key, project_id, spelling, name, type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT entity_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION name_key(name text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN "left"(regexp_replace(regexp_replace(lower(upper(NORMALIZE(name, NFKC))), '\s+'::text, ' '::text, 'g'::text), '(?<![0-9]) | (?![0-9])'::text, ''::text, 'g'::text), 500);

CREATE FUNCTION qualifiers_key(qualifiers jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN COALESCE((SELECT string_agg(parts.part, chr(30) ORDER BY parts.part) AS string_agg FROM (SELECT DISTINCT (((name_key((one.value ->> 'name'::text)) || chr(31)) || name_key((one.value ->> 'value'::text))) COLLATE "C") AS part FROM jsonb_array_elements(qualifiers_key.qualifiers) one(value)) parts), ''::text);

CREATE FUNCTION fact_words(subject_key text, predicate_key text, object_key text, item jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ((((subject_key || predicate_key) || object_key) || COALESCE(name_key((item ->> 'modifier'::text)), ''::text)) || CASE WHEN (item ? 'qualifiers'::text) THEN replace(qualifiers_key((item -> 'qualifiers'::text)), chr(31), ''::text) ELSE ''::text END);

CREATE FUNCTION facts_saying(part text, most integer) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $_$
DECLARE
    company bigint := current_company();
    sought  text := name_key(part);
    wanted  integer[] := name_pieces(company, sought, least(length(sought), 2));
    guess   json;
    ids     bigint[];
BEGIN
    -- The index finds every match before it gives the first.
    EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM fact_text WHERE pieces @> $1' INTO guess USING wanted;
    IF sought = '' OR (guess #>> '{0, Plan, Plan Rows}')::numeric > most THEN
        RETURN NULL;
    END IF;
    ids := ARRAY(SELECT fact_id FROM fact_text
                 WHERE pieces @> wanted AND company_id = company AND strpos(words, sought) > 0 LIMIT most + 1);
    RETURN CASE WHEN cardinality(ids) <= most THEN ids END;
END $_$;

CREATE FUNCTION first_facts_saying(part text, after bigint, descending boolean, most integer, OUT ids bigint[]) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET enable_sort TO 'off'
    AS $_$
BEGIN
    EXECUTE format(
        'SELECT ARRAY(SELECT fact_id FROM fact_text
                      WHERE company_id = $1 AND strpos(words, $2) > 0 AND ($3 IS NULL OR fact_id %s $3)
                      ORDER BY fact_id %s LIMIT $4)',
        CASE WHEN descending THEN '<' ELSE '>' END, CASE WHEN descending THEN 'DESC' ELSE 'ASC' END)
    INTO ids USING current_company(), name_key(part), after, most;
END $_$;

CREATE FUNCTION fold_tallies() RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $_$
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
    FOREACH tally IN ARRAY '{agreement_tally, entity_tally, model_tally, person_tally, stage_tally}'::regclass[] LOOP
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
END $_$;

CREATE FUNCTION forget_finished_jobs() RETURNS boolean
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    WITH deleted AS (
        DELETE FROM job WHERE id = ANY(ARRAY(
            SELECT id FROM job WHERE status IN ('DONE', 'FAILED') AND updated_at < now() - interval '7 days'
            LIMIT 10000))
        RETURNING id)
    SELECT count(*) = 10000 FROM deleted
$$;

CREATE FUNCTION forget_old_deliveries() RETURNS boolean
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    WITH gone AS (
        DELETE FROM webhook_delivery WHERE ctid = ANY(ARRAY(
            SELECT ctid FROM webhook_delivery WHERE created_at < now() - interval '30 days'
            LIMIT 5000 FOR UPDATE SKIP LOCKED)) RETURNING 1)
    SELECT count(*) = 5000 FROM gone
$$;

CREATE FUNCTION forget_old_login_failures() RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    DELETE FROM sys_login_failure WHERE updated_at < now() - interval '1 day';
    DELETE FROM sys_login_origin WHERE (name_hash, origin_hash) IN (
        SELECT name_hash, origin_hash FROM sys_login_origin
        WHERE (failures = 0 OR counted_at < now() - interval '1 day') AND (name_hash, origin_hash) IN (
            SELECT name_hash, origin_hash
            FROM (SELECT *, row_number() OVER (PARTITION BY name_hash ORDER BY logged_in_at DESC NULLS LAST) AS place
                  FROM sys_login_origin) ranked
            WHERE logged_in_at IS NULL OR logged_in_at < now() - interval '30 days' OR place > 20)
        FOR UPDATE SKIP LOCKED);
$$;

CREATE FUNCTION forget_text() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    DELETE FROM search_text WHERE company_id = OLD.company_id AND kind = TG_ARGV[0] AND row_id = OLD.id;
    RETURN NULL;
END $$;

CREATE FUNCTION forget_why_reopened() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.why_reopened := NULL;
    RETURN NEW;
END $$;

CREATE FUNCTION hidden_projects() RETURNS bigint[]
    LANGUAGE sql STABLE PARALLEL SAFE
    RETURN (COALESCE(NULLIF(current_setting('label.hidden_projects'::text, true), ''::text), '{}'::text))::bigint[];

CREATE FUNCTION hide_closed_projects(user_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM set_config(
        'label.hidden_projects', ARRAY(SELECT id FROM project WHERE user_id <> ALL(member_ids))::text, true);
END $$;

CREATE FUNCTION index_texts() RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
DECLARE
    deadline timestamptz := clock_timestamp() + interval '0.25 seconds';
    waiting  record;
    found_words text;
    lot      new_units;
BEGIN
    FOR waiting IN SELECT ctid AS place, company_id, kind, row_id FROM search_text WHERE words IS NULL
                   ORDER BY company_id, kind, row_id FOR UPDATE SKIP LOCKED LOOP
        found_words := coalesce(words_of(waiting.company_id, waiting.kind, waiting.row_id), '');
        UPDATE search_text SET words = found_words, pieces = text_pieces(company_id, kind, found_words, 1)
        WHERE ctid = waiting.place;
        IF clock_timestamp() > deadline THEN
            RETURN true;
        END IF;
    END LOOP;
    -- With the source locked, its deletion either comes first or finds these rows.
    FOR lot IN SELECT n.* FROM new_units n JOIN source_data s ON (s.company_id, s.id) = (n.company_id, n.source_id)
               LIMIT 100 FOR UPDATE OF n SKIP LOCKED FOR SHARE OF s SKIP LOCKED LOOP
        DELETE FROM new_units WHERE company_id = lot.company_id AND first_id = lot.first_id;
        INSERT INTO search_text (company_id, kind, row_id) SELECT lot.company_id, 'UNIT', id FROM units_in(lot) id
        WHERE (SELECT deleted_at IS NULL FROM source_data WHERE company_id = lot.company_id AND id = lot.source_id);
        EXIT WHEN clock_timestamp() > deadline;
    END LOOP;
    IF FOUND THEN
        RETURN true;
    END IF;
    -- Every search reads the entries that wait in the index's list.
    PERFORM gin_clean_pending_list('text_by_pieces');
    RETURN false;
END $$;

CREATE FUNCTION is_tuned_by_another(name text) RETURNS boolean
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    RETURN COALESCE((SELECT bool_and((finetune_run.company_id <> current_company())) AS bool_and FROM finetune_run WHERE ((lower(finetune_run.model_name) = ANY (ARRAY[lower(is_tuned_by_another.name), regexp_replace(lower(is_tuned_by_another.name), ':[^:]*$'::text, ''::text)])) AND ((NOT finetune_run.own_key) OR (lower(split_part(finetune_run.base_url, '/'::text, 3)) = (SELECT lower(split_part((sys_company.own_ai ->> 'base_url'::text), '/'::text, 3)) AS lower FROM sys_company WHERE (sys_company.id = current_company())))))), false);

CREATE PROCEDURE isolate_by_company(IN target regclass)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ALTER company_id SET DEFAULT current_company(), ENABLE ROW LEVEL SECURITY', target);
    -- The subquery hides the value from the planner. Otherwise it takes a company that its statistics have not yet
    -- seen for one with no rows, and picks any index that begins with company_id.
    EXECUTE format('CREATE POLICY own_company ON %s USING (company_id = (SELECT current_company()))', target);
    -- And this has it plan for the largest company, since any of them can grow faster than its statistics.
    EXECUTE format('ALTER TABLE %s ALTER company_id SET (n_distinct = 1)', target);
END $$;

CREATE PROCEDURE keep_tally(IN tally regclass, IN target regclass, IN events text[], IN entries text)
    LANGUAGE plpgsql
    AS $_$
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
END $_$;

CREATE FUNCTION lock_login_origins(code text, username text, origins bytea[]) RETURNS TABLE(origin bytea, failures integer, seconds_ago double precision, has_logged_in boolean)
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    SELECT pg_advisory_xact_lock(hashtextextended(encode(login_name_hash(code, username), 'hex'), 0));
    SELECT origin_hash, failures, extract(epoch FROM clock_timestamp() - counted_at)::double precision,
           logged_in_at IS NOT NULL
    FROM sys_login_origin WHERE name_hash = login_name_hash(code, username) AND origin_hash = ANY(origins);
$$;

CREATE FUNCTION login_name_hash(code text, username text) RETURNS bytea
    LANGUAGE sql STABLE
    RETURN sha256(convert_to((jsonb_build_array(lower(code), lower(username)))::text, 'UTF8'::name));

CREATE FUNCTION model_tally_on_model_call_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO model_tally AS t (company_id, project_id, purpose, model, prompt_sha256, measure, count, writer) SELECT company_id, project_id, purpose, model, prompt_sha256, measure, sum(sign * count), pg_backend_pid() FROM (
            SELECT 1 AS sign, company_id, project_id, purpose, model, coalesce(prompt_sha256, '') AS prompt_sha256,
                measure, count
            FROM new_rows, LATERAL (VALUES
                ('calls', (NOT is_outcome)::integer), ('failed_calls', (error_message IS NOT NULL)::integer),
                ('prompt_tokens', prompt_tokens), ('completion_tokens', completion_tokens)) m (measure, count)
        ) change GROUP BY company_id, project_id, purpose, model, prompt_sha256, measure
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT model_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION model_tally_on_task_approval_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO model_tally AS t (company_id, project_id, purpose, model, prompt_sha256, measure, count, writer) SELECT company_id, project_id, purpose, model, prompt_sha256, measure, sum(sign * count), pg_backend_pid() FROM (
            SELECT 1 AS sign, a.company_id, project_id, purpose, model, coalesce(prompt_sha256, '') AS prompt_sha256,
                measure, count
            FROM new_rows a,
                LATERAL (SELECT project_id, CASE phase WHEN 'EXTRACTION' THEN 'EXTRACT_' ELSE 'QA_FROM_' END || CASE
                             WHEN phase = 'PASSAGE_QA' THEN 'PASSAGE' WHEN data_type = 'TEXT' THEN 'TEXT' ELSE 'IMAGE'
                             END AS purpose
                         FROM annotation_task WHERE company_id = a.company_id AND id = a.task_id OFFSET 0) task,
                LATERAL (VALUES ('tasks', 1), ('kept', kept), ('edited', edited), ('removed', removed),
                                ('missed', missed)) m (measure, count)
            WHERE kept IS NOT NULL AND model IS NOT NULL
        ) change GROUP BY company_id, project_id, purpose, model, prompt_sha256, measure
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT model_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION name_pieces(company bigint, name text, shortest integer) RETURNS integer[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN ARRAY(SELECT DISTINCT hashtext((((name_pieces.company)::text || ' '::text) || substr(name_pieces.name, place.place, size.size))) AS hashtext FROM generate_series(name_pieces.shortest, 2) size(size), LATERAL generate_series(1, ((length(name_pieces.name) - size.size) + 1)) place(place));

CREATE FUNCTION names_held(names text[]) RETURNS SETOF text
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    WITH sought AS MATERIALIZED (
        SELECT name, key, name_key(name) AS fact_key, least(length(key), 2) AS shortest, current_company() AS company
        FROM unnest(names) name, search_key(name) key WHERE key <> ''),
    deleted AS MATERIALIZED (SELECT id FROM source_data WHERE company_id = current_company() AND deleted_at IS NOT NULL),
    unindexed AS MATERIALIZED (
        SELECT string_agg(words, E'\n') AS words FROM (
            SELECT words_of(company, kind, row_id) AS words, row_id / 200 AS lot
            FROM current_company() company, unnest('{UNIT, TITLE}'::text[]) kind, unindexed_texts(company, kind) row_id
            WHERE kind = 'TITLE'
                OR (SELECT source_id FROM source_unit WHERE company_id = company AND id = row_id)
                    NOT IN (SELECT id FROM deleted)
            UNION ALL SELECT search_key(name), 0 FROM entity_alias WHERE company_id = current_company()) texts
        GROUP BY lot)
    SELECT name FROM unindexed, sought WHERE strpos(words, key) > 0
    UNION
    SELECT name FROM sought WHERE EXISTS (
        SELECT FROM (SELECT company_id, kind, row_id, words FROM search_text
                     WHERE pieces @> sought_pieces(company, 'UNIT', key)
                        OR pieces @> sought_pieces(company, 'TITLE', key) OFFSET 0) t
        WHERE company_id = company AND strpos(words, key) > 0 AND (kind = 'TITLE' OR kind = 'UNIT'
            AND (SELECT source_id FROM source_unit WHERE company_id = t.company_id AND id = t.row_id)
                NOT IN (SELECT id FROM deleted)) OFFSET 0)
    OR EXISTS (
        SELECT FROM (SELECT company_id, fact_id, words FROM fact_text
                     WHERE pieces @> name_pieces(company, fact_key, shortest) OFFSET 0) t
        WHERE company_id = company AND strpos(words, fact_key) > 0
            AND (SELECT source_id FROM fact WHERE company_id = t.company_id AND id = t.fact_id)
                NOT IN (SELECT id FROM deleted) OFFSET 0)
$$;

CREATE FUNCTION note_changed_facts() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO changed_fact SELECT company_id, id FROM new_rows WHERE NOT item_json ? 'bbox';
    RETURN NULL;
END $$;

CREATE FUNCTION note_fact_text() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO fact_text
    SELECT company_id, id, fact_words(subject_key, predicate_key, object_key, item_json) FROM new_rows;
    RETURN NULL;
END $$;

CREATE FUNCTION note_new_units() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO new_units SELECT company_id, source_id, min(id), max(id) FROM new_rows WHERE text IS NOT NULL GROUP BY 1, 2;
    RETURN NULL;
END $$;

CREATE FUNCTION note_source_name() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO source_name VALUES (NEW.company_id, NEW.id, lower(NEW.title) || E'\n' || lower(NEW.file_name))
    ON CONFLICT (source_id) DO UPDATE SET names = excluded.names;
    RETURN NULL;
END $$;

CREATE FUNCTION note_text() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO search_text (company_id, kind, row_id) VALUES (NEW.company_id, TG_ARGV[0], NEW.id)
    ON CONFLICT ON CONSTRAINT search_text_pkey DO UPDATE SET words = NULL, pieces = NULL;
    RETURN NULL;
END $$;

CREATE FUNCTION person_tally_on_annotation_task_history_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO person_tally AS t (company_id, project_id, user_id, event, band, count, seconds, writer) SELECT company_id, project_id, user_id, event, band, sum(sign * count), sum(sign * seconds), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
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
          FROM new_rows h WHERE to_status IN ('SUBMITTED', 'APPROVED', 'REJECTED') OFFSET 0) step,
        LATERAL (VALUES (holder_id, to_status),
                        (CASE WHEN to_status <> 'SUBMITTED' THEN operator_id END, 'REVIEWED')) whose (user_id, event)
    WHERE user_id IS NOT NULL ) e) change GROUP BY company_id, project_id, user_id, event, band
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT person_tally_pkey DO UPDATE SET count = t.count + excluded.count, seconds = t.seconds + excluded.seconds; RETURN NULL; END$$;

CREATE FUNCTION prepare_audit_partitions() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET "TimeZone" TO 'UTC'
    AS $_$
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
END $_$;

CREATE FUNCTION question_key(question text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtextextended(rtrim(regexp_replace(lower(NORMALIZE(question, NFKC)), '\s+'::text, ''::text, 'g'::text), '?!.。'::text), (0)::bigint);

CREATE FUNCTION remember_login_origin(code text, username text, origin bytea) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    INSERT INTO sys_login_origin VALUES (login_name_hash(code, username), origin, 0, now(), now())
    ON CONFLICT (name_hash, origin_hash) DO UPDATE SET logged_in_at = excluded.logged_in_at
$$;

CREATE FUNCTION search_key(words text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN (octet_length(words) = length(words)) THEN replace(replace(replace(replace(lower((words COLLATE "C")), ' '::text, ''::text), '
'::text, ''::text), '	'::text, ''::text), '
'::text, ''::text) ELSE (regexp_replace(lower(upper(NORMALIZE(words, NFKC))), '\s+'::text, ''::text, 'g'::text) COLLATE "C") END;

CREATE FUNCTION set_login_failures(code text, username text, total integer) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    INSERT INTO sys_login_failure VALUES (login_name_hash(code, username), total, clock_timestamp())
    ON CONFLICT (name_hash) DO UPDATE SET failures = excluded.failures, updated_at = excluded.updated_at
$$;

CREATE FUNCTION set_login_origin_failures(code text, username text, origin bytea, total integer, restart_clock boolean) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
    INSERT INTO sys_login_origin AS o VALUES (login_name_hash(code, username), origin, total, clock_timestamp())
    ON CONFLICT (name_hash, origin_hash) DO UPDATE
    SET failures = total, counted_at = CASE WHEN restart_clock THEN excluded.counted_at ELSE o.counted_at END
$$;

CREATE FUNCTION sought_pieces(company bigint, kind text, sought text) RETURNS integer[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT text_pieces(company, kind, sought,
        CASE WHEN length(sought) >= 4 AND octet_length(sought) = length(sought) THEN 4 ELSE least(length(sought), 2) END)
$$;

CREATE FUNCTION sources_named(part text, most integer) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $_$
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
END $_$;

CREATE FUNCTION stage_tally_on_annotation_task_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, phase AS stage, status, data_type, 1 AS count FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_annotation_task_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, phase AS stage, status, data_type, 1 AS count FROM new_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_annotation_task_update() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, phase AS stage, status, data_type, 1 AS count FROM new_rows ) e UNION ALL SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, phase AS stage, status, data_type, 1 AS count FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_fact_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, 'FACT' AS stage, status, '' AS data_type, 1 AS count FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_fact_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, 'FACT' AS stage, status, '' AS data_type, 1 AS count FROM new_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_fact_update() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, 'FACT' AS stage, status, '' AS data_type, 1 AS count FROM new_rows ) e UNION ALL SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, 'FACT' AS stage, status, '' AS data_type, 1 AS count FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_source_data_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, 'SOURCE' AS stage, status, '' AS data_type, 1 AS count
    FROM old_rows WHERE deleted_at IS NULL ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_source_data_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, 'SOURCE' AS stage, status, '' AS data_type, 1 AS count
    FROM new_rows WHERE deleted_at IS NULL ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_source_data_update() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, 'SOURCE' AS stage, status, '' AS data_type, 1 AS count
    FROM new_rows WHERE deleted_at IS NULL ) e UNION ALL SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, 'SOURCE' AS stage, status, '' AS data_type, 1 AS count
    FROM old_rows WHERE deleted_at IS NULL ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_training_dataset_delete() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, CASE WHEN export_batch_id IS NULL THEN 'SAMPLE' ELSE 'EXPORTED_SAMPLE' END AS stage,
        status, '' AS data_type, 1 AS count
    FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_training_dataset_insert() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, CASE WHEN export_batch_id IS NULL THEN 'SAMPLE' ELSE 'EXPORTED_SAMPLE' END AS stage,
        status, '' AS data_type, 1 AS count
    FROM new_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION stage_tally_on_training_dataset_update() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$BEGIN INSERT INTO stage_tally AS t (company_id, project_id, stage, status, data_type, count, writer) SELECT company_id, project_id, stage, status, data_type, sum(sign * count), pg_backend_pid() FROM (SELECT 1 AS sign, * FROM (
    SELECT company_id, project_id, CASE WHEN export_batch_id IS NULL THEN 'SAMPLE' ELSE 'EXPORTED_SAMPLE' END AS stage,
        status, '' AS data_type, 1 AS count
    FROM new_rows ) e UNION ALL SELECT -1 AS sign, * FROM (
    SELECT company_id, project_id, CASE WHEN export_batch_id IS NULL THEN 'SAMPLE' ELSE 'EXPORTED_SAMPLE' END AS stage,
        status, '' AS data_type, 1 AS count
    FROM old_rows ) e) change GROUP BY company_id, project_id, stage, status, data_type
         HAVING sum(sign * count) <> 0 ON CONFLICT ON CONSTRAINT stage_tally_pkey DO UPDATE SET count = t.count + excluded.count; RETURN NULL; END$$;

CREATE FUNCTION text_pieces(company bigint, kind text, words text, shortest integer) RETURNS integer[]
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    WITH places AS MATERIALIZED (
        SELECT a, a || b AS two, a || b || c || d AS four
        FROM (SELECT unnest(letters) AS a, unnest(letters[2:]) AS b, unnest(letters[3:]) AS c, unnest(letters[4:]) AS d
              FROM string_to_array(words, NULL) letters) shifted)
    SELECT ARRAY(
        SELECT piece # (SELECT hashtext(company::text || kind)) FROM (
            SELECT hashtext(a COLLATE "C") FROM places WHERE shortest <= 1
            UNION SELECT hashtext(two COLLATE "C") FROM places WHERE shortest <= 2 AND two IS NOT NULL
            UNION SELECT hashtext(four COLLATE "C") FROM places WHERE octet_length(four) = 4) pieces (piece))
$$;

CREATE FUNCTION texts_saying(sought_kind text, part text, most integer) RETURNS bigint[]
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    AS $_$
DECLARE
    company bigint := current_company();
    sought  text := search_key(part);
    wanted  integer[] := sought_pieces(company, sought_kind, sought);
    guess   json;
    ids     bigint[];
BEGIN
    -- The index finds every match before it gives the first.
    EXECUTE 'EXPLAIN (FORMAT JSON) SELECT FROM search_text WHERE pieces @> $1' INTO guess USING wanted;
    IF sought = '' OR (guess #>> '{0, Plan, Plan Rows}')::numeric > most THEN
        RETURN NULL;
    END IF;
    ids := ARRAY(
        SELECT row_id FROM (
            SELECT * FROM (SELECT company_id, kind, row_id, words FROM search_text WHERE pieces @> wanted OFFSET 0) indexed
            UNION ALL SELECT company, sought_kind, id, words_of(company, sought_kind, id)
            FROM unindexed_texts(company, sought_kind) id) candidate
        WHERE company_id = company AND kind = sought_kind AND strpos(split_part(words, E'\n', 1), sought) > 0
        LIMIT most + 1);
    RETURN CASE WHEN cardinality(ids) <= most THEN ids END;
END $_$;

CREATE FUNCTION topic_key(entity_key text, predicate_key text) RETURNS bigint
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN hashtextextended(((entity_key || chr(31)) || predicate_key), (0)::bigint);

CREATE FUNCTION touch_updated_at() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    NEW.updated_at := now();
    RETURN NEW;
END $$;

CREATE PROCEDURE track_updates(IN target regclass)
    LANGUAGE plpgsql
    AS $$
BEGIN
    EXECUTE format('CREATE TRIGGER touch BEFORE UPDATE ON %s FOR EACH ROW EXECUTE FUNCTION touch_updated_at()', target);
END $$;

CREATE FUNCTION unindexed_texts(company bigint, sought_kind text) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT row_id FROM search_text WHERE words IS NULL AND company_id = company AND kind = sought_kind
    UNION ALL SELECT id FROM new_units lot, units_in(lot) id WHERE company_id = company AND sought_kind = 'UNIT'
$$;

CREATE FUNCTION units_in(lot new_units) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT id FROM (SELECT id, source_id, text IS NOT NULL AS has_text FROM source_unit
                    WHERE company_id = lot.company_id AND id BETWEEN lot.first_id AND lot.last_id OFFSET 0) u
    WHERE source_id = lot.source_id AND has_text
$$;

CREATE FUNCTION words_of(company bigint, kind text, row_id bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF kind = 'UNIT' THEN
        RETURN (SELECT search_key(text) || E'\n' || coalesce(search_key(array_to_string(heading_path, chr(31))), '')
                FROM source_unit WHERE company_id = company AND id = row_id);
    ELSIF kind = 'SAMPLE' THEN
        RETURN (SELECT search_key(array_to_string(ARRAY[question, answer] || rewordings, chr(31)))
                FROM training_dataset WHERE company_id = company AND id = row_id);
    END IF;
    RETURN (SELECT search_key(title) FROM source_data WHERE company_id = company AND id = row_id);
END $$;
