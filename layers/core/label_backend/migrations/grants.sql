-- Everything that the application's role may do. Applied afresh after the migrations, each time.

REVOKE CREATE ON SCHEMA public FROM PUBLIC;
REVOKE ALL ON ALL TABLES IN SCHEMA public FROM {role};
REVOKE ALL ON ALL ROUTINES IN SCHEMA public FROM PUBLIC, {role};
GRANT USAGE ON SCHEMA public TO {role};

GRANT SELECT ON sys_company, model_month, stage_tally, person_tally, model_tally, entity_tally, agreement_tally,
    search_text TO {role};
GRANT SELECT, INSERT ON sys_operation_log, annotation_task_history, task_approval, model_call, bulk_left_out,
    exam_question, recorded_model TO {role};
GRANT SELECT, INSERT, DELETE ON sample_fact, source_link, disagreement, changed_fact, comparison TO {role};
GRANT SELECT, INSERT, UPDATE
    ON sys_user, project, source_data, annotation_task, annotation_result, fact, export_batch, job, video_process_job,
    finetune_run, graph_export, bulk_action, model_check, prompt_trial, wording, exam, exam_run, exam_answer,
    webhook
    TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE
    ON sys_config, source_unit, suggestion, training_dataset, export_batch_member, template_question, entity_alias,
    compared_unit, webhook_delivery
    TO {role};

GRANT EXECUTE ON FUNCTION
    check_disk_space, lock_login_origins, set_login_origin_failures, remember_login_origin,
    current_company, enter_company, company_by_code, company_of_job, company_of_video_job, companies_to_sweep,
    begin_login, set_login_failures, forget_old_login_failures, prepare_audit_partitions, is_tuned_by_another,
    name_key, question_key, fold_tallies, sources_named, busy_workers, forget_finished_jobs,
    fact_words, facts_saying, qualifiers_key, topic_key, companies_with_changed_facts,
    search_key, words_of, index_texts, texts_saying, about_how_many_say, first_facts_saying, names_held,
    hidden_projects, hide_closed_projects, forget_old_deliveries
    TO {role};

-- On the role, because SET would pin the connection in RDS Proxy. API Gateway gives up at 29 s.
ALTER ROLE {role} SET statement_timeout = '25s';
ALTER ROLE {role} SET lock_timeout = '10s';
ALTER ROLE {role} SET idle_in_transaction_session_timeout = '60s';
ALTER ROLE {role} SET timezone = 'UTC';
-- Compiling, or starting helper processes, costs these short queries more than it saves.
ALTER ROLE {role} SET jit = off;
ALTER ROLE {role} SET max_parallel_workers_per_gather = 0;
-- A connection keeps the plans of its foreign-key checks. One made for a small table would scan it for each row of the
-- bulk insert that makes it large.
ALTER ROLE {role} SET enable_seqscan = off;
