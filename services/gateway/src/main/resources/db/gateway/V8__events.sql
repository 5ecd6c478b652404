-- Events outlive their resource. The origin names what an event was derived from, so a replay adds none.
create table resource_event (
  sequence bigint primary key,
  origin text not null unique,
  namespace text not null,
  kind text not null,
  name text not null,
  happened_at timestamptz not null,
  body text not null
);

create index resource_event_by_namespace on resource_event (namespace, sequence);
create index resource_event_by_resource on resource_event (namespace, kind, name, sequence);

-- What the last status that made an event said, for the next status to be compared with.
create table event_baseline (
  uid text primary key,
  noted_at timestamptz not null default now(),
  body text not null
);
