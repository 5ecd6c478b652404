package dev.slipway.simulator.kubelet;

import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Hands out Pod addresses from a Node's range. They are data: nothing binds or dials them. */
final class PodAddresses {
  // The first address names the network, and the second is its gateway.
  private static final int FIRST_OFFSET = 2;

  // Kept beside the Pods' statuses, because the cache of those lags behind what was just handed
  // out.
  private final Map<String, String> byPodUid = new ConcurrentHashMap<>();

  void remember(Pod pod) {
    if (PodFacts.finished(pod)) {
      release(pod);
    } else if (pod.getStatus().getPodIP() != null) {
      byPodUid.put(pod.getMetadata().getUid(), pod.getStatus().getPodIP());
    }
  }

  void release(Pod pod) {
    byPodUid.remove(pod.getMetadata().getUid());
  }

  String assign(Pod pod, String range) {
    String known = byPodUid.get(pod.getMetadata().getUid());
    if (known != null) {
      return known;
    }
    Set<String> taken = Set.copyOf(byPodUid.values());
    IPAddress block = new IPAddressString(range).getAddress().toPrefixBlock();
    for (IPAddress next = block.getLower().withoutPrefixLength().increment(FIRST_OFFSET);
        block.contains(next);
        next = next.increment(1)) {
      String address = next.toCanonicalString();
      if (!taken.contains(address)) {
        byPodUid.put(pod.getMetadata().getUid(), address);
        return address;
      }
    }
    throw new IllegalStateException("No address is left in " + range);
  }
}
