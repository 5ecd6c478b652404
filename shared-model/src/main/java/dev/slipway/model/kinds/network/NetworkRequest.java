package dev.slipway.model.kinds.network;

import dev.slipway.model.Digests;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The network that a Machine asks for. Its config names the host's NICs and addresses, so the host
 * is only reserved until the config has been made for them.
 *
 * @param wanted left out while a node goes back to having none
 * @param vip the address that a control plane shares with the others
 * @param configured what the Machine's config is made for. A host is imaged only if it has that.
 * @param releases addresses that the node no longer has
 */
public record NetworkRequest(
    @Nullable HostNetwork wanted,
    @Nullable String vip,
    @Nullable NodeNetwork configured,
    List<String> releases) {
  /** Tells which question an assignment answers. */
  public String digest() {
    return Digests.of(new NetworkRequest(wanted, vip, null, List.of())).substring(0, 12);
  }

  public NetworkRequest with(@Nullable NodeNetwork nowConfigured, List<String> nowReleases) {
    return new NetworkRequest(wanted, vip, nowConfigured, nowReleases);
  }
}
