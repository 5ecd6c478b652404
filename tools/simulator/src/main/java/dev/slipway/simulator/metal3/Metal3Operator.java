package dev.slipway.simulator.metal3;

import dev.slipway.simulator.rack.Bmc;
import dev.slipway.simulator.rack.HostFault;
import dev.slipway.simulator.rack.Rack;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.RetryQueue;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Registers the rack's servers as BareMetalHosts, and carries out what each one's spec asks for.
 */
public final class Metal3Operator implements AutoCloseable {
  private static final Duration STEP = Duration.ofMillis(250);

  /** Ironic asks a BMC for the power once a minute, and Metal3 then takes its time to set it. */
  private static final Duration POWER_LAG = Duration.ofSeconds(30);

  private static final int LONGEST_BACKOFF_SECONDS = 8;
  private static final ResourceDefinitionContext HOSTS =
      new ResourceDefinitionContext.Builder()
          .withGroup("metal3.io")
          .withVersion("v1alpha1")
          .withKind("BareMetalHost")
          .withPlural("baremetalhosts")
          .withNamespaced(true)
          .build();

  private final KubernetesClient client;
  private final Rack rack;
  private final Bmc bmc;
  private final ImageWriter provisioner;
  private final Clock clock;
  private final Map<String, Instant> busyUntil = new HashMap<>();
  private final Map<String, Instant> offUntil = new HashMap<>();
  private final RetryQueue<String> queue;
  private final RetryQueue<String> setup;
  private volatile boolean registered;

  /** Starts the operator. It waits for as long as the management cluster does not answer. */
  public Metal3Operator(KubernetesClient client, Rack rack, Clock clock) {
    this.client = client;
    this.rack = rack;
    this.clock = clock;
    this.bmc = new Bmc(rack);
    this.provisioner = new ImageWriter(client, bmc);
    this.queue = new RetryQueue<>("metal3", this::reconcile);
    this.setup = new RetryQueue<>("metal3-setup", task -> register());
    rack.onHostChange(queue::add);
    setup.add("registering the hosts");
  }

  /** Returns whether every server has its BareMetalHost. */
  public boolean registered() {
    return registered;
  }

  @Override
  public void close() {
    setup.close();
    queue.close();
    client.close();
  }

  private void register() {
    KubeHelpers.manifests(client, Metal3Operator.class, "crd.yaml")
        .forEach(crd -> KubeHelpers.createIfAbsent(client, crd));
    KubeHelpers.manifests(client, Metal3Operator.class, "webhook-rules.yaml")
        .forEach(rules -> KubeHelpers.createIfAbsent(client, rules));
    KubeHelpers.createIfAbsent(
        client,
        new SecretBuilder()
            .withNewMetadata()
            .withName(HostResource.CREDENTIALS)
            .withNamespace(HostResource.NAMESPACE)
            .endMetadata()
            .withStringData(Map.of("username", "simulated", "password", "simulated"))
            .build());
    Map<String, HostResource> present =
        hosts().list().getItems().stream()
            .collect(Collectors.toMap(host -> host.getMetadata().getName(), HostResource::new));
    for (RackView.Host server : rack.view().hosts().values()) {
      HostResource host = present.get(server.hardware().name());
      if (host == null && !server.retired()) {
        hosts().resource(HostResource.describing(server.hardware())).create();
      } else if (host != null && !host.describes(server.hardware())) {
        throw new IllegalStateException(
            "The BareMetalHost default/"
                + server.hardware().name()
                + " is another server's. Use a management cluster without it.");
      }
    }
    hosts().inform(KubeHelpers.onAnyChange(host -> queue.add(host.getMetadata().getName())));
    registered = true;
  }

