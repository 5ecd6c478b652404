package dev.slipway.cli.printer;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.ResourceTree.Relation;
import dev.slipway.model.Kind;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.refs.ClusterRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a resource owns and needs. It lists each kind once, and only if it has to. */
public final class ResourceTreeLoader {
  private static final Map<String, List<Kind<?, ?>>> CHILD_KINDS =
      Map.of(
          "Cluster",
          List.of(Kinds.MACHINE, Kinds.MACHINE_POOL, Kinds.ADDON_SET, Kinds.APPLICATION),
          "ExternalCluster",
          List.of(Kinds.ADDON_SET, Kinds.APPLICATION),
          "MachinePool",
          List.of(Kinds.MACHINE, Kinds.ROLLOUT),
          "Machine",
          List.of(Kinds.HOST_CLAIM),
          "Application",
          List.of(Kinds.ROLLOUT),
          "Fleet",
          List.of(Kinds.FLEET_SOURCE, Kinds.ROLLOUT));

  private record Listing(
      Map<String, List<Resource>> byName, Map<String, List<Resource>> byParent) {}

  private record Need(Kind<?, ?> kind, String name) {}

  private final Function<Kind<?, ?>, List<Resource>> list;
  private final Map<String, Listing> listings = new HashMap<>();
  private final Set<ResourceKey> needsShown = new HashSet<>();

  private ResourceTreeLoader(Function<Kind<?, ?>, List<Resource>> list) {
    this.list = list;
  }

  /** {@code list} gives all resources of a kind in the root's namespace. */
  public static ResourceTree of(Resource root, Function<Kind<?, ?>, List<Resource>> list) {
    return new ResourceTreeLoader(list).tree(root, null);
  }

  /** Adds to a cluster's tree those of these Applications that run there as its tenants. */
  public static ResourceTree withTenants(
      ResourceTree tree, Resource cluster, List<Resource> applications) {
    String ref = cluster.key().namespace() + "/" + cluster.key().name();
    Stream<ResourceTree> tenants =
        applications.stream()
            .filter(each -> each.spec().path("clusterRef").asText().equals(ref))
            .map(
                each ->
                    node(
                        each,
                        each.key().namespace() + "/" + each.key().name(),
                        Relation.RUNS,
                        List.of()));
    return node(
        cluster, tree.name(), null, Stream.concat(tree.children().stream(), tenants).toList());
  }

  /** A dependency's children are left out, and its own dependencies are shown only once. */
  private ResourceTree tree(Resource resource, @Nullable Relation relation) {
    List<ResourceTree> children = new ArrayList<>();
    if (needsShown.add(resource.key())) {
      needs(resource, relation == null).forEach(need -> children.add(needed(need)));
    }
    if (relation != Relation.NEEDS) {
      if (resource.kind().equals(Kinds.FLEET.name())) {
        children.addAll(stagesOf(resource));
      }
      for (Kind<?, ?> kind : CHILD_KINDS.getOrDefault(resource.kind(), List.of())) {
        Relation toChild =
            kind.equals(Kinds.ADDON_SET) || kind.equals(Kinds.APPLICATION)
                ? Relation.RUNS
                : Relation.OWNS;
        childrenOf(resource, kind).forEach(child -> children.add(tree(child, toChild)));
      }
    }
    return node(resource, resource.metadata().name(), relation, children);
  }

  private static ResourceTree node(
      Resource resource, String name, @Nullable Relation relation, List<ResourceTree> children) {
    return new ResourceTree(
        resource.kind(),
        name,
        relation,
        resource.ready(),
        DisplayText.phase(resource),
        resource.ready() ? null : NotReadyCause.of(resource).what(),
        children);
  }

  /** The children of a cluster that has left the Fleet come after the stages. */
  private List<ResourceTree> stagesOf(Resource fleet) {
    Map<String, List<ResourceTree>> byCluster =
        Stream.of(Kinds.ADDON_SET, Kinds.APPLICATION)
            .flatMap(kind -> childrenOf(fleet, kind).stream())
            .collect(
                groupingBy(
                    child -> child.spec().path("clusterRef").asText(),
                    TreeMap::new,
                    mapping(child -> tree(child, Relation.RUNS), toList())));
    List<ResourceTree> branches =
        new ArrayList<>(
            FleetTables.stages(
                fleet, cluster -> requireNonNullElse(byCluster.remove(cluster), List.of())));
    byCluster.values().forEach(branches::addAll);
    return branches;
  }

