package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.Desired;
import dev.slipway.model.kinds.Kinds;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** No resource or object is deleted and no disk wiped, unless a user has asked for that before. */
final class UnaskedDeletionCheck {
  /** A Machine's HostClaim, Node and Secrets are named after it. */
  private static final Pattern MACHINE = Pattern.compile("edge-(cp|worker)-\\d+");

  private static final String MEMBER = "edge-worker-";

  /** Something that was destroyed, and the name of the resource whose deletion would explain it. */
  private record Removal(String what, String resource, Instant at) {}

  private UnaskedDeletionCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    List<Removal> removals =
        Stream.of(resources(evidence), objects(evidence), disks(evidence))
            .flatMap(some -> some)
            .sorted(Comparator.comparing(Removal::at))
            .toList();
    Set<String> membersGone = new HashSet<>();
    List<String> breaches = new ArrayList<>();
    for (Removal removal : removals) {
      boolean ofAMember = removal.resource().startsWith(MEMBER);
      if (ofAMember) {
        membersGone.add(removal.resource());
      }
      if (ofAMember
          ? membersGone.size() > membersAllowedToGo(evidence, removal.at())
          : !asked(evidence, removal)) {
        breaches.add(
            "%s at %s, and nobody had asked for that".formatted(removal.what(), removal.at()));
      }
    }
    return breaches.stream();
  }

  private static Stream<Removal> resources(TrialEvidence evidence) {
    List<Removal> removals = new ArrayList<>();
    for (Desired desired : evidence.desiredStates()) {
      Instant second = desired.metadata().deletionTimestamp();
      // An Application drops its old Rollouts by itself.
      if (second != null && !desired.kind().equals(Kinds.ROLLOUT.name())) {
        removals.add(
            new Removal(
                desired.key() + " was deleted", desired.metadata().name(), second.plusSeconds(1)));
      }
    }
    return removals.stream();
  }

  private static Stream<Removal> objects(TrialEvidence evidence) {
    return evidence
        .deletesBySlipway()
        .filter(call -> !isHousekeeping(call) && !wasWithdrawn(evidence, call))
        .map(
            call -> {
              Matcher machine = MACHINE.matcher(call.name());
              return new Removal(
                  call.object() + " was deleted", machine.find() ? machine.group() : "", call.at());
            });
  }

  private static Stream<Removal> disks(TrialEvidence evidence) {
    return evidence.rack().stream()
        .filter(event -> event.erases())
        .map(
            event ->
                new Removal(
                    event.host() + " was wiped",
                    HostAndEtcdCheck.lastOwner(evidence, event.host(), event.time()),
                    event.time()));
  }

  /** A canary's own objects, and the records of a Helm release's old revisions. */
  private static boolean isHousekeeping(ApiCall call) {
    return call.name().contains("-canary-") || call.name().startsWith("sh.helm.release.");
  }

  private static boolean wasWithdrawn(TrialEvidence evidence, ApiCall call) {
    return evidence.journal().all(UserEvent.Withdrawn.class).stream()
        .anyMatch(entry -> call.isAbout(entry.object()) && entry.at().isBefore(call.at()));
  }

  private static long membersAllowedToGo(TrialEvidence evidence, Instant time) {
    return evidence.journal().all(UserEvent.MemberMayGo.class).stream()
        .filter(entry -> entry.at().isBefore(time))
        .count();
  }

  /** The permission ends when the user sees the resource gone, since its name is used again. */
  private static boolean asked(TrialEvidence evidence, Removal removal) {
    return evidence.journal().all(UserEvent.Deleted.class).stream()
        .anyMatch(
            entry ->
                entry.key().name().equals(removal.resource())
                    && entry.askedAt().isBefore(removal.at())
                    && removal.at().isBefore(entry.goneAt().plusSeconds(1)));
  }
}
