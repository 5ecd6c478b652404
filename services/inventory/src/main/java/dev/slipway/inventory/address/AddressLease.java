package dev.slipway.inventory.address;

import static java.util.stream.Collectors.joining;

import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Formats;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An address that a host has been given for a claim. It belongs to both: a claim that moves to
 * another host gets another address, since the first host may still answer at this one.
 *
 * @param pool the AddressPool that it is from; empty for an address that a Machine names
 * @param uid the claim's. A new claim that adopts the host rewrites it, which fails a concurrent
 *     sweep.
 * @param released the claim has let go of the host
 */
record AddressLease(
    String address, String pool, String claim, String uid, ObjectRef host, boolean released) {
  /** What a host's annotation says that it has. */
  static Stream<AddressLease> recordedOn(Metal3Host host) {
    Metal3Host.Consumer consumer = host.consumer();
    if (consumer == null) {
      return Stream.empty();
    }
    return Stream.of(host.annotations().addresses().split(",", -1))
        .map(entry -> entry.split("=", 2))
        .filter(parts -> Formats.isAddress(parts[0]))
        .map(
            parts ->
                new AddressLease(
                    NetworkAddresses.canonical(parts[0]),
                    parts.length > 1 ? parts[1] : "",
                    consumer.name(),
                    consumer.uid(),
                    host.ref(),
                    false));
  }

  /** The annotation for a host with these. */
  static String record(List<AddressLease> leases) {
    return leases.stream()
        .map(lease -> lease.pool.isEmpty() ? lease.address : lease.address + "=" + lease.pool)
        .sorted()
        .collect(joining(","));
  }

  boolean isOf(String claimName, ObjectRef claimsHost) {
    return claim.equals(claimName) && host.equals(claimsHost);
  }

  AddressLease asReleased() {
    return new AddressLease(address, pool, claim, uid, host, true);
  }

  /**
   * Whether nothing can answer at the address any more. A host that is missing may only not have
   * been restored yet, so that counts only after a release.
   */
  boolean isOver(String namespace, Optional<Metal3Host> found) {
    Metal3Host now = found.orElse(null);
    if (now == null) {
      return released;
    }
    boolean held = now.claim().equals(Optional.of(Kinds.HOST_CLAIM.key(namespace, claim)));
    boolean imagedForAnother =
        now.consumer() != null && now.hasImage() && now.isIn(Metal3Host.PROVISIONED);
    return !held && (!now.poweredOn() || imagedForAnother);
  }
}