  private ResourceTree needed(Need need) {
    Optional<Resource> found = find(need.kind(), need.name());
    if (found.isEmpty() && need.kind().equals(Kinds.CLUSTER)) {
      found = find(Kinds.EXTERNAL_CLUSTER, need.name());
    }
    return found.map(resource -> tree(resource, Relation.NEEDS)).orElseGet(() -> missing(need));
  }

  private static ResourceTree missing(Need need) {
    String kind = need.kind().name();
    return new ResourceTree(
        kind, need.name(), Relation.NEEDS, false, "NotFound", "Someone to apply it", List.of());
  }

  /** A whole tree is in one cluster, so that cluster is shown only under the root. */
  private static Set<Need> needs(Resource resource, boolean root) {
    JsonNode spec = resource.spec();
    Set<Need> needs = new LinkedHashSet<>();
    // A tenant may not read the cluster that it deploys to.
    if (root
        && !spec.has("stage")
        && ClusterRef.parse(spec.path("clusterRef").asText()).namespace() == null) {
      add(needs, Kinds.CLUSTER, spec.path("clusterRef"));
    }
    add(needs, Kinds.MACHINE_TEMPLATE, spec.path("instanceTemplate"));
    spec.path("versions")
        .forEach(version -> add(needs, Kinds.MACHINE_TEMPLATE, version.path("instanceTemplate")));
    spec.path("hostNetwork").findValues("addressPoolRefs").stream()
        .flatMap(JsonNode::valueStream)
        .forEach(pool -> add(needs, Kinds.ADDRESS_POOL, pool));
    add(needs, Kinds.PROMOTION_POLICY, spec.at("/promotion/policyRef"));
    for (JsonNode other : spec.path("dependsOn")) {
      Kinds.named(other.path("kind").asText())
          .ifPresent(kind -> add(needs, kind, other.path("name")));
    }
    // A host of another namespace may not be the user's to read.
    JsonNode host = resource.status().details().path("hostRef");
    if (resource.kind().equals(Kinds.HOST_CLAIM.name())
        && host.path("namespace").asText().equals(resource.metadata().namespace())) {
      add(needs, Kinds.HOST, host.path("name"));
    }
    return needs;
  }

  private static void add(Set<Need> needs, Kind<?, ?> kind, JsonNode name) {
    if (name.isTextual()) {
      needs.add(new Need(kind, name.asText()));
    }
  }

  private List<Resource> childrenOf(Resource parent, Kind<?, ?> kind) {
    boolean cluster =
        parent.kind().equals(Kinds.CLUSTER.name())
            || parent.kind().equals(Kinds.EXTERNAL_CLUSTER.name());
    return listing(kind)
        .byParent()
        .getOrDefault(cluster ? parent.metadata().name() : parent.metadata().uid(), List.of());
  }

  private Optional<Resource> find(Kind<?, ?> kind, String name) {
    return listing(kind).byName().getOrDefault(name, List.of()).stream().findFirst();
  }

  private Listing listing(Kind<?, ?> kind) {
    return listings.computeIfAbsent(
        kind.name(),
        unused -> {
          List<Resource> all = list.apply(kind);
          return new Listing(
              all.stream().collect(groupingBy(each -> each.metadata().name())), byParent(all));
        });
  }

  /** By its owner's uid, or else its cluster's name. A Fleet's child is under both. */
  private static Map<String, List<Resource>> byParent(List<Resource> all) {
    Map<String, List<Resource>> byParent = new HashMap<>();
    for (Resource resource : all) {
      List<OwnerReference> owners = resource.metadata().ownerReferences();
      owners.forEach(
          owner ->
              byParent.computeIfAbsent(owner.uid(), unused -> new ArrayList<>()).add(resource));
      if (owners.stream().allMatch(owner -> owner.kind().equals(Kinds.FLEET.name()))) {
        byParent
            .computeIfAbsent(
                resource.spec().path("clusterRef").asText(), unused -> new ArrayList<>())
            .add(resource);
      }
    }
    return byParent;
  }
}
