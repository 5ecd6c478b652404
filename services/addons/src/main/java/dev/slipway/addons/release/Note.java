package dev.slipway.addons.release;

import dev.slipway.addons.cluster.ObjectName;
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
 * What an AddonSet remembers of one release or object between passes. It is stored as JSON, and
 * holds no secret.
 */
public final class Note {
  public String namespace = "";
  public String name = "";

  /** Null for a release. */
  public @Nullable ObjectName object;

  /** Whether drift was healed since the last apply result. */
  public boolean healed;

  /** Those that it depended on when it was last in the spec, which decides the order of removal. */
  public List<ApplyRef> needs = List.of();

  /** As it was last in the spec. */
  public Duration timeout = Duration.ZERO;

  /**
   * Whether the cluster may hold a release that this set installed. It answers while the cluster
   * does not.
   */
  public boolean installed;

  /** Whether a person has approved its removal. */
  public boolean approved;

  /** Whether helm has run since the last look for objects that it lost track of. */
  public boolean mayHaveOrphans;

  /** Whether an uninstall was started, as opposed to the release being gone already. */
  public boolean uninstalled;

  /** The objects of an uninstalled release that have not been seen to be gone. */
  public List<ObjectName> leaving = List.of();

  /** The change that the next apply result has to tell of. */
  public Outcome.Change change = Outcome.Change.UNCHANGED;

  /**
   * The chart that helm was last given, as the spec names it. Its Chart.yaml may name it otherwise.
   */
  public String chartTried = "";

  /** For each object that was found as its manifest says, what it looked like then. */
  public Map<String, String> sound = new TreeMap<>();

  /** The revision that {@link #sound} is about. */
  public String soundRevision = "";

  /** The objects in which its chart has made up values, by their keys. */
  public Set<String> generated = new TreeSet<>();

  /** For each of those, the keys of its {@code data} that have such a value. */
  public Map<String, Set<String>> generatedKeys = new TreeMap<>();

  /** Whether that is known. It is not of a release that has not been rendered here. */
  public boolean generatedKnown;

  /** Whether {@code sync --regenerate} is still to be carried out. */
  public boolean regenerate;

  /** About generated values that may not fit the others. They stand until those are renewed. */
  public List<String> notices = List.of();

  /** About generated values that may lack a change, as of the last run of helm. */
  public List<String> leftOut = List.of();

  /** What a person has agreed to lose by its next upgrade, and the inputs of that upgrade. */
  public List<String> approvedLosses = List.of();

  public String approvedInputs = "";

  public @Nullable Deployed deployed;
  public @Nullable Operation operation;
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
   * @param inputs other inputs are tried at once
   * @param error null if helm was interrupted, and did not fail
   */
  public record Failure(
      HelmCommand.Verb verb, String inputs, @Nullable String error, int count, Instant retryAt) {}

  public static Note of(String namespace, String name) {
    Note note = new Note();
    note.namespace = namespace;
    note.name = name;
    return note;
  }

  public static Note of(ObjectName object) {
    Note note = of(object.namespace(), object.name());
    note.object = object;
    return note;
  }

  /** A release's name in the graph and in apply results. */
  public static ApplyRef ref(String namespace, String name) {
    return ApplyRef.of("HelmRelease", null, namespace, name);
  }

  public ApplyRef ref() {
    return object == null ? ref(namespace, name) : object.ref();
  }

  /** What is left of it for a cluster that may be another: enough to look for it and remove it. */
  public Note unverified() {
    Note note = of(namespace, name);
    note.object = object;
    note.needs = needs;
    note.timeout = timeout;
    note.installed = installed;
    note.mayHaveOrphans = mayHaveOrphans;
    note.leaving = leaving;
    note.chartTried = chartTried;
    note.generated = generated;
    note.generatedKeys = generatedKeys;
    note.generatedKnown = generatedKnown;
    return note;
  }

  /** What was created and then changed is still told of as created. */
  public void changed(Outcome.Change how) {
    if (change != Outcome.Change.CREATED) {
      change = how;
    }
  }

  /** Whether it is a deployed release that has, or may have, values that its chart made up. */
  public boolean mayGenerate() {
    return deployed != null && (!generatedKnown || !generated.isEmpty());
  }

  /** Whether a run of helm was started and has not been seen to end. */
  public boolean busy() {
    return operation != null && !operation.ended();
  }

  /** For {@code sync}: no more back-off, and the full timeout again. */
  public void startAfresh() {
    failure = null;
    waitingSince = null;
  }
}
