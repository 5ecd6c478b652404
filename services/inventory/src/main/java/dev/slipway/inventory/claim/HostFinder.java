package dev.slipway.inventory.claim;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.inventory.InventoryReason;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Finds the host that a claim holds, or one that it may take. */
final class HostFinder {
  sealed interface Found {}

  /** The host's consumerRef names the claim, or an earlier claim of the same name. */
  record Held(Metal3Host host) implements Found {}

  record Free(Metal3Host host) implements Found {}

  record None(Report report) implements Found {}

  private final HostCache cache;
  private final Metal3Client metal3;

  /**
   * The resourceVersion at which each host was last offered to a claim. It makes concurrent claims
   * try different hosts.
   */
  private final Map<ObjectRef, String> offered = new ConcurrentHashMap<>();

  HostFinder(HostCache cache, Metal3Client metal3) {
    this.cache = cache;
    this.metal3 = metal3;
  }

  /** The host that the claim holds, as confirmed by the API server. */
  Optional<Metal3Host> held(HostClaim claim, Optional<HostBinding> binding) {
    return binding
        .flatMap(known -> metal3.read(known.host()))
        .filter(claim::holds)
        .or(() -> findClaimed(claim, claim::holds));
  }

  Found find(HostClaim claim, Optional<HostBinding> binding, Predicate<Metal3Host> reserved) {
    Optional<Found> recorded = binding.flatMap(known -> byBinding(claim, known));
    if (recorded.isPresent()) {
      return recorded.get();
    }
    Optional<Metal3Host> claimed =
        findClaimed(claim, host -> claim.holds(host) || claim.canAdopt(host));
    if (claimed.isPresent()) {
      return new Held(claimed.get());
    }
    ObjectRef wanted = claim.spec().bareMetalHostRef();
    return wanted != null ? byName(claim, wanted) : bySelector(claim, reserved);
  }

  boolean anotherFits(HostClaim claim, Predicate<Metal3Host> reserved) {
    return smallestFitting(claim, reserved, host -> true).isPresent();
  }

  /** Lets other claims try a host that was not written to after all. */
  void withdrawOffer(Metal3Host host) {
    offered.remove(host.ref(), host.resourceVersion());
  }

  private Optional<Metal3Host> findClaimed(HostClaim claim, Predicate<Metal3Host> test) {
    return cache.claimedBy(claim.key()).stream()
        .filter(test)
        .flatMap(host -> metal3.read(host.ref()).stream())
        .filter(test)
        .findFirst();
  }

  /** Empty if the claim is free to look for another host than the recorded one. */
  private Optional<Found> byBinding(HostClaim claim, HostBinding binding) {
    Optional<Metal3Host> recorded = metal3.read(binding.host());
    if (recorded.filter(claim::holds).isPresent()) {
      return recorded.map(Held::new);
    }
    if (binding.isFinal()) {
      String fate =
          recorded.isEmpty() ? " has been deleted" : " no longer carries this claim's consumerRef";
      Obstacle lost = InventoryReason.HOST_LOST.because("Host " + binding.host().name() + fate);
      return Optional.of(new None(Report.waiting("Lost", lost)));
    }
    // While the host is unchanged, the earlier write may still land, so no other host is tried.
    return recorded
        .filter(
            host ->
                binding.stage() == HostBinding.Stage.INTENDED
                    && host.resourceVersion().equals(binding.resourceVersion())
                    && HostMatcher.incompatible(claim.spec(), host).isEmpty()
                    && ProvisioningRules.diskRisk(claim, host).isEmpty())
        .map(Free::new);
  }

  private Found byName(HostClaim claim, ObjectRef wanted) {
    Metal3Host host = metal3.read(wanted).orElse(null);
    if (host == null) {
      return none(
          InventoryReason.HOST_NOT_FOUND.because(
              "There is no BareMetalHost named %s in namespace %s"
                  .formatted(wanted.name(), wanted.namespace()),
              wanted.namespace()));
    }
    if (claim.holds(host) || claim.canAdopt(host)) {
      return new Held(host);
    }
    String own = claim.key().namespace();
    if (!host.isOpenTo(own)) {
      return none(
          InventoryReason.HOST_IN_OTHER_NAMESPACE.because(
              "Host %s is in namespace %s, and has not been opened to %s"
                  .formatted(host.name(), wanted.namespace(), own),
              wanted.namespace(),
              host.name(),
              own));
    }
    Optional<HostMatcher.Mismatch> mismatch =
        HostMatcher.unusable(host).or(() -> HostMatcher.incompatible(claim.spec(), host));
    if (mismatch.isPresent()) {
      String user = host.consumer() == null ? "" : " by " + host.consumer().key();
      return none(
          InventoryReason.HOST_NOT_AVAILABLE.because(
              "Host " + host.name() + " is " + mismatch.get().description() + user,
              host.name(),
              host.ref().namespace()));
    }
    Optional<String> risk = ProvisioningRules.diskRisk(claim, host);
    return risk.isPresent() ? new None(ClaimReports.diskAtRisk(host, risk.get())) : new Free(host);
  }

  private Found bySelector(HostClaim claim, Predicate<Metal3Host> reserved) {
    Optional<Metal3Host> free = smallestFitting(claim, reserved, this::offer);
    if (free.isPresent()) {
      return new Free(free.get());
    }
    List<Metal3Host> hosts =
        cache.all().filter(host -> host.ref().namespace().equals(claim.hostNamespace())).toList();
    return none(
        InventoryReason.NO_HOST_FITS.because(
            HostMatcher.whyNoneFits(claim, hosts, reserved), claim.hostNamespace()));
  }

  /** Returns false if another claim was offered this version of the host already. */
  private boolean offer(Metal3Host host) {
    return !host.resourceVersion().equals(offered.put(host.ref(), host.resourceVersion()));
  }

  private Optional<Metal3Host> smallestFitting(
      HostClaim claim, Predicate<Metal3Host> reserved, Predicate<Metal3Host> accept) {
    return cache.smallestUntaken(
        claim.hostNamespace(),
        requireNonNull(claim.spec().hostSelector()),
        host -> HostMatcher.mismatch(claim, host, reserved).isEmpty() && accept.test(host));
  }

  private static Found none(Obstacle obstacle) {
    return new None(Report.waiting(Status.PENDING, obstacle));
  }
}
