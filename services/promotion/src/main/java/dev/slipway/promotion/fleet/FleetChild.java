package dev.slipway.promotion.fleet;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.fleet.FleetStatus.MemberState;
import dev.slipway.model.kinds.refs.InCluster;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An Application or an AddonSet.
 *
 * @param state from a status of its present spec alone; any other counts as updating
 * @param answered it has reported on its present spec
 * @param erring it has an error that may pass, and fails if that lasts
 */
record FleetChild(
    Metadata metadata,
    InCluster spec,
    MemberState state,
    boolean answered,
    boolean erring,
    String message) {
  /** In place of an Application's name in the Fleet. */
  static final String ADDONS = "";

  /** The reasons that tell how a child fares. With any other it is still on its way. */
  static final Map<String, MemberState> STATES =
      Stream.of(
              states(
                  MemberState.FAILED,
                  "WaveTimedOut",
                  "HookFailed",
                  "HookTimedOut",
                  "RevisionRejected",
                  "RevisionRefused",
                  "TimedOut"),
              states(
                  MemberState.HELD,
                  "RenderFailed",
                  "InvalidSource",
                  "PathNotFound",
                  "RevisionNotFound",
                  "DecryptionFailed",
                  "SubstitutionFailed",
                  "NamespaceNotLabelled",
                  "SourceTooLarge",
                  "FileSourceRefused",
                  "DependencyNotFound",
                  "RouteNotFound",
                  "ReleaseClaimed",
                  "ValuesUnavailable",
                  "CredentialsUnavailable"),
              states(
                  MemberState.ABSENT,
                  "Suspended",
                  "ClusterNotFound",
                  "WaitingForCluster",
                  "KubeconfigMissing",
                  "KubeconfigRefused",
                  "CredentialsRefused",
                  "ClusterUnreachable"))
          .flatMap(Function.identity())
          .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));

  static final Set<String> ERRORS =
      Set.of(
          "ApplyFailed",
          "PruneFailed",
          "OwnershipConflict",
          "UnsupportedKind",
          "HookNotStarted",
          "HelmFailed",
          "RequestRefused");

  private static final Duration ADDON_PATIENCE = Duration.ofMinutes(10);

  static FleetChild of(Snapshot<? extends InCluster, ?> child) {
    boolean answered = child.observed() && !child.metadata().deleting();
    if (answered && child.ready() && !isRolledBack(child)) {
      return new FleetChild(child.metadata(), child.spec(), MemberState.HEALTHY, true, false, "");
    }
    String name = child.key().kind() + " " + child.name();
    if (!answered) {
      return new FleetChild(
          child.metadata(),
          child.spec(),
          MemberState.UPDATING,
          false,
          false,
          name + " has not reported on its newest spec");
    }
    Condition ready = child.readyCondition();
    // Ready is Unknown for a child that was Ready when it was suspended.
    if (child.ready()
        || (child.status().suspended() && ready.status() == Condition.Truth.UNKNOWN)) {
      return new FleetChild(
          child.metadata(),
          child.spec(),
          MemberState.HELD,
          true,
          false,
          name + " has been rolled back or suspended by hand");
    }
    MemberState state =
        child.status().held() != null
            ? MemberState.HELD
            : STATES.getOrDefault(ready.reason(), MemberState.UPDATING);
    return new FleetChild(
        child.metadata(),
        child.spec(),
        state,
        true,
        ERRORS.contains(ready.reason()),
        name
            + ": "
            + ready.message()
            + (child.status().held() == null
                ? ""
                : ". Run: slipway approve " + name.toLowerCase(Locale.ROOT)));
  }

  Kind<?, ?> kind() {
    return spec instanceof AddonSetSpec ? Kinds.ADDON_SET : Kinds.APPLICATION;
  }

  String name() {
    return metadata.name();
  }

  String uid() {
    return metadata.uid();
  }

  /** Its name in the Fleet's spec. */
  String entry() {
    return spec instanceof AddonSetSpec
        ? ADDONS
        : metadata.labels().getOrDefault(FleetSpec.APPLICATION_LABEL, name());
  }

  /** How long an error may last. */
  Duration patience() {
    return spec instanceof ApplicationSpec application
        ? application.sync().timeout()
        : ADDON_PATIENCE;
  }

  private static boolean isRolledBack(Snapshot<?, ?> child) {
    return child.status().condition("RolledBack").filter(Condition::holds).isPresent();
  }

  private static Stream<Map.Entry<String, MemberState>> states(
      MemberState state, String... reasons) {
    return Stream.of(reasons).map(reason -> Map.entry(reason, state));
  }
}
