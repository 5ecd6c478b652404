package dev.slipway.promotion.fleet;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.fleet.FleetSourceSpec;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
    contents
        .flatMap(content -> content.children().values().stream())
        .forEach(
            child -> {
              if (child instanceof ApplicationSpec application
                  && application.source().inline().isEmpty()) {
                ApplicationSpec.Source location = locationOf(application.source());
                intervals.merge(
                    location,
                    application.sync().interval(),
                    BinaryOperator.minBy(Comparator.naturalOrder()));
                Set<FleetSourceSpec.Folder> used =
                    folders.computeIfAbsent(location, unused -> new HashSet<>());
                ApplicationSpec.Git git = application.source().git();
                if (git != null) {
                  used.add(
                      new FleetSourceSpec.Folder(
                          git.path(),
                          git.decryptionSecretRef(),
                          git.chart() != null,
                          git.chart() == null ? List.of() : git.chart().valuesFiles()));
                }
              }
            });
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
        location.git() != null
            ? location.git().url().replaceAll("/+$|\\.git/*$", "").replaceAll(".*[/:]", "")
            : requireNonNull(location.helm()).chart();
    String word = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    return (word.isEmpty() ? "source" : word.substring(0, Math.min(word.length(), 30)))
        + "-"
        + Digests.of(location).substring(0, 8);
  }

  static String wordOf(String id) {
    return id.substring(0, id.lastIndexOf('-'));
  }

  static ApplicationSpec.Source at(ApplicationSpec.Source source, String revision) {
    return source.git() != null
        ? source.withGit(source.git().withRevision(revision))
        : source.withHelm(requireNonNull(source.helm()).withVersion(revision));
  }

  private static ApplicationSpec.Source locationOf(ApplicationSpec.Source source) {
    ApplicationSpec.Git git = source.git();
    return git != null
        ? source.withGit(
            new ApplicationSpec.Git(git.url(), git.revision(), ".", git.secretRef(), null, null))
        : source.withHelm(
            requireNonNull(source.helm()).withValues(Json.object()).withReleaseName(null));
  }
}