  private void reconcile(String name) {
    RackView.Host server = rack.view().hosts().get(name);
    if (server == null) {
      return;
    }
    Duration busy = Duration.between(clock.instant(), busyUntil.getOrDefault(name, Instant.EPOCH));
    if (!busy.isNegative()) {
      queue.addAfter(name, busy);
      return;
    }
    // Read afresh: a step can wipe a disk, so it must not follow from a cache that lags.
    GenericKubernetesResource object = hosts().withName(name).get();
    if (object == null) {
      return;
    }
    HostResource host = new HostResource(object);
    if (!host.describes(server.hardware())) {
      return;
    }
    HostStateMachine.Step step =
        withPowerLag(HostStateMachine.next(host.observe(server.poweredOn())), host, server);
    Duration left = agentTime(step, host, name);
    if (left.compareTo(Duration.ZERO) > 0) {
      queue.addAfter(name, left);
    } else if (step instanceof HostStateMachine.ClearReboot) {
      object.getMetadata().getAnnotations().remove(HostResource.REBOOT);
      hosts().resource(object).update();
    } else if (step instanceof HostStateMachine.Release) {
      bmc.retire(name);
      object.removeFinalizer(HostResource.FINALIZER);
      hosts().resource(object).update();
    } else if (!(step instanceof HostStateMachine.Ignore)) {
      int errorsBefore = host.errorCount();
      take(step, host, server);
      host.changed(clock.instant())
          .ifPresent(
              changed -> {
                hosts().resource(changed).updateStatus();
                Duration backoff =
                    Duration.ofSeconds(Math.min(2L * host.errorCount(), LONGEST_BACKOFF_SECONDS));
                busyUntil.put(
                    name, clock.instant().plus(host.errorCount() > errorsBefore ? backoff : STEP));
              });
    }
  }

  /** Returns how long Ironic's agent still works before the step is done. */
  private Duration agentTime(HostStateMachine.Step step, HostResource host, String name) {
    boolean cleans = step instanceof HostStateMachine.TearDown && host.isCleaned();
    return cleans || step instanceof HostStateMachine.Deploy
        ? bmc.runAgent(name, cleans)
        : Duration.ZERO;
  }

  /** A server that has switched itself off is reported so for a while, before it is switched on. */
  private HostStateMachine.Step withPowerLag(
      HostStateMachine.Step step, HostResource host, RackView.Host server) {
    String name = server.hardware().name();
    if (!step.equals(new HostStateMachine.Power(true))
        || server.faults().contains(HostFault.POWER)) {
      offUntil.remove(name);
      return step;
    }
    if (host.reportedOn()) {
      offUntil.put(name, clock.instant().plus(POWER_LAG));
    }
    Duration left = Duration.between(clock.instant(), offUntil.getOrDefault(name, Instant.EPOCH));
    if (left.isNegative()) {
      return step;
    }
    queue.addAfter(name, left.plus(STEP));
    return new HostStateMachine.Idle();
  }

  private void take(HostStateMachine.Step step, HostResource host, RackView.Host server) {
    String name = server.hardware().name();
    host.setDetached(step instanceof HostStateMachine.Detach);
    if (step instanceof HostStateMachine.Detach) {
      return;
    }
    boolean powerless = server.faults().contains(HostFault.POWER);
    if (!powerless && host.errorType().equals(HostResource.POWER_ERROR)) {
      host.clearError();
    }
    if (step instanceof HostStateMachine.Enter enter) {
      host.enter(enter.state());
    } else if (step instanceof HostStateMachine.ClearError) {
      host.clearError();
    } else if (step instanceof HostStateMachine.Inspect) {
      host.setHardware(server.hardware());
      host.enter(HostStateMachine.PREPARING);
    } else if (step instanceof HostStateMachine.Deploy) {
      provisioner
          .provision(host, server)
          .ifPresentOrElse(
              error -> host.fail(HostResource.PROVISIONING_ERROR, error), host::setProvisioned);
    } else if (step instanceof HostStateMachine.TearDown tearDown) {
      bmc.tearDown(name, host.isCleaned());
      host.forgetImage();
      host.clearError();
      host.enter(tearDown.then());
    } else if (step instanceof HostStateMachine.Power power) {
      bmc.power(name, power.on());
      if (powerless && !host.errorType().equals(HostResource.POWER_ERROR)) {
        host.fail(HostResource.POWER_ERROR, "The server does not power on");
      }
    }
    host.setPoweredOn(rack.view().host(name).poweredOn());
  }

  private NonNamespaceOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      hosts() {
    return client.genericKubernetesResources(HOSTS).inNamespace(HostResource.NAMESPACE);
  }
}
