package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.Evidence;
import dev.slipway.chaos.work.Entry;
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
final class Deletions {
  /** A Machine's HostClaim, Node and Secrets are named after it. */
  private static final Pattern MACHINE = Pattern.compile("edge-(cp|worker)-\\d+");

  private static final String MEMBER = "edge-worker-";

  /** Something that was destroyed, and the name of the resource whose deletion would explain it. */
  private record Deed(String what, String resource, Instant at) {}

  private Deletions() {}

  static Stream<String> breaches(Evidence evidence) {
    List<Deed> deeds =
        Stream.of(resources(evidence), objects(evidence), disks(evidence))
            .flatMap(some -> some)
            .sorted(Comparator.comparing(Deed::at))
            .toList();
    Set<String> membersGone = new HashSet<>();
    List<String> breaches = new ArrayList<>();
    for (Deed deed : deeds) {
      boolean ofAMember = deed.resource().startsWith(MEMBER);
      if (ofAMember) {
        membersGone.add(deed.resource());
      }
      if (ofAMember ? membersGone.size() > spared(evidence, deed.at()) : !asked(evidence, deed)) {
        breaches.add("%s at %s, and nobody had asked for that".formatted(deed.what(), deed.at()));
      }
    }
    return breaches.stream();
  }

  private static Stream<Deed> resources(Evidence evidence) {
    List<Deed> deeds = new ArrayList<>();
    for (Desired desired : evidence.desiredStates()) {
      Instant second = desired.metadata().deletionTimestamp();
      // An Application drops its old Rollouts by itself.
      if (second != null && !desired.kind().equals(Kinds.ROLLOUT.name())) {
        deeds.add(
            new Deed(
                desired.key() + " was deleted", desired.metadata().name(), second.plusSeconds(1)));
      }
    }
    return deeds.stream();
  }

  private static Stream<Deed> objects(Evidence evidence) {
    return evidence
        .deletesBySlipway()
        .filter(call -> !isHousekeeping(call) && !wasWithdrawn(evidence, call))
        .map(
            call -> {
              Matcher machine = MACHINE.matcher(call.name());
              return new Deed(
                  call.object() + " was deleted", machine.find() ? machine.group() : "", call.at());
            });
  }

  private static Stream<Deed> disks(Evidence evidence) {
    return evidence.rack().stream()
        .filter(event -> event.erases())
        .map(
            event ->
                new Deed(
                    event.host() + " was wiped",
                    Hosts.lastOwner(evidence, event.host(), event.time()),
                    event.time()));
  }

  /** A canary's own objects, and the records of a Helm release's old revisions. */
  private static boolean isHousekeeping(ApiCall call) {
    return call.name().contains("-canary-") || call.name().startsWith("sh.helm.release.");
  }

  private static boolean wasWithdrawn(Evidence evidence, ApiCall call) {
    return evidence.journal().all(Entry.Withdrawn.class).stream()
        .anyMatch(entry -> call.isAbout(entry.object()) && entry.at().isBefore(call.at()));
  }

  private static long spared(Evidence evidence, Instant time) {
    return evidence.journal().all(Entry.MemberSpared.class).stream()
        .filter(entry -> entry.at().isBefore(time))
        .count();
  }

  /** The permission ends when the user sees the resource gone, since its name is used again. */
  private static boolean asked(Evidence evidence, Deed deed) {
    return evidence.journal().all(Entry.Deleted.class).stream()
        .anyMatch(
            entry ->
                entry.key().name().equals(deed.resource())
                    && entry.askedAt().isBefore(deed.at())
                    && deed.at().isBefore(entry.goneAt().plusSeconds(1)));
  }
}
