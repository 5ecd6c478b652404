package dev.slipway.gateway.console.view;

import dev.slipway.gateway.read.IndexedResource;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A labelled value on a resource's page. */
public record ResourceFact(String label, String value) {
  /** What only a run finds out, and so nobody knows of a suspended resource. */
  private static final Set<String> OBSERVED = Set.of("Sync", "Health");

  /**
   * The columns of the kind's list and a few more. Names are {@link ResourceReference}s instead.
   */
  static List<ResourceFact> allOf(IndexedResource item) {
    Resource resource = item.resource();
    List<ResourceFact> facts = new ArrayList<>();
    for (ResourceColumn column :
        ResourceTable.columnsOf(Kinds.named(resource.kind()).orElseThrow())) {
      boolean unknown = item.desired().suspended() && OBSERVED.contains(column.label());
      if (column.targets().apply(item).findAny().isEmpty()) {
        facts.add(
            new ResourceFact(column.label(), unknown ? "Unknown" : column.read().apply(resource)));
      }
    }
    if (resource.kind().equals(Kinds.HOST.name())) {
      HostStatus host = Kinds.HOST.readDetails(resource.status());
      facts.add(listing("Metal3 state", Stream.ofNullable(host.state())));
      facts.add(listing("Disks", host.disks().stream().map(HostStatus.Disk::toString)));
    }
    facts.add(
        listing(
            "Addresses",
            resource.status().details().path("addresses").findValuesAsText("address").stream()));
    facts.add(
        listing(
            "Target namespace",
            Stream.ofNullable(resource.spec().path("targetNamespace").textValue())));
    facts.removeIf(fact -> fact.value().isEmpty());
    return facts;
  }

  private static ResourceFact listing(String label, Stream<String> values) {
    return new ResourceFact(label, values.collect(Collectors.joining(", ")));
  }
}
