package dev.slipway.model.kinds.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Metadata;
import dev.slipway.model.Spec;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the specs of a Cluster and an ExternalCluster share. */
public interface SelectableCluster extends Spec {
  @Nullable ObjectNode values();

  @Nullable MaintenanceSchedule maintenance();

  List<Tenant> tenants();

  /** Empty while changes may start. */
  default Optional<MaintenanceSchedule.Closure> closure(Metadata own, Instant now) {
    MaintenanceSchedule schedule = maintenance();
    return schedule == null || MaintenanceSchedule.isOpenedByHand(own, now)
        ? Optional.empty()
        : schedule.closure(now);
  }

  @Override
  default Optional<String> cluster(String resourceName) {
    return Optional.of(resourceName);
  }
}
