-- Sessions of the console and the CLI. A session's value is never stored, only its SHA-256.
create table user_session (
  digest text primary key,
  who text not null,
  expires_at timestamp with time zone not null,
  body text not null
);

create index user_session_by_who on user_session (who);

-- These name no caller, so no admin could end them.
drop table console_session;
