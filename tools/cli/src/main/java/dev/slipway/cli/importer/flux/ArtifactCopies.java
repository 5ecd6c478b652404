package dev.slipway.cli.importer.flux;

import dev.slipway.cli.importer.DeclaredObject;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.TrackedFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The folders that an ArtifactGenerator copies into one artefact.
 *
 * @param source the key of the source that they are copied from
 */
record ArtifactCopies(String source, List<FolderCopy> copies) {
  private static final Pattern FROM = Pattern.compile("@([^/]+)/((?:[^*?\\[{]*/)?)\\*\\*");

  record FolderCopy(String from, String to) {}

  static Optional<ArtifactCopies> of(String artifact, FluxIndex index) {
    for (DeclaredObject generator : index.all("ArtifactGenerator").toList()) {
      TrackedFields spec = TrackedFields.specOf(generator);
      for (TrackedFields each : spec.each("artifacts")) {
        if (DeclaredObject.title(
                "ExternalArtifact", FluxIndex.namespaceOf(generator), each.text("name"))
            .equals(artifact)) {
          return Optional.of(read(generator, spec, each));
        }
      }
    }
    return Optional.empty();
  }

  private static ArtifactCopies read(
      DeclaredObject generator, TrackedFields spec, TrackedFields artifact) {
    Map<String, String> aliases = new HashMap<>();
    spec.each("sources")
        .forEach(each -> aliases.put(each.text("alias"), FluxIndex.keyOf(each, "", generator)));
    artifact.skip("revision", "originRevision");
    Set<String> sources = new HashSet<>();
    List<FolderCopy> copies = new ArrayList<>();
    for (TrackedFields copy : artifact.each("copy")) {
      Matcher from = FROM.matcher(copy.text("from"));
      if (from.matches() && copy.text("to").startsWith("@artifact/")) {
        sources.add(aliases.getOrDefault(from.group(1), from.group(1)));
        copies.add(
            new FolderCopy(
                LocalRepository.join(".", from.group(2)),
                LocalRepository.join(".", copy.text("to").substring("@artifact/".length()))));
      }
    }
    if (sources.size() != 1
        || copies.size() != artifact.each("copy").size()
        || !artifact.unread().isEmpty()) {
      throw new NotConvertible(
          "%s in %s does more than copy whole folders of one source. Lay the repository out as the artefact is."
              .formatted(generator.title(), generator.file()));
    }
    return new ArtifactCopies(sources.iterator().next(), copies);
  }

  /** Where a path of the artefact is in the source, if one copy alone fills it. */
  Optional<String> inSource(String path) {
    List<FolderCopy> touching =
        copies.stream().filter(copy -> holds(copy.to(), path) || holds(path, copy.to())).toList();
    return touching.size() == 1 && holds(touching.get(0).to(), path)
        ? Optional.of(
            LocalRepository.join(
                touching.get(0).from(), LocalRepository.relative(touching.get(0).to(), path)))
        : Optional.empty();
  }

  private static boolean holds(String folder, String path) {
    return folder.equals(".") || (path + "/").startsWith(folder + "/");
  }
}
