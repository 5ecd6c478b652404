package dev.slipway.addons.progress;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.addons.graph.StepGraph;
import dev.slipway.addons.hostkey.TrustedHostKeys;
import dev.slipway.addons.plan.AddonPlan;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import dev.slipway.model.kinds.addon.AddonSetStatus.Diagnosis;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an AddonSet stores between runs. The JSON names of its fields must not change. */
public final class AddonProgress {
  /** The cluster that this progress is about. */
  public String clusterUid = "";

  /** In the order of installation. An item stays until an apply result has reported its removal. */
  @JsonProperty("notes")
  public List<TrackedItem> items = new ArrayList<>();

  /** By the name of the wait step. */
  public Map<String, Wait> waits = new LinkedHashMap<>();

  @JsonProperty("trust")
  public TrustedHostKeys hostKeys = new TrustedHostKeys();

  /** By the key of the step that has failed. */
  @JsonProperty("findings")
  public Map<String, StepDiagnosis> diagnoses = new LinkedHashMap<>();

  /** The generation of the last apply result. */
  public long reportedGeneration;

  /** Whether a {@code sync} is still to be answered with a result. */
  public boolean syncPending;

  /** The state of one wait step. */
  public static final class Wait {
    /** The revisions after which it passed. It is checked again once they change. */
    public @Nullable String passedAfter;

    public @Nullable Instant since;
  }

  /** A diagnosis, with the digest of the failure that it is about. */
  public record StepDiagnosis(String failure, Diagnosis diagnosis) {}

  /**
   * Adjusts the progress if the cluster's uid has changed. It may be a new cluster or the old one
   * declared again, so the items stay, and the cluster shows which of them this set installed.
   */
  public void useCluster(String uid) {
    if (!clusterUid.equals(uid)) {
      clusterUid = uid;
      items.replaceAll(TrackedItem::forNewCluster);
      waits.clear();
      diagnoses.clear();
      hostKeys.inherited = false;
    }
  }

  /**
   * Tracks each release and object of the plan. Items that have left the plan keep their places.
   */
  public void trackAll(AddonPlan plan) {
    for (PlanItem item : plan.items()) {
      if (item instanceof PlanItem.Chart chart) {
        Release release = chart.definition().release();
        track(TrackedItem.of(release.namespace(), release.name()), plan.dependenciesOf(item))
                .timeout =
            release.timeout();
      } else if (item instanceof PlanItem.Manifest manifest) {
        track(TrackedItem.of(manifest.object()), plan.dependenciesOf(item));
      }
    }
    trackArgoCd(plan);
  }

  private void trackArgoCd(AddonPlan plan) {
    if (plan.argoCd() == null) {
      hostKeys = new TrustedHostKeys();
      return;
    }
    hostKeys.inherited &= hostKeys.release.equals(plan.argoCd().key());
    hostKeys.release = plan.argoCd().key();
    if (plan.items().stream().noneMatch(PlanItem.HostKey.class::isInstance)) {
      hostKeys.leaveServer();
    }
  }

  /** For {@code sync}: clears back-offs, restarts timeouts, and has diagnostics taken again. */
  public void resetRetries() {
    items.forEach(TrackedItem::resetRetries);
    waits.values().forEach(wait -> wait.since = null);
    diagnoses.clear();
  }

  private TrackedItem track(TrackedItem fresh, List<ApplyRef> needs) {
    TrackedItem tracked = find(fresh.ref()).orElse(fresh);
    if (!items.contains(tracked)) {
      items.add(tracked);
    }
    tracked.needs = needs;
    tracked.approved = false;
    if (tracked.uninstalled) {
      tracked.waitingSince = null;
    }
    tracked.leaving = List.of();
    tracked.uninstalled = false;
    return tracked;
  }

  public Optional<TrackedItem> find(ApplyRef ref) {
    return items.stream().filter(tracked -> tracked.ref().equals(ref)).findFirst();
  }

  /** The items that have left the plan, in the reverse order of installation. */
  public List<TrackedItem> unwanted(AddonPlan plan) {
    Set<ApplyRef> kept = plan.items().stream().map(PlanItem::ref).collect(toSet());
    List<TrackedItem> rest =
        items.stream().filter(tracked -> !kept.contains(tracked.ref())).toList();
    List<TrackedItem> ordered =
        new ArrayList<>(
            StepGraph.<TrackedItem, ApplyRef>inOrder(
                rest, TrackedItem::ref, tracked -> tracked.needs));
    Collections.reverse(ordered);
    return ordered;
  }
}
