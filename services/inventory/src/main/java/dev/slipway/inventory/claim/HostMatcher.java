package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.host.HostSelector;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides which hosts a claim may take. */
final class HostMatcher {
  /** Why a host is not taken. A host counts under the first of these that applies. */
  enum Mismatch {
    LABELS("without the labels"),
    CLOSED("not opened to this namespace"),
    TAKEN("in use"),
    ERROR("in error"),
    SET_ASIDE("set aside"),
    PAUSED("paused, detached or being deleted"),
    NOT_AVAILABLE("not in the state available"),
    CPUS("with too few CPUs"),
    MEMORY("with too little memory"),
    ARCHITECTURE(HostLimits.Limit.ARCHITECTURE.words()),
    NO_ROOT_DISK(HostLimits.Limit.NO_ROOT_DISK.words()),
    ROOT_DISK(HostLimits.Limit.ROOT_DISK.words()),
    ROOT_DISK_ON_ISO(HostLimits.Limit.ROOT_DISK_ON_ISO.words()),
    STAYS_ON(HostLimits.Limit.STAYS_ON.words()),
    DISKS("that cannot keep the named disks"),
    NICS("without the NICs of hostNetwork"),
    NO_ADDRESS("without a known IP address"),
    RESERVED("named by another Machine or a pool");

    private final String description;

    Mismatch(String description) {
      this.description = description;
    }

    String description() {
      return description;
    }
  }

  private HostMatcher() {}

  /** Why the host could not boot the claim's image, or could never be released again. */
  static Optional<Mismatch> incompatible(HostClaimSpec claim, Metal3Host host) {
    return host.hardware()
        .limits()
        .against(claim.image(), claim.rootDisk(), host.hardware().disks())
        .map(
            limit ->
                switch (limit) {
                  case ARCHITECTURE -> Mismatch.ARCHITECTURE;
                  case NO_ROOT_DISK -> Mismatch.NO_ROOT_DISK;
                  case ROOT_DISK -> Mismatch.ROOT_DISK;
                  case ROOT_DISK_ON_ISO -> Mismatch.ROOT_DISK_ON_ISO;
                  case STAYS_ON -> Mismatch.STAYS_ON;
                });
  }

  /** Why a claim's selector does not take this host. */
  static Optional<Mismatch> mismatch(
      HostClaim claim, Metal3Host host, Predicate<Metal3Host> reserved) {
    return Stream.of(
            selectorMismatch(requireNonNull(claim.spec().hostSelector()), host),
            unusable(host),
            incompatible(claim.spec(), host),
            ProvisioningRules.diskRisk(claim, host).map(unused -> Mismatch.DISKS),
            claim.networkMisfit(host).map(unused -> Mismatch.NICS),
            Optional.of(Mismatch.CLOSED).filter(unused -> !host.isOpenTo(claim.key().namespace())),
            Optional.of(Mismatch.SET_ASIDE)
                .filter(unused -> host.annotations().setAsideFor(claim.spec().image())))
        .flatMap(Optional::stream)
        .min(Comparator.naturalOrder())
        // Last, so that a run depends only on the reservations of hosts that it could take.
        .or(() -> reserved.test(host) ? Optional.of(Mismatch.RESERVED) : Optional.empty());
  }

  /** A message that counts the hosts for each mismatch. */
  static String whyNoneFits(
      HostClaim claim, List<Metal3Host> hosts, Predicate<Metal3Host> reserved) {
    String place =
        claim.hostNamespace().equals(claim.key().namespace())
            ? "this namespace"
            : "namespace " + claim.hostNamespace();
    Map<Mismatch, Integer> failed = new EnumMap<>(Mismatch.class);
    for (Metal3Host host : hosts) {
      // A host that fits was offered to another claim.
      failed.merge(mismatch(claim, host, reserved).orElse(Mismatch.TAKEN), 1, Integer::sum);
    }
    return hosts.isEmpty()
        ? "There is no host in " + place
        : failed.entrySet().stream()
            .map(count -> count.getValue() + " " + count.getKey().description())
            .collect(joining(", ", "No host fits, of " + hosts.size() + " in " + place + ": ", ""));
  }

  /** Why no claim can take this host now. */
  static Optional<Mismatch> unusable(Metal3Host host) {
    if (host.taken()) {
      return Optional.of(Mismatch.TAKEN);
    }
    if (host.error() != null) {
      return Optional.of(Mismatch.ERROR);
    }
    if (host.paused() || host.deleting()) {
      return Optional.of(Mismatch.PAUSED);
    }
    if (!host.isIn(Metal3Host.AVAILABLE)) {
      return Optional.of(Mismatch.NOT_AVAILABLE);
    }
    boolean reachable =
        host.hardware().addresses().stream()
            .anyMatch(address -> address.type().equals(Address.INTERNAL_IP));
    return reachable ? Optional.empty() : Optional.of(Mismatch.NO_ADDRESS);
  }

  /** Why this host is not what the selector asks for. */
  static Optional<Mismatch> selectorMismatch(HostSelector selector, Metal3Host host) {
    if (!selector.admitsLabels(host.labels())) {
      return Optional.of(Mismatch.LABELS);
    }
    if (host.hardware().cpus() < requireNonNullElse(selector.minCpus(), 0)) {
      return Optional.of(Mismatch.CPUS);
    }
    return selector.admitsMemory(host.hardware().memoryMebibytes())
        ? Optional.empty()
        : Optional.of(Mismatch.MEMORY);
  }
}
