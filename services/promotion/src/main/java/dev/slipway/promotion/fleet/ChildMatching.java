package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.GitUrls;
import dev.slipway.model.kinds.fleet.FleetSpec;
import dev.slipway.model.kinds.refs.InCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Pairs what a release asks of a cluster with the resources that are there, and names the new ones.
 */
final class ChildMatching {
  private static final int LONGEST_NAME = 63;

  /** Its own child, or a user's resource that it would take over; by entry. */
  final Map<String, FleetChild> present = new HashMap<>();

  final List<FleetChild> takeovers = new ArrayList<>();

  /** Its own children that the release does not ask for. */
  final List<FleetChild> surplus;

  private final FleetObservation seen;
  private final String cluster;
  private final ClusterContent content;

  ChildMatching(FleetObservation seen, FleetCluster cluster, ClusterContent content) {
    this.seen = seen;
    this.cluster = cluster.name();
    this.content = content;
    this.surplus = new ArrayList<>(seen.childrenIn(cluster.name()));
    surplus.removeIf(
        child ->
            content.children().containsKey(child.entry())
                && present.putIfAbsent(child.entry(), child) == null);
    if (present.size() < content.children().size()) {
      // An entry that was renamed keeps its child, since two could not own the same objects.
      surplus.removeAll(match(surplus));
      takeovers.addAll(match(cluster.unowned().get()));
    }
  }

  boolean isAsAsked(String entry) {
    FleetChild child = present.get(entry);
    return child != null
        && !takeovers.contains(child)
        && child.entry().equals(entry)
        && (child.spec().equals(specOf(entry)) || Json.same(child.spec(), specOf(entry)));
  }

  ChildResource request(String entry) {
    FleetChild child = present.get(entry);
    Map<String, String> labels =
        new HashMap<>(child == null ? Map.of() : child.metadata().labels());
    labels.put(FleetSpec.FLEET_LABEL, seen.fleet().name());
    if (!entry.equals(FleetChild.ADDONS)) {
      labels.put(FleetSpec.APPLICATION_LABEL, entry);
    }
    return new ChildResource(
        kindOf(entry),
        nameOf(entry),
        labels,
        specOf(entry),
        true,
        child != null && takeovers.contains(child) ? child.metadata().resourceVersion() : null);
  }

  /** The other entries that this one names in {@code dependsOn}. */
  Stream<String> dependenciesOf(String entry) {
    return content.children().get(entry) instanceof ApplicationSpec application
        ? application.dependsOn().stream()
            .filter(this::isSibling)
            .map(ApplicationSpec.Dependency::name)
        : Stream.empty();
  }

  /** Also for a Rollout, whose name has no room for the whole of a long one. */
  static String shortened(String name, Object identity) {
    return name.substring(0, Math.min(name.length(), LONGEST_NAME - 9)).replaceAll("[.-]+$", "")
        + "-"
        + Digests.of(identity).substring(0, 8);
  }

  private List<FleetChild> match(List<FleetChild> candidates) {
    List<FleetChild> matched = new ArrayList<>();
    content
        .children()
        .forEach(
            (entry, wanted) ->
                candidates.stream()
                    .filter(
                        child ->
                            !present.containsKey(entry)
                                && !matched.contains(child)
                                && !child.metadata().deleting())
                    .filter(
                        child ->
                            child.kind().equals(kindOf(entry))
                                && (child.name().equals(plainNameOf(entry))
                                    || overlap(child.spec(), wanted)))
                    .findFirst()
                    .ifPresent(
                        child -> {
                          present.put(entry, child);
                          matched.add(child);
                        }));
    return matched;
  }

  /** Whether both would deploy the same thing to the same place. */
  private static boolean overlap(InCluster one, InCluster other) {
    if (one instanceof AddonSetSpec own && other instanceof AddonSetSpec its) {
      return !Collections.disjoint(own.releaseNames(), its.releaseNames());
    }
    return placeOf((ApplicationSpec) one).equals(placeOf((ApplicationSpec) other));
  }

  private static List<Object> placeOf(ApplicationSpec application) {
    ApplicationSpec.Source source = application.source();
    Object origin =
        source.git() != null
            ? List.of(
                GitUrls.repository(source.git().url()).orElse(source.git().url()),
                source.git().path().replaceAll("^\\./|/+$", ""))
            : source.helm() != null
                ? List.of(source.helm().repository(), source.helm().chart())
                : source.oci() != null
                    ? List.of(source.oci().url(), source.oci().path())
                    : source.inline().stream()
                        .map(
                            object ->
                                object.path("kind").asText()
                                    + "/"
                                    + object.at("/metadata/name").asText())
                        .collect(toSet());
    return List.of(application.targetNamespace(), origin);
  }

  private InCluster specOf(String entry) {
    InCluster wanted = requireNonNull(content.children().get(entry));
    if (!(wanted instanceof ApplicationSpec application)) {
      return wanted;
    }
    // A new name would give a chart's objects new names too, so one that has a name keeps it.
    FleetChild child = present.get(entry);
    String release =
        child == null
            ? entry
            : releaseNameOf(((ApplicationSpec) child.spec()).source()).orElse(child.name());
    ApplicationSpec.Source source = application.source();
    if (releaseNameOf(source).isEmpty() && source.helm() != null) {
      source = source.withHelm(source.helm().withReleaseName(release));
    } else if (releaseNameOf(source).isEmpty()
        && source.git() != null
        && source.git().chart() != null) {
      source =
          source.withGit(source.git().withChart(source.git().chart().withReleaseName(release)));
    }
    return application
        .withSource(source)
        .withDependsOn(
            application.dependsOn().stream()
                .map(
                    other ->
                        isSibling(other)
                            ? new ApplicationSpec.Dependency(other.kind(), nameOf(other.name()))
                            : other)
                .toList());
  }

  private static Optional<String> releaseNameOf(ApplicationSpec.Source source) {
    return Optional.ofNullable(source.helm())
        .map(ApplicationSpec.Helm::releaseName)
        .or(
            () ->
                Optional.ofNullable(source.git())
                    .map(ApplicationSpec.Git::chart)
                    .map(ApplicationSpec.Chart::releaseName));
  }

  private boolean isSibling(ApplicationSpec.Dependency other) {
    return other.kind().equals(Kinds.APPLICATION.name())
        && content.children().containsKey(other.name());
  }

  private String nameOf(String entry) {
    FleetChild child = present.get(entry);
    if (child != null) {
      return child.name();
    }
    String plain = plainNameOf(entry);
    return plain.length() > LONGEST_NAME
            || seen.named()
                .apply(kindOf(entry), plain)
                .filter(found -> !isOwn(found, entry))
                .isPresent()
        ? shortened(plain, List.of(seen.fleet().name(), cluster, entry))
        : plain;
  }

  /** The child may have arrived since the children were listed, and must not get a twin. */
  private boolean isOwn(FleetChild found, String entry) {
    return found.metadata().ownerReferences().stream()
            .anyMatch(owner -> owner.uid().equals(seen.fleet().uid()))
        && found.spec().clusterRef().equals(cluster)
        && found.entry().equals(entry);
  }

  private String plainNameOf(String entry) {
    return seen.fleet().name()
        + "-"
        + cluster
        + (entry.equals(FleetChild.ADDONS) ? "" : "-" + entry);
  }

  private static Kind<? extends InCluster, ?> kindOf(String entry) {
    return entry.equals(FleetChild.ADDONS) ? Kinds.ADDON_SET : Kinds.APPLICATION;
  }
}
