package dev.slipway.talos.api;

import java.util.List;

/**
 * One member of a cluster's etcd.
 *
 * @param id unsigned, so it may be negative here; see {@link #hexId()}
 * @param hostname empty until the member has started
 */
public record EtcdMember(long id, String hostname, List<String> peerUrls, boolean learner) {
  public EtcdMember {
    peerUrls = List.copyOf(peerUrls);
  }

  /** Returns the id as etcd and talosctl print it. */
  public String hexId() {
    return String.format("%016x", id);
  }
}
