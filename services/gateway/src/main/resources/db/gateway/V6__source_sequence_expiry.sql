-- A row's time runs from when its resource was first seen to be gone, whichever door deleted it.
alter table source_sequence
  drop column noted_at,
  add column of_user boolean not null default true,
  add column gone_since timestamptz;
