package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Run;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Optional;

/** A HostClaim, as the decisions about it need it. */
public record Claim(ResourceKey key, String uid, HostClaimSpec spec) {
  static Claim of(Run<HostClaimSpec, HostClaimStatus, Binding> run) {
    return new Claim(run.key(), run.metadata().uid(), run.spec());
  }

  BareMetalHost.Consumer asConsumer() {
    return BareMetalHost.Consumer.of(key, uid);
  }

  HostClaimStatus.Imaging imaging() {
    return new HostClaimStatus.Imaging(spec.image(), spec.userDataSecret());
  }

  /**
   * The one namespace that it looks in. A host elsewhere never gets its config, however it is
   * marked.
   */
  String hostNamespace() {
    ObjectRef named = spec.bareMetalHostRef();
    return named != null
        ? named.namespace()
        : requireNonNullElse(requireNonNull(spec.hostSelector()).namespace(), key.namespace());
  }

  boolean holds(BareMetalHost host) {
    return asConsumer().equals(host.consumer());
  }

  /**
   * Whether an earlier claim of this name, for this cluster, was forgotten while it held the host.
   */
  boolean inherits(BareMetalHost host) {
    ObjectRef named = spec.bareMetalHostRef();
    return host.claim().equals(Optional.of(key))
        && host.ref().namespace().equals(hostNamespace())
        && host.marks().heldFor().equals(spec.clusterRef())
        && (named == null || named.equals(host.ref()));
  }
}
