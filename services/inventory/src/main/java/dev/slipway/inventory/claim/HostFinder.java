package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.loop.Report;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.ObjectRef;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds the host that a claim holds, or one that it may take. */
@Singleton
class HostFinder {
  sealed interface Found {}

  /** It carries the claim's consumerRef, or that of the claim's forgotten predecessor. */
  record Held(BareMetalHost host) implements Found {}

  record Free(BareMetalHost host) implements Found {}

  record None(Report report) implements Found {}

  private final HostCache cache;
  private final Metal3 metal3;

  /**
   * The version at which each host was last offered, so that claims that run at once try different
   * hosts.
   */
  private final Map<ObjectRef, String> offered = new ConcurrentHashMap<>();

  HostFinder(HostCache cache, Metal3 metal3) {
    this.cache = cache;
    this.metal3 = metal3;
  }

  /** The host that the claim holds, on the API server's word. */
  Optional<BareMetalHost> held(Claim claim, Optional<Binding> binding) {
    return binding
        .flatMap(known -> metal3.read(known.host()))
        .filter(claim::holds)
        .or(() -> carrying(claim::holds));
  }

  Found find(Claim claim, Optional<Binding> binding, Supplier<Set<ObjectRef>> namedByMachines) {
    if (binding.isPresent()) {
      Optional<BareMetalHost> recorded = metal3.read(binding.get().host());
      if (recorded.filter(claim::holds).isPresent()) {
        return new Held(recorded.get());
      }
      if (binding.get().stage() != Binding.Stage.INTENDED) {
        return new None(
            Report.waiting(
                "Lost",
                "HostLost",
                "Host "
                    + binding.get().host().name()
                    + (recorded.isEmpty()
                        ? " has been deleted"
                        : " no longer carries this claim's consumerRef"),
                "Delete the Machine and apply it again. A claim never takes a second host."));
      }
      if (recorded
          .filter(host -> host.resourceVersion().equals(binding.get().resourceVersion()))
          .isPresent()) {
        return new Free(recorded.get());
      }
    }
    Optional<BareMetalHost> carried = carrying(host -> claim.holds(host) || claim.inherits(host));
    if (carried.isPresent()) {
      return new Held(carried.get());
    }
    ObjectRef named = claim.spec().bareMetalHostRef();
    return named != null ? byName(claim, named) : bySelector(claim, namedByMachines.get());
  }

  /** The host was not written to after all. */
  void withdrawOffer(BareMetalHost host) {
    offered.remove(host.ref(), host.resourceVersion());
  }

  private Optional<BareMetalHost> carrying(Predicate<BareMetalHost> test) {
    return cache
        .all()
        .filter(test)
        .flatMap(host -> metal3.read(host.ref()).stream())
        .filter(test)
        .findFirst();
  }

  private Found byName(Claim claim, ObjectRef named) {
    if (!named.namespace().equals(claim.key().namespace())) {
      return none(
          "HostInOtherNamespace",
          "Host "
              + named.name()
              + " is in namespace "
              + named.namespace()
              + ", and a host of another namespace cannot be claimed yet",
          "Put the Cluster and its Machines in the host's namespace.");
    }
    BareMetalHost host = metal3.read(named).orElse(null);
    if (host == null) {
      return none(
          "HostNotFound",
          "There is no BareMetalHost named " + named.name(),
          "Register it with Metal3, or check bareMetalHostRef against: slipway get hosts");
    }
    if (claim.holds(host) || claim.inherits(host)) {
      return new Held(host);
    }
    BareMetalHost.Consumer consumer = host.consumer();
    return Selection.unusable(host)
        .map(
            misfit ->
                none(
                    "HostNotAvailable",
                    "Host "
                        + host.name()
                        + " is "
                        + misfit.words()
                        + (consumer == null ? "" : " by " + consumer.key()),
                    "See: slipway describe host " + host.name()))
        .orElse(new Free(host));
  }

  private Found bySelector(Claim claim, Set<ObjectRef> named) {
    List<BareMetalHost> hosts =
        cache.all().filter(host -> host.ref().namespace().equals(claim.key().namespace())).toList();
    Selection.Choice choice =
        Selection.choose(requireNonNull(claim.spec().hostSelector()), hosts, named);
    if (choice instanceof Selection.NoneFits none) {
      return none(
          "NoHostFits",
          none.message(),
          "Add or free a host, or loosen hostSelector. See: slipway get hosts");
    }
    for (BareMetalHost host : ((Selection.Fitting) choice).smallestFirst()) {
      if (!host.resourceVersion().equals(offered.put(host.ref(), host.resourceVersion()))) {
        return new Free(host);
      }
    }
    return none(
        "NoHostFits",
        "Each host that fits is being taken by another claim",
        "Add or free a host, or loosen hostSelector.");
  }

  private static Found none(String reason, String message, String advice) {
    return new None(Report.waiting(Status.PENDING, reason, message, advice));
  }
}
