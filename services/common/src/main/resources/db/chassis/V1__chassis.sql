-- Every service has these tables in its own schema.

-- One row, written at the first start. Without it, full topics mean that the database was lost.
create table installation (
  id text primary key
);

create sequence record_sequence;

create table outbox (
  id bigint primary key,
  topic text not null,
  record_key text not null,
  sequence bigint not null,
  payload bytea,
  created_at timestamptz not null
);

create table shard (
  id integer primary key,
  epoch bigint not null
);

create table resource_state (
  resource_key text primary key,
  uid text not null,
  shard integer not null,
  status text,
  status_sequence bigint not null,
  progress text,
  approved_digest text,
  result_digest text
);

create index resource_state_by_shard on resource_state (shard);
