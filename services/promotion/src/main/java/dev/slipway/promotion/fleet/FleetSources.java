package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import dev.slipway.model.kinds.refs.InCluster;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** The branches and charts that a Fleet's Applications follow. */
final class FleetSources {
  private FleetSources() {}

  /** One for each repository and revision, by {@link #idOf}. */
  static Map<String, FleetSourceSpec> of(Stream<ClusterContent> contents, int syncs) {
    Map<ApplicationSpec.Source, Set<FleetSourceSpec.Folder>> folders = new HashMap<>();
    Map<ApplicationSpec.Source, Duration> intervals = new HashMap<>();
    for (InCluster child :
        contents.flatMap(content -> content.children().values().stream()).toList()) {
      if (child instanceof ApplicationSpec application) {
        followedBy(application)
            .forEach(
                (location, folder) -> {
                  intervals.merge(
                      location,
                      application.sync().interval(),
                      BinaryOperator.minBy(Comparator.naturalOrder()));
                  folders.computeIfAbsent(location, unused -> new HashSet<>()).addAll(folder);
                });
      }
    }
    Map<String, FleetSourceSpec> sources = new TreeMap<>();
    folders.forEach(
        (location, used) ->
            sources.put(
                idOf(location),
                new FleetSourceSpec(
                    location,
                    used.stream().sorted(Comparator.comparing(Object::toString)).toList(),
                    requireNonNull(intervals.get(location)),
                    syncs)));
    return sources;
  }

  /** The last word of its URL or its chart's name, for people, and a digest. */
  static String idOf(ApplicationSpec.Source source) {
    ApplicationSpec.Source location = locationOf(source);
    String name =
        location.helm() != null
            ? location.helm().chart()
            : location.server().replaceAll("/+$|\\.git/*$", "").replaceAll(".*[/:]", "");
    String word = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    return (word.isEmpty() ? "source" : word.substring(0, Math.min(word.length(), 30)))
        + "-"
        + Digests.of(location).substring(0, 8);
  }

  static String wordOf(String id) {
    return id.substring(0, id.lastIndexOf('-'));
  }

  /** The source at a release's revisions; empty if the release lacks one of them. */
  static Optional<ApplicationSpec.Source> pinned(
      ApplicationSpec.Source source, Map<String, String> pins) {
    String revision = pins.get(idOf(source));
    if (revision == null) {
      return Optional.empty();
    }
    if (source.git() != null) {
      return Optional.of(source.withGit(source.git().withRevision(revision)));
    }
    if (source.oci() != null) {
      return Optional.of(source.withOci(source.oci().withVersion(revision)));
    }
    ApplicationSpec.Helm helm = requireNonNull(source.helm()).withVersion(revision);
    ApplicationSpec.ValuesGit values = helm.valuesGit();
    return values == null
        ? Optional.of(source.withHelm(helm))
        : Optional.ofNullable(pins.get(idOf(ApplicationSpec.Source.of(values.repository()))))
            .map(commit -> source.withHelm(helm.withValuesGit(values.withRevision(commit))));
  }

  /**
   * Each place that an Application follows, with the folder that it uses if the place is in git.
   */
  private static Map<ApplicationSpec.Source, List<FleetSourceSpec.Folder>> followedBy(
      ApplicationSpec application) {
    ApplicationSpec.Source source = application.source();
    if (!source.inline().isEmpty()) {
      return Map.of();
    }
    if (source.git() != null) {
      return Map.of(
          locationOf(source), List.of(FleetSourceSpec.Folder.of(application, source.git())));
    }
    ApplicationSpec.ValuesGit values = source.helm() == null ? null : source.helm().valuesGit();
    return values == null
        ? Map.of(locationOf(source), List.of())
        : Map.of(
            locationOf(source),
            List.of(),
            ApplicationSpec.Source.of(values.repository()),
            List.of(FleetSourceSpec.Folder.of(values)));
  }

  private static ApplicationSpec.Source locationOf(ApplicationSpec.Source source) {
    ApplicationSpec.Git git = source.git();
    if (git != null) {
      return source.withGit(ApplicationSpec.Git.of(git.url(), git.revision(), git.secretRef()));
    }
    return source.oci() != null
        ? source.withOci(
            source.oci().withPath(".").withDecryptionSecretRef(null).withKustomize(null))
        : source.withHelm(
            requireNonNull(source.helm())
                .withValuesGit(null)
                .withValuesFrom(List.of())
                .withValues(Json.object())
                .withReleaseName(null));
  }
}
