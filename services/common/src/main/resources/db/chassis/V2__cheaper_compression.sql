-- The default compression takes far longer than the write of a large inventory or result.
-- An outbox row lives for milliseconds, so it is not compressed at all.
alter table outbox alter column payload set storage external;

do $$
begin
  alter table resource_state alter column progress set compression lz4;
exception when feature_not_supported then
  raise notice 'This PostgreSQL has no lz4, and keeps its default compression';
end $$;
