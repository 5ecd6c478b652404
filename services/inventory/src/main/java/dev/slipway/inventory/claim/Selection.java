package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.host.HostSelector;
import dev.slipway.model.kinds.host.Image;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which hosts a claim may take. */
final class Selection {
  /**
   * The tests, in the order in which they are made. A host counts under the first that it fails.
   */
  enum Misfit {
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
    STAYS_ON(HostLimits.Limit.STAYS_ON.words()),
    DISKS("that cannot keep the named disks"),
    NO_ADDRESS("without a known IP address"),
    NAMED("named by another Machine or a pool");

    private final String words;

    Misfit(String words) {
      this.words = words;
    }

    String words() {
      return words;
    }
  }

  private Selection() {}

  /** Why the host would be erased and then not boot this image, or could never be freed. */
  static Optional<Misfit> incompatible(Image image, BareMetalHost host) {
    return host.hardware()
        .limits()
        .against(image)
        .map(
            limit ->
                switch (limit) {
                  case ARCHITECTURE -> Misfit.ARCHITECTURE;
                  case NO_ROOT_DISK -> Misfit.NO_ROOT_DISK;
                  case STAYS_ON -> Misfit.STAYS_ON;
                });
  }

  /** Why a claim's selector does not take this host. */
  static Optional<Misfit> misfit(Claim claim, BareMetalHost host, Predicate<BareMetalHost> named) {
    return Stream.of(
            unsuited(requireNonNull(claim.spec().hostSelector()), host),
            unusable(host),
            incompatible(claim.spec().image(), host),
            Care.risk(claim, host).map(unused -> Misfit.DISKS),
            Optional.of(Misfit.CLOSED).filter(unused -> !host.isOpenTo(claim.key().namespace())),
            Optional.of(Misfit.SET_ASIDE)
                .filter(unused -> host.marks().setAsideFor(claim.spec().image())),
            Optional.of(Misfit.NAMED).filter(unused -> named.test(host)))
        .flatMap(Optional::stream)
        .min(Comparator.naturalOrder());
  }

  /** Says how many hosts failed which test. */
  static String whyNoneFits(
      Claim claim, List<BareMetalHost> hosts, Predicate<BareMetalHost> named) {
    String place =
        claim.hostNamespace().equals(claim.key().namespace())
            ? "this namespace"
            : "namespace " + claim.hostNamespace();
    Map<Misfit, Integer> failed = new EnumMap<>(Misfit.class);
    for (BareMetalHost host : hosts) {
      // One that fits is being taken by another claim.
      failed.merge(misfit(claim, host, named).orElse(Misfit.TAKEN), 1, Integer::sum);
    }
    return hosts.isEmpty()
        ? "There is no host in " + place
        : failed.entrySet().stream()
            .map(count -> count.getValue() + " " + count.getKey().words())
            .collect(joining(", ", "No host fits, of " + hosts.size() + " in " + place + ": ", ""));
  }

  /** Why no claim can take this host now. */
  static Optional<Misfit> unusable(BareMetalHost host) {
    if (host.taken()) {
      return Optional.of(Misfit.TAKEN);
    }
    if (host.error() != null) {
      return Optional.of(Misfit.ERROR);
    }
    if (host.paused() || host.deleting()) {
      return Optional.of(Misfit.PAUSED);
    }
    if (!host.state().equals(BareMetalHost.AVAILABLE)) {
      return Optional.of(Misfit.NOT_AVAILABLE);
    }
    boolean reachable =
        host.hardware().addresses().stream()
            .anyMatch(address -> address.type().equals(Address.INTERNAL_IP));
    return reachable ? Optional.empty() : Optional.of(Misfit.NO_ADDRESS);
  }

  /** Why this host is not what the selector asks for. */
  static Optional<Misfit> unsuited(HostSelector selector, BareMetalHost host) {
    if (!host.labels().entrySet().containsAll(selector.matchLabels().entrySet())) {
      return Optional.of(Misfit.LABELS);
    }
    if (host.hardware().cpus() < requireNonNullElse(selector.minCpus(), 0)) {
      return Optional.of(Misfit.CPUS);
    }
    return selector.admitsMemory(host.hardware().memoryMebibytes())
        ? Optional.empty()
        : Optional.of(Misfit.MEMORY);
  }
}
