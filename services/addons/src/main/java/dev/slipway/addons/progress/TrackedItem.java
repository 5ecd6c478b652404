package dev.slipway.addons.progress;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.plan.ReleaseDefinition;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The stored progress of one release or object of an AddonSet. It holds no secret, and the JSON
 * names of its fields must not change.
 */
public final class TrackedItem {
  public String namespace = "";
  public String name = "";

  /** Null for a release. */
  public @Nullable ObjectName object;

  /** Whether drift was healed since the last apply result. */
  public boolean healed;

  /** Its dependencies when it was last in the spec. They decide the order of removal. */
  public List<ApplyRef> needs = List.of();

  /** As it was last in the spec. */
  public Duration timeout = Duration.ZERO;

  /**
   * Whether the cluster may hold it as installed by this set. This is relied on while the cluster
   * is unreachable.
   */
  public boolean installed;

  /** Whether a person has approved its removal. */
  public boolean approved;

  /** Whether helm has run since the last search for orphaned objects. */
  public boolean mayHaveOrphans;

  /** Whether an uninstall was started, as opposed to the release being gone already. */
  public boolean uninstalled;

  /** The objects of an uninstalled release that have not been seen to be gone. */
  public List<ObjectName> leaving = List.of();

  /** The change to report in the next apply result. */
  public Outcome.Change change = Outcome.Change.UNCHANGED;

  /**
   * The chart that helm was last given, as the spec names it. Its Chart.yaml may name it otherwise.
   */
  public String chartTried = "";

  /** For each object that matched its manifest, its fingerprint at that time. */
  public Map<String, String> sound = new TreeMap<>();

  /** The revision that was last seen to be ready. */
  public String readyRevision = "";

  /** The revision that {@link #sound} is about. */
  public String soundRevision = "";

  /** The keys of the objects that hold values which the chart generated. */
  public Set<String> generated = new TreeSet<>();

  /** For each of those, the keys of its {@code data} that have such a value. */
  public Map<String, Set<String>> generatedKeys = new TreeMap<>();

  /**
   * Whether {@link #generated} is known. It is not for a release that this set has never rendered.
   */
  public boolean generatedKnown;

  /** Whether {@code sync --regenerate} is still to be carried out. */
  public boolean regenerate;

  /**
   * Warnings about generated values that may not match the others. They stay until a regenerate.
   */
  public List<String> notices = List.of();

  /** Warnings about changes that the last helm run left out in order to keep a generated value. */
  public List<String> leftOut = List.of();

  /** What a person has agreed to lose by its next upgrade, and the inputs of that upgrade. */
  public List<String> approvedLosses = List.of();

  public String approvedInputs = "";

  public @Nullable Deployed deployed;
  public @Nullable HelmOperation operation;
  public @Nullable Failure failure;

  /** Since when its objects have not been healthy, or have been slow to go. */
  public @Nullable Instant waitingSince;

  /**
   * The revision that last matched the spec.
   *
   * @param inputs the digest of what it was made from
   * @param source its repository and chart, for which {@code version} is pinned
   */
  public record Deployed(String revisionUid, String inputs, String source, String version) {}

  /**
   * The last of {@code count} failures in a row.
   *
   * @param inputs the digest of the inputs that failed; other inputs are tried at once
   * @param error null if helm was interrupted, and did not fail
   */
  public record Failure(
      HelmCommand.Verb verb, String inputs, @Nullable String error, int count, Instant retryAt) {}

  public static TrackedItem of(String namespace, String name) {
    TrackedItem tracked = new TrackedItem();
    tracked.namespace = namespace;
    tracked.name = name;
    return tracked;
  }

  public static TrackedItem of(ObjectName object) {
    TrackedItem tracked = of(object.namespace(), object.name());
    tracked.object = object;
    return tracked;
  }

  public ApplyRef ref() {
    return object == null ? ReleaseDefinition.ref(namespace, name) : object.ref();
  }

  /** For a release: its Helm history in this cluster. */
  public ReleaseStorage storageIn(TargetCluster target) {
    return new ReleaseStorage(target, namespace, name);
  }

  /**
   * A copy for a cluster that may be a different one. It keeps enough to find and remove the item.
   */
  public TrackedItem forNewCluster() {
    TrackedItem tracked = of(namespace, name);
    tracked.object = object;
    tracked.needs = needs;
    tracked.timeout = timeout;
    tracked.installed = installed;
    tracked.mayHaveOrphans = mayHaveOrphans;
    tracked.leaving = leaving;
    tracked.chartTried = chartTried;
    tracked.generated = generated;
    tracked.generatedKeys = generatedKeys;
    tracked.generatedKnown = generatedKnown;
    return tracked;
  }

  /** An item that was created and then updated is still reported as created. */
  public void changed(Outcome.Change how) {
    if (change != Outcome.Change.CREATED) {
      change = how;
    }
  }

  /** Whether it is a deployed release that has, or may have, values which its chart generated. */
  public boolean mayGenerate() {
    return deployed != null && (!generatedKnown || !generated.isEmpty());
  }

  /** Whether a run of helm was started and has not been seen to end. */
  public boolean busy() {
    return operation != null && !operation.ended();
  }

  /** Returns when the current wait began, which is now if there was none. */
  public Instant startWaiting() {
    waitingSince = requireNonNullElse(waitingSince, Instant.now());
    return waitingSince;
  }

  /** For {@code sync}: clears the back-off and restarts the timeout. */
  public void resetRetries() {
    failure = null;
    waitingSince = null;
  }
}
