package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.Quantities;
import dev.slipway.model.kinds.Address;
import dev.slipway.model.kinds.HostSelector;
import dev.slipway.model.kinds.ObjectRef;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which hosts a claim may take. */
final class Selection {
  private static final Comparator<BareMetalHost> SMALLEST_FIRST =
      Comparator.<BareMetalHost>comparingInt(host -> host.hardware().cpus())
          .thenComparingLong(host -> host.hardware().memoryMebibytes())
          .thenComparing(BareMetalHost::name);

  /**
   * The tests, in the order in which they are made. A host counts under the first that it fails.
   */
  enum Misfit {
    LABELS("without the labels"),
    TAKEN("in use"),
    ERROR("in error"),
    SET_ASIDE("paused, detached or being deleted"),
    NOT_AVAILABLE("not in the state available"),
    CPUS("with too few CPUs"),
    MEMORY("with too little memory"),
    NO_ADDRESS("without a known IP address"),
    NAMED("named by another Machine");

    private final String words;

    Misfit(String words) {
      this.words = words;
    }

    String words() {
      return words;
    }
  }

  sealed interface Choice {}

  record Fitting(List<BareMetalHost> smallestFirst) implements Choice {}

  record NoneFits(String message) implements Choice {}

  private Selection() {}

  /** {@code named} are the hosts that Machines ask for by name, which a selector leaves to them. */
  static Choice choose(HostSelector selector, List<BareMetalHost> hosts, Set<ObjectRef> named) {
    List<BareMetalHost> fitting = new ArrayList<>();
    Map<Misfit, Integer> failed = new EnumMap<>(Misfit.class);
    for (BareMetalHost host : hosts) {
      Stream.of(
              unsuited(selector, host),
              unusable(host),
              Optional.of(Misfit.NAMED).filter(unused -> named.contains(host.ref())))
          .flatMap(Optional::stream)
          .min(Comparator.naturalOrder())
          .ifPresentOrElse(
              misfit -> failed.merge(misfit, 1, Integer::sum), () -> fitting.add(host));
    }
    if (!fitting.isEmpty()) {
      fitting.sort(SMALLEST_FIRST);
      return new Fitting(fitting);
    }
    return new NoneFits(
        hosts.isEmpty()
            ? "There is no host in this namespace"
            : "No host fits, of "
                + hosts.size()
                + " in this namespace: "
                + failed.entrySet().stream()
                    .map(count -> count.getValue() + " " + count.getKey().words())
                    .collect(joining(", ")));
  }

  /** Why no claim can take this host now. */
  static Optional<Misfit> unusable(BareMetalHost host) {
    if (host.consumer() != null || host.hasImage()) {
      return Optional.of(Misfit.TAKEN);
    }
    if (host.error() != null) {
      return Optional.of(Misfit.ERROR);
    }
    if (host.setAside() || host.deleting()) {
      return Optional.of(Misfit.SET_ASIDE);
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
    BigInteger bytes = BigInteger.valueOf(host.hardware().memoryMebibytes()).shiftLeft(20);
    return Optional.ofNullable(selector.minMemory())
        .flatMap(Quantities::bytes)
        .filter(least -> bytes.compareTo(least) < 0)
        .map(unused -> Misfit.MEMORY);
  }
}
