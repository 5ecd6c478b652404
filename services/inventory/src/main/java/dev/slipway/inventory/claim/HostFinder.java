package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Marks;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Finds the host that a claim holds, or one that it may take. */
final class HostFinder {
  sealed interface Found {}

  /** It carries the claim's consumerRef, or that of the claim's forgotten predecessor. */
  record Held(BareMetalHost host) implements Found {}

  record Free(BareMetalHost host) implements Found {}

  record None(Report report) implements Found {}

  private final HostCache cache;
  private final Metal3 metal3;
  private final Predicate<BareMetalHost> named;

  /**
   * The version at which each host was last offered, so that claims that run at once try different
   * hosts.
   */
  private final Map<ObjectRef, String> offered = new ConcurrentHashMap<>();

  HostFinder(HostCache cache, Metal3 metal3, Predicate<BareMetalHost> named) {
    this.named = named;
    this.cache = cache;
    this.metal3 = metal3;
  }

  /** The host that the claim holds, on the API server's word. */
  Optional<BareMetalHost> held(Claim claim, Optional<Binding> binding) {
    return binding
        .flatMap(known -> metal3.read(known.host()))
        .filter(claim::holds)
        .or(() -> carrying(claim, claim::holds));
  }

  Found find(Claim claim, Optional<Binding> binding) {
    if (binding.isPresent()) {
      Optional<BareMetalHost> recorded = metal3.read(binding.get().host());
      if (recorded.filter(claim::holds).isPresent()) {
        return new Held(recorded.get());
      }
      if (binding.get().settled()) {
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
      if (binding.get().stage() == Binding.Stage.INTENDED
          && recorded
              .filter(
                  host ->
                      host.resourceVersion().equals(binding.get().resourceVersion())
                          && Care.risk(claim, host).isEmpty())
              .isPresent()) {
        return new Free(recorded.get());
      }
    }
    Optional<BareMetalHost> carried =
        carrying(claim, host -> claim.holds(host) || claim.inherits(host));
    if (carried.isPresent()) {
      return new Held(carried.get());
    }
    ObjectRef wanted = claim.spec().bareMetalHostRef();
    return wanted != null ? byName(claim, wanted) : bySelector(claim);
  }

  boolean anotherFits(Claim claim) {
    return smallestFitting(claim, host -> true).isPresent();
  }

  /** The host was not written to after all. */
  void withdrawOffer(BareMetalHost host) {
    offered.remove(host.ref(), host.resourceVersion());
  }

  private Optional<BareMetalHost> carrying(Claim claim, Predicate<BareMetalHost> test) {
    return cache.naming(claim.key()).stream()
        .filter(test)
        .flatMap(host -> metal3.read(host.ref()).stream())
        .filter(test)
        .findFirst();
  }

  private Found byName(Claim claim, ObjectRef wanted) {
    BareMetalHost host = metal3.read(wanted).orElse(null);
    if (host == null) {
      return none(
          "HostNotFound",
          "There is no BareMetalHost named "
              + wanted.name()
              + " in namespace "
              + wanted.namespace(),
          "Register it with Metal3, or check bareMetalHostRef against: slipway get hosts -n "
              + wanted.namespace());
    }
    if (claim.holds(host) || claim.inherits(host)) {
      return new Held(host);
    }
    String own = claim.key().namespace();
    if (!host.isOpenTo(own)) {
      return none(
          "HostInOtherNamespace",
          "Host %s is in namespace %s, and has not been opened to %s"
              .formatted(host.name(), wanted.namespace(), own),
          "Its owner can open it; the Machine's config is then stored there. Run: kubectl annotate baremetalhost -n %s %s %s=%s"
              .formatted(wanted.namespace(), host.name(), Marks.OPEN_TO, own));
    }
    BareMetalHost.Consumer consumer = host.consumer();
    return Selection.unusable(host)
        .or(() -> Selection.incompatible(claim.spec().image(), host))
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
        .or(() -> Care.risk(claim, host).map(risk -> new None(Care.refusal(host, risk))))
        .orElse(new Free(host));
  }

  private Found bySelector(Claim claim) {
    return smallestFitting(
            claim,
            host -> !host.resourceVersion().equals(offered.put(host.ref(), host.resourceVersion())))
        .<Found>map(Free::new)
        .orElseGet(
            () ->
                none(
                    "NoHostFits",
                    Selection.whyNoneFits(
                        claim,
                        cache
                            .all()
                            .filter(host -> host.ref().namespace().equals(claim.hostNamespace()))
                            .toList(),
                        named),
                    "Add or free a host, or loosen hostSelector. See: slipway get hosts"));
  }

  private Optional<BareMetalHost> smallestFitting(Claim claim, Predicate<BareMetalHost> accept) {
    return cache.smallestUntaken(
        claim.hostNamespace(),
        requireNonNull(claim.spec().hostSelector()),
        host -> Selection.misfit(claim, host, named).isEmpty() && accept.test(host));
  }

  private static Found none(String reason, String message, String advice) {
    return new None(Report.waiting(Status.PENDING, reason, message, advice));
  }
}
