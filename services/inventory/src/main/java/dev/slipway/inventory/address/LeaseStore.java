package dev.slipway.inventory.address;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * The leases of each namespace, in one Secret of the management cluster. Each write is conditional
 * on the version that was read, so no crash, second instance or older database can give an address
 * twice. One Secret serves all pools, because pools may overlap, and Machines name addresses too.
 */
final class LeaseStore {
  static final String SECRET = "slipway-addresses";
  private static final String KEY = "leases";
  private static final int MAX_ATTEMPTS = 20;

  private final ManagementCluster management;

  /** Only to spare the API server conflicts among this instance's own runs. */
  private final Map<String, Object> writers = new ConcurrentHashMap<>();

  LeaseStore(ManagementCluster management) {
    this.management = management;
  }

  List<AddressLease> read(String namespace) {
    return leasesIn(management.secret(namespace, SECRET));
  }

  /**
   * Stores what the function makes of the leases, and returns that. It may be called many times.
   */
  List<AddressLease> update(String namespace, UnaryOperator<List<AddressLease>> change) {
    List<AddressLease> first = read(namespace);
    if (sorted(change.apply(first)).equals(first)) {
      return first;
    }
    synchronized (writers.computeIfAbsent(namespace, unused -> new Object())) {
      for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        Optional<Secret> stored = management.secret(namespace, SECRET);
        List<AddressLease> before = leasesIn(stored);
        List<AddressLease> after = sorted(change.apply(before));
        if (after.equals(before) || writeIfUnchanged(namespace, stored, after)) {
          return after;
        }
      }
    }
    throw new IllegalStateException("The Secret " + SECRET + " keeps changing while it is written");
  }

  private boolean writeIfUnchanged(
      String namespace, Optional<Secret> stored, List<AddressLease> leases) {
    Secret wanted =
        ManagementCluster.ownSecret(namespace, SECRET, Map.of(), Map.of(KEY, Json.text(leases)));
    try {
      if (stored.isEmpty()) {
        management.createSecret(wanted);
      } else {
        stored.get().setData(wanted.getData());
        management.client().resource(stored.get()).lockResourceVersion().update();
      }
      return true;
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_CONFLICT) {
        return false;
      }
      throw e;
    }
  }

  private static List<AddressLease> leasesIn(Optional<Secret> stored) {
    if (stored.isEmpty()) {
      return List.of();
    }
    String manager = stored.get().getMetadata().getLabels().get(ManagementCluster.MANAGED_BY_LABEL);
    String text =
        ManagementCluster.value(stored.get(), KEY)
            .filter(unused -> ManagementCluster.MANAGED_BY.equals(manager))
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "The Secret "
                            + SECRET
                            + " is not Slipway's, and is left alone: rename it"));
    return List.of(Json.read(text, AddressLease[].class));
  }

  private static List<AddressLease> sorted(List<AddressLease> leases) {
    return leases.stream().sorted(Comparator.comparing(AddressLease::address)).toList();
  }
}
