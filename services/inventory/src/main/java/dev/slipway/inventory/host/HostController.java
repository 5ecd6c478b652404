package dev.slipway.inventory.host;

import static java.util.stream.Collectors.joining;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Marks;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Keeps one Host for each BareMetalHost. It writes nothing to Metal3. */
@Singleton
public class HostController implements Controller<HostSpec, HostStatus, Void> {
  private static final String ZONE_LABEL = "topology.kubernetes.io/zone";
  private static final String UNKNOWN = "Unknown";

  private final HostCache cache;
  private final Metal3 metal3;

  HostController(HostCache cache, Metal3 metal3) {
    this.cache = cache;
    this.metal3 = metal3;
  }

  @Override
  public String service() {
    return "inventory";
  }

  @Override
  public Kind<HostSpec, HostStatus> kind() {
    return Kinds.HOST;
  }

  @Override
  public Class<Void> progressType() {
    return Void.class;
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    cache.subscribe(
        new HostCache.Listener() {
          @Override
          public void changed(BareMetalHost host) {
            wake.accept(keyOf(host));
          }

          @Override
          public void troubleChanged() {
            discovered().forEach(wake);
          }
        });
  }

  @Override
  public Collection<ResourceKey> discovered() {
    return cache.all().map(HostController::keyOf).toList();
  }

  @Override
  public Optional<ChildResource> discover(ResourceKey key) {
    return cache.get(refOf(key)).map(HostController::mirror);
  }

  @Override
  public Report reconcile(Run<HostSpec, HostStatus, Void> run) {
    ObjectRef ref = refOf(run.key());
    Optional<HostCache.Trouble> trouble = cache.trouble();
    if (trouble.isPresent()) {
      // A host that the cache has never seen is not woken when the trouble ends.
      return trouble.get().report(UNKNOWN).recheckAfter(Duration.ofSeconds(30));
    }
    Optional<BareMetalHost> host = cache.get(ref).or(() -> metal3.read(ref));
    if (host.isEmpty()) {
      run.requestDeletion(Kinds.HOST, ref.name());
      return Report.waiting(
          Status.DELETING,
          "HostGone",
          "The BareMetalHost has been deleted",
          "Nothing: this Host goes too.");
    }
    run.request(mirror(host.get()));
    return describe(host.get());
  }

  @Override
  public Report cleanUp(Run<HostSpec, HostStatus, Void> run) {
    return Report.deleted();
  }

  static Report describe(BareMetalHost host) {
    BareMetalHost.Consumer consumer = host.consumer();
    BareMetalHost.Hardware hardware = host.hardware();
    return readiness(host)
        .withDetails(
            new HostStatus(
                host.state().isEmpty() ? null : host.state(),
                host.labels().get(ZONE_LABEL),
                hardware.cpus(),
                hardware.memoryMebibytes(),
                host.poweredOn(),
                consumer == null ? null : consumer.key().toString(),
                hardware.addresses(),
                hardware.disks(),
                host.cleaningMode(),
                host.marks().openTo().stream().sorted().toList(),
                host.marks().failure().isEmpty() ? null : host.marks().failedImage(),
                hardware.limits()));
  }

  private static Report readiness(BareMetalHost host) {
    String look =
        "See: kubectl describe baremetalhost -n " + host.ref().namespace() + " " + host.name();
    String phase = phase(host.state());
    if (host.error() != null) {
      return Report.waiting("Error", "HostError", "Metal3 reports " + host.error(), look);
    }
    if (!host.marks().failure().isEmpty() && !host.taken()) {
      return Report.waiting(
          phase,
          "HostSetAside",
          "Selectors pass over the host, for this reason: " + host.marks().failure(),
          "Mend it, then: kubectl annotate baremetalhost -n %s %s %s-"
              .formatted(host.ref().namespace(), host.name(), Marks.SET_ASIDE));
    }
    if (host.paused()) {
      return Report.waiting(
          phase,
          "HostPaused",
          "The host is paused or detached, so Metal3 does not act on it",
          "Remove its baremetalhost.metal3.io/paused or /detached annotation.");
    }
    String message = "The host is " + host.stateInWords();
    return Set.of(BareMetalHost.AVAILABLE, BareMetalHost.PROVISIONED, "externally provisioned")
            .contains(host.state())
        ? Report.ready(phase, message)
        : Report.waiting(phase, "WaitingForMetal3", message, look);
  }

  private static String phase(String state) {
    return state.isBlank()
        ? Status.PENDING
        : Arrays.stream(state.strip().split(" +", -1))
            .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
            .collect(joining());
  }

  private static ChildResource mirror(BareMetalHost host) {
    return ChildResource.unowned(Kinds.HOST, host.name(), host.labels(), new HostSpec());
  }

  private static ResourceKey keyOf(BareMetalHost host) {
    return Kinds.HOST.key(host.ref().namespace(), host.name());
  }

  private static ObjectRef refOf(ResourceKey key) {
    return new ObjectRef(key.name(), key.namespace());
  }
}
