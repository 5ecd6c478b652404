package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Run;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Optional;

/** The parts of a HostClaim that the decisions need. */
record HostClaim(ResourceKey key, String uid, HostClaimSpec spec) {
  static HostClaim of(Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
    return new HostClaim(run.key(), run.metadata().uid(), run.spec());
  }

  Metal3Host.Consumer asConsumer() {
    return Metal3Host.Consumer.of(key, uid);
  }

  HostClaimStatus.Imaging imaging() {
    return new HostClaimStatus.Imaging(spec.image(), spec.userDataSecret());
  }

  /**
   * The only namespace in which it looks for a host. A host elsewhere never gets its config,
   * whatever the host's annotations say.
   */
  String hostNamespace() {
    ObjectRef named = spec.bareMetalHostRef();
    return named != null
        ? named.namespace()
        : requireNonNullElse(requireNonNull(spec.hostSelector()).namespace(), key.namespace());
  }

  /** Why the host cannot have the network that the claim wants, if so. */
  Optional<String> networkMisfit(Metal3Host host) {
    return Optional.ofNullable(spec.network())
        .map(NetworkRequest::wanted)
        .flatMap(wanted -> wanted.misfit(host.hardware().nics()));
  }

  boolean holds(Metal3Host host) {
    return asConsumer().equals(host.consumer());
  }

  /**
   * Whether the host is still held by an earlier claim of the same name and cluster, which was
   * removed without a clean-up.
   */
  boolean canAdopt(Metal3Host host) {
    ObjectRef named = spec.bareMetalHostRef();
    return host.claim().equals(Optional.of(key))
        && host.ref().namespace().equals(hostNamespace())
        && host.annotations().cluster().equals(spec.clusterRef())
        && (named == null || named.equals(host.ref()));
  }
}
