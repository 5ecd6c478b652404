package dev.slipway.addons.context;

import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.kube.watch.WatchSelector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the steps of one run share: the cluster, the service's tools, and what the steps ask of the
 * run.
 */
public final class StepContext {
  private static final int MAX_HELM_PROCESSES = 8;

  /** Watches trigger most runs. This one notices a silent cluster and changed credentials. */
  private static final Duration IDLE_RECHECK = Duration.ofMinutes(1);

  /**
   * A change that waits for {@code slipway approve}.
   *
   * @param lines its lines in the held plan
   * @param withData those of them that take data with them
   * @param grant records the approval in the progress
   */
  public record PendingApproval(
      boolean upgrade, List<String> lines, List<String> withData, Runnable grant) {}

  private final Run<?, ?, AddonProgress> run;
  private final DesiredAddons desired;
  private final AddonProgress progress;
  private final AddonServices services;
  private final AddonSetCache cache;
  private final Subscriptions watches;
  private final Subscriptions secretWatches;
  private final TargetCluster target;
  private final Set<String> secretValues = new HashSet<>();
  private final List<PendingApproval> approvals = new ArrayList<>();
  private Instant recheckAt = Instant.now().plus(IDLE_RECHECK);

  public StepContext(
      Run<?, ?, AddonProgress> run,
      DesiredAddons desired,
      AddonProgress progress,
      ClusterAccess.Granted access,
      AddonSetCache cache,
      AddonServices services) {
    this.run = run;
    this.desired = desired;
    this.progress = progress;
    this.services = services;
    this.cache = cache;
    ClusterView view = services.views().of(cache.cluster, access.client());
    ClusterView management =
        services.views().of(AddonSetCache.MANAGEMENT, services.management().client());
    this.watches = new Subscriptions(view, setUid(), run.waker());
    this.secretWatches = new Subscriptions(management, setUid(), run.waker());
    this.target = new TargetCluster(view, access.kubeconfig(), watches);
  }

  public Run<?, ?, ?> run() {
    return run;
  }

  public DesiredAddons desired() {
    return desired;
  }

  public AddonProgress progress() {
    return progress;
  }

  public AddonServices services() {
    return services;
  }

  public AddonSetCache cache() {
    return cache;
  }

  public TargetCluster target() {
    return target;
  }

  public Subscriptions watches() {
    return watches;
  }

  public String setUid() {
    return desired.metadata().uid();
  }

  /** Reading a Secret also watches it. */
  public SecretReader secrets() {
    String namespace = desired.metadata().namespace();
    return name -> {
      secretWatches.follow(
          WatchSelector.named(ResourceType.SECRET, ResourceType.SECRET.id(namespace, name)));
      return SecretReader.of(services.management(), namespace).named(name);
    };
  }

  /** The texts to mask in this run's diagnostics. Steps add to it. */
  public Set<String> secretValues() {
    return secretValues;
  }

  /** Adds the removal of an item to the plan that waits for approval. */
  public void askToRemove(TrackedItem tracked, String line) {
    approvals.add(
        new PendingApproval(false, List.of(line), List.of(line), () -> tracked.approved = true));
  }

  /** Adds what an upgrade with these inputs would lose to the plan that waits for approval. */
  public void askToUpgrade(
      TrackedItem tracked, String inputs, List<String> losses, List<String> withData) {
    Runnable grant =
        () -> {
          tracked.approvedInputs = inputs;
          tracked.approvedLosses = losses;
        };
    approvals.add(new PendingApproval(true, losses, withData, grant));
  }

  /** What the steps have asked to have approved since the last call. */
  public List<PendingApproval> takeApprovals() {
    List<PendingApproval> taken = List.copyOf(approvals);
    approvals.clear();
    return taken;
  }

  public boolean atHelmLimit() {
    return progress.items.stream().filter(TrackedItem::busy).count() >= MAX_HELM_PROCESSES;
  }

  /** Stores the progress at once. It throws unless this instance still owns the set. */
  public void commit() {
    run.recordIntent(progress);
  }

  /** Asks for another run at this time at the latest. */
  public void recheckAt(Instant time) {
    recheckAt = time.isBefore(recheckAt) ? time : recheckAt;
  }

  public void recheckAfter(Duration delay) {
    recheckAt(Instant.now().plus(delay));
  }

  /**
   * Drops the watches and cached values that this run did not use, and returns the delay until the
   * next run.
   */
  public Duration finish() {
    cache.dropUnused();
    watches.dropUnused();
    secretWatches.dropUnused();
    Duration delay = Duration.between(Instant.now(), recheckAt);
    return delay.isNegative() ? Duration.ZERO : delay.plusMillis(1);
  }
}
