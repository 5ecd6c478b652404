create table spec (
  resource_key text primary key,
  kind text not null,
  namespace text not null,
  name text collate "C" not null,
  uid text not null unique,
  cluster_name text,
  owner_uid text,
  sequence bigint not null,
  body text not null
);

create index spec_by_kind on spec (namespace, kind, name);
create index spec_by_cluster on spec (namespace, cluster_name, kind);
create index spec_by_owner on spec (owner_uid) where owner_uid is not null;

-- The answer to each event of the spec topic, so that a repeated event is answered and not applied.
create table receipt (
  id text primary key,
  reply_key text not null,
  reply_type text not null,
  reply text not null,
  received_at timestamptz not null
);

create index receipt_by_age on receipt (received_at);

-- The last sequence that a source sent for a resource. It outlives the resource.
create table source_sequence (
  id text primary key,
  sequence bigint not null
);

create table apply_result (
  result_id text not null,
  part integer not null,
  uid text not null references spec (uid) on delete cascade,
  sequence bigint not null,
  body text not null,
  primary key (result_id, part)
);

create index apply_result_by_resource on apply_result (uid, sequence);
