package dev.slipway.model.admission;

import static java.util.stream.Collectors.toSet;

import dev.slipway.model.Desired;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Rules that hold between resources: what only one of them may have, and no cycles. */
public final class CrossResourceRules {

  /**
   * The kinds that these rules concern. Stored ones of the same cluster are the neighbours to pass.
   */
  public static final Set<String> KINDS =
      Set.of(Kinds.CLUSTER.name(), Kinds.EXTERNAL_CLUSTER.name(), Kinds.MACHINE.name());

  private record Privilege(String scope, String name, List<String> field) {}

  private CrossResourceRules() {}

  public static List<Violation> check(List<Manifest> submitted, Collection<Desired> stored) {
    Set<ResourceKey> replaced = submitted.stream().map(Manifest::key).collect(toSet());
    Map<Privilege, ResourceKey> holders = new HashMap<>();
    for (Desired neighbour : stored) {
      // One that is on its way out does not stand in the way of its replacement.
      boolean leaving =
          neighbour.metadata().deleting() && neighbour.kind().equals(Kinds.MACHINE.name());
      if (KINDS.contains(neighbour.kind()) && !leaving && !replaced.contains(neighbour.key())) {
        Spec spec = Kinds.named(neighbour.kind()).orElseThrow().readSpec(neighbour.spec());
        privileges(neighbour.key(), spec)
            .forEach(privilege -> holders.put(privilege, neighbour.key()));
      }
    }
    List<Violation> violations = new ArrayList<>();
    for (Manifest manifest : submitted) {
      for (Privilege privilege : privileges(manifest.key(), manifest.spec())) {
        ResourceKey holder = holders.putIfAbsent(privilege, manifest.key());
        if (holder != null) {
          String message = holder.kind() + " " + holder.name() + " already has " + privilege.name();
          violations.add(
              manifest.origin().violation(message, privilege.field().toArray(String[]::new)));
        }
      }
    }
    violations.addAll(DependencyCycles.check(submitted, stored));
    return violations;
  }

  private static List<Privilege> privileges(ResourceKey key, Spec spec) {
    List<Privilege> privileges = new ArrayList<>();
    if (spec instanceof ClusterSpec || spec instanceof ExternalClusterSpec) {
      privileges.add(
          new Privilege(
              key.namespace(), "the cluster name " + key.name(), List.of("metadata", "name")));
    }
    if (spec instanceof MachineSpec machine) {
      if (machine.bootstrap()) {
        privileges.add(
            new Privilege(
                key.namespace(),
                "the bootstrap mark of Cluster " + machine.clusterRef(),
                List.of("spec", "bootstrap")));
      }
      if (machine.existing() != null) {
        privileges.add(
            new Privilege(
                key.namespace(),
                "the node at "
                    + NetworkAddresses.canonical(machine.existing().address())
                    + " of Cluster "
                    + machine.clusterRef(),
                List.of("spec", "existing", "address")));
      }
      ObjectRef host = machine.bareMetalHostRef();
      if (host != null) {
        privileges.add(
            new Privilege(
                host.namespace(), "the host " + host.name(), List.of("spec", "bareMetalHostRef")));
      }
    }
    return privileges;
  }
}
