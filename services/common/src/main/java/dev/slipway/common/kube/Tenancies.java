package dev.slipway.common.kube;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.kube.api.Confinement;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import dev.slipway.model.kinds.cluster.Tenant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Decides what an Application may do in a cluster of another namespace. */
public final class Tenancies {
  private static final List<Index<? extends SelectableCluster, ?>> BY_TENANT =
      List.of(byTenant(Kinds.CLUSTER), byTenant(Kinds.EXTERNAL_CLUSTER));

  private Tenancies() {}

  /**
   * The tenant's confined access. It learns nothing of a cluster that does not list it, not even
   * that it exists, and nothing of the owner's Secrets.
   *
   * @param owners the access that the cluster's own namespace has
   */
  public static ClusterAccess access(
      ResourceReader run,
      ApplicationSpec application,
      Function<Snapshot<? extends SelectableCluster, ?>, ClusterAccess> owners) {
    String namespace = run.key().namespace();
    String ref = application.clusterRef();
    for (Index<? extends SelectableCluster, ?> index : BY_TENANT) {
      for (Snapshot<? extends SelectableCluster, ?> cluster :
          run.list(index, namespace + " " + ref)) {
        for (Tenant tenant : cluster.spec().tenants()) {
          if (tenant.namespace().equals(namespace)) {
            return breach(tenant, application)
                .map(why -> denied(ClusterAccessReason.OUTSIDE_TENANCY.because(why)))
                .orElseGet(() -> confined(owners.apply(cluster), tenant, application));
          }
        }
      }
    }
    return denied(
        ClusterAccessReason.NOT_A_TENANT.because(
            "There is no cluster %s that lists the namespace %s under tenants"
                .formatted(ref, namespace)));
  }

  private static Optional<String> breach(Tenant tenant, ApplicationSpec application) {
    String account = application.serviceAccountName();
    if (!tenant.targetNamespaces().contains(application.targetNamespace())) {
      return Optional.of(
          "spec.targetNamespace is %s, but in %s this tenant may use only: %s"
              .formatted(
                  application.targetNamespace(),
                  application.clusterRef(),
                  String.join(", ", tenant.targetNamespaces())));
    }
    return account == null || account.equals(tenant.serviceAccountName())
        ? Optional.empty()
        : Optional.of(
            "spec.serviceAccountName is %s, but in %s this tenant always acts as %s"
                .formatted(account, application.clusterRef(), tenant.serviceAccountName()));
  }

  private static ClusterAccess confined(
      ClusterAccess owners, Tenant tenant, ApplicationSpec application) {
    return owners instanceof ClusterAccess.Granted granted
        ? granted.confinedTo(
            Confinement.to(
                tenant.targetNamespaces(),
                application.targetNamespace(),
                tenant.serviceAccountName()))
        : ClusterAccess.Denied.toTenant(
            ((ClusterAccess.Denied) owners).cause(), application.clusterRef());
  }

  private static ClusterAccess denied(Obstacle obstacle) {
    return new ClusterAccess.Denied(Outcome.Reason.NO_BINDING, obstacle);
  }

  private static <S extends SelectableCluster, D> Index<S, D> byTenant(Kind<S, D> kind) {
    return new Index<>(
        kind,
        cluster ->
            cluster.spec().tenants().stream()
                .map(
                    tenant ->
                        tenant.namespace() + " " + cluster.key().namespace() + "/" + cluster.name())
                .collect(toSet()));
  }
}
