package dev.slipway.inventory.host;

import static java.util.stream.Collectors.joining;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.inventory.InventoryReason;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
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

  private final HostCache cache;
  private final Metal3Client metal3;

  HostController(HostCache cache, Metal3Client metal3) {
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
          public void changed(Metal3Host host) {
            wake.accept(keyOf(host));
          }

          @Override
          public void outageChanged() {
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
    Optional<Obstacle> outage = cache.outage();
    if (outage.isPresent()) {
      // Recheck, because the end of the outage wakes only the hosts that are in the cache.
      return Report.waiting("Unknown", outage.get()).recheckAfter(Duration.ofSeconds(30));
    }
    Optional<Metal3Host> host = cache.get(ref).or(() -> metal3.read(ref));
    if (host.isEmpty()) {
      run.requestDeletion(Kinds.HOST, ref.name());
      return Report.waiting(
          Status.DELETING, InventoryReason.HOST_GONE.because("The BareMetalHost has been deleted"));
    }
    run.request(mirror(host.get()));
    return describe(host.get());
  }

  @Override
  public Report cleanUp(Run<HostSpec, HostStatus, Void> run) {
    return Report.deleted();
  }

  static Report describe(Metal3Host host) {
    Metal3Host.Consumer consumer = host.consumer();
    Metal3Host.Hardware hardware = host.hardware();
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
                host.annotations().openTo().stream().sorted().toList(),
                host.annotations().setAsideReason().isEmpty()
                    ? null
                    : host.annotations().failedImage(),
                hardware.limits(),
                hardware.nics()));
  }

  private static Report readiness(Metal3Host host) {
    String namespace = host.ref().namespace();
    String phase = phase(host.state());
    Obstacle waiting =
        InventoryReason.WAITING_FOR_METAL3.because(
            "The host is " + host.stateInWords(), namespace, host.name());
    if (host.error() != null) {
      Obstacle error = InventoryReason.HOST_ERROR.because("Metal3 reports " + host.error());
      return Report.waiting("Error", error.withAdvice(waiting.advice()));
    }
    if (!host.annotations().setAsideReason().isEmpty() && !host.taken()) {
      String message =
          "Selectors pass over the host, for this reason: " + host.annotations().setAsideReason();
      return Report.waiting(
          phase, InventoryReason.HOST_SET_ASIDE.because(message, namespace, host.name()));
    }
    if (host.paused()) {
      String message = "The host is paused or detached, so Metal3 does not act on it";
      return Report.waiting(phase, InventoryReason.HOST_PAUSED.because(message));
    }

    return Set.of(Metal3Host.AVAILABLE, Metal3Host.PROVISIONED, "externally provisioned")
            .contains(host.state())
        ? Report.ready(phase, waiting.message())
        : Report.waiting(phase, waiting);
  }

  private static String phase(String state) {
    return state.isBlank()
        ? Status.PENDING
        : Arrays.stream(state.strip().split(" +", -1))
            .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
            .collect(joining());
  }

  private static ChildResource mirror(Metal3Host host) {
    return ChildResource.unowned(Kinds.HOST, host.name(), host.labels(), new HostSpec());
  }

  private static ResourceKey keyOf(Metal3Host host) {
    return Kinds.HOST.key(host.ref().namespace(), host.name());
  }

  private static ObjectRef refOf(ResourceKey key) {
    return new ObjectRef(key.name(), key.namespace());
  }
}
