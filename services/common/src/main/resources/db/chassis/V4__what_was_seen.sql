-- A process that starts on topics which have lost records may read older ones than it has acted on.
-- These tell it so.
alter table resource_state add column seen text;

create table grave (
  resource_key text primary key,
  sequence bigint not null,
  dug_at timestamptz not null
);

create index grave_by_age on grave (dug_at);
