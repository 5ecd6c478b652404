package dev.slipway.model;

import java.util.Optional;

/** What is wanted of a resource. Its record's components are the fields that users may write. */
public interface Spec {

  /** Reports each broken rule. Names, types and required fields have passed by now. */
  void check(Field spec);

  /** The cluster that the resource of this name belongs to, which decides its shard. */
  Optional<String> cluster(String resourceName);
}
