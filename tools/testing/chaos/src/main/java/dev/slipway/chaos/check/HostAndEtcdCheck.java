package dev.slipway.chaos.check;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.evidence.ApiCall;
import dev.slipway.chaos.evidence.TrialEvidence;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A host is freed before it gets another owner; etcd is bootstrapped once and keeps its quorum. */
final class HostAndEtcdCheck {
  private HostAndEtcdCheck() {}

  /** A BareMetalHost as one write left it. The owner is empty while it is free. */
  private record Version(String host, String owner, String ownerUid, long number, Instant at) {}

  static Stream<String> breaches(TrialEvidence evidence) {
    List<String> breaches = new ArrayList<>();
    Map<String, String> owners = new HashMap<>();
    for (Version version : versions(evidence)) {
      String before = owners.remove(version.host());
      if (version.owner().isEmpty()) {
        continue;
      }
      String owner = version.owner() + " " + version.ownerUid();
      if (before != null && !before.equals(owner)) {
        breaches.add("%s went from %s to %s".formatted(version.host(), before, owner));
      }
      if (owners.containsValue(owner)) {
        breaches.add("%s held %s beside another host".formatted(owner, version.host()));
      }
      owners.put(version.host(), owner);
    }
    long bootstraps =
        evidence.rack().stream().filter(each -> each.event().equals("bootstrap")).count();
    if (bootstraps != 1) {
      breaches.add("etcd was bootstrapped " + bootstraps + " times");
    }
    evidence.rack().stream()
        .filter(each -> each.event().equals("quorum-lost"))
        .forEach(each -> breaches.add("etcd lost its quorum: " + each));
    return breaches.stream();
  }

  /** The claim that had the host at that time, or had it last. */
  static String lastOwner(TrialEvidence evidence, String host, Instant time) {
    return versions(evidence).stream()
        .filter(each -> each.host().equals(host) && each.at().isBefore(time))
        .map(Version::owner)
        .filter(owner -> !owner.isEmpty())
        .reduce("", (earlier, later) -> later);
  }

  private static List<Version> versions(TrialEvidence evidence) {
    return evidence.managementCalls().stream()
        .filter(call -> call.response().path("kind").asText().equals("BareMetalHost"))
        .map(HostAndEtcdCheck::versionAfter)
        .sorted(Comparator.comparingLong(Version::number))
        .toList();
  }

  private static Version versionAfter(ApiCall call) {
    JsonNode owner = call.response().at("/spec/consumerRef");
    return new Version(
        call.name(),
        owner.path("name").asText(),
        owner.path("uid").asText(),
        call.response().at("/metadata/resourceVersion").asLong(),
        call.at());
  }
}
