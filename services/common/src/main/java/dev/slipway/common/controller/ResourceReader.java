package dev.slipway.common.controller;

import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import java.util.List;
import java.util.Optional;

/** How a run or a preview reads other resources. */
public interface ResourceReader {
  /** The resource that is being worked on. */
  ResourceKey key();

  /** A resource of the same namespace. */
  <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name);

  /** A cluster's resources of one kind, by name. */
  <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> kind, String clusterName);

  /** The resources of any namespace that an index has under this value, by namespace and name. */
  <T extends Spec, E> List<Snapshot<T, E>> list(Index<T, E> index, String value);
}
