-- The key to the token in a browser's cookie. Neither is of use without the other.
create table console_session (
  id text primary key,
  token_key text not null,
  expires_at timestamp with time zone not null
);
