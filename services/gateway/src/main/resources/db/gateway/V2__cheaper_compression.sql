-- The default compression takes far longer than the write of a large result.
do $$
begin
  alter table apply_result alter column body set compression lz4;
exception when feature_not_supported then
  raise notice 'This PostgreSQL has no lz4, and keeps its default compression';
end $$;
