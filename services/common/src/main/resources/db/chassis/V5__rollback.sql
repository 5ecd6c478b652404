-- False for a mark that a service left, on finding its schema behind the topics.
alter table last_restore add column if not exists by_command boolean not null default true;

-- False if that service could not reach the gateway's schema, and marked only its own.
alter table last_restore add column if not exists shared boolean not null default true;

-- The highest record that has left the outbox. record_sequence cannot tell, since it skips ahead
-- after a crash and does not roll back.
create table if not exists last_sent as select last_value as sequence from record_sequence;

-- A trigger also counts what an instance of an older release sends during an upgrade. It waits
-- for the commit, so that no lock is held while Kafka answers.
create function note_sent() returns trigger language plpgsql set search_path from current as $$
begin
  update last_sent set sequence = old.sequence where sequence < old.sequence;
  return null;
end $$;

create constraint trigger note_sent after delete on outbox deferrable initially deferred
  for each row execute function note_sent();
