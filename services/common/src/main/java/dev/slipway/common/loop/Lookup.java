package dev.slipway.common.loop;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import java.util.List;
import java.util.Optional;

/** How a run or a preview reads other resources of its namespace. */
public interface Lookup {
  /** The resource that is being worked on. */
  ResourceKey key();

  <T extends Spec, E> Optional<Snapshot<T, E>> find(Kind<T, E> kind, String name);

  /** A cluster's resources of one kind, by name. */
  <T extends Spec, E> List<Snapshot<T, E>> inCluster(Kind<T, E> kind, String clusterName);
}
