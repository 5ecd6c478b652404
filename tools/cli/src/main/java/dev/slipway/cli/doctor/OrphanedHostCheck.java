package dev.slipway.cli.doctor;

import static java.util.stream.Collectors.groupingBy;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.gateway.GatewayClient;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the provisioned hosts of a namespace, or with null of all, that no Machine manages. */
record OrphanedHostCheck(
    GatewayClient gateway, @Nullable String namespace, List<Resource> resources) {
  List<DoctorFinding> findings() {
    Map<String, Optional<Map<ResourceKey, Resource>>> namespaces = new HashMap<>();
    resources.stream()
        .collect(groupingBy(resource -> resource.metadata().namespace()))
        .forEach((name, ofOne) -> namespaces.put(name, Optional.of(byKey(ofOne.stream()))));
    List<DoctorFinding> findings = new ArrayList<>();
    for (Resource host : resources) {
      if (!host.kind().equals(Kinds.HOST.name()) || !isProvisioned(host)) {
        continue;
      }
      String name =
          (namespace == null ? host.metadata().namespace() + "/" : "") + host.metadata().name();
      String consumer = host.status().details().path("consumer").textValue();
      if (consumer == null) {
        findings.add(DoctorFinding.note(name, "runs an image that Slipway does not manage"));
        continue;
      }
      ResourceKey.parse(consumer)
          .filter(claim -> claim.kind().equals(Kinds.HOST_CLAIM.name()))
          .flatMap(
              claim ->
                  check(name, claim, namespaces.computeIfAbsent(claim.namespace(), this::read)))
          .ifPresent(findings::add);
    }
    return findings;
  }

  private static boolean isProvisioned(Resource host) {
    return host.status().details().path("state").asText().equals("provisioned");
  }

  private static Optional<DoctorFinding> check(
      String host, ResourceKey claim, Optional<Map<ResourceKey, Resource>> known) {
    if (known.isEmpty()) {
      return Optional.of(
          DoctorFinding.note(
              host, "not checked: the namespace " + claim.namespace() + " cannot be read"));
    }
    Resource held = known.get().get(claim);
    // A claim with no owner is a user's own, and needs no Machine.
    if (known.get().containsKey(Kinds.MACHINE.key(claim.namespace(), claim.name()))
        || (held != null && held.metadata().ownerReferences().isEmpty())) {
      return Optional.empty();
    }
    return Optional.of(
        DoctorFinding.fault(
            host,
            "runs with no Machine; apply the Machine %s in the namespace %s again, or its pool, which takes the host over"
                .formatted(claim.name(), claim.namespace())));
  }

  private Optional<Map<ResourceKey, Resource>> read(String other) {
    try {
      return Optional.of(
          byKey(
              Stream.concat(
                  gateway.resources(Kinds.HOST_CLAIM, other).stream(),
                  gateway.resources(Kinds.MACHINE, other).stream())));
    } catch (CommandFailure e) {
      return Optional.empty();
    }
  }

  private static Map<ResourceKey, Resource> byKey(Stream<Resource> resources) {
    Map<ResourceKey, Resource> byKey = new HashMap<>();
    resources.forEach(resource -> byKey.put(resource.key(), resource));
    return byKey;
  }
}
