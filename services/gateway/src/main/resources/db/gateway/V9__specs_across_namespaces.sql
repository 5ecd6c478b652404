-- For lists across namespaces, in the order in which the gateway sorts too.
create index spec_across_namespaces on spec (kind, namespace collate "C", name);
