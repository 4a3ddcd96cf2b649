-- Searching for a part that too many facts or texts have for the index to list them -----------------------------------

DROP FUNCTION first_saying;

-- The planner's guess at how many of the company's facts or texts have the part.
CREATE FUNCTION about_how_many_say(sought_kind text, part text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp AS $$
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
END $$;

-- The first ids beyond `after`. The facts' words are read far faster than the facts.
CREATE FUNCTION first_facts_saying(part text, after bigint, descending boolean, most integer, OUT ids bigint[])
LANGUAGE plpgsql SECURITY DEFINER SET search_path = public, pg_temp SET enable_sort = off AS $$
BEGIN
    EXECUTE format(
        'SELECT ARRAY(SELECT fact_id FROM fact_text
                      WHERE company_id = $1 AND strpos(words, $2) > 0 AND ($3 IS NULL OR fact_id %s $3)
                      ORDER BY fact_id %s LIMIT $4)',
        CASE WHEN descending THEN '<' ELSE '>' END, CASE WHEN descending THEN 'DESC' ELSE 'ASC' END)
    INTO ids USING current_company(), name_key(part), after, most;
END $$;
